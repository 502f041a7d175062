// The text of a PTX kernel's body, and its registers.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "ir/kernel.hpp"

namespace ringlet::emit {

// As an instruction's suffix: ".f32", ".pred".
std::string ptx_type(ir::Type type);
// A number's exact bits as an immediate operand.
std::string ptx_literal(ir::Type type, std::uint64_t bits);

class PtxWriter {
 public:
  using Operands = std::initializer_list<std::string_view>;

  std::string new_register(ir::Type type);
  // Of 16 bits. Narrow scalars pass through these.
  std::string new_short_register();
  std::string new_label();

  // Empty operands are left out.
  void add(std::string_view opcode, std::string_view first, Operands others = {});
  // Adds an instruction whose first operand is a new register, and gives that register.
  std::string compute(ir::Type type, std::string_view opcode, Operands sources);
  void place(std::string_view label);

  // The declarations of the registers, then the instructions.
  [[nodiscard]] std::string text() const;

 private:
  std::array<int, 6> registers_{};  // How many there are, by ir::Type.
  int labels_ = 0;
  std::string body_;
};

}  // namespace ringlet::emit
