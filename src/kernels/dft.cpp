// Cooley–Tukey within a tile. The position is split into one digit for each factor. Each step
// transforms one digit, the most significant first, and twiddles by the digits still to come. The
// transformed digits, read in reverse, are the bin.
#include <algorithm>

#include "kernels/stages.hpp"
#include "math/butterfly.hpp"
#include "plan/factorization.hpp"

namespace ringlet::kernels {
namespace {

// Transforms each run of `radix` values.
void butterflies(Values& values, int radix) {
  const math::Butterfly<plan::max_radix> recipe(radix);
  for (auto run = values.begin(); run != values.end(); run += radix) {
    Values terms(run, run + radix);
    for (int s = 0; s < recipe.step_count(); ++s) {
      const math::ButterflyStep step = recipe.step(s);
      const Complex left = terms[step.left];
      const Complex right = terms[step.right];
      const ir::Value factor = left.real.like(step.factor);
      const ir::Value opposite = left.real.like(-step.factor);
      terms.push_back(
          step.imaginary
              ? Complex{fma(right.imag, opposite, left.real), fma(right.real, factor, left.imag)}
              : Complex{fma(right.real, factor, left.real), fma(right.imag, factor, left.imag)});
    }
    for (int k = 0; k < radix; ++k) run[k] = terms[recipe.output(k)];
  }
}

// Sorts the held values into runs of `radix`, `spacing` apart, if each thread has whole runs.
bool sort_into_runs(Held& held, int dimension, int radix, int spacing) {
  Held runs;
  for (const Point& first : held.points) {
    if (first.at[dimension].high() >= spacing) continue;
    for (int r = 0; r < radix; ++r) {
      const Point wanted = first.with(dimension, first.at[dimension] + r * spacing);
      const auto found = std::find_if(held.points.begin(), held.points.end(), [&](const Point& p) {
        return p.at == wanted.at && p.owner.id() == wanted.owner.id() && p.present.constant();
      });
      if (found == held.points.end()) return false;
      runs.add(wanted, held.values[found - held.points.begin()]);
    }
  }
  if (runs.points.size() != held.points.size()) return false;
  held = std::move(runs);
  return true;
}

void fetch_runs(Flow& flow, int dimension, int radix, const plan::Order& order) {
  Tile firsts = flow.tile;
  firsts.shape[dimension] = 1;
  Points points;
  for (const Point& first : flow.group().deal(firsts, order)) {
    for (int r = 0; r < radix; ++r) points.push_back(first.with(dimension, r));
  }
  flow.resume(Held{points, flow.take_source()(points)});
}

// The digits of one dimension, as extra dimensions at the end of the tile.
class Digits {
 public:
  Digits(const Tile& tile, int dimension, const std::vector<plan::Factor>& factors)
      : dimension_(dimension), first_(tile.rank()) {
    for (const plan::Factor& factor : factors) radices_.push_back(factor.radix);
  }

  [[nodiscard]] int dimension_of(int digit) const { return first_ + digit; }
  [[nodiscard]] int count() const { return static_cast<int>(radices_.size()); }

  // The length that the digits from `digit` on span.
  [[nodiscard]] int span(int digit) const {
    int product = 1;
    for (int i = digit; i < count(); ++i) product *= radices_[i];
    return product;
  }

  // The input position that the digits from `digit` on make up.
  [[nodiscard]] Index position(const Point& point, int digit) const {
    Index sum;
    for (int i = digit; i < count(); ++i) sum = sum * radices_[i] + point.at[first_ + i];
    return sum;
  }

  void split(Flow& flow) const {
    if (flow.is_held()) {
      flow.move([&](const Point& point) { return with_digits(point); });
    } else {
      flow.move([*this](const Point& point) { return joined(point, position(point, 0)); });
    }
    flow.tile.shape[dimension_] = 1;
    flow.tile.shape.insert(flow.tile.shape.end(), radices_.begin(), radices_.end());
    flow.tile.origin.resize(flow.tile.rank());
  }

  void join_as_bin(Flow& flow) const {
    flow.move([&](const Point& point) {
      Index bin;
      for (int i = count() - 1; i >= 0; --i) bin = bin * radices_[i] + point.at[first_ + i];
      return joined(point, bin);
    });
    flow.tile.shape.resize(first_);
    flow.tile.origin.resize(first_);
    flow.tile.shape[dimension_] = span(0);
  }

  // Threads step through the finished digits, then the others from the least significant. So the
  // first step reads consecutive positions and the last writes consecutive bins.
  [[nodiscard]] plan::Order order_for(int step, const plan::Order& order) const {
    plan::Order expanded;
    for (const int d : order) {
      expanded.push_back(d);
      if (d != dimension_) continue;
      for (int i = 0; i < step; ++i) expanded.push_back(first_ + i);
      for (int i = count() - 1; i >= step; --i) expanded.push_back(first_ + i);
    }
    return expanded;
  }

 private:
  [[nodiscard]] Point with_digits(const Point& point) const {
    Point result = point.with(dimension_, 0);
    Index rest = point.at[dimension_];
    for (int i = 0; i < count(); ++i) {
      result.at.push_back(rest / span(i + 1));
      rest = rest % span(i + 1);
    }
    return result;
  }

  [[nodiscard]] Point joined(const Point& point, const Index& position) const {
    Point result = point.with(dimension_, position);
    result.at.resize(first_);
    return result;
  }

  int dimension_;
  int first_;
  std::vector<int> radices_;
};

void twiddle(Flow& flow, const Digits& digits, int step) {
  flow.multiply([&](const Points& points) {
    std::vector<Index> remaining;
    for (const Point& point : points) remaining.push_back(digits.position(point, step + 1));
    return flow.group().tables().twiddles(digits.span(step), remaining,
                                          positions(points, digits.dimension_of(step)));
  });
}

// Butterflies of radix 2, where threads that differ in their lowest bit differ only in `digit`.
void shuffle_butterflies(Flow& flow, int digit) {
  ir::Builder& builder = flow.builder();
  flow.adjust_each([&](const Point& point, const Complex& value) {
    const ir::Value sign =
        select(equals(builder, point.at[digit], 0), value.real.like(1), value.real.like(-1));
    return Complex{fma(value.real, sign, builder.shuffle_xor(value.real, 1)),
                   fma(value.imag, sign, builder.shuffle_xor(value.imag, 1))};
  });
}

}  // namespace

void apply(Flow& flow, int dimension, const plan::Dft& dft) {
  if (dft.padded_length() > dft.length) return apply_bluestein(flow, dimension, dft);

  flow.group().tables().start_afresh();
  const Digits digits(flow.tile, dimension, dft.factors);
  const plan::Factor& first = dft.factors.front();
  const bool already_held = flow.is_held() && first.rader.empty() &&
                            sort_into_runs(flow.held(), dimension, first.radix, digits.span(1));
  if (!already_held) flow.resume(flow.take_source());
  digits.split(flow);
  const int last = digits.count() - 1;
  const bool shuffles =
      dft.shuffles && dft.factors.back().radix == 2 && last > (already_held ? 1 : 0);
  for (int step = 0; step < digits.count(); ++step) {
    const plan::Factor& factor = dft.factors[step];
    const int digit = digits.dimension_of(step);
    plan::Order order = digits.order_for(step, step == 0 ? dft.first_order : dft.order);
    if (shuffles && step + 1 == last) {
      std::stable_partition(order.begin(), order.end(),
                            [&](int d) { return d == digits.dimension_of(last); });
    }
    if (shuffles && step == last) {
      shuffle_butterflies(flow, digit);
    } else if (factor.rader.empty()) {
      if (step > 0 || !already_held) fetch_runs(flow, digit, factor.radix, order);
      butterflies(flow.held().values, factor.radix);
    } else {
      apply_rader(flow, digit, factor, order);
    }
    if (step + 1 < digits.count()) twiddle(flow, digits, step);
  }
  digits.join_as_bin(flow);
}

}  // namespace ringlet::kernels
