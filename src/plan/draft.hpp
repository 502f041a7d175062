// A sweep before its tile, threads and radices are chosen: what it computes, from where to where.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/problem.hpp"
#include "plan/sweep.hpp"

namespace ringlet::plan {

// What is fused to an array: a problem's edge, or its spectrum step.
struct Attachment {
  Edge edge;
  bool real = false;  // As in Fusion.
  // A sum over the problem's summed axis, where the view itself has one position.
  std::int64_t terms = 1;
  std::int64_t term_stride = 0;

  // The taps', then the windows'.
  [[nodiscard]] std::vector<const LinearIndex*> indices() const;
};

// Where an array starts. Here offsets and strides count scalars.
struct Place {
  static constexpr int no_argument = -2;
  // The kernel computes or consumes these values itself. Strides only tell it their coordinates.
  static constexpr int computed = -3;

  int argument = 0;
  Scalar scalar = Scalar::f32;
  std::int64_t offset = 0;
  int imag_argument = no_argument;
  std::int64_t imag_offset = 0;  // From the real part, if in the same argument.

  std::shared_ptr<const Attachment> attached;
  // How the offset follows the start of a chunk along each axis. Empty in scratch, which is reused.
  std::vector<std::int64_t> travel;

  // Whether it is memory that holds just what is stored there.
  [[nodiscard]] bool is_plain() const { return !attached && argument != computed; }
  [[nodiscard]] bool is_complex() const { return imag_argument != no_argument; }
  [[nodiscard]] int element_bytes() const { return bytes_of(scalar) * (is_complex() ? 2 : 1); }
  [[nodiscard]] bool coincides(const Place& other) const {
    return argument == other.argument && offset == other.offset;
  }
};

// An array, by the problem's axes.
struct ArrayView {
  Place place;
  std::vector<std::int64_t> strides;
  std::vector<std::int64_t> extents;  // The entries that exist. Those beyond count as zeros.
  int odd_axis = -1;                  // As Port::odd_dimension.

  int item_axis = -1;  // If set, no tile spans two of its positions.

  // A real array, with neighbours along `axis` taken as complex values.
  [[nodiscard]] ArrayView paired(int axis) const;
  [[nodiscard]] ArrayView with_extent(int axis, std::int64_t extent) const;
  // For an array in scratch with no gaps: the first byte after it where another may start.
  [[nodiscard]] std::int64_t scratch_end() const;
};

// The coarsest alignment that a device may ask of a binding. Arrays in scratch start on it.
inline constexpr int scratch_alignment = 256;

// An array in scratch with no gaps, its axes in the order of `model`'s strides.
ArrayView scratch_view(const ArrayView& model, std::vector<std::int64_t> extents, Scalar scalar,
                       bool complex, std::int64_t offset_bytes);

// `extents` with the innermost axis rounded up, so that rows in scratch start on cache lines. It
// leaves them where that would cost much memory, or gain nothing.
std::vector<std::int64_t> with_aligned_rows(const ArrayView& model,
                                            std::vector<std::int64_t> extents, Scalar precision);

// How one dimension of a sweep lies in the memory on one side.
struct Reach {
  std::int64_t stride = 0;
  std::int64_t limit = 1;
  // The distance between neighbours. It differs from the stride if stages move the values.
  std::int64_t step = 0;
  bool odd = false;
  std::vector<std::int64_t> indices;  // The strides of the attachment's indices. None means zeros.
};

// A whole axis of `view`.
Reach reach_of(const ArrayView& view, int axis);
// One digit of an axis of `view`, which counts `weight` entries at a time.
Reach digit_of(const ArrayView& view, int axis, std::int64_t weight, std::int64_t extent);

struct DraftDimension {
  std::int64_t extent = 1;
  bool whole = false;  // Each tile must hold all of it.
  Reach load;
  Reach store;
  Reach spectrum;
};

// What a kernel needs beside its stages.
struct Overhead {
  int operations_per_value = 0;
  int registers = 0;
  int shared_bytes = 0;
  int reduced_values = 0;  // The most that one reduction takes.
};

struct Draft {
  // Has a dimension for each axis that is not among `axes`, merged where the strides allow. With a
  // spectrum, the source is repeated along axes where it has one position.
  Draft(Scalar precision, const ArrayView& source, const ArrayView& destination,
        const std::vector<int>& axes, const std::optional<ArrayView>& spectrum = {});

  // Returns its number.
  int add(const DraftDimension& dimension);
  void add(int dimension, const std::vector<Action>& actions);

  [[nodiscard]] std::int64_t loaded_bytes() const;
  [[nodiscard]] std::int64_t stored_bytes() const;

  Scalar precision;
  Place source;
  Place destination;
  std::optional<Place> spectrum;
  std::vector<DraftDimension> dimensions;
  std::vector<Stage> stages;  // Factors and orders are left empty, and there are no Gathers.
  std::optional<double> scale;
  Overhead overhead;
  bool one_item = false;  // A tile takes one position of dimension 0.
  int threads = 0;        // Fixed, unless 0.
  std::size_t least_factors_to_shuffle = 2;
  std::vector<int> shape;  // The tile's, unless empty.
  Blocks blocks;           // Dimension 0's extent counts them too, but its limits do not.
};

}  // namespace ringlet::plan
