// The stages that change or move values, with no transform.
#include <utility>

#include "kernels/stages.hpp"

namespace ringlet::kernels {
namespace {

Index evaluate(plan::Affine map, const Index& position) {
  return position * map.slope + map.intercept;
}

void move_along(Flow& flow, int dimension, std::function<Index(ir::Builder&, const Index&)> place) {
  flow.move([builder = &flow.builder(), dimension, place = std::move(place)](const Point& point) {
    return point.with(dimension, place(*builder, point.at[dimension]));
  });
}

// Applies `change` where `condition` holds for the position.
void adjust_where(Flow& flow, int dimension,
                  std::function<ir::Value(ir::Builder&, const Index&)> condition,
                  std::function<Complex(const Complex&)> change) {
  flow.adjust_each([builder = &flow.builder(), dimension, condition = std::move(condition),
                    change = std::move(change)](const Point& point, const Complex& value) {
    return select(condition(*builder, point.at[dimension]), change(value), value);
  });
}

auto is_at(std::int64_t position) {
  return [position](ir::Builder& builder, const Index& p) { return equals(builder, p, position); };
}

}  // namespace

void apply(Flow& flow, int /*dimension*/, const plan::Gather& gather) { flow.gather(gather.order); }

Point folded(Point point, const plan::Fold& fold, int dimension) {
  Index position;
  for (const plan::Fold::Digit& digit : fold.digits) {
    const Index coordinate = std::exchange(point.at[digit.dimension], 0);
    point.present = point.present & within(point.owner.builder(), coordinate, digit.extent);
    position = position + coordinate * digit.weight;
  }
  return point.with(dimension, position);
}

void apply(Flow& flow, int dimension, const plan::Fold& fold) {
  flow.move([dimension, fold](const Point& point) { return folded(point, fold, dimension); });
}

void apply(Flow& flow, int dimension, const plan::Bound& bound) {
  flow.move([builder = &flow.builder(), dimension, bound](Point point) {
    point.present = point.present & within(*builder, point.at[dimension], bound.length);
    return point;
  });
  int& extent = flow.tile.shape[dimension];
  if (flow.is_held() && bound.length < extent) extent = static_cast<int>(bound.length);
}

void apply(Flow& flow, int dimension, const plan::Wrap& wrap) {
  move_along(flow, dimension, [wrap](ir::Builder&, const Index& p) { return p % wrap.length; });
}

void apply(Flow& flow, int dimension, const plan::Move& move) {
  move_along(flow, dimension,
             [move](ir::Builder&, const Index& p) { return evaluate(move.place, p); });
}

void apply(Flow& flow, int dimension, const plan::Interleave& interleave) {
  move_along(flow, dimension, [length = interleave.length](ir::Builder& builder, const Index& p) {
    return choose(builder, p, (length + 1) / 2, p * 2, 2 * length - 1 - p * 2);
  });
}

void apply(Flow& flow, int dimension, const plan::Extend& extend) {
  using Symmetry = plan::Extend::Symmetry;
  const std::int64_t direct = extend.period / 2 + 1;
  // An odd sequence is zero at 0 and at half its period, so its entries start at position 1.
  const std::int64_t skipped = extend.symmetry == Symmetry::odd ? 1 : 0;
  flow.resume(flow.take_source());
  move_along(flow, dimension, [=](ir::Builder& builder, const Index& p) {
    return choose(builder, p, direct, p, extend.period - p) - skipped;
  });
  if (extend.symmetry == Symmetry::even) return;
  adjust_where(
      flow, dimension,
      [direct](ir::Builder& builder, const Index& p) { return !within(builder, p, direct); },
      [extend](const Complex& value) {
        return extend.symmetry == Symmetry::odd ? -value : conj(value);
      });
}

void apply(Flow& flow, int dimension, const plan::Pair& pair) {
  const auto parts_of = [dimension, pair](const Points& points) {
    Points parts;
    for (const Point& point : points) {
      parts.push_back(point.with(dimension, evaluate(pair.real, point.at[dimension])));
      parts.push_back(point.with(dimension, evaluate(pair.imag, point.at[dimension])));
    }
    return parts;
  };
  if (flow.is_held()) {
    Values parts;
    for (const Complex& value : flow.held().values) {
      parts.push_back({value.real, value.real.like(0)});
      parts.push_back({value.imag, value.real.like(0)});
    }
    return flow.resume(Held{parts_of(flow.held().points), parts});
  }
  flow.resume([source = flow.take_source(), parts_of](const Points& points) {
    const Values parts = source(parts_of(points));
    Values values(points.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = {parts[2 * i].real, parts[2 * i + 1].real};
    }
    return values;
  });
}

void apply(Flow& flow, int /*dimension*/, const plan::Conjugate& /*conjugate*/) {
  flow.adjust_each([](const Point&, const Complex& value) { return conj(value); });
}

void apply(Flow& flow, int /*dimension*/, const plan::SumAndDifference& /*butterfly*/) {
  flow.adjust_each([](const Point&, const Complex& value) {
    return Complex{value.real + value.imag, value.real - value.imag};
  });
}

void apply(Flow& flow, int dimension, const plan::Alternate& /*alternate*/) {
  adjust_where(
      flow, dimension,
      [](ir::Builder& builder, const Index& p) { return equals(builder, p % 2, 1); },
      std::negate<>());
}

void apply(Flow& flow, int dimension, const plan::Weigh& weigh) {
  adjust_where(flow, dimension, is_at(weigh.position), [weigh](const Complex& value) {
    return Complex{value.real * weigh.factor, value.imag * weigh.factor};
  });
}

void apply(Flow& flow, int dimension, const plan::MakeReal& make_real) {
  adjust_where(flow, dimension, is_at(make_real.position), [](const Complex& value) {
    return Complex{value.real, value.real.like(0)};
  });
}

void apply(Flow& flow, int dimension, const plan::Rotate& rotate) {
  flow.multiply([tables = &flow.group().tables(), dimension, rotate](const Points& points) {
    return tables->roots(rotate.period, rotate.turns, positions(points, dimension));
  });
}

void apply(Flow& flow, int dimension, const plan::Twiddle& twiddle) {
  flow.multiply([tables = &flow.group().tables(), dimension, twiddle](const Points& points) {
    return tables->twiddles(twiddle.period, positions(points, twiddle.line_dimension),
                            positions(points, dimension));
  });
}

}  // namespace ringlet::kernels
