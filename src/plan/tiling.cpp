#include "plan/tiling.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "core/numbers.hpp"
#include "plan/reduction.hpp"
#include "plan/tile_estimate.hpp"

namespace ringlet::plan {
namespace {

using Shape = std::vector<int>;

constexpr int most_values_per_thread = 40;

int size_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1, std::multiplies<>());
}

// The count is rounded up, so that batches of about one size share their kernel.
std::int64_t nominal_extent(const Draft& draft, int d) {
  const std::int64_t extent = draft.dimensions[d].extent;
  return d == 0 ? static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(extent)))
                : extent;
}

double rounding(const Draft& draft) {
  return static_cast<double>(nominal_extent(draft, 0)) /
         static_cast<double>(draft.dimensions[0].extent);
}

// Spreads `lines` over the free dimensions, giving the first at most `first_share`.
Shape with_lines(const Draft& draft, Shape shape, const Order& free, int lines, int first_share) {
  for (const int d : free) {
    const int share = d == free.front() ? first_share : lines;
    shape[d] = static_cast<int>(std::min<std::int64_t>(nominal_extent(draft, d), share));
    lines /= shape[d];
  }
  return shape;
}

std::set<Shape> candidate_shapes(const DraftFacts& facts, std::int64_t capacity) {
  const Draft& draft = facts.draft;
  Shape whole;
  std::int64_t size = 1;
  for (const DraftDimension& dimension : draft.dimensions) {
    const std::int64_t extent = dimension.whole ? dimension.extent : 1;
    if (extent > capacity / size) return {};
    size *= extent;
    whole.push_back(static_cast<int>(extent));
  }
  Order free;
  for (std::size_t rank = 0; rank < whole.size(); ++rank) {
    for (const int d : {facts.load_order[rank], facts.store_order[rank]}) {
      const bool listed = std::find(free.begin(), free.end(), d) != free.end();
      const bool pinned = d == 0 && draft.one_item;
      if (!draft.dimensions[d].whole && !pinned && !listed) free.push_back(d);
    }
  }
  const int load_first = facts.load_order.front();
  const int store_first = facts.store_order.front();
  const bool transposes = load_first != store_first && !draft.dimensions[load_first].whole &&
                          !draft.dimensions[store_first].whole;

  std::set<Shape> shapes;
  for (int power = 1; power * size <= capacity; power *= 2) {
    for (const int lines : {power, power * 5 / 4, power * 3 / 2}) {
      // Beyond a few thousand values, more lines only help to make runs longer.
      if (lines * size > capacity || (lines > 32 && lines * size > 4096)) continue;
      const int root = 1 << (std::countr_zero(static_cast<unsigned>(power)) / 2);
      shapes.insert(with_lines(draft, whole, free, lines, transposes ? root : lines));
    }
  }
  return shapes;
}

std::vector<int> candidate_threads(const Draft& draft, int size, const DeviceProfile& profile) {
  if (draft.threads > 0) return {draft.threads};
  const int granule = std::min(profile.subgroup_size, profile.max_threads);
  std::vector<int> counts;
  for (int threads = granule; threads <= profile.max_threads; threads += std::max(granule, 32)) {
    threads = threads / granule * granule;
    if (threads * most_values_per_thread < size) continue;
    if (!counts.empty() && threads * 4 > size) break;
    counts.push_back(threads);
  }
  return counts;
}

Traffic traffic_of(const DraftFacts& facts, bool storing, const Shape& shape) {
  const Draft& draft = facts.draft;
  const int scalar_bytes = bytes_of((storing ? draft.destination : draft.source).scalar);
  Traffic traffic{static_cast<double>(storing ? draft.stored_bytes() : draft.loaded_bytes()),
                  run_bytes(facts, storing, shape)};
  traffic.bytes *= rounding(draft);
  const auto run = static_cast<std::int64_t>(traffic.run_bytes);
  traffic.aligned = run % sector_bytes == 0;
  for (const DraftDimension& dimension : draft.dimensions) {
    const std::int64_t step = (storing ? dimension.store : dimension.load).step * scalar_bytes;
    if (dimension.extent > 1 && step > run && step % sector_bytes != 0) traffic.aligned = false;
  }
  return traffic;
}

struct Candidate {
  const Shape* shape = nullptr;
  TileEstimate estimate;
  bool sliced = false;
  double cycles = 0;
};

class Search {
 public:
  Search(const Draft& draft, const DeviceProfile& profile)
      : facts_(draft),
        profile_(profile),
        value_bytes_(2 * bytes_of(draft.precision)),
        shapes_(candidate_shapes(facts_, tile_capacity(draft.precision, profile))) {
    for (const Shape& shape : shapes_) try_shape(shape);
  }

  std::vector<Tiling> best(std::size_t count) {
    const auto end =
        candidates_.begin() + static_cast<std::ptrdiff_t>(std::min(count, candidates_.size()));
    std::partial_sort(candidates_.begin(), end, candidates_.end(),
                      [](const Candidate& a, const Candidate& b) { return a.cycles < b.cycles; });
    std::vector<Tiling> tilings;
    std::transform(candidates_.begin(), end, std::back_inserter(tilings),
                   [&](const Candidate& candidate) { return tiling_of(candidate); });
    return tilings;
  }

 private:
  [[nodiscard]] int exchange_element_bytes(bool sliced) const {
    return sliced ? value_bytes_ / 2 : value_bytes_;
  }

  // The shared memory beside the exchange's, with room to round up each of its buffers.
  [[nodiscard]] int aside_bytes(const TileEstimate& estimate) const {
    const Overhead& overhead = facts_.draft.overhead;
    const int bytes =
        estimate.aside_length * value_bytes_ + overhead.shared_bytes +
        4 * overhead.reduced_values * reduction_slots(estimate.work.threads, profile_);
    return bytes == 0 ? 0 : bytes + 64;
  }

  void try_shape(const Shape& shape) {
    double groups = 1;
    for (int d = 0; d < std::ssize(shape); ++d) {
      groups *= static_cast<double>(divide_up(nominal_extent(facts_.draft, d), shape[d]));
    }
    Traffic load = traffic_of(facts_, false, shape);
    Traffic store = traffic_of(facts_, true, shape);
    for (const int threads : candidate_threads(facts_.draft, size_of(shape), profile_)) {
      Candidate best;
      for (TileEstimate& estimate : estimate_tile(facts_, shape, threads, profile_)) {
        estimate.work.operations += facts_.draft.overhead.operations_per_value * size_of(shape);
        estimate.work.registers += facts_.draft.overhead.registers;
        // A reduction's shuffles and reads.
        estimate.work.operations += 40 * facts_.draft.overhead.reduced_values * threads;
        load.scattered = estimate.scattered_loads;
        store.scattered = estimate.scattered_stores;
        for (const bool sliced : {false, true}) {
          Candidate next{&shape, estimate, sliced};
          if (!add_shared_memory(next.estimate, sliced)) continue;
          next.cycles = kernel_cycles(next.estimate.work, groups, load, store, profile_);
          if (best.shape == nullptr || next.cycles < best.cycles) best = next;
        }
      }
      if (best.shape != nullptr) candidates_.push_back(best);
    }
  }

  // Returns whether the workgroup then fits.
  bool add_shared_memory(TileEstimate& estimate, bool sliced) const {
    Work& work = estimate.work;
    const int bare = estimate.exchange_length * exchange_element_bytes(sliced);
    const int least = static_cast<int>(round_up(bare, 16)) + aside_bytes(estimate);
    const int padded = least + bare / 16;
    work.shared_bytes = std::max(least, std::min(padded, profile_.max_shared_bytes));
    // With no room for padding, a power of two meets many bank conflicts.
    if (least + bare / 64 > profile_.max_shared_bytes) work.shared_cycles *= 4;
    if (sliced) {
      work.operations += 2.0 * estimate.exchanges * estimate.exchange_length;
      work.barriers *= 2;
      work.registers += 4;
    }
    return resident_groups(work, profile_) > 0;
  }

  [[nodiscard]] Tiling tiling_of(const Candidate& candidate) const {
    const TileEstimate& estimate = candidate.estimate;
    const int resident = resident_groups(estimate.work, profile_);
    // Padding may take whatever shared memory costs no resident workgroup, up to a quarter more.
    const int share =
        std::max(estimate.work.shared_bytes,
                 profile_.shared_bytes_per_unit / resident - reserved_shared_bytes - 128);
    const int room = std::min(share, profile_.max_shared_bytes) - aside_bytes(estimate);
    const int length = std::min(room / 16 * 16 / exchange_element_bytes(candidate.sliced),
                                estimate.exchange_length * 5 / 4 + 32);
    return {*candidate.shape,
            {estimate.work.threads, resident, length, candidate.sliced},
            completed_stages(facts_, estimate),
            estimate.work,
            // Passes compete on their true counts.
            launch_cycles + candidate.cycles / rounding(facts_.draft)};
  }

  DraftFacts facts_;
  const DeviceProfile& profile_;
  int value_bytes_;
  std::set<Shape> shapes_;
  std::vector<Candidate> candidates_;
};

}  // namespace

std::int64_t tile_capacity(Scalar precision, const DeviceProfile& profile) {
  const int words = bytes_of(precision) / 2;
  return std::min({profile.max_shared_bytes / bytes_of(precision),
                   profile.max_threads * most_values_per_thread,
                   profile.registers_per_unit * 5 / 8 / words});
}

std::vector<Tiling> best_tilings(const Draft& draft, const DeviceProfile& profile,
                                 std::size_t count) {
  return Search(draft, profile).best(count);
}

}  // namespace ringlet::plan
