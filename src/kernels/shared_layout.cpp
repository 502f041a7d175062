#include "kernels/shared_layout.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/error.hpp"
#include "core/numbers.hpp"

namespace ringlet::kernels {
namespace {

constexpr int threads = Index::sampled_threads;
constexpr int bank_row_bytes = 128;

// One instruction's coordinates, by dimension and thread.
using Sample = std::vector<std::array<int, threads>>;

Sample sample_of(const Point& point) {
  Sample sample(point.at.size());
  for (std::size_t d = 0; d < sample.size(); ++d) {
    for (int t = 0; t < threads; ++t) sample[d][t] = static_cast<int>(point.at[d].sample(t));
  }
  return sample;
}

// The first thread that differs from thread 0.
int first_change(const std::array<int, threads>& coordinates) {
  int thread = 1;
  while (thread < threads && coordinates[thread] == coordinates[0]) ++thread;
  return thread;
}

int shared_length(const Tile& tile, const std::vector<int>& strides) {
  int length = 1;
  for (int d = 0; d < tile.rank(); ++d) length += (tile.shape[d] - 1) * strides[d];
  return length;
}

class LayoutSearch {
 public:
  LayoutSearch(const Tile& tile, const Points& writes, const Points& reads, int element_bytes,
               int length)
      : tile_(tile), banks_(bank_row_bytes / element_bytes), length_(length) {
    for (const Points* points : {&writes, &reads}) {
      samples_.push_back(sample_of(points->front()));
      samples_.push_back(sample_of((*points)[points->size() / 2]));
    }
  }

  [[nodiscard]] std::vector<int> best() const {
    const Layout as_written = padded(order_of(samples_[0], samples_[2]));
    if (as_written.conflicts == 0) return as_written.strides;
    const Layout as_read = padded(order_of(samples_[2], samples_[0]));
    return (as_read.conflicts < as_written.conflicts ? as_read : as_written).strides;
  }

 private:
  struct Layout {
    std::vector<int> strides;
    int conflicts = 0;
  };

  // The dimensions in the order that `leader`'s threads step through them, then `other`'s.
  [[nodiscard]] std::vector<int> order_of(const Sample& leader, const Sample& other) const {
    std::vector<int> order;
    for (int d = 0; d < tile_.rank(); ++d) {
      if (tile_.shape[d] > 1) order.push_back(d);
    }
    const auto rank = [&](int d) {
      return std::pair(first_change(leader[d]), first_change(other[d]));
    };
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return rank(a) < rank(b); });
    return order;
  }

  [[nodiscard]] std::vector<int> strides_of(const std::vector<int>& order,
                                            const std::vector<int>& pads) const {
    std::vector<int> strides(tile_.rank());
    int span = 1;
    for (std::size_t i = 0; i < order.size(); ++i) {
      strides[order[i]] = span + pads[i];
      span = strides[order[i]] * tile_.shape[order[i]];
    }
    return strides;
  }

  // Improves one dimension's padding at a time, the outer ones first because they cost least.
  [[nodiscard]] Layout padded(const std::vector<int>& order) const {
    std::vector<int> pads(order.size());
    Layout best{strides_of(order, pads)};
    best.conflicts = conflicts(best.strides);
    for (int round = 0; round < 2; ++round) {
      for (int level = static_cast<int>(order.size()) - 1; level > 0; --level) {
        std::vector<int> trial = pads;
        for (trial[level] = 0; trial[level] < banks_ && best.conflicts > 0; ++trial[level]) {
          std::vector<int> strides = strides_of(order, trial);
          if (shared_length(tile_, strides) > length_) break;
          const int count = conflicts(strides);
          if (count >= best.conflicts) continue;
          best = {std::move(strides), count};
          pads = trial;
        }
      }
    }
    return best;
  }

  // As many threads as there are banks are served together, in one turn for each address in the
  // busiest bank. Counts the turns beyond the first.
  [[nodiscard]] int conflicts(const std::vector<int>& strides) const {
    int total = 0;
    for (const Sample& sample : samples_) {
      std::array<int, threads> addresses{};
      for (int d = 0; d < tile_.rank(); ++d) {
        for (int t = 0; t < threads; ++t) addresses[t] += sample[d][t] * strides[d];
      }
      for (int first = 0; first < threads; first += banks_) {
        std::array<int, bank_row_bytes / 4> turns{};
        for (int t = first; t < first + banks_; ++t) {
          if (t == first || addresses[t] != addresses[t - 1]) ++turns[addresses[t] & (banks_ - 1)];
        }
        total += *std::max_element(turns.begin(), turns.end()) - 1;
      }
    }
    return total;
  }

  const Tile& tile_;
  int banks_;
  int length_;
  std::vector<Sample> samples_;  // Two of the writes, then two of the reads.
};

}  // namespace

SharedLayout::SharedLayout(const Tile& tile, const Points& writes, const Points& reads,
                           int element_bytes, int room, int parts)
    : tile_(tile) {
  ensure(tile.size() <= room * parts, "a tile that fits the shared memory planned for it");
  if (tile.size() <= room * 15 / 16) parts = 1;
  strides_ = LayoutSearch(tile, writes, reads, element_bytes, room * parts).best();
  const int whole = shared_length(tile, strides_);
  length_ = std::min(whole, room);
  if (whole <= room) return;
  const auto widest = std::max_element(strides_.begin(), strides_.end());
  const int rows = room / *widest;
  if (rows * parts >= tile.shape[widest - strides_.begin()]) {
    outermost_ = static_cast<int>(widest - strides_.begin());
    length_ = static_cast<int>(
                  divide_up(tile.shape[outermost_], divide_up(tile.shape[outermost_], rows))) *
              *widest;
  }
  parts_ = static_cast<int>(divide_up(whole, length_));
}

ir::Value SharedLayout::holds(const Point& point, int part) const {
  ir::Builder& builder = point.present.builder();
  if (parts_ == 1) return builder.integer(ir::Type::boolean, 1);
  if (outermost_ < 0) return within(builder, address(point, part), length_);
  const int rows = length_ / strides_[outermost_];
  return within(builder, point.at[outermost_] - tile_.origin[outermost_] - part * rows, rows);
}

Index SharedLayout::address(const Point& point, int part) const {
  return tile_.address(point, strides_) - part * length_;
}

}  // namespace ringlet::kernels
