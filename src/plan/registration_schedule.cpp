#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "math/registration.hpp"
#include "plan/chunks.hpp"
#include "plan/reduction.hpp"
#include "plan/transform_route.hpp"

namespace ringlet::plan {
namespace {

using Load = RegistrationSweep::Load;
using Update = RegistrationUpdate::Step;

enum Argument : std::uint8_t { reference_argument, moved_argument, results_argument };
enum ViewAxis : std::uint8_t { row_axis, column_axis, pair_axis };

constexpr std::int64_t default_scratch_limit = std::int64_t{1} << 28;
constexpr int result_bytes = RegistrationProblem::result_floats * sizeof(float);
constexpr int entry_bytes = 2 * sizeof(float);

Binding image_binding(const RegistrationProblem& problem, Argument argument) {
  const ImageStack& image = argument == reference_argument ? problem.reference : problem.moved;
  std::int64_t low = image.offset;
  std::int64_t high = image.offset;
  for (const std::int64_t reach :
       {image.pair_stride * (problem.pairs - 1), image.row_stride * (problem.rows - 1),
        image.column_stride * (problem.columns - 1)}) {
    (reach < 0 ? low : high) += reach;
  }
  const int bytes = bytes_of(image.scalar);
  return {argument, low * bytes, (high + 1) * bytes, image.offset * bytes};
}

class RegistrationPlanner {
 public:
  RegistrationPlanner(const RegistrationProblem& problem, const DeviceProfile& profile,
                      const Options& options)
      : problem_(problem),
        profile_(profile),
        options_(options),
        rows_(math::registration::Extent(problem.rows).padded),
        columns_(math::registration::Extent(problem.columns).padded),
        images_{image_binding(problem, reference_argument), image_binding(problem, moved_argument)},
        results_{results_argument, 0, problem.pairs * result_bytes},
        job_{problem.rows, problem.columns, problem.reference, problem.moved, problem.subpixel} {
    job_.reference.offset = job_.moved.offset = 0;
    job_.wide = profile.int64 && widest_binding({{}, {{.bindings = images_}}}) > 1 << 30;
  }

  Schedule plan() {
    if (!plan_on_chip()) plan_sweeps();
    return schedule_;
  }

 private:
  // Values that a kernel computes or consumes, `columns` to a row.
  [[nodiscard]] ArrayView computed(std::int64_t rows, std::int64_t columns, bool complex) const {
    constexpr std::int64_t pitch = RegistrationSweep::row_pitch;
    return {.place = {Place::computed, Scalar::f32, 0,
                      complex ? Place::computed : Place::no_argument, 1},
            .strides = {pitch, complex ? 2 : 1, pitch << 25},
            .extents = {rows, columns, problem_.pairs},
            .item_axis = pair_axis};
  }

  [[nodiscard]] std::int64_t pixel_bytes() const {
    return problem_.pairs * problem_.rows * problem_.columns *
           (bytes_of(problem_.reference.scalar) + bytes_of(problem_.moved.scalar));
  }

  [[nodiscard]] Draft on_chip_draft(std::int64_t columns, bool ends_by_rows) const {
    const ArrayView tile = computed(rows_, columns, true);
    Draft draft(Scalar::f32, tile, tile, {row_axis, column_axis});
    draft.add({rows_, true, {0, rows_, columns}, {0, rows_, ends_by_rows ? 1 : columns}});
    draft.add({columns, true, {0, columns, 1}, {0, columns, ends_by_rows ? rows_ : 1}});
    return draft;
  }

  // The columns go first, so that neighbouring threads load neighbouring pixels.
  bool plan_on_chip() {
    using Kernel = RegistrationOnChip;
    if (rows_ * columns_ > tile_capacity(Scalar::f32, profile_)) return false;
    const auto rows = static_cast<int>(rows_);
    const auto half = static_cast<int>(columns_ / 2);
    Draft forward = on_chip_draft(columns_, true);
    forward.add(Kernel::row, {Dft{rows}});
    forward.add(Kernel::column, {Dft{2 * half}});
    forward.overhead = {70, 12, 2 * entry_bytes * (rows + 2 * half), registration_sums};
    const std::vector<Tiling> tilings = best_tilings(forward, profile_, options_.alternative + 1);
    if (tilings.empty()) return false;

    Draft inverse = on_chip_draft(half, false);
    inverse.add(Kernel::row, {Conjugate{}, Dft{rows}, Conjugate{}});
    inverse.add(Kernel::column, {MergeHalves{half, true}, Conjugate{}, Dft{half}, Conjugate{}});
    inverse.threads = tilings.back().resources.threads;
    const std::vector<Tiling> returning = best_tilings(inverse, profile_);
    if (returning.empty()) return false;

    add_launches(
        schedule_,
        {Kernel{job_, tilings.back().resources, tilings.back().stages, returning.front().stages}},
        {.bindings = {images_[0], images_[1], results_},
         .parameters = {0},
         .traffic_bytes = pixel_bytes() + results_.end},
        problem_.pairs, profile_);
    return true;
  }

  [[nodiscard]] TiledDraft summing_step(std::int64_t rows, std::int64_t columns) const {
    const ArrayView values = computed(rows, columns, true);
    Draft draft = whole_tile({Scalar::f32, values, values}, {});
    draft.overhead = {50, 40, 0, registration_sums};
    const std::optional<Route> route = route_of({draft}, profile_);
    ensure(route.has_value(), "a tile that any device can sum");
    return route->steps.front();
  }

  [[nodiscard]] Route transform(TransformKind kind, const Leg& whole) const {
    const TransformProblem problem{
        .kind = kind, .output = {.argument = 1}, .axes = {{.length = rows_}, {.length = columns_}}};
    // The steps that replace a load or a store need room for their reductions.
    DeviceProfile profile = profile_;
    profile.max_shared_bytes -=
        2 * sizeof(float) * reduction_slots(profile.max_threads, profile) + 64;
    Route route = transform_route(problem, whole, profile);
    route.steps.back().draft.scale.reset();
    return route;
  }

  [[nodiscard]] std::int64_t tiles_of(const TiledDraft& step) const {
    return Binder(step, profile_, true).groups / problem_.pairs;
  }

  // The records come first in scratch, so the routes are planned once to learn the records' size.
  void plan_routes() {
    const std::int64_t first = round_up(records_.end, scratch_alignment);
    const ArrayView image = computed(rows_, columns_, true);
    const ArrayView spectrum = scratch_view(image, image.extents, Scalar::f32, true, first);
    spectrum_ = {scratch_argument, first, first + problem_.pairs * rows_ * columns_ * entry_bytes,
                 first};
    const std::int64_t free = round_up(spectrum_.end, scratch_alignment);
    forward_ = transform(TransformKind::forward, {Scalar::f32, image, spectrum, free});
    inverse_ = transform(
        TransformKind::complex_to_real,
        {Scalar::f32, computed(rows_, columns_ / 2, true), computed(rows_, columns_, false), free});
    schedule_.scratch_bytes = std::max(forward_.scratch_bytes, inverse_.scratch_bytes);
  }

  void plan_sweeps() {
    const TiledDraft pixel_sums = summing_step(problem_.rows, problem_.columns);
    const TiledDraft spectrum_sums = summing_step(rows_, columns_ / 2);
    plan_routes();
    const std::int64_t whitened_tiles = tiles_of(inverse_.steps.front());
    record_ = {std::max({tiles_of(pixel_sums), tiles_of(spectrum_sums), whitened_tiles}),
               tiles_of(inverse_.steps.back())};
    records_.end = problem_.pairs * record_.length() * entry_bytes;
    plan_routes();

    for (int round = 0; round < (job_.subpixel ? math::registration::max_rounds : 1); ++round) {
      add_sweep(pixel_sums, Load::pixel_sums, false, round);
      add_update(Update::normalize, tiles_of(pixel_sums), round);
      add_route(forward_, Load::windowed, round);
      if (round == 0) {
        add_route(inverse_, Load::cross_power, round);
        add_update(Update::find_peak, whitened_tiles, round);
      }
      if (!job_.subpixel) break;
      add_sweep(spectrum_sums, Load::spectrum_sums, false, round);
      add_update(Update::refine, tiles_of(spectrum_sums), round);
    }
  }

  void add_route(const Route& route, Load load, int round) {
    for (const TiledDraft& step : route.steps) {
      add_sweep(step, &step == &route.steps.front() ? load : Load::memory,
                step.draft.destination.argument == Place::computed, round);
    }
  }

  void add_sweep(const TiledDraft& step, Load load, bool finds_peak, int round) {
    const Binder binder(step, profile_, true);
    RegistrationSweep kernel{job_, record_, binder.sweep, load, finds_peak};
    kernel.sweep.wide = profile_.int64 && schedule_.scratch_bytes > std::int64_t{1} << 32;
    Launch launch = binder.launch;
    std::int64_t records_below = 0;
    if (kernel.shares_records_binding()) {
      launch.bindings.front().begin = 0;
      records_below = launch.bindings.front().origin / entry_bytes;
    }
    if (kernel.loads_pixels()) {
      launch.bindings.insert(launch.bindings.end(), images_.begin(), images_.end());
      launch.traffic_bytes = pixel_bytes() + step.draft.stored_bytes();
    }
    if (kernel.loads_spectrum()) {
      launch.bindings.push_back(spectrum_);
      launch.traffic_bytes += step.draft.loaded_bytes();
    }
    if (!kernel.shares_records_binding()) launch.bindings.push_back(records_);
    launch.parameters.push_back(round);
    launch.parameters.push_back(static_cast<double>(records_below));
    add_launches(schedule_, {kernel}, launch, binder.groups, profile_);
  }

  void add_update(Update step, std::int64_t sum_tiles, int round) {
    const int threads = std::min(profile_.max_threads, record_.sum_tiles > 256 ? 128 : 32);
    add_launches(schedule_, {RegistrationUpdate{job_, record_, step, sum_tiles, threads}},
                 {.bindings = {records_, results_}, .parameters = {0, static_cast<double>(round)}},
                 problem_.pairs, profile_);
  }

  const RegistrationProblem& problem_;
  const DeviceProfile& profile_;
  const Options& options_;
  std::int64_t rows_;  // Of the transform.
  std::int64_t columns_;
  std::vector<Binding> images_;
  Binding results_;
  RegistrationJob job_;

  RegistrationRecord record_;
  Binding records_{scratch_argument};
  Binding spectrum_;
  Route forward_;
  Route inverse_;
  Schedule schedule_;
};

void check_device(const RegistrationProblem& problem, const DeviceProfile& profile) {
  if (!profile.float64 &&
      (problem.reference.scalar == Scalar::f64 || problem.moved.scalar == Scalar::f64)) {
    fail(ErrorCode::unsupported,
         "this device has no float64. Give the pixels as float32, or use the CPU.");
  }
  // Positions are floats, and the peak's place is one 32-bit number.
  if (std::max(problem.rows, problem.columns) > 1 << 23 ||
      problem.rows * problem.columns > 1 << 30) {
    fail(ErrorCode::unsupported, "images of ", problem.rows, " x ", problem.columns,
         " pixels are beyond a GPU's limits of 2^23 a side and 2^30 in all. Register a part of "
         "them.");
  }
}

}  // namespace

Schedule schedule(const RegistrationProblem& problem, const DeviceProfile& profile,
                  const Options& options) {
  check_device(problem, profile);
  Schedule whole = RegistrationPlanner(problem, profile, options).plan();
  const std::int64_t scratch_limit =
      std::min(default_scratch_limit, options.max_scratch_bytes.value_or(default_scratch_limit));
  const double excess = std::max({excess_of(whole.scratch_bytes, scratch_limit),
                                  excess_of(widest_binding(whole), profile.max_binding_bytes),
                                  excess_of(problem.pairs * result_bytes, max_count)});
  if (excess <= 1 || problem.pairs == 1) {
    check_limits(whole, profile, options);
    return whole;
  }
  const auto pair_bytes = [](const ImageStack& image) {
    return image.pair_stride * bytes_of(image.scalar);
  };
  return in_chunks(problem.pairs, chunk_size(problem.pairs, excess),
                   {{reference_argument, pair_bytes(problem.reference)},
                    {moved_argument, pair_bytes(problem.moved)},
                    {results_argument, result_bytes}},
                   [&](std::int64_t pairs) {
                     RegistrationProblem part = problem;
                     part.pairs = pairs;
                     return schedule(part, profile, options);
                   });
}

}  // namespace ringlet::plan
