// Simplifies a kernel's memory accesses for languages that have only 32-bit indices and words.
#pragma once

#include "ir/kernel.hpp"

namespace ringlet::emit {

// A kernel that does the same, in which:
// - each bound buffer starts where its binding does. One new u32 parameter for each, ahead of the
//   kernel's own, gives the index that the old element 0 has from there;
// - every index is a u32, with no immediate;
// - narrow scalars are packed into u32 words, and converted by integer arithmetic, since devices'
//   own conversions may round as they like and drop denormals.
//
// Only a writable buffer whose elements are less than a word stays narrow, as u8 or u16, because
// several threads may write parts of one word: the emitter must reach those with atomics.
// Prefetches are dropped.
ir::Kernel lower_to_words(const ir::Kernel& kernel);

}  // namespace ringlet::emit
