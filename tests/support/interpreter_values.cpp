#include "support/interpreter_values.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>

#include "core/error.hpp"
#include "support/interpreter.hpp"

namespace ringlet::testing::interpreter {
namespace {

using ir::Id;
using ir::Op;
using ir::Type;

// For each instruction, the values that are dead after it. One that a loop uses but does not
// define lives to that loop's end.
std::vector<std::vector<Id>> find_deaths(const std::vector<ir::Instruction>& code) {
  std::vector<std::vector<Id>> deaths(code.size());
  std::vector<bool> dies(code.size());
  std::vector<Id> opener(code.size());
  std::vector<Id> loops;
  for (Id id = 0; id < code.size(); ++id) {
    if (code[id].op == Op::begin_loop) loops.push_back(id);
    if (code[id].op != Op::end_loop) continue;
    opener[id] = loops.back();
    loops.pop_back();
  }
  for (auto id = static_cast<Id>(code.size()); id-- > 0;) {
    if (code[id].op == Op::end_loop) loops.push_back(id);
    if (code[id].op == Op::begin_loop) loops.pop_back();
    std::array<Id, 6> sources{code[id].peer};
    std::copy(code[id].operands.begin(), code[id].operands.end(), sources.begin() + 1);
    for (const Id operand : sources) {
      if (operand == ir::no_id || dies[operand]) continue;
      const auto outermost =
          std::find_if(loops.begin(), loops.end(), [&](Id end) { return opener[end] > operand; });
      deaths[outermost == loops.end() ? id : *outermost].push_back(operand);
      dies[operand] = true;
    }
  }
  return deaths;
}

int columns_of(const ir::Kernel& kernel, Id id) {
  const ir::Instruction& instruction = kernel.code[id];
  if (instruction.op == Op::load) return kernel.buffers[instruction.target].lanes;
  return instruction.type == Type::none ? 0 : 1;
}

template <class T>
T from_bits(std::uint64_t bits) {
  if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(bits);
  } else {
    return std::bit_cast<T>(static_cast<std::uint32_t>(bits));
  }
}

template <class T>
std::uint64_t to_bits(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>>(value);
  } else {
    return value;
  }
}

template <class T>
T nonzero(T divisor) {
  if (divisor == 0) throw KernelFault("an integer is divided by zero");
  return divisor;
}

template <class T>
T below_width(T count) {
  if (count >= 8 * sizeof(T)) throw KernelFault(concat("it shifts by ", count));
  return count;
}

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    if (!(value > -1 && value < std::ldexp(From{1}, 8 * sizeof(To)))) {
      throw KernelFault(concat(value, " does not fit the integer"));
    }
  }
  return static_cast<To>(value);
}

// One instruction whose operands are of type T.
template <class T>
struct Step {
  const Threads& threads;
  std::array<Column, 3> operands;
  std::uint64_t* results;

  template <class Function>
  void each(Function function) const {
    const Column a = operands[0];
    const Column b = operands[1];
    const Column c = operands[2];
    std::uint64_t* const out = results;
    for (const std::uint32_t t : threads) {
      if constexpr (std::is_invocable_v<Function, T>) {
        out[t] = to_bits(function(from_bits<T>(a[t])));
      } else if constexpr (std::is_invocable_v<Function, T, T>) {
        out[t] = to_bits(function(from_bits<T>(a[t]), from_bits<T>(b[t])));
      } else {
        out[t] = to_bits(function(from_bits<T>(a[t]), from_bits<T>(b[t]), from_bits<T>(c[t])));
      }
    }
  }

  void run(const ir::Instruction& instruction) const {
    switch (instruction.op) {
      case Op::add:
        return each([](T a, T b) { return a + b; });
      case Op::subtract:
        return each([](T a, T b) { return a - b; });
      case Op::multiply:
        return each([](T a, T b) { return a * b; });
      case Op::minimum:
        return each([](T a, T b) { return std::min(a, b); });
      case Op::maximum:
        return each([](T a, T b) { return std::max(a, b); });
      case Op::equal:
        return each([](T a, T b) { return a == b; });
      case Op::not_equal:
        return each([](T a, T b) { return a != b; });
      case Op::less:
        return each([](T a, T b) { return a < b; });
      case Op::less_equal:
        return each([](T a, T b) { return a <= b; });
      case Op::select:
        return each([](T a, T b, T c) { return a != 0 ? b : c; });
      case Op::bitcast:
        return each([](T a) { return a; });
      case Op::convert:
        return run_convert(instruction.type);
      default:
        if constexpr (std::is_integral_v<T>) {
          return run_integer(instruction);
        } else {
          return run_float(instruction.op);
        }
    }
  }

  void run_convert(Type type) const {
    if (type == Type::u32) each([](T a) { return convert<std::uint32_t>(a); });
    if (type == Type::u64) each([](T a) { return convert<std::uint64_t>(a); });
    if (type == Type::f32) each([](T a) { return convert<float>(a); });
    if (type == Type::f64) each([](T a) { return convert<double>(a); });
  }

  void run_integer(const ir::Instruction& instruction) const {
    const T ones = instruction.type == Type::boolean ? 1 : ~T{0};
    switch (instruction.op) {
      case Op::divide:
        return each([](T a, T b) { return a / nonzero(b); });
      case Op::remainder:
        return each([](T a, T b) { return a % nonzero(b); });
      case Op::shift_left:
        return each([](T a, T b) { return a << below_width(b); });
      case Op::shift_right:
        return each([](T a, T b) { return a >> below_width(b); });
      case Op::count_ones:
        return each([](T a) { return static_cast<T>(std::popcount(a)); });
      case Op::bit_and:
        return each([](T a, T b) { return a & b; });
      case Op::bit_or:
        return each([](T a, T b) { return a | b; });
      case Op::bit_xor:
        return each([](T a, T b) { return a ^ b; });
      case Op::bit_not:
        return each([ones](T a) { return a ^ ones; });
      default:
        throw KernelFault("it does not apply to integers");
    }
  }

  void run_float(Op op) const {
    switch (op) {
      case Op::divide:
        return each([](T a, T b) { return a / b; });
      case Op::negate:
        return each([](T a) { return -a; });
      case Op::absolute:
        return each([](T a) { return std::abs(a); });
      case Op::multiply_add:
        return each([](T a, T b, T c) { return a * b + c; });
      case Op::floor:
        return each([](T a) { return std::floor(a); });
      case Op::square_root:
        return each([](T a) { return std::sqrt(flushed(a)); });
      case Op::reciprocal_root:
        return each([](T a) { return 1 / std::sqrt(flushed(a)); });
      case Op::exp2:
        return each([](T a) { return flushed(std::exp2(a)); });
      case Op::log2:
        return each([](T a) { return std::log2(flushed(a)); });
      default:
        throw KernelFault("it does not apply to floats");
    }
  }

  // Where the IR lets a denormal count as zero, a GPU does so.
  static T flushed(T value) { return std::fpclassify(value) == FP_SUBNORMAL ? 0 : value; }
};

}  // namespace

Registers::Registers(const ir::Kernel& kernel) : kernel_(kernel), starts_(kernel.code.size()) {
  const std::vector<std::vector<Id>> deaths = find_deaths(kernel.code);
  std::vector<std::size_t> unused;
  for (Id id = 0; id < kernel.code.size(); ++id) {
    if (kernel.code[id].op == Op::constant) {
      starts_[id][0] = bits_.size();
      bits_.push_back(static_cast<std::uint64_t>(kernel.code[id].immediate));
      continue;
    }
    for (int lane = 0; lane < columns_of(kernel, id); ++lane) {
      if (unused.empty()) {
        unused.push_back(bits_.size());
        bits_.resize(bits_.size() + kernel.threads);
      }
      starts_[id][lane] = unused.back();
      unused.pop_back();
    }
    for (const Id dead : deaths[id]) {
      if (kernel.code[dead].op == Op::constant) continue;
      unused.insert(unused.end(), starts_[dead].begin(),
                    starts_[dead].begin() + columns_of(kernel, dead));
    }
  }
}

Column Registers::read(Id id, int lane) const {
  if (id == ir::no_id) return {};
  return {&bits_[starts_[id][lane]], kernel_.code[id].op == Op::constant ? 0 : ~std::uint32_t{0}};
}

void compute(const ir::Kernel& kernel, Id id, const Threads& threads, Registers& registers) {
  const ir::Instruction& instruction = kernel.code[id];
  const std::array operands{registers.read(instruction.operands[0]),
                            registers.read(instruction.operands[1]),
                            registers.read(instruction.operands[2])};
  std::uint64_t* const results = registers.write(id);
  const bool moves_bits = instruction.op == Op::select || instruction.op == Op::bitcast;
  switch (moves_bits ? Type::u64 : kernel.code[instruction.operands[0]].type) {
    case Type::f32:
      return Step<float>{threads, operands, results}.run(instruction);
    case Type::f64:
      return Step<double>{threads, operands, results}.run(instruction);
    case Type::u64:
      return Step<std::uint64_t>{threads, operands, results}.run(instruction);
    default:
      return Step<std::uint32_t>{threads, operands, results}.run(instruction);
  }
}

void exchange(const ir::Instruction& instruction, std::uint32_t width, const Threads& threads,
              const Registers& registers, std::uint64_t* results) {
  const Column value = registers.read(instruction.operands[0]);
  const Column source = registers.read(instruction.operands[1]);
  for (const std::uint32_t t : threads) {
    const std::uint32_t first = t & ~(width - 1);
    if (instruction.op == Op::shuffle_xor) {
      results[t] = value[t ^ static_cast<std::uint32_t>(instruction.immediate)];
    } else if (instruction.op == Op::shuffle) {
      if (source[t] >= width) throw KernelFault(concat("the subgroup has no thread ", source[t]));
      results[t] = value[first + static_cast<std::uint32_t>(source[t])];
    } else if (t == first) {
      std::uint64_t votes = 0;
      for (std::uint32_t lane = 0; lane < width; ++lane) votes |= value[first + lane] << lane;
      std::fill_n(results + first, width, votes);
    }
  }
}

}  // namespace ringlet::testing::interpreter
