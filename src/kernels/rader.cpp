// Rader: for a prime p, the powers of a primitive root run through positions 1 to p − 1, and in
// that order the DFT of those entries is a cyclic convolution of length p − 1. Entry 0 stands
// aside: it is added to every bin, and bin 0 is the sum of all. math/prime_tables.hpp has the
// formulas.
#include <algorithm>

#include "core/error.hpp"
#include "kernels/access.hpp"
#include "kernels/stages.hpp"

namespace ringlet::kernels {
namespace {

class Rader {
 public:
  Rader(Flow& flow, int dimension, int prime)
      : flow_(flow),
        builder_(flow.builder()),
        dimension_(dimension),
        prime_(prime),
        powers_(math::rader_order(prime)),
        lines_(flow.tile),
        line_strides_(flow.tile.rank()),
        aside_(builder_.add_buffer(
            {"entry_zero", ir::Space::shared, flow.group().tables().precision(), 2})) {
    lines_.shape[dimension] = 1;
    int stride = 1;
    for (int d = 0; d < lines_.rank(); stride *= lines_.shape[d++]) {
      if (d != dimension) line_strides_[d] = stride;
    }
    builder_.reserve(aside_, lines_.size());
  }

  // Fetches in the order of the powers. The thread that fetches a line's first also sets entry 0
  // aside in shared memory, where the transform's own barriers make it visible.
  void permute_input() {
    flow_.resume([this, whole = flow_.take_source()](const Points& points) {
      Points wanted;
      for (const Point& point : points) wanted.push_back(permuted(point));
      std::vector<Access> writes;
      for (const Point& point : points) {
        if (never(is_first(point))) continue;
        wanted.push_back(point.with(dimension_, 0));
        writes.push_back(aside(point, is_first(point) & point.owner));
      }
      Values values = whole(wanted);
      std::vector<Lanes> zeroth;
      for (std::size_t i = points.size(); i < values.size(); ++i) {
        zeroth.push_back({values[i].real, values[i].imag});
      }
      store_all(writes, zeroth);
      values.resize(points.size());
      return values;
    });
  }

  // Adding entry 0 to the product's first term adds it to every bin. Returns the lines' bins 0.
  Held multiply_spectrum() {
    Held& held = flow_.held();
    Tables& tables = flow_.group().tables();
    const Values spectrum = tables.look_up(
        concat("rader spectrum ", prime_),
        [&] { return math::rader_spectrum(prime_, tables.precision()); },
        positions(held.points, dimension_));
    Held sums;
    for (std::size_t i = 0; i < held.points.size(); ++i) {
      const Complex value = held.values[i];
      held.values[i] = value * spectrum[i];
      Point sum = held.points[i].with(dimension_, 0);
      sum.present = is_first(held.points[i]);
      if (never(sum.present)) continue;
      const Lanes lanes = load_all({aside(sum, sum.present)})[0];
      const Complex entry{lanes[0], lanes[1]};
      held.values[i] = held.values[i] + entry;
      sums.add(sum, value + entry);
    }
    return sums;
  }

  void permute_output(const Held& sums) {
    flow_.move([this](const Point& point) { return permuted(point); });
    for (std::size_t i = 0; i < sums.points.size(); ++i) {
      flow_.held().add(sums.points[i], sums.values[i]);
    }
    flow_.tile.shape[dimension_] = prime_;
  }

 private:
  ir::Value is_first(const Point& point) { return equals(builder_, point.at[dimension_], 0); }

  [[nodiscard]] Access aside(const Point& point, ir::Value mask) const {
    return {aside_, lines_.address(point, line_strides_), mask};
  }

  Point permuted(const Point& point) {
    const Index& exponent = point.at[dimension_];
    // A tile's positions are small enough to be exact as floats, so they share the one table.
    const Complex power = flow_.group().tables().look_up(
        concat("rader order ", prime_), [&] { return math::Table(powers_.begin(), powers_.end()); },
        {exponent})[0];
    const auto sampler = [&](int thread) { return powers_[exponent.sample(thread)]; };
    return point.with(dimension_, Index(convert(power.real, ir::Type::u32), prime_ - 1, sampler));
  }

  Flow& flow_;
  ir::Builder& builder_;
  int dimension_;
  int prime_;
  std::vector<std::int64_t> powers_;
  Tile lines_;
  std::vector<int> line_strides_;
  ir::BufferId aside_;
};

}  // namespace

void apply_rader(Flow& flow, int dimension, const plan::Factor& factor, const plan::Order& order) {
  ensure(factor.rader.size() > 1, "an exchange within Rader's first transform");
  plan::Dft dft{factor.radix - 1, {}, order, order};
  for (const int radix : factor.rader) dft.factors.push_back({radix});

  Rader rader(flow, dimension, factor.radix);
  rader.permute_input();
  apply(flow, dimension, dft);
  const Held sums = rader.multiply_spectrum();
  // In reverse, the first butterflies find their inputs where the last ones left them.
  std::reverse(dft.factors.begin(), dft.factors.end());
  apply(flow, dimension, dft);
  rader.permute_output(sums);
}

}  // namespace ringlet::kernels
