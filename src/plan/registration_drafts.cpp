#include "plan/registration_drafts.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "plan/reduction.hpp"
#include "plan/transform_route.hpp"

namespace ringlet::plan {
namespace {

using math::registration::axis_count;
using math::registration::last_axis;

constexpr int pair_axis = axis_count;
constexpr int entry_bytes = 2 * sizeof(float);

// Takes the stages up to the Dft out of a step that has only one, and leaves its inverse in their
// place. With the radices reversed, that starts with the values where they are.
std::vector<Stage> take_forward_stages(std::vector<Stage>& stages) {
  const auto found = std::find_if(stages.begin(), stages.end(), [](const Stage& stage) {
    return std::holds_alternative<Dft>(stage.action);
  });
  const int dimension = found->dimension;
  Dft back = std::get<Dft>(found->action);
  std::reverse(back.factors.begin(), back.factors.end());
  back.first_order = back.order;
  std::vector<Stage> forward(stages.begin(), found + 1);
  stages.erase(stages.begin(), found + 1);
  stages.insert(stages.begin(),
                {{dimension, Conjugate{}}, {dimension, back}, {dimension, Conjugate{}}});
  return forward;
}

math::registration::PerAxis<std::int64_t> with_window_row(const math::registration::Frame& frame) {
  return {1, frame[1].padded + 1, frame[last_axis].padded};
}

}  // namespace

RegistrationDrafts::RegistrationDrafts(const RegistrationProblem& problem,
                                       const DeviceProfile& profile, std::size_t rank)
    : profile_(profile),
      rank_(rank),
      frame_(problem),
      pairs_(problem.pairs()),
      sums_(RegistrationJob{problem}.sums()) {}

ArrayView RegistrationDrafts::computed(const Lengths& lengths, bool complex) const {
  const Lengths pitches = coordinate_pitches(frame_);
  return {
      .place = {Place::computed, Scalar::f32, 0, complex ? Place::computed : Place::no_argument, 1},
      .strides = {pitches[0], pitches[1], complex ? 2 : 1, 4 * pitches[0] * frame_[0].padded},
      .extents = {lengths[0], lengths[1], lengths[2], pairs_},
      .item_axis = pair_axis};
}

Draft RegistrationDrafts::on_chip_draft(const Lengths& lengths, bool ends_reversed) const {
  const ArrayView tile = computed(lengths);
  Draft draft(Scalar::f32, tile, tile, {0, 1, 2});
  const Lengths steps{lengths[1] * lengths[2], lengths[2], 1};
  const Lengths reversed{1, lengths[0], lengths[0] * lengths[1]};
  for (int axis = 0; axis < axis_count; ++axis) {
    draft.add({lengths[axis],
               true,
               {0, lengths[axis], steps[axis]},
               {0, lengths[axis], (ends_reversed ? reversed : steps)[axis]}});
  }
  return draft;
}

// The last axis goes last, so that neighbouring threads load neighbouring pixels.
std::optional<RegistrationOnChip> RegistrationDrafts::on_chip() const {
  if (frame_.points() > tile_capacity(Scalar::f32, profile_)) return std::nullopt;
  Draft forward = on_chip_draft(frame_.padded(), true);
  Draft inverse = on_chip_draft(frame_.half_spectrum(), false);
  int positions = 0;
  for (int axis = frame_.first; axis < axis_count; ++axis) {
    const auto length = static_cast<int>(frame_[axis].padded);
    positions += length;
    if (length == 1) continue;
    forward.add(axis + 1, {Dft{length}});
    if (axis == last_axis) inverse.add(axis + 1, {MergeHalves{length / 2, true}});
    inverse.add(axis + 1, {Conjugate{}, Dft{axis == last_axis ? length / 2 : length}, Conjugate{}});
  }
  forward.overhead = {70, 12, 2 * entry_bytes * positions, sums_};
  const std::vector<Tiling> tilings = best_tilings(forward, profile_, rank_ + 1);
  if (tilings.empty()) return std::nullopt;
  inverse.least_factors_to_shuffle = 3;  // It has the room for an exchange, which is faster.
  inverse.threads = tilings.back().resources.threads;
  const std::vector<Tiling> returning = best_tilings(inverse, profile_);
  if (returning.empty()) return std::nullopt;
  RegistrationOnChip kernel;
  kernel.resources = tilings.back().resources;
  kernel.forward = tilings.back().stages;
  kernel.inverse = returning.front().stages;
  return kernel;
}

TiledDraft RegistrationDrafts::summing_step(const Lengths& lengths) const {
  const ArrayView values = computed(lengths);
  Draft draft = whole_tile({Scalar::f32, values, values}, {});
  draft.overhead = {50, 40, 0, sums_};
  const std::optional<Route> route = route_of({draft}, profile_);
  ensure(route.has_value(), "a tile that any device can sum");
  return route->steps.front();
}

Route RegistrationDrafts::transform(TransformKind kind, const Leg& whole,
                                    bool with_first_axis) const {
  TransformProblem problem{.kind = kind, .output = {.argument = 1}};
  for (const std::int64_t length : frame_.padded()) problem.axes.push_back({.length = length});
  // A route treats an axis of length 1 as one of the batch.
  if (!with_first_axis) problem.axes[frame_.first].length = 1;
  // The steps that replace a load or a store need room for their reductions.
  DeviceProfile profile = profile_;
  profile.max_shared_bytes -= entry_bytes * reduction_slots(profile.max_threads, profile) + 64;
  Route route = transform_route(problem, whole, profile);
  route.steps.back().draft.scale.reset();
  return route;
}

// One transform along the first axis of the half spectrum, with room for each thread to hold the
// mirror image of its values too. Nothing if the tiles would be too narrow to reach memory well.
std::optional<TiledDraft> RegistrationDrafts::first_axis_step(const ArrayView& destination) const {
  const int axis = frame_.first;
  const std::int64_t length = frame_[axis].padded;
  const std::int64_t least_lines = std::min<std::int64_t>(4, frame_.points() / 2 / length);
  if (axis == last_axis || length * least_lines > tile_capacity(Scalar::f32, profile_)) {
    return std::nullopt;
  }
  const ArrayView source = computed(frame_.half_spectrum());
  Draft draft(Scalar::f32, source, destination, {axis});
  const int along = draft.add({length, true, reach_of(source, axis), reach_of(destination, axis)});
  draft.add(along, {Dft{static_cast<int>(length)}});

  Draft estimated = draft;
  // The way back needs an exchange, and so the room for one.
  estimated.least_factors_to_shuffle = 3;
  estimated.dimensions[along].load.limit *= 2;
  std::optional<TiledDraft> best;
  for (const int values : {8, 16, 24, 32}) {
    estimated.overhead = {140, 2 * values + 12, 0, sums_};
    for (Tiling& tiling : best_tilings(estimated, profile_, 64)) {
      const int size =
          std::accumulate(tiling.shape.begin(), tiling.shape.end(), 1, std::multiplies<>());
      if (size > values * tiling.resources.threads || size < least_lines * length) continue;
      if (!best || tiling.cycles < best->tiling.cycles) best = {draft, std::move(tiling)};
    }
  }
  return best;
}

// Nothing unless the frame is a picture, and a tile holds its rows.
std::optional<TiledDraft> RegistrationDrafts::rows_step(const ArrayView& destination) const {
  const std::int64_t length = frame_[last_axis].padded;
  if (frame_.first + 1 != last_axis || length > tile_capacity(Scalar::f32, profile_))
    return std::nullopt;
  const ArrayView source = computed(with_window_row(frame_));
  Draft draft(Scalar::f32, source, destination, {last_axis});
  const int along =
      draft.add({length, true, reach_of(source, last_axis), reach_of(destination, last_axis)});
  // Parting the two images' bins costs what a split would.
  draft.add(along, {Dft{static_cast<int>(length)}, SplitHalves{length}});
  draft.overhead = {40, 12, 0, sums_};
  std::vector<Tiling> tilings = best_tilings(draft, profile_, rank_ + 1);
  if (tilings.empty()) return std::nullopt;
  tilings.back().stages.pop_back();
  return TiledDraft{draft, tilings.back()};
}

RegistrationRoutes RegistrationDrafts::routes(std::int64_t used_bytes) const {
  const auto reserve = [&](const ArrayView& model) {
    const std::int64_t first = round_up(used_bytes, scratch_alignment);
    used_bytes = first + std::accumulate(model.extents.begin(), model.extents.end(),
                                         std::int64_t{entry_bytes}, std::multiplies<>());
    return scratch_view(model, model.extents, Scalar::f32, true, first);
  };
  const auto leg = [&](const ArrayView& source, const ArrayView& destination) {
    return Leg{Scalar::f32, source, destination, round_up(used_bytes, scratch_alignment)};
  };
  const ArrayView image = computed(frame_.padded());
  const ArrayView bins = computed(frame_.half_spectrum());
  const ArrayView surface = computed(frame_.padded(), false);
  const ArrayView rows = computed(with_window_row(frame_));
  std::optional<TiledDraft> by_rows = rows_step(
      scratch_view(rows, rows.extents, Scalar::f32, true, round_up(used_bytes, scratch_alignment)));
  if (by_rows && !first_axis_step(scratch_view(bins, bins.extents, Scalar::f32, true, 0)))
    by_rows.reset();
  const ArrayView spectrum = reserve(by_rows ? rows : image);
  const std::int64_t origin = spectrum.place.offset * bytes_of(Scalar::f32);
  const Binding binding{scratch_argument, origin, used_bytes, origin};
  const Leg forward = leg(image, spectrum);
  const Leg inverse = leg(bins, surface);

  const ArrayView returned = reserve(bins);
  std::optional<TiledDraft> fused = first_axis_step(returned);
  RegistrationRoutes routes{
      .pixel_sums = by_rows ? std::nullopt : std::optional(summing_step(frame_.lengths())),
      .forward = by_rows ? Route{{*by_rows}} : transform(TransformKind::forward, forward, !fused),
      .spectrum = binding,
      .spectrum_sums = fused ? *fused : summing_step(frame_.half_spectrum())};
  if (!fused) {
    routes.inverse = transform(TransformKind::complex_to_real, inverse, true);
    return routes;
  }
  routes.spectrum_sums.draft.destination = bins.place;
  routes.spectrum_sums.tiling.stages.clear();
  routes.deferred = take_forward_stages(fused->tiling.stages);
  routes.inverse = {{*fused}, 0, used_bytes};
  routes.inverse.append(transform(TransformKind::complex_to_real, leg(returned, surface), false));
  return routes;
}

}  // namespace ringlet::plan
