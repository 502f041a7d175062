#include "support/interpreter.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <numeric>

#include "core/error.hpp"
#include "ir/analysis.hpp"
#include "support/interpreter_memory.hpp"
#include "support/interpreter_values.hpp"

namespace ringlet::testing {
namespace {

using interpreter::Column;
using interpreter::Threads;
using ir::Id;
using ir::Op;

// More turns of one loop than any test needs.
constexpr int most_turns = 1 << 20;

// For each instruction that opens a branch or a loop, the one that ends it.
std::vector<Id> find_closers(const std::vector<ir::Instruction>& code) {
  std::vector<Id> closers(code.size());
  std::vector<Id> open;
  for (Id id = 0; id < code.size(); ++id) {
    const Op op = code[id].op;
    if (op == Op::begin_else || op == Op::end_if || op == Op::end_loop) {
      closers[open.back()] = id;
      open.pop_back();
    }
    if (op == Op::begin_if || op == Op::begin_else || op == Op::begin_loop) open.push_back(id);
  }
  return closers;
}

class Machine {
 public:
  Machine(const ir::Kernel& kernel, std::span<const HostBinding> bindings,
          std::span<const double> parameters)
      : kernel_(kernel),
        parameters_(parameters),
        closers_(find_closers(kernel.code)),
        registers_(kernel),
        memory_(kernel, bindings),
        locals_(kernel.locals.size(), std::vector<std::uint64_t>(kernel.threads)) {}

  Statistics run(std::uint32_t groups) {
    Threads threads(kernel_.threads);
    std::iota(threads.begin(), threads.end(), 0);
    try {
      for (group_ = 0; group_ < groups; ++group_) {
        memory_.start_group();
        run_block(0, static_cast<Id>(kernel_.code.size()), threads);
      }
    } catch (const KernelFault& fault) {
      throw KernelFault(concat("kernel ", kernel_.name, ", group ", group_, ", instruction ",
                               current_, " (", ir::print(kernel_, current_), "): ", fault.what()));
    }
    return memory_.statistics();
  }

 private:
  [[nodiscard]] Threads where(Id branch, bool wanted, const Threads& threads) const {
    const Column condition = registers_.read(kernel_.code[branch].operands[0]);
    Threads chosen;
    chosen.reserve(threads.size());
    std::copy_if(threads.begin(), threads.end(), std::back_inserter(chosen),
                 [&](std::uint32_t thread) { return (condition[thread] != 0) == wanted; });
    return chosen;
  }

  // Threads that break out of a loop leave `threads`.
  void run_block(Id first, Id end, Threads& threads) {
    for (Id id = first; id < end && !threads.empty(); ++id) {
      current_ = id;
      const Op op = kernel_.code[id].op;
      if (op == Op::begin_if) {
        id = run_if(id, threads);
      } else if (op == Op::begin_loop) {
        id = run_loop(id, threads);
      } else if (op == Op::break_if) {
        threads = where(id, false, threads);
      } else {
        step(id, threads);
      }
    }
  }

  Id run_if(Id id, const Threads& threads) {
    Threads taken = where(id, true, threads);
    Threads others = where(id, false, threads);
    const Id middle = closers_[id];
    run_block(id + 1, middle, taken);
    if (kernel_.code[middle].op == Op::end_if) return middle;
    run_block(middle + 1, closers_[middle], others);
    return closers_[middle];
  }

  Id run_loop(Id id, Threads threads) {
    for (int turn = 0; !threads.empty(); ++turn) {
      if (turn == most_turns) throw KernelFault("its loop does not end");
      run_block(id + 1, closers_[id], threads);
    }
    return closers_[id];
  }

  void step(Id id, const Threads& threads) {
    const ir::Instruction& instruction = kernel_.code[id];
    const Column operand = registers_.read(instruction.operands[0]);
    const auto immediate = static_cast<std::uint32_t>(instruction.immediate);
    const auto set = [&](auto value_of) {
      std::uint64_t* const results = registers_.write(id);
      for (const std::uint32_t thread : threads) results[thread] = value_of(thread);
    };
    switch (instruction.op) {
      case Op::constant:
        return;
      case Op::parameter:
        return set([&](auto) {
          return parameter_bits(parameters_[instruction.target], instruction.type);
        });
      case Op::thread_index:
        return set([](auto thread) { return thread; });
      case Op::group_index:
        return set([&](auto) { return group_; });
      case Op::load:
      case Op::store:
        return memory_.access(id, threads, registers_);
      case Op::lane:
        return set([lane = registers_.read(instruction.operands[0], static_cast<int>(immediate))](
                       auto thread) { return lane[thread]; });
      case Op::read_local:
        return set([&](auto thread) { return locals_[instruction.target][thread]; });
      case Op::write_local:
        for (const auto thread : threads) locals_[instruction.target][thread] = operand[thread];
        return;
      case Op::barrier:
        require_all(threads);
        return memory_.barrier(immediate == 1);
      case Op::shuffle_xor:
        require_all(threads);
        if (threads.size() % std::bit_ceil(immediate + 1) != 0) {
          throw KernelFault("some threads have no partner");
        }
        return set([&](auto thread) { return operand[thread ^ immediate]; });
      default:
        return interpreter::compute(kernel_, id, threads, registers_);
    }
  }

  void require_all(const Threads& threads) const {
    if (std::ssize(threads) == kernel_.threads) return;
    throw KernelFault(concat("it is divergent: only ", threads.size(), " of ", kernel_.threads,
                             " threads reach it"));
  }

  const ir::Kernel& kernel_;
  std::span<const double> parameters_;
  std::vector<Id> closers_;
  interpreter::Registers registers_;
  interpreter::Memory memory_;
  std::vector<std::vector<std::uint64_t>> locals_;
  std::uint32_t group_ = 0;
  Id current_ = 0;
};

}  // namespace

std::uint64_t parameter_bits(double value, ir::Type type) {
  if (type == ir::Type::f64) return std::bit_cast<std::uint64_t>(value);
  if (type == ir::Type::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
}

Traffic& Traffic::operator+=(const Traffic& other) {
  bytes_read += other.bytes_read;
  bytes_written += other.bytes_written;
  sectors += other.sectors;
  ideal_sectors += other.ideal_sectors;
  return *this;
}

Traffic Statistics::total() const {
  Traffic sum;
  for (const Traffic& part : traffic) sum += part;
  return sum;
}

Statistics interpret(const ir::Kernel& kernel, std::uint32_t groups,
                     std::span<const HostBinding> bindings, std::span<const double> parameters) {
  if (bindings.size() != ir::bound_buffers(kernel) ||
      parameters.size() != kernel.parameters.size()) {
    throw KernelFault(concat("kernel ", kernel.name, " takes ", ir::bound_buffers(kernel),
                             " bindings and ", kernel.parameters.size(), " parameters, not ",
                             bindings.size(), " and ", parameters.size()));
  }
  return Machine(kernel, bindings, parameters).run(groups);
}

}  // namespace ringlet::testing
