// The choice of a method for a complex line, and the simplest one.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "cpu/direct/codelet_line.hpp"
#include "cpu/direct/split_line.hpp"
#include "cpu/simd/short_lines.hpp"
#include "cpu/simd/tiny.hpp"

namespace ringlet::cpu::direct {
namespace {

// Beyond this, a tile and twiddles as large as the line cost more cache than a second pass would.
constexpr std::int64_t longest_whole_bytes = std::int64_t{512} << 10;
constexpr std::int64_t shortest_split = 256;
// In vector operations.
constexpr double call_cost = 60;
constexpr double twist_cost = 16;
constexpr double product_cost = 8;
constexpr double permutation_cost = 4;

class WholeLine final : public Shortcut, public Line {
 public:
  WholeLine(const Radices& radices, Sense sense)
      : program_(Program::for_line(radices, sense)), width_(radices.kernels->width) {}

  void run(const std::byte* in, std::byte* out, const Repeats& lines,
           const Workspace& /*space*/) const override {
    program_.run(in, out, lines);
  }
  void run(const std::byte* in, std::byte* out) const override {
    static constexpr Repeats once;
    program_.run(in, out, once);
  }
  [[nodiscard]] const Shortcut* shortcut() const override { return this; }
  [[nodiscard]] std::string name() const override {
    return concat(program_.name(), " in vectors of ", width_);
  }

 private:
  Program program_;
  int width_;
};

void consider(Method& best, Method::Form form, std::int64_t part, double cost) {
  if (cost < best.radices.cost) best = {form, {.cost = cost}, part};
}

// Factors far from the square root make one pass's tiles large.
void consider_splits(Method& best, const VectorWidths& widths, std::int64_t length) {
  std::vector<std::int64_t> firsts = divisors(length);
  const auto imbalance = [&](std::int64_t first) {
    return std::abs(std::log2(static_cast<double>(first * first) / static_cast<double>(length)));
  };
  std::erase_if(firsts, [&](std::int64_t first) { return first == 1 || first == length; });
  std::sort(firsts.begin(), firsts.end(), [&](std::int64_t a, std::int64_t b) {
    return std::pair(imbalance(a), a) < std::pair(imbalance(b), b);
  });
  firsts.resize(std::min<std::size_t>(firsts.size(), 8));
  for (const std::int64_t first : firsts) {
    const std::int64_t second = length / first;
    const VectorKernels& kernels = kernels_for(widths, std::min(first, second));
    const std::int64_t entry = kernels.entry_bytes();
    const double straddling =
        (first % kernels.width == 0 ? 0 : 6) + (second % kernels.width == 0 ? 0 : 2);
    const double cost =
        RadixChooser(kernels, first).for_columns({first, second, second * entry}).cost +
        RadixChooser(kernels, second)
            .for_columns({second, first, first * entry, first * entry})
            .cost +
        run_cost(kernels, length, twist_cost + straddling + imbalance(first));
    consider(best, Method::Form::split, first, cost + 4 * call_cost);
  }
}

// Impossible, unless every prime factor is a radix.
Method smooth_method(const VectorWidths& widths, std::int64_t length) {
  Method best;
  if (largest_prime_factor(length) > largest_looped_radix) return best;
  if (length * widths.front()->entry_bytes() <= longest_whole_bytes) {
    for (const VectorKernels* kernels : widths) {
      Radices radices = RadixChooser(*kernels, length).for_line(length);
      if (radices.cost < best.radices.cost) best.radices = std::move(radices);
    }
    if (best.radices.kernels == widths.front() || length < shortest_split) return best;
  }
  consider_splits(best, widths, length);
  return best;
}

}  // namespace

Method choose_method(const VectorWidths& widths, std::int64_t length) {
  Method best = smooth_method(widths, length);
  const std::int64_t largest = largest_prime_factor(length);
  if (largest <= 13) return best;
  const auto convolution_cost = [&](std::int64_t inner, std::int64_t products) {
    return 2 * smooth_method(widths, inner).radices.cost + 5 * call_cost +
           run_cost(kernels_for(widths, length), products, product_cost);
  };
  if (largest == length) {
    consider(
        best, Method::Form::rader, length - 1,
        convolution_cost(length - 1, length) + 2 * permutation_cost * static_cast<double>(length));
  }
  constexpr std::int64_t multiple = 16;
  std::int64_t tried = 0;
  for (const int largest_prime : {2, 3, 5, 7}) {
    const std::int64_t padded =
        multiple * next_smooth(divide_up(2 * length - 2, multiple), largest_prime);
    if (padded == std::exchange(tried, padded)) continue;
    consider(best, Method::Form::bluestein, padded, convolution_cost(padded, padded + 3 * length));
  }
  return best;
}

const VectorKernels* kernels_across(const VectorWidths& widths, std::int64_t length) {
  for (const VectorKernels* kernels : widths) {
    if (length <= largest_looped_radix && kernels->sweeps[length].across != nullptr) return kernels;
  }
  return nullptr;
}

std::unique_ptr<Line> make_complex_line(const VectorWidths& widths, const LineSpec& spec) {
  const VectorKernels* kernels = spec.batched ? kernels_across(widths, spec.length) : nullptr;
  for (const VectorKernels* along : widths) {
    if (kernels != nullptr && kernels->width > along->width) break;
    if (const Across kernel = short_line_kernel(*along, spec.length, spec.sense.backward)) {
      return std::make_unique<CodeletLine>(LineCodelet{kernel}, 1, spec);
    }
  }
  // Transposing two lines of three or four points costs more than it saves.
  if (kernels != nullptr && (kernels->width > 2 || spec.length < 3 || spec.length > 4)) {
    return std::make_unique<CodeletLine>(LineCodelet{kernels->sweeps[spec.length].across},
                                         kernels->width, spec);
  }
  if (const LineCodelet codelet = tiny_complex_kernel(widths.front()->precision, spec.length);
      codelet.lines) {
    return std::make_unique<CodeletLine>(codelet, 1, spec);
  }
  const Method method = choose_method(widths, spec.length);
  if (method.form == Method::Form::whole)
    return std::make_unique<WholeLine>(method.radices, spec.sense);
  if (method.form == Method::Form::split)
    return std::make_unique<SplitLine>(widths, spec, method.part);
  return make_convolved_line(widths, spec, method);
}

}  // namespace ringlet::cpu::direct
