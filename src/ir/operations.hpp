// What each operation and type is called, and what an operation takes.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/kernel.hpp"

namespace ringlet::ir {

// The types that a plain operation's operands may have. They all have the same one.
enum class Domain : std::uint8_t {
  special,  // The operation has rules of its own.
  numbers,
  floats,
  single,  // f32
  integers,
  bits,  // Integers and booleans.
};

struct Signature {
  Op op;
  std::string_view name;
  int operands;  // A store takes one more for each lane.
  Domain domain = Domain::special;
};

const Signature& signature_of(Op op);
std::string_view name_of(Type type);
std::string_view name_of(Scalar scalar);

constexpr bool is_floating(Type type) { return type == Type::f32 || type == Type::f64; }
constexpr bool is_integer(Type type) { return type == Type::u32 || type == Type::u64; }
constexpr bool is_atomic(Op op) { return op == Op::atomic_add || op == Op::atomic_or; }
// Whether all threads of a workgroup must run it together.
constexpr bool is_collective(Op op) {
  return op == Op::barrier || op == Op::shuffle_xor || op == Op::ballot || op == Op::shuffle ||
         op == Op::subgroup_barrier || op == Op::cluster_arrive || op == Op::cluster_wait;
}
constexpr bool is_comparison(Op op) {
  return op == Op::equal || op == Op::not_equal || op == Op::less || op == Op::less_equal;
}

}  // namespace ringlet::ir
