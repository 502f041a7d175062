// What happens to a tile between its load and its store.
#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cpu/reduction.hpp"
#include "cpu/simd/kernels.hpp"

namespace ringlet::cpu {

struct Tile {
  std::byte* rows;
  std::byte* spare;  // As large. A step may write its result here and swap the two.
  std::byte* work;
  std::int64_t block;  // Which positions it holds.
};

// A pass of a split line transforms several sub-lines of it, numbered by position. A tile holds a
// block of them: neighbours in its lanes, or else one position of several lines.
struct Positions {
  std::int64_t count = 1;
  int per_block = 1;

  [[nodiscard]] std::int64_t blocks() const { return (count + per_block - 1) / per_block; }
};

// A list of steps, built by appending.
class TileSteps {
 public:
  using Factor = std::function<std::complex<long double>(std::int64_t position, std::int64_t row)>;
  struct FactorTraits {
    // f(p + q, r) · f(0, r) = f(p, r) · f(q, r), and |f| = 1, so that two small tables will do.
    bool exponential = false;
    bool conjugate_result = false;
  };

  TileSteps(const Kernels& kernels, Positions positions)
      : kernels_(&kernels), positions_(positions) {}

  // A real side is `length` real rows, and the other then has length/2 + 1 complex rows.
  void add_dft(std::int64_t length, Symmetry symmetry = Symmetry::none);
  void add_product(std::int64_t rows, const Factor& factor, FactorTraits traits);
  // At one position alone.
  void add_product_at(std::int64_t position, std::int64_t rows, const Factor& factor);
  // From real rows that hold a line's entries to `vectors` vectors of a DFT's input, and from its
  // output to the entries. The elements are complex rows, or real ones if `real`.
  void add_source_map(const LineMap& map, std::int64_t vectors, bool real);
  void add_sink_map(const LineMap& map, bool real);
  // Clears one real row.
  void add_zero_vector(std::int64_t index);

  void run(Tile& tile) const {
    for (const auto& step : steps_) step(tile);
  }

  [[nodiscard]] Positions positions() const { return positions_; }
  // What the steps need of `Tile::rows` and `Tile::work`.
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t work_rows() const { return work_rows_; }
  [[nodiscard]] const std::string& description() const { return description_; }

 private:
  void add_complex_dft(std::int64_t length);
  void add_mirror(std::int64_t length, Symmetry symmetry);
  void add_map(const LineMap& map, bool real, bool is_source, std::int64_t cleared_vectors);
  void describe(const std::string& step);

  const Kernels* kernels_;
  Positions positions_;
  std::vector<std::function<void(Tile&)>> steps_;
  std::int64_t rows_ = 0;
  std::int64_t work_rows_ = 0;
  std::string description_;
};

}  // namespace ringlet::cpu
