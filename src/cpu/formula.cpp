#include "cpu/formula.hpp"

#include <cstring>

namespace ringlet::cpu {
namespace {

using Op = Expression::Op;

// For each node, the last that reads it. The results are read after all.
std::vector<std::size_t> last_readers(const Expression& expression) {
  std::vector<std::size_t> readers(expression.nodes.size());
  for (std::size_t i = 0; i < readers.size(); ++i) {
    for (const int operand : expression.nodes[i].operands) {
      if (operand >= 0) readers[operand] = i;
    }
  }
  for (const int result : {expression.real, expression.imag}) {
    if (result >= 0) readers[result] = readers.size();
  }
  return readers;
}

}  // namespace

// The spare row keeps the pairs out of each other's sets of the cache.
Registers::Registers(const Kernels& kernels, int count)
    : vector_bytes_(kernels.vector_bytes),
      pair_bytes_((strip_rows(kernels) + 1) * kernels.row_bytes) {
  static thread_local AlignedBytes own;
  memory_ = own.reserve((count + 1) / 2 * pair_bytes_);
}

void Registers::clear(int pair) const { std::memset(memory_ + pair * pair_bytes_, 0, pair_bytes_); }

Formula::Formula(const Kernels& kernels, const std::optional<Step>& step) {
  std::vector<double> constants{0};
  if (step) compile(kernels, *step, constants);
  constants_ = Constants(kernels.precision, std::ssize(constants), kernels.lanes);
  for (std::int64_t i = 0; i < std::ssize(constants); ++i) {
    for (int lane = 0; lane < kernels.lanes; ++lane) {
      constants_.set(i, std::complex<double>(constants[i]), lane);
    }
  }
}

void Formula::compile(const Kernels& kernels, const Step& step, std::vector<double>& constants) {
  const Expression& expression = step.expression;
  const std::vector<std::size_t> readers = last_readers(expression);
  const int first_temporary = register_count_ += 2 * static_cast<int>(step.taps.size());
  std::vector<int> sources;
  std::vector<int> idle;
  const auto source_of = [&](const Expression::Node& node) {
    const int part = node.imaginary ? 1 : 0;
    if (node.op == Op::value) return 2 * Registers::value + part;
    if (node.op == Op::tap) {
      const std::optional<Operand>& array = step.taps[node.tap].array;
      const bool real = !array || array->form == Form::real;
      return node.imaginary && real ? zero : 2 * (Registers::first_tap + node.tap) + part;
    }
    if (node.op == Op::constant) {
      constants.push_back(node.constant);
      return ~static_cast<int>(constants.size() - 1);
    }
    Instruction& instruction = instructions_.emplace_back(
        Instruction{kernels.operations[static_cast<int>(node.op)], 0, {zero, zero, zero}});
    for (std::size_t i = 0; i < node.operands.size() && node.operands[i] >= 0; ++i) {
      const int source = instruction.operands[i] = sources[node.operands[i]];
      if (source < first_temporary || readers[node.operands[i]] != sources.size()) continue;
      std::erase(idle, source);  // It may be two of the operands.
      idle.push_back(source);
    }
    if (idle.empty()) idle.push_back(register_count_++);
    instruction.result = idle.back();
    idle.pop_back();
    return instruction.result;
  };
  for (const Expression::Node& node : expression.nodes) sources.push_back(source_of(node));
  results_ = {sources[expression.real], expression.imag < 0 ? zero : sources[expression.imag]};
}

Columns Formula::evaluate(const Registers& registers, bool real_value, std::int64_t rows) const {
  const auto column = [&](int source) {
    if (real_value && source == 2 * Registers::value + 1) source = zero;
    return source >= 0 ? registers[source] : Column{const_cast<std::byte*>(constants_.at(~source))};
  };
  for (const auto& [operation, result, operands] : instructions_) {
    operation(registers[result], {column(operands[0]), column(operands[1]), column(operands[2])},
              rows);
  }
  return {column(results_[0]), column(results_[1])};
}

}  // namespace ringlet::cpu
