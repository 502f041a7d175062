#include "cpu/places.hpp"

#include <bit>

#include "core/error.hpp"

namespace ringlet::cpu {

Places::Places(const TransformProblem& problem) {
  const bool plain =
      problem.load.is_plain() && problem.store.is_plain() && !problem.spectrum && !problem.summed;
  const auto add = [&](const Axis& axis) {
    const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(axis.length)));
    shifts_.push_back(shifts_.back() + (plain || axis.length == 1 ? 0 : bits));
  };
  for (const Axis& axis : problem.axes) add(axis);
  for (const Axis& axis : problem.batch) add(axis);
  if (problem.summed) add(*problem.summed);
  if (shifts_.back() > 60) {
    fail(ErrorCode::unsupported,
         "this job has too many axes and elements for fused steps on the CPU. Give it fewer "
         "axes, or split its batch.");
  }
}

std::int64_t Places::stride(std::size_t coordinate) const {
  const int shift = shifts_[coordinate];
  return shifts_[coordinate + 1] > shift ? std::int64_t{1} << shift : 0;
}

PlacedIndex Places::placed(const LinearIndex& index) const {
  PlacedIndex placed;
  placed.offset_ = index.offset;
  for (std::size_t i = 0; i < index.strides.size() && i + 1 < shifts_.size(); ++i) {
    const std::int64_t mask = (std::int64_t{1} << (shifts_[i + 1] - shifts_[i])) - 1;
    if (mask != 0 && index.strides[i] != 0) {
      placed.terms_.push_back({shifts_[i], mask, index.strides[i]});
    }
  }
  return placed;
}

}  // namespace ringlet::cpu
