// A pointwise formula, as a flat list of operations on real numbers of the working precision.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace ringlet {

struct Expression {
  enum class Op : std::uint8_t {
    constant,
    value,  // One part of the value that passes through the step.
    tap,    // One part of what the step's tap numbered `tap` gives. A real one's imaginary is 0.
    add,
    subtract,
    multiply,
    divide,
    negate,
    absolute,
    minimum,
    maximum,
    floor,
    square_root,
    exponential,
    logarithm,
    sine,
    cosine,
    // These give 1 or 0.
    less,
    less_equal,
    equal,
    select,  // The second operand where the first is not 0, else the third.
  };

  struct Node {
    Op op = Op::constant;
    std::array<int, 3> operands{-1, -1, -1};  // Earlier nodes.
    double constant = 0;
    int tap = 0;
    bool imaginary = false;

    friend bool operator==(const Node&, const Node&) = default;
  };

  std::vector<Node> nodes;
  // The nodes that hold the result. With no imaginary one it is real.
  int real = -1;
  int imag = -1;
};

}  // namespace ringlet
