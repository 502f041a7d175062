// The kernel IR: typed scalar values in a flat array, with structured control flow.
//
// It keeps to WGSL's rules, so that every GPU language can express it: barriers stand in uniform
// control flow, no thread returns early, and a buffer that is written is bound only once.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/problem.hpp"

namespace ringlet::ir {

// Integers wrap. u64 needs `DeviceProfile::int64`, and f64 needs `DeviceProfile::float64`.
enum class Type : std::uint8_t { none, boolean, u32, u64, f32, f64 };

// An instruction's place in `Kernel::code`, and the name of its value. A value is visible from
// there to the end of the `if` branch or loop body that holds it; a constant is visible to the end.
using Id = std::uint32_t;
inline constexpr Id no_id = ~Id{0};

enum class Op : std::uint8_t {
  constant,      // `immediate` holds its bits.
  parameter,     // The launch argument numbered `target`.
  thread_index,  // u32, within the workgroup. Workgroups and grids have one dimension.
  group_index,   // u32

  // On integers and floats. The operands have the result's type. Emitters may fuse a product into
  // a sum, and `minimum` and `maximum` may give either operand if one is NaN.
  add,
  subtract,
  multiply,
  divide,  // Floats: within 2.5 ulp.
  minimum,
  maximum,

  // On floats.
  negate,
  absolute,
  multiply_add,  // a·b + c
  floor,
  // On f32 only, as accurate as Vulkan demands: a few ulp. Denormals may count as zero.
  square_root,
  reciprocal_root,
  exp2,
  log2,

  // On integers. A shift's count is a u32 below the width.
  remainder,
  shift_left,
  shift_right,
  // On integers and booleans.
  bit_and,
  bit_or,
  bit_xor,
  bit_not,

  // Give a boolean. Integers compare as unsigned. With a NaN, only `not_equal` is true.
  equal,
  not_equal,
  less,
  less_equal,
  select,  // condition, if true, if false

  convert,  // By value, between any two number types. Float to integer truncates, and must fit.
  bitcast,  // Between u32 and f32.

  // Element `signed(operand 0) + immediate` of the buffer numbered `target`; the index is u32 or
  // u64. It may be negative, since a binding's element 0 may lie anywhere in its range.
  load,   // Has the buffer's value type. With several lanes, only `lane` may use it.
  lane,   // Lane `immediate` of a load.
  store,  // The operands after the index are the lanes.

  read_local,   // Of the local numbered `target`, which must have been written.
  write_local,  // Operand 0 is the value.

  begin_if,  // Operand 0 is the condition.
  begin_else,
  end_if,
  begin_loop,
  break_if,  // Stands directly in a loop's body, not inside an `if` there.
  end_loop,

  // Orders the workgroup's accesses to shared memory and, if `immediate` is 1, to its buffers.
  barrier,
  // Operand 0 (u32 or f32) of the thread numbered `thread_index ^ immediate`, which is below
  // `DeviceProfile::shuffle_width`. Stands in uniform control flow.
  shuffle_xor,
};

struct Instruction {
  Op op = Op::constant;
  Type type = Type::none;
  std::uint32_t target = 0;
  std::array<Id, 5> operands{no_id, no_id, no_id, no_id, no_id};
  std::int64_t immediate = 0;

  friend bool operator==(const Instruction&, const Instruction&) = default;
};

enum class Space : std::uint8_t {
  read_only,  // Bound at launch. Nothing writes what the kernel reads of it while it runs.
  writable,   // Bound at launch.
  shared,     // One for each workgroup, with unspecified contents at first. u32, f32 or f64.
};

// An array whose elements are `lanes` scalars, aligned to their whole size.
struct Buffer {
  std::string name;
  Space space = Space::read_only;
  Scalar scalar = Scalar::f32;  // u8 and u16 can only be read.
  int lanes = 1;                // 1, 2 or 4, and 16 bytes at most.
  std::int64_t length = 0;      // Shared buffers only.

  [[nodiscard]] int element_bytes() const { return bytes_of(scalar) * lanes; }
  // Narrow scalars widen when loaded, and round to nearest even when stored.
  [[nodiscard]] Type value_type() const {
    if (scalar == Scalar::f64) return Type::f64;
    const bool integer = scalar == Scalar::u8 || scalar == Scalar::u16 || scalar == Scalar::u32;
    return integer ? Type::u32 : Type::f32;
  }
};

struct Parameter {
  std::string name;
  Type type = Type::u32;  // u32, f32 or f64
};

struct Kernel {
  std::string name;  // An identifier.
  int threads = 1;
  // A hint for register allocation: this many workgroups should fit on a compute unit at once.
  int resident_groups = 1;
  // Those that are not shared are bound in this order. A kernel need not use them all.
  std::vector<Buffer> buffers;
  std::vector<Parameter> parameters;
  std::vector<Type> locals;
  std::vector<Instruction> code;
};

}  // namespace ringlet::ir
