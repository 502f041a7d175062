#include "emit/spirv_variables.hpp"

#include <algorithm>

namespace ringlet::emit {
namespace {

using ir::Space;
using ir::Type;

constexpr std::uint32_t bytes_per_push_constant = 8;

}  // namespace

SpirvVariables::SpirvVariables(SpirvModule& module, const ir::Kernel& kernel)
    : module_(module), kernel_(kernel), buffers_(kernel.buffers.size()) {
  for (const ir::Instruction& instruction : kernel.code) {
    if (instruction.op == ir::Op::parameter) members_[instruction.target] = 0;
    if (instruction.op == ir::Op::barrier && instruction.immediate == 1) orders_buffers_ = true;
  }
  if (!members_.empty()) declare_parameters();
}

spv::Id SpirvVariables::block_of(const Words& members, const Words& offsets) {
  const spv::Id block = module_.new_id();
  Words operands{block};
  operands.insert(operands.end(), members.begin(), members.end());
  module_.add(Section::declarations, spv::OpTypeStruct, operands);
  module_.add(Section::decorations, spv::OpDecorate, {block, spv::DecorationBlock});
  for (std::uint32_t i = 0; i < offsets.size(); ++i) {
    module_.add(Section::decorations, spv::OpMemberDecorate,
                {block, i, spv::DecorationOffset, offsets[i]});
  }
  return block;
}

void SpirvVariables::declare_parameters() {
  Words types;
  Words offsets;
  for (auto& [parameter, member] : members_) {
    member = static_cast<std::uint32_t>(types.size());
    types.push_back(module_.type(kernel_.parameters[parameter].type));
    offsets.push_back(parameter * bytes_per_push_constant);
  }
  push_constants_ =
      module_.variable(spv::StorageClassPushConstant, block_of(types, offsets), "parameters");
}

spv::Id SpirvVariables::element_type(std::uint32_t buffer) {
  return module_.type(kernel_.buffers[buffer].value_type(), kernel_.buffers[buffer].lanes);
}

spv::Id SpirvVariables::declare_buffer(std::uint32_t buffer) {
  const ir::Buffer& source = kernel_.buffers[buffer];
  const spv::Id element = element_type(buffer);
  if (source.space == Space::shared) {
    const spv::Id length = word(static_cast<std::uint32_t>(source.length));
    const spv::Id array = module_.declare_type(spv::OpTypeArray, {element, length});
    return module_.variable(spv::StorageClassWorkgroup, array, source.name);
  }

  const spv::Id block =
      block_of({module_.runtime_array(element, std::max(source.element_bytes(), 4))}, {0});
  if (source.space == Space::read_only) {
    module_.add(Section::decorations, spv::OpMemberDecorate,
                {block, 0, spv::DecorationNonWritable});
  }
  const bool crosses_groups = ir::is_coherent(source.use) || source.use == ir::Use::atomic;
  if (crosses_groups || (orders_buffers_ && source.space == Space::writable)) {
    // Without it, a barrier need not make one thread's writes visible to another.
    module_.add(Section::decorations, spv::OpMemberDecorate, {block, 0, spv::DecorationCoherent});
  }
  const auto binding = static_cast<std::uint32_t>(
      std::count_if(kernel_.buffers.begin(), kernel_.buffers.begin() + buffer,
                    [](const ir::Buffer& earlier) { return earlier.space != Space::shared; }));
  const spv::Id variable = module_.variable(spv::StorageClassStorageBuffer, block, source.name);
  module_.add(Section::decorations, spv::OpDecorate,
              {variable, crosses_groups ? spv::DecorationAliased : spv::DecorationRestrict});
  module_.add(Section::decorations, spv::OpDecorate, {variable, spv::DecorationDescriptorSet, 0});
  module_.add(Section::decorations, spv::OpDecorate, {variable, spv::DecorationBinding, binding});
  return variable;
}

spv::Id SpirvVariables::word(spv::Op op, Words operands) {
  return module_.add_value(Section::body, op, module_.type(Type::u32), std::move(operands));
}

spv::Id SpirvVariables::read_member(spv::StorageClass storage, spv::Id variable,
                                    std::uint32_t member, Type type) {
  const spv::Id pointer_type = module_.pointer(storage, module_.type(type));
  const spv::Id pointer =
      module_.add_value(Section::body, spv::OpAccessChain, pointer_type, {variable, word(member)});
  return module_.add_value(Section::body, spv::OpLoad, module_.type(type), {pointer});
}

spv::Id SpirvVariables::read_parameter(std::uint32_t parameter) {
  return read_member(spv::StorageClassPushConstant, push_constants_, members_.at(parameter),
                     kernel_.parameters[parameter].type);
}

spv::Id SpirvVariables::read_x_of(spv::BuiltIn built_in) {
  spv::Id& variable = built_ins_[built_in];
  if (variable == 0) {
    const bool group = built_in == spv::BuiltInWorkgroupId;
    variable = module_.variable(spv::StorageClassInput, module_.type(Type::u32, 3),
                                group ? "gl_WorkGroupID" : "gl_LocalInvocationID");
    module_.add(Section::decorations, spv::OpDecorate,
                {variable, spv::DecorationBuiltIn, built_in});
  }
  return read_member(spv::StorageClassInput, variable, 0, Type::u32);
}

Words SpirvVariables::inputs() const {
  Words variables;
  for (const auto& [built_in, variable] : built_ins_) variables.push_back(variable);
  return variables;
}

spv::Id SpirvVariables::point_at(std::uint32_t buffer, spv::Id index) {
  if (buffers_[buffer] == 0) buffers_[buffer] = declare_buffer(buffer);
  const bool shared = kernel_.buffers[buffer].space == Space::shared;
  const spv::Id type = module_.pointer(
      shared ? spv::StorageClassWorkgroup : spv::StorageClassStorageBuffer, element_type(buffer));
  return module_.add_value(
      Section::body, spv::OpAccessChain, type,
      shared ? Words{buffers_[buffer], index} : Words{buffers_[buffer], word(0), index});
}

Words SpirvVariables::point_atomically_at(std::uint32_t buffer, spv::Id index) {
  const bool shared = kernel_.buffers[buffer].space == Space::shared;
  return {point_at(buffer, index), word(shared ? spv::ScopeWorkgroup : spv::ScopeDevice),
          word(spv::MemorySemanticsMaskNone)};
}

SpirvVariables::Field SpirvVariables::field_at(std::uint32_t buffer, spv::Id index) {
  const bool bytes = kernel_.buffers[buffer].scalar == Scalar::u8;
  const spv::Id place = word(spv::OpBitwiseAnd, {index, word(bytes ? 3 : 1)});
  return {word(spv::OpShiftRightLogical, {index, word(bytes ? 2 : 1)}),
          word(spv::OpShiftLeftLogical, {place, word(bytes ? 3 : 4)}), word(bytes ? 0xff : 0xffff)};
}

spv::Id SpirvVariables::atomic(spv::Op op, std::uint32_t buffer, spv::Id index, spv::Id operand) {
  Words operands = point_atomically_at(buffer, index);
  operands.push_back(operand);
  return word(op, std::move(operands));
}

spv::Id SpirvVariables::load(std::uint32_t buffer, spv::Id index) {
  const ir::Buffer& source = kernel_.buffers[buffer];
  if (source.element_bytes() < 4) {
    const Field field = field_at(buffer, index);
    const spv::Id all = word(spv::OpAtomicLoad, point_atomically_at(buffer, field.word));
    return word(spv::OpBitwiseAnd,
                {word(spv::OpShiftRightLogical, {all, field.shift}), field.ones});
  }
  if (source.use == ir::Use::atomic) {
    return word(spv::OpAtomicLoad, point_atomically_at(buffer, index));
  }
  const spv::Id pointer = point_at(buffer, index);
  return module_.add_value(Section::body, spv::OpLoad, element_type(buffer), {pointer});
}

void SpirvVariables::store(std::uint32_t buffer, spv::Id index, const Words& lanes) {
  const ir::Buffer& target = kernel_.buffers[buffer];
  if (target.element_bytes() < 4) {
    const Field field = field_at(buffer, index);
    const auto placed = [&](spv::Id bits) {
      return word(spv::OpShiftLeftLogical, {bits, field.shift});
    };
    atomic(spv::OpAtomicAnd, buffer, field.word, word(spv::OpNot, {placed(field.ones)}));
    atomic(spv::OpAtomicOr, buffer, field.word, placed(lanes[0]));
  } else if (target.use == ir::Use::atomic) {
    Words operands = point_atomically_at(buffer, index);
    operands.push_back(lanes[0]);
    module_.add(Section::body, spv::OpAtomicStore, operands);
  } else {
    const spv::Id element = lanes.size() == 1
                                ? lanes[0]
                                : module_.add_value(Section::body, spv::OpCompositeConstruct,
                                                    element_type(buffer), lanes);
    module_.add(Section::body, spv::OpStore, {point_at(buffer, index), element});
  }
}

}  // namespace ringlet::emit
