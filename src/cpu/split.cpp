#include "cpu/split.hpp"

#include <cmath>
#include <limits>

#include "core/numbers.hpp"
#include "cpu/dft.hpp"

namespace ringlet::cpu {
namespace {

constexpr double nearest_cache_bytes = 32 * 1024;
constexpr double second_cache_bytes = 512 * 1024;
constexpr double largest_tile_bytes = 2048 * 1024;
// In vector operations.
constexpr double tile_overhead = 200;
constexpr double row_move_cost = 16;
constexpr double lane_move_cost = 5;
constexpr double row_product_cost = 5;
constexpr double impossible = std::numeric_limits<double>::infinity();

class CostModel {
 public:
  CostModel(const Kernels& kernels, const Reduction& line, Lines lines)
      : kernels_(kernels), line_(line), lines_(lines) {}

  [[nodiscard]] double whole() const {
    const std::int64_t rows = complex_rows(line_.length);
    if (tile_bytes(rows) > largest_tile_bytes) return impossible;
    return tiles_cost(lines_.count, rows, Dft::cost(rows));
  }

  [[nodiscard]] double four_step(std::int64_t first, std::int64_t second) const {
    if (line_.parity != Parity::none) {
      if (second % 2 != 0) return impossible;
      return pass_cost(second / 2 + 1, complex_rows(first), 1, 0) +
             pass_cost(first / 2 + 1, second / 2, 1, 1);
    }
    const bool real = line_.symmetry != Symmetry::none;
    return pass_cost(second, complex_rows(first), 1, 0) +
           pass_cost(real ? first / 2 + 1 : first, second, 1, 1);
  }

  [[nodiscard]] double bluestein(std::int64_t first, std::int64_t second) const {
    return 2 * pass_cost(second, first, 1, 1) + pass_cost(first, second, 2, 2);
  }

 private:
  [[nodiscard]] std::int64_t complex_rows(std::int64_t length) const {
    return line_.symmetry != Symmetry::none && length % 2 == 0 ? length / 2 : length;
  }

  [[nodiscard]] double tile_bytes(std::int64_t rows) const {
    return static_cast<double>(2 * rows + Dft::work_rows(rows)) *
           static_cast<double>(kernels_.row_bytes);
  }

  // For `count` lines in the lanes of as many tiles as they need.
  [[nodiscard]] double tiles_cost(std::int64_t count, std::int64_t rows, double arithmetic) const {
    const double bytes = tile_bytes(rows);
    const double slowdown = 1 + 0.1 * std::log2(std::max(1.0, bytes / nearest_cache_bytes)) +
                            0.3 * std::log2(std::max(1.0, bytes / second_cache_bytes));
    const double full = tile_overhead + arithmetic + row_move_cost * static_cast<double>(rows);
    const std::int64_t loose_lanes = count % kernels_.lanes;
    return slowdown * (static_cast<double>(divide_up(count, kernels_.lanes)) * full +
                       lane_move_cost * static_cast<double>(loose_lanes * rows));
  }

  [[nodiscard]] double pass_cost(std::int64_t positions, std::int64_t rows, int dfts,
                                 int products) const {
    // Only a line too long for two cache-sized passes gets larger tiles, and then even ones.
    const double even = 8 * std::sqrt(2 * static_cast<double>(line_.length));
    if (tile_bytes(rows) > largest_tile_bytes && static_cast<double>(rows) > even)
      return impossible;
    const double arithmetic =
        dfts * Dft::cost(rows) + products * row_product_cost * static_cast<double>(rows);
    const std::int64_t in_lanes = lines_.side_by_side ? lines_.count : positions;
    const std::int64_t in_turn = lines_.side_by_side ? positions : lines_.count;
    return static_cast<double>(in_turn) * tiles_cost(in_lanes, rows, arithmetic);
  }

  const Kernels& kernels_;
  const Reduction& line_;
  Lines lines_;
};

}  // namespace

Split choose_split(const Kernels& kernels, const Reduction& line, Lines lines) {
  const CostModel model(kernels, line, lines);
  Split best;
  double least = model.whole();
  const auto consider = [&](Split::Method method, std::int64_t length) {
    for (const std::int64_t first : divisors(length)) {
      const std::int64_t second = length / first;
      if (first == 1 || second == 1) continue;
      const double cost = method == Split::Method::four_step ? model.four_step(first, second)
                                                             : model.bluestein(first, second);
      if (cost < least) {
        least = cost;
        best = {method, first, second};
      }
    }
  };
  consider(Split::Method::four_step, line.length);
  if (rough_part(line.length) == 1) return best;
  // A multiple of the lanes' square leaves no lane idle in any pass.
  const std::int64_t square = std::int64_t{kernels.lanes} * kernels.lanes;
  for (const int largest_prime : {2, 3, 5, 7}) {
    const std::int64_t squares = next_smooth(divide_up(2 * line.length - 2, square), largest_prime);
    consider(Split::Method::bluestein, squares * square);
  }
  return best;
}

}  // namespace ringlet::cpu
