// The memory that a problem touches, described alike for every kind of problem. Overlap checks,
// host copies and chunking need nothing more.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "core/registration_problem.hpp"
#include "core/sort_problem.hpp"

namespace ringlet::runtime {

using Problem = std::variant<TransformProblem, RegistrationProblem, SortProblem>;

struct Extent {
  std::int64_t length = 1;
  std::int64_t stride = 0;  // In bytes.
};

// In elements, and in the same order of size. A stride of 0 stays.
std::vector<std::int64_t> gapless_strides(const std::vector<Extent>& steps);

// The values that an index takes while each coordinate runs over its extent's length.
struct Reach {
  std::int64_t least = 0;
  std::int64_t most = 0;
};
Reach reach_of(const LinearIndex& index, const std::vector<Extent>& steps);

// The elements that a problem reads, or writes, of one argument.
struct Region {
  int argument = 0;
  bool written = false;
  int element_bytes = 1;
  std::int64_t offset = 0;    // In bytes.
  std::vector<Extent> batch;  // The regions of one problem agree on these lengths.
  std::vector<Extent> item;
  // Only the elements within all of these exist. Their strides are in the order of `steps`. The
  // functions below count the others too, so they may reach outside the argument.
  std::vector<Window> windows;
  // Written, but the data decides where, and the rest must stay as it was.
  bool in_part = false;

  [[nodiscard]] std::vector<Extent> steps() const;
  // The first byte, and the one past the last.
  [[nodiscard]] std::int64_t begin() const;
  [[nodiscard]] std::int64_t end() const;
  // Without the gaps, and with a broadcast element counted once.
  [[nodiscard]] std::int64_t data_bytes() const;
};

// Whether it has steps, windows or a summed axis.
bool is_fused(const Problem& problem);
// The input's first, then one for each tap with an array, and the output's last.
std::vector<Region> regions_of(const Problem& problem);
// The least traffic that can do the job.
std::int64_t data_bytes(const Problem& problem);
std::int64_t item_count(const Problem& problem);

// With the outermost batch axis cut to `length`.
Problem shortened(const Problem& problem, std::int64_t length);
// The same job on `items` items along one batch axis, out of place and without gaps. Its regions
// match those of `problem`, which is not fused, one for one, and the n-th is argument n. A sort
// has no gaps, and keeps its arguments.
Problem packed(const Problem& problem, std::int64_t items);

}  // namespace ringlet::runtime
