// A real transform of length 2M costs a complex one of length M. With z[n] = x[2n] + i·x[2n + 1],
// the spectra of the even and of the odd samples are
//   2E = Z[k] + conj Z[M − k]   and   2O = −i·(Z[k] − conj Z[M − k]),
// and X[k] = E + w·O, X[M − k] = conj(E − w·O), where w = exp(−πi·k/M). Lines are never mixed.
#include "kernels/stages.hpp"

namespace ringlet::kernels {
namespace {

// Twice X[k] and twice X[M − k].
std::pair<Complex, Complex> separate(const Complex& near, const Complex& far, const Complex& root) {
  const Complex even = near + conj(far);
  const Complex odd = -times_i((near - conj(far)) * root);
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

// Bin k = line + lines · p pairs with the last but p of the mirrored line. The results carry their
// whole position, as after a Fold.
void split_mirrored_lines(Flow& flow, int dimension, const plan::SplitHalves& split) {
  ir::Builder& builder = flow.builder();
  Tile one_side = flow.tile;
  one_side.shape[split.side_dimension] = 1;
  const Points nears = flow.group().deal(one_side, split.order);
  Points wanted = nears;
  std::vector<Index> places;
  for (const Point& near : nears) {
    const Index& position = near.at[dimension];
    wanted.push_back(near.with(split.side_dimension, 1)
                         .with(dimension, flow.tile.shape[dimension] - 1 - position));
    places.push_back(near.at[split.line_dimension] + position * split.lines);
  }

  const Values values = flow.take_source()(wanted);
  const Values roots = flow.group().tables().roots(2 * split.half, {}, places);
  Held bins;
  for (std::size_t i = 0; i < nears.size(); ++i) {
    const Index& line = nears[i].at[split.line_dimension];
    // A line that is its own mirror meets each pair twice, and keeps the lower half's.
    const ir::Value distinct = within(builder, line - 1, (split.lines - 1) / 2);
    const auto add = [&](const Index& place, const Complex& value, std::int64_t own_limit) {
      Point point = nears[i].with(split.line_dimension, 0).with(dimension, place);
      point.present = within(builder, line, split.lines / 2 + 1) &
                      (distinct | within(builder, places[i], own_limit));
      bins.add(point, value);
    };
    const auto [near, far] = separate(values[i], values[nears.size() + i], roots[i]);
    add(places[i], near, split.half / 2 + 1);
    add(split.half - places[i], far, (split.half + 1) / 2);
  }
  flow.resume(std::move(bins));
}

}  // namespace

void apply(Flow& flow, int dimension, const plan::SplitHalves& split) {
  (split.lines > 0 ? split_mirrored_lines : split_whole_lines)(flow, dimension, split);
}

void apply(Flow& flow, int dimension, const plan::MergeHalves& merge) {
  flow.resume([tables = &flow.group().tables(), source = flow.take_source(), dimension,
               merge](const Points& points) {
    Points wanted = points;
    for (const Point& point : points) {
      Point& far = wanted.emplace_back(point.with(dimension, merge.half - point.at[dimension]));
      if (!merge.without_last) continue;
      far.present = far.present & within(far.present.builder(), far.at[dimension], merge.half);
    }
    Values values = source(wanted);
    const Values roots = tables->roots(2 * merge.half, {-1, 0}, positions(points, dimension));
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Complex far = conj(values[points.size() + i]);
      const Complex odd = (values[i] - far) * roots[i];
      values[i] = values[i] + far + times_i(odd);
    }
    values.resize(points.size());
    return values;
  });
}

void apply(Flow& flow, int dimension, const plan::MirrorLines& mirror) {
  flow.move([builder = &flow.builder(), dimension, mirror](const Point& point) {
    const Index line = at_most(*builder, point.at[dimension], mirror.lines / 2);
    const Index& side = point.at[mirror.side_dimension];
    return point.with(dimension, choose(*builder, side, 1, line, mirror.lines - line))
        .with(mirror.side_dimension, 0);
  });
}

}  // namespace ringlet::kernels
