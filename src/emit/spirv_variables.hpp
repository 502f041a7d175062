// Declares and reaches what a lowered kernel keeps outside its function.
#pragma once

#include <map>
#include <vector>

#include "emit/spirv_module.hpp"

namespace ringlet::emit {

// Only what the kernel uses is declared, so that an unused f64 asks for no capability.
class SpirvVariables {
 public:
  SpirvVariables(SpirvModule& module, const ir::Kernel& kernel);

  // These add instructions to the body.
  spv::Id read_parameter(std::uint32_t parameter);
  spv::Id read_x_of(spv::BuiltIn built_in);
  spv::Id load(std::uint32_t buffer, spv::Id index);
  void store(std::uint32_t buffer, spv::Id index, const Words& lanes);
  spv::Id atomic(spv::Op op, std::uint32_t buffer, spv::Id index, spv::Id operand);

  // The built-in variables that have been read.
  [[nodiscard]] Words inputs() const;

 private:
  // Where one u8 or u16 lies.
  struct Field {
    spv::Id word;
    spv::Id shift;
    spv::Id ones;
  };

  void declare_parameters();
  spv::Id declare_buffer(std::uint32_t buffer);
  spv::Id block_of(const Words& members, const Words& offsets);
  spv::Id element_type(std::uint32_t buffer);
  spv::Id point_at(std::uint32_t buffer, spv::Id index);
  // The operands that every atomic instruction starts with.
  Words point_atomically_at(std::uint32_t buffer, spv::Id index);
  Field field_at(std::uint32_t buffer, spv::Id index);
  spv::Id read_member(spv::StorageClass storage, spv::Id variable, std::uint32_t member,
                      ir::Type type);
  spv::Id word(std::uint32_t value) { return module_.constant(ir::Type::u32, value); }
  spv::Id word(spv::Op op, Words operands);

  SpirvModule& module_;
  const ir::Kernel& kernel_;
  bool orders_buffers_ = false;
  spv::Id push_constants_ = 0;
  std::map<std::uint32_t, std::uint32_t> members_;  // Of the push constants, by parameter.
  std::map<spv::BuiltIn, spv::Id> built_ins_;
  std::vector<spv::Id> buffers_;
};

}  // namespace ringlet::emit
