#include "support/convolutions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "api/layout.hpp"

namespace ringlet::testing {
namespace {

using conformance::Random;
using conformance::Value;
using conformance::Values;
using Mode = ConvolutionMode;

void scatter(Layout& layout, Random& random) {
  if (!random.chance(0.3)) return;
  std::vector<std::size_t> order(layout.shape.size());
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  layout.strides.resize(order.size());
  layout.offset = random.between(0, 3);
  std::int64_t stride = random.between(1, 2);
  for (const std::size_t axis : order) {
    layout.strides[axis] = random.chance(0.2) ? -stride : stride;
    if (layout.strides[axis] < 0) layout.offset += stride * (layout.shape[axis] - 1);
    stride = stride * layout.shape[axis] + random.between(0, 2);
  }
}

void insert_axis(ConvolutionSpec& spec, int place, std::int64_t n, std::int64_t m) {
  spec.input.shape.insert(spec.input.shape.begin() + place, n);
  spec.kernel->shape.insert(spec.kernel->shape.begin() + place, m);
  for (int& axis : spec.axes) axis += axis >= place ? 1 : 0;
}

// One term of the sums along one axis.
struct Term {
  std::int64_t output;
  std::int64_t input;
  std::int64_t kernel;
};

// The input's entry that the kernel's entry j brings to output entry k, or −1.
std::int64_t partner(const ConvolutionSpec& spec, std::int64_t n, std::int64_t m, std::int64_t k,
                     std::int64_t j) {
  if (spec.mode == Mode::circular) return (spec.correlate ? k + j : k - j + n) % n;
  if (spec.mode == Mode::same) k += (m - 1) / 2;
  if (spec.mode == Mode::valid) k += std::min(n, m) - 1;
  const std::int64_t i = k - (spec.correlate ? m - 1 - j : j);
  return i < n ? i : -1;
}

struct Dimension {
  std::int64_t n = 1;
  std::int64_t m = 1;
  std::int64_t outputs = 1;
  bool convolved = false;
  bool summed = false;
};

std::vector<Dimension> dimensions_of(const ConvolutionSpec& spec) {
  const Shape& input = spec.input.shape;
  const Shape& kernel = spec.kernel->shape;
  const auto rank = static_cast<int>(std::max(input.size(), kernel.size()));
  std::vector<Dimension> dimensions;
  for (int back = rank; back > 0; --back) {
    const auto length = [&](const Shape& shape) {
      return back > std::ssize(shape) ? 1 : shape.end()[-back];
    };
    const auto is_this = [&](int axis) { return axis == -back || axis == rank - back; };
    Dimension d{length(input), length(kernel)};
    d.convolved = spec.axes.empty() || std::any_of(spec.axes.begin(), spec.axes.end(), is_this);
    d.summed = spec.summed_axis && is_this(*spec.summed_axis);
    d.outputs = d.summed ? 1 : std::max(d.n, d.m);
    if (d.convolved) d.outputs = spec.mode == Mode::full ? d.n + d.m - 1 : d.n;
    if (d.convolved && spec.mode == Mode::valid) d.outputs = std::abs(d.n - d.m) + 1;
    dimensions.push_back(d);
  }
  return dimensions;
}

template <class Add>
void for_each_term(const ConvolutionSpec& spec, std::span<const Dimension> dimensions, Term outer,
                   const Add& add) {
  const Dimension& d = dimensions.front();
  const auto visit = [&](std::int64_t k, std::int64_t i, std::int64_t j) {
    const Term term{outer.output * d.outputs + k, outer.input * d.n + i, outer.kernel * d.m + j};
    dimensions.size() == 1 ? add(term) : for_each_term(spec, dimensions.subspan(1), term, add);
  };
  for (std::int64_t k = 0; !d.convolved && k < std::max(d.n, d.m); ++k) {
    visit(k % d.outputs, k % d.n, k % d.m);
  }
  for (std::int64_t k = 0; d.convolved && k < d.outputs; ++k) {
    for (std::int64_t j = 0; j < d.m; ++j) {
      if (const std::int64_t i = partner(spec, d.n, d.m, k, j); i >= 0) visit(k, i, j);
    }
  }
}

struct Stored {
  explicit Stored(const Layout& layout)
      : layout(layout),
        // NaNs, which show if a gap is read.
        bytes(layout.split ? 2 : 1, std::vector(layout.bytes(), std::byte{0xff})),
        places(conformance::positions(layout, layout.shape)) {}

  [[nodiscard]] conformance::Elements elements() {
    return {layout, bytes.front().data(), bytes.back().data()};
  }

  Layout layout;
  std::vector<std::vector<std::byte>> bytes;  // For each part.
  std::vector<std::int64_t> places;
};

double error_bound(const ConvolutionSpec& spec) {
  double points = 1;
  for (const Dimension& d : dimensions_of(spec)) {
    if (d.convolved) points *= static_cast<double>(std::max({d.n, d.m, d.outputs}));
  }
  const bool wide = conformance::part_type(output_layout(spec).dtype) == DType::float64;
  return 2.4 * (wide ? 0x1p-52 : 0x1p-23) * std::sqrt(std::log2(std::max(points, 2.0)));
}

}  // namespace

ConvolutionSpec random_convolution(std::uint64_t seed, std::int64_t points, bool float64) {
  Random random(seed, 0xc0);
  const bool wide = float64 && random.chance(0.3);
  const auto dtype = [&] {
    const DType part = wide && random.chance(0.8) ? DType::float64 : DType::float32;
    return random.chance(0.3) ? conformance::complex_type(part) : part;
  };
  ConvolutionSpec spec{.input = {dtype()}, .kernel = Layout{dtype()}};
  spec.mode = random.pick({Mode::full, Mode::same, Mode::valid, Mode::circular});
  spec.correlate = random.chance(0.5);

  // A short kernel keeps the direct sums of a long input cheap.
  constexpr double most_products = 3e5;
  const int rank = random.pick({1, 1, 1, 2, 2, 3});
  const auto side = [&](double size) { return std::llround(std::pow(size, 1.0 / rank)); };
  const bool swapped = spec.mode != Mode::circular && random.chance(0.2);
  for (int axis = 0; axis < rank; ++axis) {
    const std::int64_t longest = side(static_cast<double>(points));
    std::int64_t n =
        random.chance(0.5) ? random.between(1, longest) : random.log_between(1, longest);
    const std::int64_t affordable = std::clamp<std::int64_t>(side(most_products) / n, 1, n);
    std::int64_t m = random.chance(0.2) ? affordable : random.between(1, affordable);
    if (swapped && (spec.mode == Mode::valid || random.chance(0.7))) std::swap(n, m);
    insert_axis(spec, axis, n, m);
    spec.axes.push_back(axis);
  }
  random.shuffle(spec.axes);

  const auto add_batch_axis = [&](std::int64_t length) {
    const auto place = static_cast<int>(random.chance(0.7) ? 0 : random.between(0, rank));
    const std::int64_t lone = random.between(0, 2);
    insert_axis(spec, place, lone == 0 ? 1 : length, lone == 1 ? 1 : length);
    return place;
  };
  for (int left = random.pick({0, 1, 1, 2}); left > 0; --left) add_batch_axis(random.between(1, 3));
  if (random.chance(0.25)) spec.summed_axis = add_batch_axis(random.pick({1, 2, 3, 9, 10}));

  scatter(spec.input, random);
  scatter(*spec.kernel, random);
  Layout output = output_layout(spec);
  scatter(output, random);
  spec.output = output;
  for (Layout* layout : {&spec.input, &*spec.kernel, &*spec.output}) {
    layout->split = is_complex(layout->dtype) && random.chance(0.3);
  }
  return spec;
}

std::string describe(const ConvolutionSpec& spec) {
  return concat(spec.correlate ? "correlate" : "convolve", " in mode ", static_cast<int>(spec.mode),
                " along ", detail::text_of({spec.axes.begin(), spec.axes.end()}),
                spec.summed_axis ? concat(", summing ", *spec.summed_axis) : "", ": ",
                detail::key_of(spec.input), detail::key_of(spec.kernel.value_or(Layout{})),
                detail::key_of(output_layout(spec)));
}

Values random_values(const Layout& layout, Random& random) {
  const auto part = [&] { return static_cast<float>(2 * random.fraction() - 1); };
  Values values(static_cast<std::size_t>(layout.size()));
  for (Value& value : values) value = {part(), is_complex(layout.dtype) ? part() : 0};
  return values;
}

Values direct_sums(const ConvolutionSpec& spec, const Values& input, const Values& kernel) {
  const std::vector<Dimension> dimensions = dimensions_of(spec);
  std::int64_t size = 1;
  for (const Dimension& d : dimensions) size *= d.outputs;
  Values sums(static_cast<std::size_t>(size));
  const long double sign = spec.correlate ? -1 : 1;
  for_each_term(spec, dimensions, {}, [&](const Term& term) {
    const Value& a = input[term.input];
    const Value& b = kernel[term.kernel];
    sums[term.output] += Value(a.real() * b.real() - sign * a.imag() * b.imag(),
                               a.imag() * b.real() + sign * a.real() * b.imag());
  });
  return sums;
}

// A few sums can be small by chance, so short results are pooled over several runs.
::testing::AssertionResult convolves(const ConvolutionSpec& spec, const RunConvolution& run) {
  constexpr std::size_t pooled_values = 24;
  Random random(7);
  long double error = 0;
  long double signal = 0;
  for (std::size_t seen = 0; seen < pooled_values;) {
    Stored input(spec.input);
    Stored kernel(*spec.kernel);
    Stored output(output_layout(spec));
    const Values x = random_values(input.layout, random);
    const Values k = random_values(kernel.layout, random);
    input.elements().store(input.places, x);
    kernel.elements().store(kernel.places, k);
    const std::array before{input.bytes, kernel.bytes};
    std::vector<std::span<std::byte>> memory;
    for (Stored* array : {&input, &kernel, &output}) {
      memory.insert(memory.end(), array->bytes.begin(), array->bytes.end());
    }
    run(memory);

    const Values expected = direct_sums(spec, x, k);
    const Values actual = output.elements().load(output.places);
    Stored clean(output.layout);
    clean.elements().store(clean.places, actual);
    if (actual.size() != expected.size() || input.bytes != before[0] || kernel.bytes != before[1] ||
        output.bytes != clean.bytes) {
      return ::testing::AssertionFailure() << "wrong size, or a stray write: " << describe(spec);
    }
    for (std::size_t index = 0; index < actual.size(); ++index) {
      error += std::norm(actual[index] - expected[index]);
      signal += std::norm(expected[index]);
    }
    seen += actual.size();
  }
  const auto relative = static_cast<double>(std::sqrt(error / signal));
  if (relative <= error_bound(spec)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "error " << relative << " above " << error_bound(spec) << ": " << describe(spec);
}

}  // namespace ringlet::testing
