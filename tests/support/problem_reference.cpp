#include "support/problem_reference.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/error.hpp"
#include "support/problem_arguments.hpp"

namespace ringlet::testing {
namespace {

using Line = std::vector<Exact>;
using Kind = TransformKind;

bool is_filter(Kind kind) { return kind == Kind::filter || kind == Kind::real_filter; }
bool is_trigonometric(Kind kind) { return kind == Kind::cosine || kind == Kind::sine; }

bool exists(const Edge& edge, const Coordinates& at) {
  return std::all_of(edge.windows.begin(), edge.windows.end(), [&](const Window& window) {
    const std::int64_t index = index_at(window.index, at);
    return index >= 0 && index < window.limit;
  });
}

// The first coordinate runs fastest.
void for_each_coordinates(const Coordinates& extents,
                          const std::function<void(const Coordinates&)>& visit) {
  Coordinates at(extents.size());
  for (std::size_t carry = 0; carry < at.size();) {
    visit(at);
    for (carry = 0; carry < at.size() && ++at[carry] == extents[carry]; ++carry) at[carry] = 0;
  }
}

long double operate(Expression::Op op, long double a, long double b, long double c) {
  using Op = Expression::Op;
  // clang-format off
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::negate: return -a;
    case Op::absolute: return std::abs(a);
    case Op::minimum: return std::min(a, b);
    case Op::maximum: return std::max(a, b);
    case Op::floor: return std::floor(a);
    case Op::square_root: return std::sqrt(a);
    case Op::exponential: return std::exp(a);
    case Op::logarithm: return std::log(a);
    case Op::sine: return std::sin(a);
    case Op::cosine: return std::cos(a);
    case Op::less: return a < b ? 1 : 0;
    case Op::less_equal: return a <= b ? 1 : 0;
    case Op::equal: return a == b ? 1 : 0;
    default: ensure(op == Op::select, "a known operation"); return a != 0 ? b : c;
  }
  // clang-format on
}

Exact apply(const std::optional<Step>& step, Exact value, const Coordinates& at,
            const ProblemArguments& arguments) {
  if (!step) return value;
  std::vector<long double> results;
  for (const Expression::Node& node : step->expression.nodes) {
    const auto part = [&](Exact whole) { return node.imaginary ? whole.imag() : whole.real(); };
    const auto operand = [&](int i) {
      return node.operands[i] < 0 ? 0 : results[node.operands[i]];
    };
    if (node.op == Expression::Op::constant) {
      results.push_back(node.constant);
    } else if (node.op == Expression::Op::value) {
      results.push_back(part(value));
    } else if (node.op == Expression::Op::tap) {
      const Tap& tap = step->taps[node.tap];
      const std::int64_t index = index_at(tap.index, at);
      results.push_back(part(tap.array ? arguments.read(*tap.array, index) : Exact(index)));
    } else {
      results.push_back(operate(node.op, operand(0), operand(1), operand(2)));
    }
  }
  const int imag = step->expression.imag;
  return {results[step->expression.real], imag < 0 ? 0 : results[imag]};
}

// exp(sign·2πi·k/period) for each k.
Line roots_of(std::int64_t period, int sign) {
  Line roots;
  for (std::int64_t k = 0; k < period; ++k) {
    roots.push_back(std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * k / period));
  }
  return roots;
}

// Bin k sums the bins k of `groups` interleaved lines. Unless the line is long, each is one entry.
Line fourier_sums(const Line& line, const Line& roots) {
  const std::size_t n = line.size();
  std::size_t groups = n > 64 ? 2 : n;
  while (n % groups != 0) ++groups;
  const std::size_t size = n / groups;
  Line parts = line;
  for (std::size_t group = 0; group < groups && size > 1; ++group) {
    Line part;
    for (std::size_t j = group; j < n; j += groups) part.push_back(line[j]);
    part = fourier_sums(part, roots);
    for (std::size_t k = 0; k < size; ++k) parts[k * groups + group] = part[k];
  }
  const std::size_t pace = roots.size() / n;
  Line bins(n);
  for (std::size_t k = 0; k < n; ++k) {
    long double real = 0;
    long double imag = 0;
    const Exact* terms = &parts[k % size * groups];
    for (std::size_t j = 0, turn = 0; j < groups; ++j, turn += turn + k < n ? k : k - n) {
      const Exact& root = roots[turn * pace];
      real += terms[j].real() * root.real() - terms[j].imag() * root.imag();
      imag += terms[j].real() * root.imag() + terms[j].imag() * root.real();
    }
    bins[k] = {real, imag};
  }
  return bins;
}

// SciPy's definitions are 2·Σ x·cos or sin of 2π·(2j + a)(2k + b)/period, with lighter end points.
Line trigonometric_sums(const TransformProblem& problem, const Line& line) {
  const std::int64_t n = std::ssize(line);
  const bool sine = problem.kind == Kind::sine;
  const int type = problem.type;
  const int whole = sine ? 2 : 0;
  const int a = type == 2 || type == 4 ? 1 : whole;
  const int b = type >= 3 ? 1 : whole;
  const std::int64_t period = 8 * (type == 1 ? n - 1 + whole : n);
  const Line roots = roots_of(period, 1);
  const auto is_end = [&](std::int64_t i) { return 2 * (i + whole / 2) % (period / 4) == 0; };
  const long double end_factor = problem.orthogonalize ? std::numbers::sqrt2_v<long double> : 1;
  Line bins(n);
  for (std::int64_t k = 0; k < n; ++k) {
    for (std::int64_t j = 0; j < n; ++j) {
      const Exact root = roots[(2 * j + a) * (2 * k + b) % period];
      const long double weight = a != 1 && is_end(j) ? end_factor : 2;
      bins[k] += weight * line[j].real() * (sine ? root.imag() : root.real());
    }
    if (b != 1 && is_end(k)) bins[k] /= end_factor;
  }
  return bins;
}

// The whole problem, with every axis at its full length.
class Evaluation {
 public:
  Evaluation(const TransformProblem& problem, const ProblemArguments& arguments)
      : problem_(problem), arguments_(arguments), extents_(extents_at(problem, Site::load)) {
    for (std::size_t a = 0; a < problem.axes.size(); ++a) {
      extents_[a] = problem.axes[a].length;
      points_ *= extents_[a];
    }
    for (const std::int64_t extent : extents_) {
      dense_.strides.push_back(std::ssize(values_));
      values_.resize(values_.size() * extent);
    }
    load();
    const long double gain = is_filter(problem.kind) ? points_ : std::sqrt(points_ * 1.0L);
    level_ = std::max(1.0L, gain * root_mean_square());
    transform();
    add_slices();
    level_ = std::max(level_, root_mean_square()) * std::abs(problem.scale);
  }

  // Before the store step, at coordinates of the output.
  [[nodiscard]] Exact result(Coordinates at) const {
    for (std::size_t a = 0; a < problem_.axes.size(); ++a) at[a] += problem_.axes[a].output_start;
    return values_[index_at(dense_, at)] * static_cast<long double>(problem_.scale);
  }
  // The error that rounding may leave in a typical result.
  [[nodiscard]] long double noise() const {
    const long double transforms = is_filter(problem_.kind) ? 2 : 1;
    return epsilon_of(problem_.precision) * level_ * (4 + transforms * std::log2(points_ * 1.0L));
  }

 private:
  void load() {
    const LinearIndex places = places_at(problem_, Site::load);
    for_each_element(problem_, Site::load, [&](const Coordinates& at) {
      const Exact value = arguments_.read(problem_.input, index_at(places, at));
      values_[index_at(dense_, at)] = apply(problem_.load.step, value, at, arguments_);
    });
  }

  void transform() {
    const Kind kind = problem_.kind;
    if (is_trigonometric(kind)) {
      for (std::size_t a = 0; a < problem_.axes.size(); ++a) {
        along(a, [&](const Line& line) { return trigonometric_sums(problem_, line); });
      }
      return;
    }
    if (kind == Kind::real_to_complex || kind == Kind::real_filter) drop_imaginary_parts();
    if (kind != Kind::backward && kind != Kind::complex_to_real) fourier(-1, false);
    if (kind == Kind::forward || kind == Kind::real_to_complex) return;
    if (is_filter(kind)) {
      for_each_element(problem_, Site::spectrum, [&](const Coordinates& at) {
        Exact& value = values_[index_at(dense_, at)];
        value = apply(problem_.spectrum, value, at, arguments_);
      });
    }
    fourier(1, kind == Kind::complex_to_real || kind == Kind::real_filter);
  }

  // If `from_half`, the last axis mirrors its first half, once the others are done.
  void fourier(int sign, bool from_half) {
    for (std::size_t a = 0; a < problem_.axes.size(); ++a) {
      const Line roots = roots_of(extents_[a], sign);
      const bool mirrored = from_half && a + 1 == problem_.axes.size();
      along(a, [&](Line line) {
        for (std::size_t k = 1; mirrored && 2 * k < line.size(); ++k) {
          line[line.size() - k] = std::conj(line[k]);
        }
        return fourier_sums(line, roots);
      });
    }
    if (from_half) drop_imaginary_parts();
  }

  void along(std::size_t axis, const std::function<Line(const Line&)>& change) {
    Coordinates starts = extents_;
    starts[axis] = 1;
    for_each_coordinates(starts, [&](const Coordinates& at) {
      Exact* first = &values_[index_at(dense_, at)];
      Line line(extents_[axis]);
      for (std::size_t j = 0; j < line.size(); ++j) line[j] = first[j * dense_.strides[axis]];
      line = change(line);
      for (std::size_t j = 0; j < line.size(); ++j) first[j * dense_.strides[axis]] = line[j];
    });
  }

  void drop_imaginary_parts() {
    for (Exact& value : values_) value = value.real();
  }

  // All that follows the sum is linear, so it may come last.
  void add_slices() {
    if (!problem_.summed) return;
    const std::size_t slice = dense_.strides.back();
    for (std::size_t i = slice; i < values_.size(); ++i) values_[i % slice] += values_[i];
    values_.resize(slice);
  }

  [[nodiscard]] long double root_mean_square() const {
    long double sum = 0;
    for (const Exact& value : values_) sum += std::norm(value);
    return std::sqrt(sum / values_.size());
  }

  const TransformProblem& problem_;
  const ProblemArguments& arguments_;
  Coordinates extents_;
  LinearIndex dense_;
  Line values_{0};
  std::int64_t points_ = 1;
  long double level_ = 0;
};

ProblemArguments random_arguments(const TransformProblem& problem, std::uint64_t seed) {
  ProblemArguments arguments(seed);
  const auto fill = [&](Site site, const Operand& array, const LinearIndex& index) {
    arguments.reserve(array, 1);
    for_each_element(problem, site,
                     [&](const Coordinates& at) { arguments.fill(array, index_at(index, at)); });
  };
  const auto fill_taps = [&](Site site, const std::optional<Step>& step) {
    for (const Tap& tap : step ? step->taps : std::vector<Tap>{}) {
      if (tap.array) fill(site, *tap.array, tap.index);
    }
  };
  fill(Site::load, problem.input, places_at(problem, Site::load));
  fill_taps(Site::load, problem.load.step);
  fill_taps(Site::spectrum, problem.spectrum);
  fill_taps(Site::store, problem.store.step);
  const LinearIndex places = places_at(problem, Site::store);
  for_each_element(problem, Site::store, [&](const Coordinates& at) {
    arguments.reserve(problem.output, index_at(places, at) + 1);
  });
  return arguments;
}

}  // namespace

Coordinates extents_at(const TransformProblem& problem, Site site) {
  Coordinates extents;
  for (const Axis& axis : problem.axes) {
    const bool cropped = site == Site::store && axis.output_length > 0;
    extents.push_back(site == Site::load ? axis.input_length
                      : cropped          ? axis.output_length
                                         : axis.length);
  }
  if (problem.kind == (site == Site::store ? Kind::real_to_complex : Kind::real_filter) &&
      site != Site::load) {
    extents.back() = extents.back() / 2 + 1;
  }
  for (const Axis& axis : problem.batch) extents.push_back(axis.length);
  if (problem.summed) extents.push_back(site == Site::store ? 1 : problem.summed->length);
  return extents;
}

void for_each_element(const TransformProblem& problem, Site site,
                      const std::function<void(const Coordinates&)>& visit) {
  for_each_coordinates(extents_at(problem, site), [&](const Coordinates& at) {
    if (site == Site::spectrum || exists(site == Site::load ? problem.load : problem.store, at)) {
      visit(at);
    }
  });
}

std::int64_t index_at(const LinearIndex& index, const Coordinates& at) {
  std::int64_t sum = index.offset;
  for (std::size_t a = 0; a < std::min(at.size(), index.strides.size()); ++a) {
    sum += index.strides[a] * at[a];
  }
  return sum;
}

LinearIndex places_at(const TransformProblem& problem, Site site) {
  const bool input = site == Site::load;
  LinearIndex places{input ? problem.input.offset : problem.output.offset, {}};
  for (const auto* axes : {&problem.axes, &problem.batch}) {
    for (const Axis& axis : *axes) {
      places.strides.push_back(input ? axis.input_stride : axis.output_stride);
    }
  }
  if (problem.summed) places.strides.push_back(input ? problem.summed->input_stride : 0);
  return places;
}

std::string check_problem(const TransformProblem& problem, std::uint64_t seed,
                          const ProblemRunner& run) {
  const ProblemArguments before = random_arguments(problem, seed);
  ProblemArguments after = before;
  run(after.spans());

  const Evaluation evaluation(problem, before);
  const long double noise = evaluation.noise();
  const LinearIndex places = places_at(problem, Site::store);
  long double errors = 0;
  long double allowances = 0;
  long double worst = -1;
  std::string example;
  for_each_element(problem, Site::store, [&](const Coordinates& at) {
    const auto stored = [&](Exact nudge) {
      const Exact value = apply(problem.store.step, evaluation.result(at) + nudge, at, before);
      return problem.output.form == Form::real ? value.real() : value;
    };
    const std::int64_t place = index_at(places, at);
    const Exact expected = stored(0);
    const Exact actual = after.read(problem.output, place);
    after.restore(before, problem.output, place);
    allowances += std::norm(stored(noise) - expected) + std::norm(stored({0, noise}) - expected) +
                  std::norm(epsilon_of(problem.output.scalar) * (std::abs(expected) + 1e-4L)) +
                  (problem.store.step ? std::norm(4 * epsilon_of(problem.precision)) : 0);
    const long double error = std::norm(actual - expected);
    errors += error;
    if (std::isnan(worst) || error <= worst) return;
    worst = error;
    example = concat("element ", place, " is ", actual, " for ", expected, ", at");
    for (const std::int64_t coordinate : at) example += concat(" ", coordinate);
  });
  if (std::isnan(errors) || errors > allowances) {
    return concat("the error is ", std::sqrt(errors / allowances), " times the bound; ", example);
  }
  // A transform in place may use its input's places as it likes.
  if (problem.in_place()) {
    const LinearIndex inputs = places_at(problem, Site::load);
    for_each_element(problem, Site::load, [&](const Coordinates& at) {
      after.restore(before, problem.input, index_at(inputs, at));
    });
  }
  return after.difference(before);
}

}  // namespace ringlet::testing
