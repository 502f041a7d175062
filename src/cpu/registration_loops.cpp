#include "cpu/registration_loops.hpp"

#include <algorithm>
#include <limits>

#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/registration_loops.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h:
#include "cpu/registration_pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ringlet::cpu::HWY_NAMESPACE::pack {
namespace {

namespace method = math::registration;
using Complex = math::Complex<Pack>;
using Line = method::Line<Pack>;

enum Axis : std::uint8_t { plane_axis, row_axis, column_axis };

// One value for each row or column of a tile.
using TileFloats = std::array<float, PairTile::max_columns>;

Complex load_complex(const float* from) {
  Complex value;
  hn::LoadInterleaved2(Tag(), from, value.real.vector, value.imag.vector);
  return value;
}

// Highway's own takes six shuffles where AVX-512 needs two.
void store_interleaved(const Complex& value, float* to) {
#if HWY_TARGET == HWY_AVX3
  const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const __m512i high =
      _mm512_setr_epi32(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  _mm512_storeu_ps(to, _mm512_permutex2var_ps(value.real.vector.raw, low, value.imag.vector.raw));
  _mm512_storeu_ps(to + lanes,
                   _mm512_permutex2var_ps(value.real.vector.raw, high, value.imag.vector.raw));
#else
  hn::StoreInterleaved2(value.real.vector, value.imag.vector, Tag(), to);
#endif
}

// Stores at most `room` numbers.
void store_complex(const Complex& value, float* to, int room) {
  if (room >= lanes) return store_interleaved(value, to);
  std::array<float, 2 * lanes> whole;
  store_interleaved(value, whole.data());
  std::copy_n(whole.data(), 2 * room, to);
}

template <std::size_t Count>
void put_totals(const std::array<Pack, Count>& sums, float* to) {
  for (const Pack& sum : sums) *to++ = total(sum);
}

template <class Pixel>
void convert(const std::byte* origin, std::int64_t first, std::int64_t stride, int count,
             float* HWY_RESTRICT to) {
  const Pixel* from = reinterpret_cast<const Pixel*>(origin) + first;
  if (stride == 1) {
    for (int x = 0; x < count; ++x) to[x] = static_cast<float>(from[x]);
  } else {
    for (int x = 0; x < count; ++x) to[x] = static_cast<float>(from[x * stride]);
  }
}

std::int64_t index_of(const PairState::Image& image, const method::PerAxis<std::int64_t>& at) {
  return at[plane_axis] * image.strides[plane_axis] + at[row_axis] * image.strides[row_axis] +
         at[column_axis] * image.strides[column_axis];
}

HWY_NOINLINE void read_pixels(const PairState::Image& image,
                              const method::PerAxis<std::int64_t>& at, int count, float* to) {
  const std::int64_t stride = image.strides[column_axis];
  const std::int64_t first = index_of(image, at);
  switch (image.scalar) {
    case Scalar::u8:
      return convert<std::uint8_t>(image.origin, first, stride, count, to);
    case Scalar::u16:
      return convert<std::uint16_t>(image.origin, first, stride, count, to);
    case Scalar::f64:
      return convert<double>(image.origin, first, stride, count, to);
    default:
      return convert<float>(image.origin, first, stride, count, to);
  }
}

// One image's pixels and window weights over a tile, a row at a time.
class ImageRows {
 public:
  ImageRows(const PairState& pair, const PairTile& tile, int image)
      : pair_(pair), tile_(tile), image_(image) {
    const method::Frame& frame = pair.frame;
    read_pixels(pair.images[image], {frame[0].centre(), frame[1].centre(), frame[2].centre()}, 1,
                &pivot_);
    const Pack plane = frame.first == plane_axis ? weight_along(plane_axis, tile.plane) : 1;
    for (int y = 0; y < tile.rows; y += lanes) {
      store(plane * weight_along(row_axis, count_from(tile.row + y)), &row_weights_[y]);
    }
    for (int x = 0; x < tile.columns; x += lanes) {
      store(weight_along(column_axis, count_from(tile.column + x)), &column_weights_[x]);
    }
    // Beyond the image the weight is 0, and any finite pixel will do.
    for (int x = 0; x < tile.columns; x += lanes) store(pivot_, &pixels_[x]);
    find_pixels();
  }

  [[nodiscard]] const float* read(int y) {
    if (y >= rows_) return pixels_.data();
    if (in_place_ != nullptr) return in_place_ + y * pair_.images[image_].strides[row_axis];
    read_pixels(pair_.images[image_], {tile_.plane, tile_.row + y, tile_.column}, columns_,
                pixels_.data());
    return pixels_.data();
  }

  [[nodiscard]] Pack pivot() const { return pivot_; }
  [[nodiscard]] Pack row_weight(int y) const { return row_weights_[y]; }
  [[nodiscard]] Pack column_weight(int x) const { return load(&column_weights_[x]); }

 private:
  // Whole vectors of contiguous floats are used where they lie.
  void find_pixels() {
    const auto lengths = pair_.frame.lengths();
    columns_ = static_cast<int>(
        std::min<std::int64_t>(tile_.columns, lengths[column_axis] - tile_.column));
    if (tile_.plane < lengths[plane_axis] && columns_ > 0) rows_ = lengths[row_axis] - tile_.row;
    const PairState::Image& image = pair_.images[image_];
    if (rows_ > 0 && image.scalar == Scalar::f32 && image.strides[column_axis] == 1 &&
        columns_ == tile_.columns && columns_ % lanes == 0) {
      in_place_ = reinterpret_cast<const float*>(image.origin) +
                  index_of(image, {tile_.plane, tile_.row, tile_.column});
    }
  }

  [[nodiscard]] Pack weight_along(Axis axis, const Pack& position) const {
    return method::window_weight<Pack>(pair_.frame[axis], pair_.round,
                                       static_cast<method::Image>(image_), position,
                                       pair_.windowed_at[axis]);
  }

  const PairState& pair_;
  const PairTile& tile_;
  int image_;
  // The image's, from the tile's corner.
  std::int64_t rows_ = 0;
  int columns_ = 0;
  const float* in_place_ = nullptr;
  float pivot_ = 0;
  alignas(64) TileFloats row_weights_;
  alignas(64) TileFloats column_weights_;
  alignas(64) TileFloats pixels_;
};

class ComplexRun {
 public:
  void set(int at, const Complex& value) {
    store(value.real, &real_[at]);
    store(value.imag, &imag_[at]);
  }
  [[nodiscard]] Complex one(int at) const { return {real_[at], imag_[at]}; }
  [[nodiscard]] Complex many(int at) const { return {load(&real_[at]), load(&imag_[at])}; }

 private:
  alignas(64) TileFloats real_;
  TileFloats imag_;
};

// The lines of a tile along one axis, with their phase ramps.
class Lines {
 public:
  void set(int at, const Line& line, const Complex& ramp) {
    store(line.frequency, &frequency_[at]);
    store(line.band, &band_[at]);
    store(line.share, &share_[at]);
    ramps_.set(at, ramp);
  }

  [[nodiscard]] Line one(int at) const { return {frequency_[at], band_[at], share_[at]}; }
  [[nodiscard]] Complex one_ramp(int at) const { return ramps_.one(at); }
  [[nodiscard]] Line many(int at) const {
    return {load(&frequency_[at]), load(&band_[at]), load(&share_[at])};
  }
  [[nodiscard]] Complex many_ramps(int at) const { return ramps_.many(at); }

 private:
  alignas(64) TileFloats frequency_;
  TileFloats band_;
  TileFloats share_;
  ComplexRun ramps_;
};

// The whitened cross-power over a tile. Its rows take in the plane's band and ramp.
struct Bins {
  Bins(const PairState& pair, const PairTile& tile) : pair(pair), tile(tile) {
    const bool has_planes = pair.frame.first == plane_axis;
    if (has_planes) plane = line_along(plane_axis, tile.plane);
    const Complex plane_ramp = has_planes ? ramp_along(plane_axis, plane) : Complex{1, 0};
    for (int y = 0; y < tile.rows; y += lanes) {
      Line line = line_along(row_axis, count_from(tile.row + y));
      line.band = line.band * plane.band;
      rows.set(y, line, ramp_along(row_axis, line) * plane_ramp);
    }
    for (int x = 0; x < tile.columns; x += lanes) {
      Line line = line_along(column_axis, count_from(tile.column + x));
      // Lanes beyond the tile read other bins, which must not count.
      line.band = select(count_from(x) < tile.columns, line.band, 0);
      columns.set(x, line, ramp_along(column_axis, line));
    }
  }

  [[nodiscard]] Line line_along(Axis axis, const Pack& index) const {
    return method::line_at<Pack>(pair.frame, axis, pair.round, index);
  }
  [[nodiscard]] Complex ramp_along(Axis axis, const Line& line) const {
    return method::phase_ramp<Pack>(line, pair.start[axis]);
  }

  // One row, and the row that mirrors it.
  struct Row {
    const float* own;
    const float* opposite;
    std::int64_t width;
    std::int64_t first_column;
  };

  [[nodiscard]] Row row(int y) const {
    const auto mirror = [&](Axis axis, std::int64_t index) {
      return index == 0 ? 0 : pair.frame[axis].padded - index;
    };
    return {pair.spectrum_row(tile.plane, tile.row + y),
            pair.spectrum_row(mirror(plane_axis, tile.plane), mirror(row_axis, tile.row + y)),
            pair.frame[column_axis].padded, tile.column};
  }

  [[nodiscard]] static Complex cross_power(const Row& row, int x) {
    const std::int64_t column = row.first_column + x;
    const float* opposite = row.opposite;
    const Complex backward = load_complex(opposite + 2 * (row.width - column - (lanes - 1)));
    Complex mirrored{reversed(backward.real), reversed(backward.imag)};
    if (column == 0) {
      const Pack first = count_from(0) < 1;
      mirrored = {select(first, opposite[0], mirrored.real),
                  select(first, opposite[1], mirrored.imag)};
    }
    return method::cross_power(load_complex(row.own + 2 * column), mirrored);
  }

  // Calls `visit(y, x, at)` for each vector of a group of rows, with its place among TileFloats.
  template <class Visit>
  void for_each_vector(int first_row, const Visit& visit) const {
    const int end = std::min(first_row + group_rows, tile.rows);
    const int count = tile.columns;
    for (int y = first_row, at = 0; y < end; ++y) {
      for (int x = 0; x < count; x += lanes, at += lanes) visit(y, x, at);
    }
  }

  // Likewise `visit(y, x, at, bin)`. Several short chains of operations overlap better than one
  // long one, so the whole group takes each step in turn.
  template <class Visit>
  void whiten(int first_row, method::Strength<Pack>& strength, const Visit& visit) const {
    ComplexRun cross;
    const int end = std::min(first_row + group_rows, tile.rows);
    const int count = tile.columns;
    for (int y = first_row, at = 0; y < end; ++y) {
      const Row spectrum = row(y);
      for (int x = 0; x < count; x += lanes, at += lanes) cross.set(at, cross_power(spectrum, x));
    }
    const Pack round = pair.round;
    for_each_vector(first_row, [&](int y, int x, int at) {
      const auto bin =
          method::whiten(round, cross.many(at), rows.one(y).band * columns.many(x).band);
      method::add_strength(strength, bin, columns.many(x).share);
      visit(y, x, at, bin);
    });
  }

  void add_newton_terms(method::NewtonSums<Pack>& sums, Axis first, int y, int x,
                        const Complex& value, const Pack& emphasis) const {
    method::add_newton_terms<Pack>(
        sums, first, {value, 0, emphasis}, rows.one_ramp(y) * columns.many_ramps(x),
        {plane.frequency, rows.one(y).frequency, columns.many(x).frequency});
  }

  const PairState& pair;
  const PairTile& tile;
  int group_rows = PairTile::max_columns / ((tile.columns + lanes - 1) / lanes * lanes);
  Line plane{0, 1, 1};
  Lines rows;
  Lines columns;
};

HWY_FLATTEN TileResult sum_pixels(const PairState& pair, const PairTile& tile) {
  using Sums = method::PixelSums<Pack>;
  ImageRows reference(pair, tile, 0);
  ImageRows moved(pair, tile, 1);
  const int columns = tile.columns;
  const auto weights_of = [&](const ImageRows& rows) {
    Pack sum;
    for (int x = 0; x < columns; x += lanes) sum = sum + rows.column_weight(x);
    return sum;
  };
  const std::array weights{weights_of(reference), weights_of(moved)};
  std::array<Sums, 2> sums;
  for (int y = 0; y < tile.rows; ++y) {
    const std::array pixels{reference.read(y), moved.read(y)};
    // Rows and images that are summed apart do not wait for each other.
    std::array<Sums, 2> row;
    for (int x = 0; x < columns; x += lanes) {
      method::add_pixel(row[0], load(pixels[0] + x), reference.pivot(), reference.column_weight(x));
      method::add_pixel(row[1], load(pixels[1] + x), moved.pivot(), moved.column_weight(x));
    }
    const auto add_row = [&](int image, const Pack& weight) {
      sums[image] = {fma(weights[image], weight, sums[image][0]),
                     fma(row[image][1], weight, sums[image][1]),
                     fma(row[image][2], weight, sums[image][2])};
    };
    add_row(0, reference.row_weight(y));
    add_row(1, moved.row_weight(y));
  }
  TileResult result{};
  put_totals(sums[0], result.data());
  put_totals(sums[1], &result[sums[0].size()]);
  return result;
}

// What stays the same along a row, held where stores cannot be thought to change it.
struct WindowedRow {
  WindowedRow(ImageRows& rows, const method::Normalization<float>& by, int y)
      : rows(rows),
        pixels(rows.read(y)),
        pivot(rows.pivot()),
        weight(rows.row_weight(y)),
        normalization{by.mean, by.scale} {}

  [[nodiscard]] Pack at(int x) const {
    return method::windowed(load(pixels + x), pivot, rows.column_weight(x) * weight, normalization);
  }

  const ImageRows& rows;
  const float* pixels;
  Pack pivot;
  Pack weight;
  method::Normalization<Pack> normalization;
};

HWY_FLATTEN TileResult window(const PairState& pair, const PairTile& tile) {
  ImageRows reference(pair, tile, 0);
  ImageRows moved(pair, tile, 1);
  const int columns = tile.columns;
  for (int y = 0; y < tile.rows; ++y) {
    const WindowedRow real(reference, pair.normalization[0], y);
    const WindowedRow imag(moved, pair.normalization[1], y);
    float* row = pair.spectrum_row(tile.plane, tile.row + y) + 2 * tile.column;
    int x = 0;
    for (; x + lanes <= columns; x += lanes)
      store_complex({real.at(x), imag.at(x)}, row + 2 * x, lanes);
    if (x < columns) store_complex({real.at(x), imag.at(x)}, row + 2 * x, columns - x);
  }
  return {};
}

HWY_FLATTEN TileResult whiten(const PairState& pair, const PairTile& tile) {
  const Bins bins(pair, tile);
  const int columns = tile.columns;
  float* first = pair.whitened_row(tile.plane, tile.row) + 2 * tile.column;
  const std::int64_t pitch = pair.half_row_start(0, 1);
  method::Strength<Pack> strength;
  for (int group = 0; group < tile.rows; group += bins.group_rows) {
    bins.whiten(group, strength, [&](int y, int x, int /*at*/, const method::Bin<Pack>& bin) {
      store_complex(bin.value, first + y * pitch + 2 * x, columns - x);
    });
  }
  if (2 * (tile.column + columns) == pair.frame[column_axis].padded) {
    for (int y = 0; y < tile.rows; ++y) std::fill_n(first + y * pitch + 2 * columns, 2, 0.0F);
  }
  TileResult result{};
  put_totals(strength, result.data());
  return result;
}

HWY_FLATTEN TileResult find_peak(const PairState& pair, const PairTile& tile) {
  TileResult best{std::numeric_limits<float>::lowest()};
  const auto excludes = [&](Axis axis, std::int64_t position) {
    const std::int64_t beyond = position - pair.frame[axis].reach;
    return beyond > 0 && beyond <= pair.frame[axis].excluded();
  };
  for (int y = 0; y < tile.rows; ++y) {
    if (excludes(plane_axis, tile.plane) || excludes(row_axis, tile.row + y)) continue;
    const float* row = pair.surface_row(tile.plane, tile.row + y) + tile.column;
    for (int x = 0; x < tile.columns; x += lanes) {
      if (x + lanes <= tile.columns && !any(load(row + x) > best[0])) continue;
      for (int at = x; at < std::min(x + lanes, tile.columns); ++at) {
        if (row[at] <= best[0] || excludes(column_axis, tile.column + at)) continue;
        best = {row[at], static_cast<float>(tile.plane), static_cast<float>(tile.row + y),
                static_cast<float>(tile.column + at)};
      }
    }
  }
  return best;
}

template <Axis First>
HWY_FLATTEN TileResult sum_whitened(const PairState& pair, const PairTile& tile) {
  const Bins bins(pair, tile);
  method::NewtonSums<Pack> sums;
  for (int y = 0; y < tile.rows; ++y) {
    const float* row = pair.whitened_row(tile.plane, tile.row + y) + 2 * tile.column;
    for (int x = 0; x < tile.columns; x += lanes) {
      Complex value = load_complex(row + 2 * x);
      if (x + lanes > tile.columns) {
        const Pack inside = count_from(x) < tile.columns;
        value = {select(inside, value.real, 0), select(inside, value.imag, 0)};
      }
      bins.add_newton_terms(sums, First, y, x, value, 1);
    }
  }
  TileResult result{};
  put_totals(sums, result.data());
  return result;
}

template <Axis First>
HWY_FLATTEN TileResult sum_bins(const PairState& pair, const PairTile& tile) {
  const Bins bins(pair, tile);
  method::Strength<Pack> strength;
  method::NewtonSums<Pack> sums;
  ComplexRun values;
  alignas(64) TileFloats emphases;
  for (int group = 0; group < tile.rows; group += bins.group_rows) {
    bins.whiten(group, strength, [&](int /*y*/, int /*x*/, int at, const method::Bin<Pack>& bin) {
      values.set(at, bin.value);
      store(bin.emphasis, &emphases[at]);
    });
    bins.for_each_vector(group, [&](int y, int x, int at) {
      bins.add_newton_terms(sums, First, y, x, values.many(at), load(&emphases[at]));
    });
  }
  TileResult result{};
  put_totals(sums, result.data());
  put_totals(strength, &result[sums.size()]);
  return result;
}

template <Axis First>
RegistrationLoops loops_from() {
  return {sum_pixels, window, whiten, find_peak, sum_whitened<First>, sum_bins<First>};
}

}  // namespace
}  // namespace ringlet::cpu::HWY_NAMESPACE::pack

namespace ringlet::cpu::HWY_NAMESPACE {

void choose_registration_loops(bool has_planes, RegistrationLoops* loops) {
  *loops = has_planes ? pack::loops_from<pack::plane_axis>() : pack::loops_from<pack::row_axis>();
}

}  // namespace ringlet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ringlet::cpu {

HWY_EXPORT(choose_registration_loops);  // NOLINT(readability-identifier-naming)

RegistrationLoops registration_loops(const math::registration::Frame& frame) {
  RegistrationLoops loops{};
  HWY_DYNAMIC_DISPATCH(choose_registration_loops)(frame.first == 0, &loops);
  return loops;
}

}  // namespace ringlet::cpu
#endif
