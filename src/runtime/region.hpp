// The memory that a problem touches, described alike for every kind of problem. Overlap checks,
// host copies and chunking need nothing more.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "core/registration_problem.hpp"

namespace ringlet::runtime {

using Problem = std::variant<TransformProblem, RegistrationProblem>;

struct Step {
  std::int64_t length = 1;
  std::int64_t stride = 0;  // In bytes.
};

// The elements that a problem reads, or writes, of one argument.
struct Region {
  int argument = 0;
  bool written = false;
  int element_bytes = 1;
  std::int64_t offset = 0;  // In bytes.
  std::vector<Step> batch;  // The regions of one problem agree on these lengths.
  std::vector<Step> item;

  [[nodiscard]] std::vector<Step> steps() const;
  // The first byte, and the one past the last.
  [[nodiscard]] std::int64_t begin() const;
  [[nodiscard]] std::int64_t end() const;
  // Without the gaps, and with a broadcast element counted once.
  [[nodiscard]] std::int64_t data_bytes() const;
};

// Those that are read come first.
std::vector<Region> regions_of(const Problem& problem);
// The least traffic that can do the job.
std::int64_t data_bytes(const Problem& problem);
std::int64_t item_count(const Problem& problem);

// With the outermost batch axis cut to `length`.
Problem shortened(const Problem& problem, std::int64_t length);
// The same job on `items` items along one batch axis, out of place and without gaps. Its regions
// match those of `problem` one for one, and the n-th is argument n.
Problem packed(const Problem& problem, std::int64_t items);

}  // namespace ringlet::runtime
