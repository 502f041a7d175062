#include "emit/spirv_module.hpp"

#include "ir/operations.hpp"

namespace ringlet::emit {
namespace {

using ir::Type;

constexpr std::uint32_t version_for_vulkan_1_1 = 0x00010300;

void append(Words& words, spv::Op op, const Words& operands) {
  words.push_back(static_cast<std::uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
  words.insert(words.end(), operands.begin(), operands.end());
}

std::uint32_t width_of(Type type) { return type == Type::u64 || type == Type::f64 ? 64 : 32; }

}  // namespace

Words with_text(Words before, std::string_view text, const Words& after) {
  const std::size_t start = before.size();
  before.resize(start + text.size() / 4 + 1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    before[start + i / 4] |= std::uint32_t{static_cast<unsigned char>(text[i])} << (8 * (i % 4));
  }
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

void SpirvModule::add(Section section, spv::Op op, const Words& operands) {
  append(words(section), op, operands);
}

spv::Id SpirvModule::add_value(Section section, spv::Op op, spv::Id type, Words operands) {
  const spv::Id id = new_id();
  operands.insert(operands.begin(), {type, id});
  add(section, op, operands);
  return id;
}

std::pair<spv::Id, bool> SpirvModule::find_or_name(spv::Op op, Words operands) {
  operands.push_back(op);
  const auto [place, is_new] = declared_.try_emplace(std::move(operands), bound_);
  if (is_new) ++bound_;
  return {place->second, is_new};
}

spv::Id SpirvModule::declare_type(spv::Op op, const Words& operands) {
  const auto [id, is_new] = find_or_name(op, operands);
  if (!is_new) return id;
  Words all{id};
  all.insert(all.end(), operands.begin(), operands.end());
  add(Section::declarations, op, all);
  return id;
}

spv::Id SpirvModule::type(Type type, int lanes) {
  if (lanes > 1) {
    return declare_type(spv::OpTypeVector, {this->type(type), static_cast<std::uint32_t>(lanes)});
  }
  spv::Id& id = scalar_types_.at(static_cast<std::size_t>(type));
  if (id != 0) return id;
  if (type == Type::u64) require(spv::CapabilityInt64);
  if (type == Type::f64) require(spv::CapabilityFloat64);
  if (ir::is_floating(type)) {
    id = declare_type(spv::OpTypeFloat, {width_of(type)});
  } else if (ir::is_integer(type)) {
    id = declare_type(spv::OpTypeInt, {width_of(type), 0});
  } else {
    id = declare_type(type == Type::boolean ? spv::OpTypeBool : spv::OpTypeVoid, {});
  }
  return id;
}

spv::Id SpirvModule::pointer(spv::StorageClass storage, spv::Id pointee) {
  return declare_type(spv::OpTypePointer, {storage, pointee});
}

spv::Id SpirvModule::runtime_array(spv::Id element, std::uint32_t stride) {
  const spv::Id id = new_id();
  add(Section::declarations, spv::OpTypeRuntimeArray, {id, element});
  add(Section::decorations, spv::OpDecorate, {id, spv::DecorationArrayStride, stride});
  return id;
}

spv::Id SpirvModule::constant(Type type, std::uint64_t bits) {
  Words operands{this->type(type)};
  spv::Op op = spv::OpConstant;
  if (type == Type::boolean) {
    op = bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse;
  } else {
    operands.push_back(static_cast<std::uint32_t>(bits));
    if (width_of(type) == 64) operands.push_back(static_cast<std::uint32_t>(bits >> 32));
  }
  const auto [id, is_new] = find_or_name(op, operands);
  operands.insert(operands.begin() + 1, id);
  if (is_new) add(Section::declarations, op, operands);
  return id;
}

spv::Id SpirvModule::variable(spv::StorageClass storage, spv::Id pointee, std::string_view name) {
  const Section section =
      storage == spv::StorageClassFunction ? Section::body : Section::declarations;
  const spv::Id id = add_value(section, spv::OpVariable, pointer(storage, pointee), {storage});
  add(Section::names, spv::OpName, with_text({id}, name));
  return id;
}

Words SpirvModule::finish() const {
  Words all{spv::MagicNumber, version_for_vulkan_1_1, 0, bound_, 0};
  for (const spv::Capability capability : capabilities_) {
    append(all, spv::OpCapability, {capability});
  }
  for (const Words& section : sections_) all.insert(all.end(), section.begin(), section.end());
  return all;
}

}  // namespace ringlet::emit
