#include "emit/spirv.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "core/error.hpp"
#include "emit/spirv_variables.hpp"
#include "emit/words.hpp"
#include "ir/operations.hpp"

namespace ringlet::emit {
namespace {

using ir::Op;
using ir::Type;

// An operation's instruction for each kind of operand.
struct Translation {
  Op op;
  spv::Op floats;
  spv::Op integers = spv::OpNop;
  spv::Op booleans = spv::OpNop;
};

constexpr auto translations = std::to_array<Translation>({
    {Op::add, spv::OpFAdd, spv::OpIAdd},
    {Op::subtract, spv::OpFSub, spv::OpISub},
    {Op::multiply, spv::OpFMul, spv::OpIMul},
    {Op::divide, spv::OpFDiv, spv::OpUDiv},
    {Op::negate, spv::OpFNegate},
    {Op::remainder, spv::OpNop, spv::OpUMod},
    {Op::shift_left, spv::OpNop, spv::OpShiftLeftLogical},
    {Op::shift_right, spv::OpNop, spv::OpShiftRightLogical},
    {Op::count_ones, spv::OpNop, spv::OpBitCount},
    {Op::bit_and, spv::OpNop, spv::OpBitwiseAnd, spv::OpLogicalAnd},
    {Op::bit_or, spv::OpNop, spv::OpBitwiseOr, spv::OpLogicalOr},
    {Op::bit_xor, spv::OpNop, spv::OpBitwiseXor, spv::OpLogicalNotEqual},
    {Op::bit_not, spv::OpNop, spv::OpNot, spv::OpLogicalNot},
    {Op::equal, spv::OpFOrdEqual, spv::OpIEqual},
    {Op::not_equal, spv::OpFUnordNotEqual, spv::OpINotEqual},
    {Op::less, spv::OpFOrdLessThan, spv::OpULessThan},
    {Op::less_equal, spv::OpFOrdLessThanEqual, spv::OpULessThanEqual},
    {Op::select, spv::OpNop, spv::OpNop, spv::OpSelect},
    {Op::bitcast, spv::OpBitcast, spv::OpBitcast},
});

// Likewise, for those that are functions of the GLSL library.
struct LibraryCall {
  Op op;
  GLSLstd450 floats;
  GLSLstd450 integers = GLSLstd450Bad;
};

constexpr auto library_calls = std::to_array<LibraryCall>({
    {Op::minimum, GLSLstd450FMin, GLSLstd450UMin},
    {Op::maximum, GLSLstd450FMax, GLSLstd450UMax},
    {Op::absolute, GLSLstd450FAbs},
    {Op::multiply_add, GLSLstd450Fma},
    {Op::floor, GLSLstd450Floor},
    {Op::square_root, GLSLstd450Sqrt},
    {Op::reciprocal_root, GLSLstd450InverseSqrt},
    {Op::exp2, GLSLstd450Exp2},
    {Op::log2, GLSLstd450Log2},
});

template <class Table>
const typename Table::value_type* find_in(const Table& table, Op op) {
  const auto row =
      std::find_if(table.begin(), table.end(), [&](const auto& entry) { return entry.op == op; });
  return row == table.end() ? nullptr : &*row;
}

spv::Op conversion(Type from, Type to) {
  if (ir::is_floating(from)) return ir::is_floating(to) ? spv::OpFConvert : spv::OpConvertFToU;
  return ir::is_floating(to) ? spv::OpConvertUToF : spv::OpUConvert;
}

// Control flow takes the shapes that glslang gives it, since drivers are tested on those.
class Emitter {
 public:
  explicit Emitter(const ir::Kernel& kernel)
      : kernel_(kernel), variables_(module_, kernel), library_(module_.new_id()) {}

  Words run() {
    const spv::Id nothing = module_.type(Type::none);
    const spv::Id signature = module_.declare_type(spv::OpTypeFunction, {nothing});
    const spv::Id main =
        value(spv::OpFunction, Type::none, {spv::FunctionControlMaskNone, signature});
    add(spv::OpLabel, {module_.new_id()});
    for (const Type type : kernel_.locals) {
      locals_.push_back(module_.variable(spv::StorageClassFunction, module_.type(type),
                                         concat("local", locals_.size())));
    }
    for (const ir::Instruction& instruction : kernel_.code) {
      const Words operands = operands_of(instruction);
      if (instruction.type == Type::none) emit_effect(instruction, operands);
      ids_.push_back(instruction.type == Type::none ? 0 : emit_value(instruction, operands));
    }
    add(spv::OpReturn, {});
    add(spv::OpFunctionEnd, {});
    write_preamble(main);
    return module_.finish();
  }

 private:
  // An `if` or a loop that is still open.
  struct Construct {
    spv::Id merge = 0;
    spv::Id header = 0;
    spv::Id continuation = 0;
    std::size_t false_label_at = 0;  // In the body's words.
  };

  void add(spv::Op op, const Words& operands) { module_.add(Section::body, op, operands); }
  spv::Id value(spv::Op op, Type type, Words operands) {
    return module_.add_value(Section::body, op, module_.type(type), std::move(operands));
  }
  spv::Id word(std::uint64_t number) { return module_.constant(Type::u32, number); }

  // The scope of an operation that needs `capability`.
  spv::Id subgroup(spv::Capability capability) {
    module_.require(spv::CapabilityGroupNonUniform);
    module_.require(capability);
    return word(spv::ScopeSubgroup);
  }

  void write_preamble(spv::Id main) {
    module_.add(Section::preamble, spv::OpExtInstImport, with_text({library_}, "GLSL.std.450"));
    module_.add(Section::preamble, spv::OpMemoryModel,
                {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
    module_.add(Section::preamble, spv::OpEntryPoint,
                with_text({spv::ExecutionModelGLCompute, main}, "main", variables_.inputs()));
    module_.add(Section::preamble, spv::OpExecutionMode,
                {main, spv::ExecutionModeLocalSize, static_cast<spv::Id>(kernel_.threads), 1, 1});
    module_.add(Section::names, spv::OpName, with_text({main}, kernel_.name));
  }

  [[nodiscard]] Words operands_of(const ir::Instruction& instruction) const {
    Words operands;
    for (const ir::Id operand : instruction.operands) {
      if (operand != ir::no_id) operands.push_back(ids_[operand]);
    }
    return operands;
  }

  spv::Id emit_value(const ir::Instruction& instruction, const Words& operands) {
    const Type type = instruction.type;
    switch (instruction.op) {
      case Op::constant:
        return module_.constant(type, instruction.immediate);
      case Op::parameter:
        return variables_.read_parameter(instruction.target);
      case Op::thread_index:
        return variables_.read_x_of(spv::BuiltInLocalInvocationId);
      case Op::group_index:
        return variables_.read_x_of(spv::BuiltInWorkgroupId);
      case Op::load:
        return variables_.load(instruction.target, operands[0]);
      case Op::lane:
        return value(spv::OpCompositeExtract, type,
                     {operands[0], static_cast<std::uint32_t>(instruction.immediate)});
      case Op::read_local:
        return value(spv::OpLoad, type, {locals_[instruction.target]});
      case Op::shuffle_xor:
        return value(spv::OpGroupNonUniformShuffleXor, type,
                     {subgroup(spv::CapabilityGroupNonUniformShuffle), operands[0],
                      word(instruction.immediate)});
      case Op::shuffle:
        return value(spv::OpGroupNonUniformShuffle, type,
                     {subgroup(spv::CapabilityGroupNonUniformShuffle), operands[0], operands[1]});
      case Op::ballot: {
        const spv::Id words =
            module_.add_value(Section::body, spv::OpGroupNonUniformBallot, module_.type(type, 4),
                              {subgroup(spv::CapabilityGroupNonUniformBallot), operands[0]});
        return value(spv::OpCompositeExtract, type, {words, 0});
      }
      case Op::atomic_add:
        return variables_.atomic(spv::OpAtomicIAdd, instruction.target, operands[0], operands[1]);
      case Op::atomic_or:
        return variables_.atomic(spv::OpAtomicOr, instruction.target, operands[0], operands[1]);
      default:
        return emit_arithmetic(instruction, operands);
    }
  }

  spv::Id emit_arithmetic(const ir::Instruction& instruction, Words operands) {
    const Type from = kernel_.code[instruction.operands[0]].type;
    const bool floats = ir::is_floating(from);
    spv::Op op = spv::OpExtInst;
    if (instruction.op == Op::convert) {
      op = conversion(from, instruction.type);
    } else if (const Translation* row = find_in(translations, instruction.op)) {
      op = floats ? row->floats : from == Type::boolean ? row->booleans : row->integers;
    } else {
      const LibraryCall* call = find_in(library_calls, instruction.op);
      ensure(call != nullptr, "every operation to have a SPIR-V form");
      operands.insert(operands.begin(), {library_, floats ? call->floats : call->integers});
    }
    return value(op, instruction.type, std::move(operands));
  }

  void emit_effect(const ir::Instruction& instruction, const Words& operands) {
    switch (instruction.op) {
      case Op::store:
        return variables_.store(instruction.target, operands[0],
                                Words(operands.begin() + 1, operands.end()));
      case Op::write_local:
        return add(spv::OpStore, {locals_[instruction.target], operands[0]});
      case Op::barrier:
        return emit_barrier(word(spv::ScopeWorkgroup), instruction.immediate == 1);
      case Op::subgroup_barrier:
        return emit_barrier(subgroup(spv::CapabilityGroupNonUniform), false);
      case Op::fence:
        return add(spv::OpMemoryBarrier,
                   {word(spv::ScopeDevice), word(spv::MemorySemanticsAcquireReleaseMask |
                                                 spv::MemorySemanticsUniformMemoryMask)});
      case Op::pause:
        return;
      case Op::begin_if:
        return begin_if(operands[0]);
      case Op::begin_else:
        return begin_else();
      case Op::end_if:
        return close(open_.back().merge);
      case Op::begin_loop:
        return begin_loop();
      case Op::break_if: {
        const spv::Id exit = open_.back().merge;
        begin_if(operands[0]);
        return close(exit);
      }
      default:
        ensure(instruction.op == Op::end_loop, "every effect to have a SPIR-V form");
        next_block(open_.back().continuation, open_.back().continuation);
        return close(open_.back().header);
    }
  }

  void emit_barrier(spv::Id scope, bool order_buffers) {
    std::uint32_t semantics =
        spv::MemorySemanticsAcquireReleaseMask | spv::MemorySemanticsWorkgroupMemoryMask;
    if (order_buffers) semantics |= spv::MemorySemanticsUniformMemoryMask;
    add(spv::OpControlBarrier, {scope, scope, word(semantics)});
  }

  // Ends the current block with a jump to `target`, and starts the block `label`.
  void next_block(spv::Id target, spv::Id label) {
    add(spv::OpBranch, {target});
    add(spv::OpLabel, {label});
  }

  void close(spv::Id target) {
    next_block(target, open_.back().merge);
    open_.pop_back();
  }

  void begin_if(spv::Id condition) {
    const spv::Id then = module_.new_id();
    const spv::Id merge = module_.new_id();
    add(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
    add(spv::OpBranchConditional, {condition, then, merge});
    open_.push_back({.merge = merge, .false_label_at = module_.words(Section::body).size() - 1});
    add(spv::OpLabel, {then});
  }

  void begin_else() {
    const spv::Id otherwise = module_.new_id();
    module_.words(Section::body)[open_.back().false_label_at] = otherwise;
    next_block(open_.back().merge, otherwise);
  }

  void begin_loop() {
    const Construct loop{module_.new_id(), module_.new_id(), module_.new_id()};
    const spv::Id body = module_.new_id();
    next_block(loop.header, loop.header);
    add(spv::OpLoopMerge, {loop.merge, loop.continuation, spv::LoopControlMaskNone});
    next_block(body, body);
    open_.push_back(loop);
  }

  const ir::Kernel& kernel_;
  SpirvModule module_;
  SpirvVariables variables_;
  spv::Id library_;
  Words locals_;
  Words ids_;  // Of each instruction's value.
  std::vector<Construct> open_;
};

}  // namespace

std::vector<std::uint32_t> to_spirv(const ir::Kernel& kernel) {
  ensure(kernel.cluster == 1, "no clusters in SPIR-V");
  const ir::Kernel lowered = lower_to_words(kernel);
  return Emitter(lowered).run();
}

}  // namespace ringlet::emit
