#include "emit/ptx_writer.hpp"

#include "core/error.hpp"

namespace ringlet::emit {
namespace {

using ir::Type;

struct RegisterClass {
  const char* type;
  const char* prefix;
};

// By ir::Type, with the 16-bit registers in the place of `none`.
constexpr std::array<RegisterClass, 6> register_classes{{{".b16", "%rs"},
                                                         {".pred", "%p"},
                                                         {".u32", "%r"},
                                                         {".u64", "%rd"},
                                                         {".f32", "%f"},
                                                         {".f64", "%fd"}}};

std::string hexadecimal(std::uint64_t bits, int digits) {
  std::string text(digits, '0');
  for (; digits-- > 0; bits >>= 4) text[digits] = "0123456789ABCDEF"[bits & 15];
  return text;
}

}  // namespace

std::string ptx_type(Type type) { return register_classes.at(static_cast<std::size_t>(type)).type; }

std::string ptx_literal(Type type, std::uint64_t bits) {
  if (type == Type::f32) return "0f" + hexadecimal(bits, 8);
  if (type == Type::f64) return "0d" + hexadecimal(bits, 16);
  // Signed, as NVIDIA's own compiler writes them. An instruction takes the low bits.
  return std::to_string(type == Type::u32 ? static_cast<std::int32_t>(bits)
                                          : static_cast<std::int64_t>(bits));
}

std::string PtxWriter::new_register(Type type) {
  const auto index = static_cast<std::size_t>(type);
  return register_classes.at(index).prefix + std::to_string(registers_.at(index)++);
}

std::string PtxWriter::new_short_register() { return new_register(Type::none); }

std::string PtxWriter::new_label() { return "$L" + std::to_string(labels_++); }

void PtxWriter::add(std::string_view opcode, std::string_view first, Operands others) {
  body_.append("  ").append(opcode).append(" ").append(first);
  for (const std::string_view operand : others) {
    if (!operand.empty()) body_.append(", ").append(operand);
  }
  body_.append(";\n");
}

std::string PtxWriter::compute(Type type, std::string_view opcode, Operands sources) {
  std::string result = new_register(type);
  add(opcode, result, sources);
  return result;
}

void PtxWriter::place(std::string_view label) { body_.append(label).append(":\n"); }

std::string PtxWriter::text() const {
  std::string text;
  for (std::size_t i = 0; i < registers_.size(); ++i) {
    if (registers_[i] == 0) continue;
    text += concat("  .reg ", register_classes[i].type, " ", register_classes[i].prefix, "<",
                   registers_[i], ">;\n");
  }
  return text + "\n" + body_;
}

}  // namespace ringlet::emit
