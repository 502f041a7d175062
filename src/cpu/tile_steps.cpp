#include "cpu/tile_steps.hpp"

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "cpu/dft.hpp"
#include "cpu/mover.hpp"
#include "math/root_table.hpp"

namespace ringlet::cpu {
namespace {

// A table of every factor saves a multiplication, as long as it stays in the cache.
constexpr std::int64_t most_tabulated_factors = 8192;

struct FactorTables {
  Constants scalars;  // By block, then row.
  Constants vectors;  // Likewise, unless there are scalars: then all blocks share the rows.
};

FactorTables tabulate(const Kernels& kernels, Positions positions, std::int64_t rows,
                      const TileSteps::Factor& factor, bool exponential) {
  const int lanes = positions.per_block;
  const bool two_tables = exponential && positions.count * rows > most_tabulated_factors;
  FactorTables tables;
  if (lanes == 1 || two_tables) {
    tables.scalars = Constants(kernels.precision, positions.blocks() * rows);
    for (std::int64_t block = 0; block < positions.blocks(); ++block) {
      for (std::int64_t row = 0; row < rows; ++row) {
        tables.scalars.set(block * rows + row, factor(block * lanes, row));
      }
    }
  }
  if (lanes == 1) return tables;
  const std::int64_t blocks = two_tables ? 1 : positions.blocks();
  tables.vectors = Constants(kernels.precision, blocks * rows, lanes);
  for (std::int64_t group = 0; group < blocks * rows; ++group) {
    const std::int64_t row = group % rows;
    const std::int64_t first = group / rows * lanes;
    const std::complex<long double> undo = two_tables ? std::conj(factor(0, row)) : 1;
    for (int lane = 0; lane < lanes; ++lane) {
      const std::int64_t position = std::min(first + lane, positions.count - 1);
      tables.vectors.set(group, math::multiply(factor(position, row), undo), lane);
    }
  }
  return tables;
}

// A segment between two tiles: `to` is an offset into the new one, and `from` into the old.
struct RowCopy {
  std::int64_t from;
  std::int64_t to;
  Rectangle area;
};

RowCopy row_copy(const Kernels& kernels, const Segment& segment, bool real, bool is_source) {
  const std::int64_t vector = kernels.vector_bytes;
  const std::int64_t element_step = real ? vector : 2 * vector;
  const std::int64_t element =
      segment.begin * element_step + (segment.element_part == Part::imag ? vector : 0);
  const std::int64_t entry = (segment.origin + segment.step * segment.begin) * vector;
  const Rectangle area{.lane_step = bytes_of(kernels.precision),
                       .row_step = is_source ? segment.step * vector : element_step,
                       .tile_step = is_source ? element_step : segment.step * vector,
                       .rows = segment.end - segment.begin,
                       .lanes = kernels.lanes,
                       .factors = segment.factors};
  return is_source ? RowCopy{entry, element, area} : RowCopy{element, entry, area};
}

// Bins 0 to length/2, as pairs of real rows, extended to all. The length is odd.
LineMap hermitian_extension(std::int64_t length) {
  const std::int64_t half = length / 2 + 1;
  return truncated({{0, half, 0, 2, Part::real},
                    {0, 1, 0, 1, Part::imag, Part::real, {0, 0}},
                    {1, half, 1, 2, Part::imag},
                    {half, length, 2 * length, -2, Part::real},
                    {half, length, 2 * length + 1, -2, Part::imag, Part::real, {-1, -1}}},
                   length);
}

}  // namespace

void TileSteps::describe(const std::string& step) {
  description_ += (description_.empty() ? "" : ", ") + step;
}

void TileSteps::add_complex_dft(std::int64_t length) {
  const auto dft = std::make_shared<const Dft>(*kernels_, length);
  rows_ = std::max(rows_, length);
  work_rows_ = std::max(work_rows_, Dft::work_rows(length));
  describe(concat("DFT ", length, " as ", dft->name()));
  steps_.emplace_back([dft](Tile& tile) {
    dft->run(tile.rows, tile.spare, tile.work);
    std::swap(tile.rows, tile.spare);
  });
}

void TileSteps::add_mirror(std::int64_t length, Symmetry symmetry) {
  const bool untangle = symmetry == Symmetry::real_input;
  const std::int64_t half = length / 2;
  const math::RootTable<long double> roots(length);
  const auto twiddles = std::make_shared<Constants>(kernels_->precision, half / 2 + 1);
  for (std::int64_t k = 0; 2 * k <= half; ++k) {
    twiddles->set(k, math::multiply<long double>(roots(k), {0, untangle ? -0.5 : 1}));
  }
  rows_ = std::max(rows_, half + 1);
  describe(untangle ? "untangle" : "tangle");
  const auto kernel = untangle ? kernels_->untangle : kernels_->tangle;
  steps_.emplace_back([=](Tile& tile) { kernel(tile.rows, half, twiddles->at(0)); });
}

void TileSteps::add_dft(std::int64_t length, Symmetry symmetry) {
  // Neighbours of one real line make a complex number. Two lines never do: they would leak.
  const bool packed = symmetry != Symmetry::none && length % 2 == 0;
  if (symmetry == Symmetry::real_output) {
    packed ? add_mirror(length, symmetry)
           : add_source_map(hermitian_extension(length), 2 * length, false);
  } else if (symmetry == Symmetry::real_input && !packed) {
    add_source_map(identity_map(length, Part::real), 2 * length, false);
  }
  add_complex_dft(packed ? length / 2 : length);
  if (symmetry == Symmetry::real_input && packed) {
    add_mirror(length, symmetry);
  } else if (symmetry == Symmetry::real_output && !packed) {
    add_sink_map(identity_map(length, Part::real), false);
  }
}

void TileSteps::add_product(std::int64_t rows, const Factor& factor, FactorTraits traits) {
  const auto tables = std::make_shared<const FactorTables>(
      tabulate(*kernels_, positions_, rows, factor, traits.exponential));
  rows_ = std::max(rows_, rows);
  describe("multiply");
  steps_.emplace_back([=, multiply = kernels_->multiply](Tile& tile) {
    const std::byte* scalars = tables->scalars.at(tile.block * rows);
    const std::byte* vectors = tables->vectors.at(scalars != nullptr ? 0 : tile.block * rows);
    multiply({tile.rows, tile.rows, rows, scalars, vectors, traits.conjugate_result});
  });
}

void TileSteps::add_product_at(std::int64_t position, std::int64_t rows, const Factor& factor) {
  const int lanes = positions_.per_block;
  const auto in_block = [&](std::int64_t lane, std::int64_t row) {
    return lane == position % lanes ? factor(position, row) : 1;
  };
  const auto tables = std::make_shared<const FactorTables>(
      tabulate(*kernels_, {lanes, lanes}, rows, in_block, false));
  steps_.emplace_back([=, multiply = kernels_->multiply](Tile& tile) {
    if (tile.block != position / lanes) return;
    multiply({tile.rows, tile.rows, rows, tables->scalars.at(0), tables->vectors.at(0)});
  });
}

void TileSteps::add_zero_vector(std::int64_t index) {
  rows_ = std::max(rows_, index / 2 + 1);
  steps_.emplace_back([index, bytes = kernels_->vector_bytes](Tile& tile) {
    std::memset(tile.rows + index * bytes, 0, bytes);
  });
}

void TileSteps::add_map(const LineMap& map, bool real, bool is_source,
                        std::int64_t cleared_vectors) {
  std::vector<RowCopy> copies;
  for (const Segment& segment : map) {
    copies.push_back(row_copy(*kernels_, segment, real, is_source));
  }
  const std::int64_t cleared_bytes = cleared_vectors * kernels_->vector_bytes;
  const Mover copy_rows(*kernels_, kernels_->precision, Direction::gather);
  describe("reorder");
  steps_.emplace_back([=](Tile& tile) {
    std::memset(tile.spare, 0, cleared_bytes);
    for (RowCopy copy : copies) {
      copy.area.memory = tile.rows + copy.from;
      copy.area.tile = tile.spare + copy.to;
      copy_rows(copy.area);
    }
    std::swap(tile.rows, tile.spare);
  });
}

void TileSteps::add_source_map(const LineMap& map, std::int64_t vectors, bool real) {
  std::int64_t filled = 0;
  for (const Segment& segment : map) filled += segment.end - segment.begin;
  add_map(map, real, true, filled < vectors ? vectors : 0);
}

void TileSteps::add_sink_map(const LineMap& map, bool real) { add_map(map, real, false, 0); }

}  // namespace ringlet::cpu
