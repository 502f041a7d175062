// A real transform of length 2M costs a complex one of length M. With z[n] = x[2n] + i·x[2n + 1],
// the spectra of the even and of the odd samples are
//   2E = Z[k] + conj Z[M − k]   and   2O = −i·(Z[k] − conj Z[M − k]),
// and X[k] = E + w·O, X[M − k] = conj(E − w·O), where w = exp(−πi·k/M). Lines are never mixed.
#include <tuple>
#include <utility>

#include "kernels/stages.hpp"

namespace ringlet::kernels {
namespace {

// Twice X[k] and twice X[M − k].
std::pair<Complex, Complex> separate(const Complex& near, const Complex& far, const Complex& root) {
  const Complex even = near + conj(far);
  const Complex odd = -times_i((near - conj(far)) * root);
  return {even + odd, conj(even - odd)};
}

// The reverse: twice Z[k] and twice Z[M − k]. Where k is 0, the imaginary parts cannot be.
std::pair<Complex, Complex> join(Complex near, Complex far, const Complex& root,
                                 ir::Value at_ends) {
  for (Complex* bin : {&near, &far}) bin->imag = select(at_ends, bin->imag.like(0), bin->imag);
  const Complex even = near + conj(far);
  const Complex odd = times_i((near - conj(far)) * conj(root));
  return {even + odd, conj(even - odd)};
}

// The tile holds whole lines. Each thread takes pairs of bins from the two ends of one.
void split_whole_lines(Flow& flow, int dimension, const plan::SplitHalves& split) {
  ir::Builder& builder = flow.builder();
  const auto half = static_cast<int>(split.half);
  const auto reflected = [&](Point point, const Index& position) {
    for (const int d : split.transformed) {
      point.at[d] = opposite(builder, point.at[d], flow.tile.shape[d]);
    }
    return point.with(dimension, position);
  };

  Tile lower = flow.tile;
  lower.shape[dimension] = (half + 1) / 2;
  const Points nears = flow.group().deal(lower, split.order);
  Points wanted = nears;
  for (const Point& near : nears) {
    wanted.push_back(reflected(near, opposite(builder, near.at[dimension], half)));
  }
  // The middle bin pairs with itself, and goes to the thread that has bin 0.
  for (const Point& near : nears) {
    Point middle = near.with(dimension, half / 2);
    middle.present = equals(builder, near.at[dimension], 0);
    if (half % 2 == 0 && !never(middle.present)) wanted.push_back(middle);
  }

  const Values values = flow.take_source()(wanted);
  const Values roots = flow.group().tables().roots(2 * split.half, {}, positions(nears, dimension));
  Held bins;
  for (std::size_t i = 0; i < nears.size(); ++i) {
    const auto [near, far] = separate(values[i], values[nears.size() + i], roots[i]);
    bins.add(nears[i], near);
    bins.add(reflected(nears[i], half - nears[i].at[dimension]), far);
  }
  for (std::size_t i = 2 * nears.size(); i < wanted.size(); ++i) {
    bins.add(reflected(wanted[i], half / 2), conj(values[i] + values[i]));
  }
  flow.resume(std::move(bins));
  flow.tile.shape[dimension] = half + 1;
}

// Bin k = line + lines · p pairs with the last but p of the mirrored line.
Point partner(const Point& point, int dimension, std::int64_t half, const plan::Mirror& mirror) {
  return point.with(mirror.side_dimension, 1 - point.at[mirror.side_dimension])
      .with(dimension, half / mirror.lines - 1 - point.at[dimension]);
}

Index bin_of(const Point& point, int dimension, const std::optional<plan::Mirror>& mirror) {
  if (!mirror) return point.at[dimension];
  return on_its_line(point, *mirror).at[mirror->line_dimension] +
         point.at[dimension] * mirror->lines;
}

void split_mirrored_lines(Flow& flow, int dimension, const plan::SplitHalves& split) {
  Tile one_side = flow.tile;
  one_side.shape[split.mirror->side_dimension] = 1;
  const Points nears = flow.group().deal(one_side, split.order);
  Held bins;
  std::vector<Index> places;
  for (const Point& near : nears) {
    bins.points.push_back(near);
    bins.points.push_back(partner(near, dimension, split.half, *split.mirror));
    places.push_back(bin_of(near, dimension, split.mirror));
  }
  bins.values = flow.take_source()(bins.points);
  const Values roots = flow.group().tables().roots(2 * split.half, {}, places);
  for (std::size_t i = 0; i < nears.size(); ++i) {
    Complex& near = bins.values[2 * i];
    Complex& far = bins.values[2 * i + 1];
    std::tie(near, far) = separate(near, far, roots[i]);
  }
  flow.resume(std::move(bins));
}

}  // namespace

Point on_its_line(Point point, const plan::Mirror& mirror) {
  ir::Builder& builder = point.owner.builder();
  const Index side = std::exchange(point.at[mirror.side_dimension], 0);
  const Index& line = point.at[mirror.line_dimension];
  // On side 1, line 0 and a middle line come again.
  const ir::Value repeats =
      equals(builder, side, 1) & !within(builder, line - 1, (mirror.lines - 1) / 2);
  point.owner = point.owner & within(builder, line, mirror.lines / 2 + 1) & !repeats;
  const Index valid = at_most(builder, line, mirror.lines / 2);
  return point.with(mirror.line_dimension, choose(builder, side, 1, valid, mirror.lines - valid));
}

void apply(Flow& flow, int /*dimension*/, const plan::MirrorLines& lines) {
  flow.move([lines](const Point& point) { return on_its_line(point, lines.mirror); });
}

void apply(Flow& flow, int dimension, const plan::SplitHalves& split) {
  (split.mirror ? split_mirrored_lines : split_whole_lines)(flow, dimension, split);
}

void apply(Flow& flow, int dimension, const plan::FoldMirrored& fold) {
  flow.move([&](const Point& point) {
    const plan::Mirror& mirror = fold.mirror;
    const Index bin = bin_of(point, dimension, mirror);
    Point moved = on_its_line(point, mirror).with(mirror.line_dimension, 0).with(dimension, bin);
    // The repeat of line 0 is one bin ahead, and so the only one to have the last.
    moved.owner = moved.owner | (point.owner & equals(flow.builder(), bin, fold.half));
    return moved;
  });
}

void apply(Flow& flow, int dimension, const plan::MergeHalves& merge) {
  flow.resume([group = &flow.group(), source = flow.take_source(), dimension,
               merge](const Points& points) {
    Points wanted = points;
    std::vector<Index> bins;
    for (const Point& point : points) {
      bins.push_back(bin_of(point, dimension, merge.mirror));
      Point& far =
          wanted.emplace_back(merge.mirror ? partner(point, dimension, merge.half, *merge.mirror)
                                           : point.with(dimension, merge.half - bins.back()));
      far.owner = group->truth(false);  // A source that sums its values must meet each once.
      if (merge.without_last) far.present = far.present & !equals(group->builder(), bins.back(), 0);
    }
    Values values = source(wanted);
    const Values roots = group->tables().roots(2 * merge.half, {}, bins);
    for (std::size_t i = 0; i < points.size(); ++i) {
      values[i] =
          join(values[i], values[points.size() + i], roots[i], equals(group->builder(), bins[i], 0))
              .first;
    }
    values.resize(points.size());
    return values;
  });
}

// A split leaves its pairs side by side, and then any middle bins.
void apply(Flow& flow, int dimension, const plan::MergePairs& merge) {
  Held& held = flow.held();
  const auto is_middle = [&](const Point& point) {
    return !merge.mirror && point.at[dimension] * 2 == merge.half;
  };
  std::vector<Index> bins;
  for (std::size_t i = 0; i < held.points.size() && !is_middle(held.points[i]); i += 2) {
    bins.push_back(bin_of(held.points[i], dimension, merge.mirror));
  }
  const Values roots = flow.group().tables().roots(2 * merge.half, {}, bins);
  for (std::size_t i = 0; i < bins.size(); ++i) {
    Complex& near = held.values[2 * i];
    Complex& far = held.values[2 * i + 1];
    std::tie(near, far) = join(near, far, roots[i], equals(flow.builder(), bins[i], 0));
  }
  for (std::size_t i = 2 * bins.size(); i < held.values.size(); ++i) {
    held.values[i] = conj(held.values[i] + held.values[i]);
  }
  if (!merge.mirror) apply(flow, dimension, plan::Bound{merge.half});
}

void apply(Flow& flow, int dimension, const plan::Reflect& reflect) {
  ir::Builder& builder = flow.builder();
  const std::int64_t direct = reflect.period / 2 + 1;
  flow.adjust_each([&](const Point& point, const Complex& value) {
    return select(within(builder, point.at[dimension], direct), value, conj(value));
  });
  flow.move([&](Point point) {
    const Index bin = point.at[dimension];
    point.present =
        point.present & (within(builder, bin, direct) | !equals(builder, bin % reflect.lines, 0));
    return point.with(dimension, choose(builder, bin, direct, bin, reflect.period - bin));
  });
}

}  // namespace ringlet::kernels
