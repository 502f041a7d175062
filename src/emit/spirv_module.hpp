// Assembles the words of a SPIR-V module, declaring each type and constant once.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <vector>

#include "ir/kernel.hpp"

namespace ringlet::emit {

using Words = std::vector<std::uint32_t>;

// In the order that a module must have them, after its capabilities.
enum class Section : std::uint8_t { preamble, names, decorations, declarations, body };

// `before`, then `text` as a literal string, then `after`.
Words with_text(Words before, std::string_view text, const Words& after = {});

class SpirvModule {
 public:
  spv::Id new_id() { return bound_++; }
  void require(spv::Capability capability) { capabilities_.insert(capability); }
  void add(Section section, spv::Op op, const Words& operands);
  // Adds an instruction that has a result and a result type.
  spv::Id add_value(Section section, spv::Op op, spv::Id type, Words operands);
  Words& words(Section section) { return sections_[static_cast<std::size_t>(section)]; }

  spv::Id declare_type(spv::Op op, const Words& operands);
  spv::Id type(ir::Type type, int lanes = 1);
  spv::Id pointer(spv::StorageClass storage, spv::Id pointee);
  // An array of unknown length, for storage buffers.
  spv::Id runtime_array(spv::Id element, std::uint32_t stride);
  spv::Id constant(ir::Type type, std::uint64_t bits);
  spv::Id variable(spv::StorageClass storage, spv::Id pointee, std::string_view name);

  [[nodiscard]] Words finish() const;

 private:
  // The id that goes with a declaration, and whether this is its first mention.
  std::pair<spv::Id, bool> find_or_name(spv::Op op, Words operands);

  spv::Id bound_ = 1;
  std::set<spv::Capability> capabilities_{spv::CapabilityShader};
  std::array<Words, 5> sections_;
  std::map<Words, spv::Id> declared_;
  std::array<spv::Id, 6> scalar_types_{};  // By ir::Type. Nearly every instruction asks for one.
};

}  // namespace ringlet::emit
