#include "plan/slabs.hpp"

#include <algorithm>
#include <numeric>

#include "core/numbers.hpp"

namespace ringlet::plan {
namespace {

// Moves all but `slabs` positions of dimension 0 into a dimension of their own.
Draft with_slabs(Draft draft, std::int64_t slabs) {
  DraftDimension inner = draft.dimensions.front();
  inner.extent /= slabs;
  DraftDimension& outer = draft.dimensions.front();
  outer.extent = slabs;
  for (const auto side :
       {&DraftDimension::load, &DraftDimension::store, &DraftDimension::spectrum}) {
    Reach& reach = outer.*side;
    reach.stride *= inner.extent;
    reach.step *= inner.extent;
    for (std::int64_t& stride : reach.indices) stride *= inner.extent;
    reach.limit = slabs;
    (inner.*side).limit = inner.extent;
  }
  if (inner.extent > 1) draft.add(inner);
  draft.one_item = true;
  return draft;
}

// Whether slab s of one can meet only slab s of the other.
bool keep_apart(const Footprint& a, const Footprint& b, std::int64_t slabs) {
  if (slabs == 1 || !(a.written || b.written) || !a.overlaps(b, slabs)) return true;
  return a.stride == b.stride && std::max(a.end, b.end) - std::min(a.begin, b.begin) <= a.stride;
}

// Whether a step reads scratch. Only its sides are checked for what other steps write.
bool taps_scratch(const Draft& draft) {
  for (const Place* place :
       {&draft.source, &draft.destination, draft.spectrum ? &*draft.spectrum : nullptr}) {
    if (place == nullptr || !place->attached || !place->attached->edge.step) continue;
    for (const Tap& tap : place->attached->edge.step->taps) {
      if (tap.array && tap.array->argument == scratch_argument) return true;
    }
  }
  return false;
}

std::vector<Draft> if_independent(std::vector<Draft> drafts) {
  const std::int64_t slabs = drafts.front().dimensions.front().extent;
  std::vector<Footprint> earlier;
  for (const Draft& draft : drafts) {
    if (taps_scratch(draft)) return {};
    std::vector<Footprint> own = footprints_of(draft, false);
    for (const Footprint& part : footprints_of(draft, true)) own.push_back(part);
    for (const Footprint& part : own) {
      const auto apart = [&](const Footprint& other) { return keep_apart(part, other, slabs); };
      if (!std::all_of(earlier.begin(), earlier.end(), apart)) return {};
    }
    earlier.insert(earlier.end(), own.begin(), own.end());
  }
  return drafts;
}

}  // namespace

bool Footprint::overlaps(const Footprint& other, std::int64_t slabs) const {
  const auto reach = [&](const Footprint& part) {
    const std::int64_t travel = part.stride * (slabs - 1);
    return std::pair(part.begin + std::min<std::int64_t>(travel, 0),
                     part.end + std::max<std::int64_t>(travel, 0));
  };
  return argument == other.argument && reach(*this).first < reach(other).second &&
         reach(other).first < reach(*this).second;
}

std::vector<Footprint> footprints_of(const Draft& draft, bool storing) {
  const Place& place = storing ? draft.destination : draft.source;
  if (place.argument == Place::computed) return {};
  const auto side = storing ? &DraftDimension::store : &DraftDimension::load;
  const Reach& outer = draft.dimensions.front().*side;
  const DraftDimension& cut = draft.dimensions[draft.blocks.dimension];
  const std::int64_t stride =
      draft.blocks.count > 1 ? (cut.*side).stride * cut.extent : outer.stride;
  const bool in_blocks =
      draft.blocks.count == 1 ||
      (stride != 0 && (outer.limit == 1 || outer.stride == stride * draft.blocks.count));
  std::int64_t low = place.offset;
  std::int64_t high = place.offset;
  const auto extend = [&](std::int64_t reach) { (reach < 0 ? low : high) += reach; };
  for (std::size_t d = 1; d < draft.dimensions.size(); ++d) {
    const Reach& reach = draft.dimensions[d].*side;
    const bool is_cut = in_blocks && static_cast<int>(d) == draft.blocks.dimension;
    extend(reach.stride * ((is_cut ? draft.dimensions[d].extent : reach.limit) - 1));
  }
  // Slabs that are not evenly spaced all count as reaching the whole array.
  if (!in_blocks) extend(outer.stride * (outer.limit - 1));
  if (place.attached) extend(place.attached->term_stride * (place.attached->terms - 1));
  if (place.imag_argument == place.argument) extend(place.imag_offset);

  const int bytes = bytes_of(place.scalar);
  std::vector<Footprint> parts{
      {place.argument, storing, low * bytes, (high + 1) * bytes, in_blocks ? stride * bytes : 0}};
  if (place.is_complex() && place.imag_argument != place.argument) {
    parts.push_back(parts.front());
    parts.back().argument = place.imag_argument;
  }
  return parts;
}

std::vector<Draft> by_slabs(std::span<const TiledDraft> steps) {
  std::int64_t slabs = 0;
  for (const TiledDraft& step : steps)
    slabs = std::gcd(slabs, step.draft.dimensions.front().extent);
  std::vector<Draft> drafts;
  for (const TiledDraft& step : steps) drafts.push_back(with_slabs(step.draft, slabs));
  return if_independent(std::move(drafts));
}

std::vector<Draft> by_blocks(std::vector<Draft> drafts) {
  std::int64_t count = 0;
  for (Draft& draft : drafts) {
    const auto side = &draft == &drafts.front() ? &DraftDimension::store : &DraftDimension::load;
    const auto outermost = std::max_element(draft.dimensions.begin() + 1, draft.dimensions.end(),
                                            [&](const DraftDimension& a, const DraftDimension& b) {
                                              return std::pair(a.extent > 1, (a.*side).stride) <
                                                     std::pair(b.extent > 1, (b.*side).stride);
                                            });
    if (outermost == draft.dimensions.end() || outermost->whole ||
        ((*outermost).*side).limit != outermost->extent)
      return {};
    draft.blocks.dimension = static_cast<int>(outermost - draft.dimensions.begin());
    count = std::gcd(count, outermost->extent);
  }
  const auto leaves_runs = [&](std::int64_t blocks) {
    return std::all_of(drafts.begin(), drafts.end(), [&](const Draft& draft) {
      const DraftDimension& cut = draft.dimensions[draft.blocks.dimension];
      return cut.extent / blocks * std::min(cut.load.step, cut.store.step) *
                 bytes_of(draft.precision) >=
             cache_line_bytes;
    });
  };
  std::vector<std::int64_t> counts = divisors(count);
  std::erase_if(counts, [&](std::int64_t blocks) { return blocks == 1 || !leaves_runs(blocks); });
  if (counts.empty()) return {};
  count = *std::max_element(counts.begin(), counts.end());
  for (Draft& draft : drafts) {
    draft.blocks.count = count;
    draft.dimensions[draft.blocks.dimension].extent /= count;
    draft.dimensions.front().extent *= count;
  }
  return if_independent(std::move(drafts));
}

}  // namespace ringlet::plan
