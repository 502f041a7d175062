#pragma once

#include "cpu/line_plan.hpp"
#include "cpu/task.hpp"
#include "cpu/transfer.hpp"

namespace ringlet::cpu {

// Without loops of length 1, the largest strides first, and merged where the strides allow.
Loops simplified(Loops loops);

// One trip through memory: for each tile of `lines`, load → steps → store.
std::unique_ptr<Task> make_pass(const Kernels& kernels, const LinePass& pass, const LineStorage& in,
                                const LineStorage& out, const Loops& lines);

}  // namespace ringlet::cpu
