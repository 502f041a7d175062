#include "support/random_problems.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "core/error.hpp"
#include "support/problem_reference.hpp"

namespace ringlet::testing {
namespace {

using Kind = TransformKind;
using Op = Expression::Op;

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(engine_() % (most - least + 1));
  }
  bool one_in(int count) { return between(1, count) == 1; }
  template <class Value>
  Value among(std::initializer_list<Value> values) {
    return values.begin()[between(0, std::ssize(values) - 1)];
  }

  Scalar scalar(Scalar precision, bool may_be_integer) {
    if (may_be_integer && one_in(4)) return among({Scalar::u8, Scalar::u16});
    return one_in(4) ? among({Scalar::f16, Scalar::bf16, Scalar::f32}) : precision;
  }

  LinearIndex index(const Coordinates& extents) {
    LinearIndex index;
    while (index.strides.size() < extents.size())
      index.strides.push_back(among({0, 0, 1, 1, 2, -1}));
    return index;
  }

  // Of an array whose elements lie apart: usually in order and dense, with the last one closest.
  Coordinates strides(const Coordinates& extents, const std::vector<std::size_t>& order) {
    std::vector<std::size_t> shuffled = order;
    const bool tidy = !one_in(3);
    for (std::int64_t i = std::ssize(order) - 1; i > 0 && !tidy; --i) {
      std::swap(shuffled[i], shuffled[between(0, i)]);
    }
    Coordinates strides(extents.size());
    std::int64_t stride = tidy ? 1 : between(1, 2);
    for (auto a = shuffled.rbegin(); a != shuffled.rend(); ++a) {
      strides[*a] = !tidy && one_in(4) ? -stride : stride;
      stride = stride * extents[*a] + (tidy ? 0 : between(0, 2));
    }
    return strides;
  }

 private:
  std::mt19937_64 engine_;
};

bool is_integer(Scalar scalar) { return scalar == Scalar::u8 || scalar == Scalar::u16; }

struct Range {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t most = std::numeric_limits<std::int64_t>::min();
};

// Over the elements that exist.
Range range_of(const TransformProblem& problem, Site site, const LinearIndex& index) {
  Range range;
  for_each_element(problem, site, [&](const Coordinates& at) {
    range = {std::min(range.least, index_at(index, at)), std::max(range.most, index_at(index, at))};
  });
  return range;
}

// The summed axis, the batch and then the axes: the usual order in memory.
std::vector<std::size_t> usual_order(const TransformProblem& problem) {
  std::vector<std::size_t> order(extents_at(problem, Site::load).size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin(), order.begin() + std::ssize(problem.axes), order.end());
  return order;
}

// Chains formulas that keep the size of a value and of its error. Jumps depend only on indices.
class StepMaker {
 public:
  StepMaker(Dice& dice, const TransformProblem& problem, Site site, int& arguments)
      : dice_(dice), problem_(problem), site_(site), arguments_(arguments) {}

  Step make() {
    value_ = parts(Op::value, 0, site_ == Site::load ? problem_.input.scalar : Scalar::f32);
    if (site_ == Site::spectrum && !dice_.one_in(4)) multiply();
    for (std::int64_t count = dice_.between(0, 2); count > 0; --count) {
      (this->*dice_.among({&StepMaker::multiply, &StepMaker::divide, &StepMaker::add_wave,
                           &StepMaker::flip, &StepMaker::sort_parts, &StepMaker::bend}))();
    }
    if (dice_.one_in(5)) {
      const int power = sum_of_products(Op::add, value_[0], value_[0], value_[1], value_[1]);
      const bool fits = site_ == Site::store && problem_.output.scalar != Scalar::f16;
      value_ = {fits && dice_.one_in(2) ? power : node(Op::square_root, power), -1};
    }
    step_.expression.real = value_[0];
    step_.expression.imag = value_[1];
    return step_;
  }

 private:
  using Pair = std::array<int, 2>;

  int append(const Expression::Node& node) {
    step_.expression.nodes.push_back(node);
    return static_cast<int>(step_.expression.nodes.size()) - 1;
  }
  int node(Op op, int a, int b = -1, int c = -1) { return append({op, {a, b, c}}); }
  int constant(double value) { return append({.constant = value}); }
  int times(int a, double factor) { return node(Op::multiply, a, constant(factor)); }
  int sum_of_products(Op op, int a, int b, int c, int d) {
    const int first = node(Op::multiply, a, b);
    return node(op, first, node(Op::multiply, c, d));
  }

  Pair parts(Op op, int tap, Scalar scalar) {
    Pair pair{append({.op = op, .tap = tap}), append({.op = op, .tap = tap, .imaginary = true})};
    if (is_integer(scalar)) pair[0] = times(pair[0], scalar == Scalar::u8 ? 0x1p-8 : 0x1p-16);
    // The bound on errors is for a flat spectrum, and with a mean one bin would outweigh all
    // others.
    if (is_integer(scalar) && op == Op::value) pair[0] = node(Op::subtract, pair[0], constant(0.5));
    return pair;
  }

  Pair array_tap() {
    Operand array{dice_.scalar(problem_.precision, true), Form::real, 0, arguments_++};
    if (!is_integer(array.scalar) && !dice_.one_in(3)) array.form = Form::interleaved;
    Coordinates extents = extents_at(problem_, site_);
    for (std::int64_t& extent : extents) extent = dice_.one_in(4) ? 1 : extent;
    LinearIndex index{0, dice_.strides(extents, usual_order(problem_))};
    for (std::size_t a = 0; a < extents.size(); ++a) index.strides[a] *= extents[a] > 1 ? 1 : 0;
    index.offset = dice_.between(0, 1) - range_of(problem_, site_, index).least;
    step_.taps.push_back({array, index});
    return parts(Op::tap, static_cast<int>(step_.taps.size()) - 1, array.scalar);
  }

  // Scaled exactly, to lie between −4 and 4.
  int index_tap() {
    LinearIndex index = dice_.index(extents_at(problem_, site_));
    index.offset = dice_.between(-3, 3);
    const Range range = range_of(problem_, site_, index);
    const std::uint64_t size = std::max(-range.least, range.most);
    step_.taps.push_back({std::nullopt, index});
    const int tap = append({.op = Op::tap, .tap = static_cast<int>(step_.taps.size()) - 1});
    return times(tap, 4 / static_cast<double>(std::bit_ceil(size)));
  }

  void multiply() {
    const Pair tap = array_tap();
    value_ = {sum_of_products(Op::subtract, value_[0], tap[0], value_[1], tap[1]),
              sum_of_products(Op::add, value_[0], tap[1], value_[1], tap[0])};
  }

  void divide() {
    const int size = node(Op::absolute, array_tap()[0]);
    const int divisor = node(Op::add, size, constant(0.7));
    for (int& part : value_) part = node(Op::divide, part, divisor);
  }

  void add_wave() {
    const int angle = index_tap();
    value_ = {node(Op::add, value_[0], node(Op::cosine, angle)),
              node(Op::subtract, value_[1], node(Op::sine, angle))};
  }

  void flip() {
    const int whole = node(Op::floor, index_tap());
    const Op comparison = dice_.among({Op::less, Op::less_equal, Op::equal});
    const int chosen = node(comparison, whole, constant(1));
    for (int& part : value_) part = node(Op::select, chosen, node(Op::negate, part), part);
  }

  void sort_parts() {
    value_ = {node(Op::maximum, value_[0], value_[1]), node(Op::minimum, value_[0], value_[1])};
  }

  void bend() {
    const int one = constant(1);
    const int growth = node(Op::logarithm, node(Op::add, one, node(Op::absolute, value_[0])));
    const int decay = node(Op::exponential, node(Op::negate, node(Op::absolute, value_[1])));
    value_ = {node(Op::add, value_[0], times(growth, 0.5)),
              node(Op::add, value_[1], times(decay, 0.5))};
  }

  Dice& dice_;
  const TransformProblem& problem_;
  Site site_;
  int& arguments_;
  Step step_;
  Pair value_{};
};

class ProblemMaker {
 public:
  ProblemMaker(std::uint64_t seed, const ProblemLimits& limits)
      : dice_(seed),
        limits_(limits),
        room_(limits.largest_points),
        in_place_(dice_.one_in(8)),
        load_step_(dice_.one_in(2)),
        store_step_(dice_.one_in(2)) {}

  TransformProblem make() {
    choose_kind();
    choose_axes();
    choose_batch();
    choose_operands();
    lay_out_output();
    if (!in_place_) lay_out_input();
    if (load_step_) problem_.load.step = step_at(Site::load);
    if (is_filter()) problem_.spectrum = step_at(Site::spectrum);
    if (store_step_) problem_.store.step = step_at(Site::store);
    return problem_;
  }

 private:
  [[nodiscard]] bool is(Kind kind) const { return problem_.kind == kind; }
  [[nodiscard]] bool is_filter() const { return is(Kind::filter) || is(Kind::real_filter); }
  [[nodiscard]] bool stays_real() const { return problem_.type != 0 || is(Kind::real_filter); }
  Step step_at(Site site) { return StepMaker(dice_, problem_, site, arguments_).make(); }

  void choose_kind() {
    problem_.kind = dice_.among({Kind::forward, Kind::backward, Kind::real_to_complex,
                                 Kind::complex_to_real, Kind::cosine, Kind::sine, Kind::filter,
                                 Kind::filter, Kind::real_filter, Kind::real_filter});
    if (is(Kind::cosine) || is(Kind::sine)) {
      problem_.type = static_cast<int>(dice_.between(1, 4));
      problem_.orthogonalize = dice_.one_in(2);
    }
    if (is(Kind::real_to_complex) || is(Kind::complex_to_real)) in_place_ = false;
    if (dice_.one_in(3) && limits_.float64) problem_.precision = Scalar::f64;
  }

  std::int64_t take_length(std::int64_t least, std::int64_t most) {
    std::int64_t length = dice_.between(least, std::max(least, most));
    // The reference sums cosines, sines and prime lengths term by term.
    constexpr std::int64_t longest_sum = 5000;
    if (length > longest_sum) {
      const std::int64_t factor = dice_.between(50, 500);
      length = problem_.type != 0 ? longest_sum - factor : length / factor * factor;
    }
    if (dice_.one_in(3)) length = std::bit_floor<std::uint64_t>(length);
    room_ /= length;
    return length;
  }

  void choose_axes() {
    problem_.axes.resize(dice_.among({1, 1, 1, 2, 2, 3}));
    const std::int64_t least = is(Kind::cosine) && problem_.type == 1 ? 2 : 1;
    const std::int64_t rank = std::ssize(problem_.axes);
    const std::int64_t first = dice_.between(0, rank - 1);
    double points = 1;
    for (std::int64_t i = 0; i < rank; ++i) {
      const std::int64_t a = (first + i) % rank;
      const std::int64_t most = std::min(limits_.largest_length, i == 0 ? INT64_MAX : room_);
      Axis& axis = problem_.axes[a];
      axis.length = take_length(least, dice_.one_in(4) ? std::min<std::int64_t>(most, 6) : most);
      const bool halved = is(Kind::complex_to_real) && a == rank - 1;
      axis.input_length = halved ? axis.length / 2 + 1 : axis.length;
      if (dice_.one_in(3)) axis.input_length = dice_.between(1, axis.input_length);
      if (is_filter() && !in_place_ && dice_.one_in(2)) {
        axis.output_start = dice_.between(0, axis.length - 1);
        axis.output_length = dice_.between(1, axis.length - axis.output_start);
      }
      points *= static_cast<double>(axis.length);
    }
    if (!dice_.one_in(4) || points > 64)
      problem_.scale = 1 / (is_filter() ? points : std::sqrt(points));
  }

  void choose_batch() {
    if (!in_place_ && dice_.one_in(4)) {
      const std::int64_t length = take_length(2, 3);
      problem_.summed = Axis{length, length};
    }
    for (std::int64_t count = dice_.between(0, 3); count > 0 && room_ >= 2; --count) {
      const std::int64_t length =
          take_length(2, std::min(room_, dice_.among<std::int64_t>({4, 40})));
      problem_.batch.push_back({length, length});
    }
  }

  Operand take_operand(Scalar scalar, bool real) {
    const Form complex = dice_.one_in(4) ? Form::split : Form::interleaved;
    const Operand operand{scalar, real || is_integer(scalar) ? Form::real : complex, 0, arguments_};
    arguments_ += operand.form == Form::split ? 2 : 1;
    return operand;
  }

  void choose_operands() {
    bool real_input = stays_real() || is(Kind::real_to_complex);
    bool real_output = stays_real() || is(Kind::complex_to_real);
    if (in_place_) {
      problem_.input = take_operand(dice_.scalar(problem_.precision, false), real_input);
      problem_.output = problem_.input;
      return;
    }
    if (load_step_ || is(Kind::forward) || is(Kind::backward)) real_input = dice_.one_in(2);
    if (store_step_) real_output = dice_.one_in(2);
    problem_.input = take_operand(dice_.scalar(problem_.precision, load_step_), real_input);
    problem_.output = take_operand(dice_.scalar(problem_.precision, false), real_output);
  }

  void set_strides(std::int64_t Axis::*stride, const Coordinates& strides) {
    auto next = strides.begin();
    for (Axis& axis : problem_.axes) axis.*stride = *next++;
    for (Axis& axis : problem_.batch) axis.*stride = *next++;
    if (problem_.summed) (*problem_.summed).*stride = *next;
  }

  // Some elements always remain.
  void add_window(Site site, Edge& edge, LinearIndex index) {
    const Range range = range_of(problem_, site, index);
    const std::int64_t spare = (range.most - range.least) / 3;
    const bool cut_front = dice_.one_in(2);
    const std::int64_t front = cut_front || edge.windows.empty() ? dice_.between(0, spare) : 0;
    const std::int64_t back = cut_front ? 0 : dice_.between(0, spare);
    index.offset = -range.least - front;
    edge.windows.push_back({index, range.most - range.least + 1 - front - back});
    if (range_of(problem_, site, index).most < 0) edge.windows.pop_back();
  }

  void place(Site site, Operand& operand) {
    const Range range = range_of(problem_, site, places_at(problem_, site));
    operand.offset = dice_.among({0, 0, 1, 3}) - range.least;
  }

  void lay_out_output() {
    Coordinates extents = extents_at(problem_, Site::store);
    const bool windowed = !in_place_ && dice_.one_in(4);
    if (windowed && dice_.one_in(2)) {
      // As in overlap-save, the entries that are not stored would land on those of other lines.
      const std::int64_t a = dice_.between(0, std::ssize(problem_.axes) - 1);
      LinearIndex index{-dice_.between(0, extents[a] / 2), Coordinates(extents.size())};
      index.strides[a] = 1;
      extents[a] += index.offset;
      problem_.store.windows.push_back({index, extents[a]});
    }
    Coordinates strides = dice_.strides(extents, usual_order(problem_));
    if (in_place_ && is(Kind::real_filter) && strides[problem_.axes.size() - 1] != 1) {
      return lay_out_output();
    }
    set_strides(&Axis::output_stride, strides);
    std::sort(problem_.batch.begin(), problem_.batch.end(), [](const Axis& a, const Axis& b) {
      return std::abs(a.output_stride) > std::abs(b.output_stride);
    });
    if (windowed) add_window(Site::store, problem_.store, dice_.index(extents));
    place(Site::store, problem_.output);
    if (!in_place_) return;
    set_strides(&Axis::input_stride, places_at(problem_, Site::store).strides);
    problem_.input = problem_.output;
  }

  void lay_out_input() {
    const Coordinates extents = extents_at(problem_, Site::load);
    Coordinates strides = dice_.strides(extents, usual_order(problem_));
    const std::size_t rank = problem_.axes.size();
    for (std::size_t a = rank; a < extents.size(); ++a) strides[a] *= dice_.one_in(5) ? 0 : 1;
    if (extents.size() > rank && dice_.one_in(4)) {
      // Overlapping frames of one signal.
      const std::int64_t frames = dice_.between(std::ssize(problem_.axes), std::ssize(extents) - 1);
      LinearIndex sample{0, Coordinates(extents.size())};
      sample.strides[rank - 1] = 1;
      sample.strides[frames] = dice_.between(1, extents[rank - 1]);
      strides[frames] = sample.strides[frames] * strides[rank - 1];
      add_window(Site::load, problem_.load, sample);
    }
    if (dice_.one_in(6)) add_window(Site::load, problem_.load, dice_.index(extents));
    set_strides(&Axis::input_stride, strides);
    place(Site::load, problem_.input);
  }

  Dice dice_;
  ProblemLimits limits_;
  std::int64_t room_;  // The factor by which the points may still grow.
  bool in_place_;
  bool load_step_;
  bool store_step_;
  TransformProblem problem_;
  int arguments_ = 0;
};

std::string describe(const Operand& array) {
  constexpr std::array scalars{"u8", "u16", "u32", "f16", "bf16", "f32", "f64"};
  constexpr std::array forms{"real", "interleaved", "split"};
  return concat(forms[static_cast<int>(array.form)], " ", scalars[static_cast<int>(array.scalar)],
                " in argument ", array.argument, " from ", array.offset);
}

std::string describe(const LinearIndex& index) {
  std::string text = concat(index.offset, " + (");
  for (const std::int64_t stride : index.strides) text += concat(" ", stride);
  return text + " )";
}

std::string describe(const char* name, const Edge& edge) {
  std::string text;
  for (const Window& window : edge.windows) {
    text += concat("\n  ", name, " window: ", describe(window.index), " below ", window.limit);
  }
  if (!edge.step) return text;
  text += concat("\n  ", name, " step of ", edge.step->expression.nodes.size(), " nodes");
  for (const Tap& tap : edge.step->taps) {
    text += concat("; ", tap.array ? describe(*tap.array) : "index", " at ", describe(tap.index));
  }
  return text;
}

}  // namespace

TransformProblem random_problem(std::uint64_t seed, const ProblemLimits& limits) {
  return ProblemMaker(seed, limits).make();
}

std::string describe(const TransformProblem& problem) {
  constexpr std::array kinds{"forward", "backward", "real_to_complex", "complex_to_real",
                             "cosine",  "sine",     "filter",          "real_filter"};
  std::string text = concat(kinds[static_cast<int>(problem.kind)], " of type ", problem.type,
                            " in ", 8 * bytes_of(problem.precision),
                            " bits: ", describe(problem.input), " to ", describe(problem.output));
  const auto add = [&](const char* name, const Axis& axis) {
    text +=
        concat("\n  ", name, " ", axis.length, ": ", axis.input_length, " by ", axis.input_stride,
               " to ", axis.output_length, " from ", axis.output_start, " by ", axis.output_stride);
  };
  for (const Axis& axis : problem.axes) add("axis", axis);
  for (const Axis& axis : problem.batch) add("batch", axis);
  if (problem.summed) add("summed", *problem.summed);
  return text + describe("load", problem.load) + describe("spectrum", {problem.spectrum, {}}) +
         describe("store", problem.store);
}

}  // namespace ringlet::testing
