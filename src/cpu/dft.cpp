#include "cpu/dft.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "core/numbers.hpp"
#include "math/root_table.hpp"

namespace ringlet::cpu {
namespace {

// A part of a tile this small stays in the nearest cache through all its remaining stages.
constexpr std::int64_t resident_bytes = 16384;

bool has_codelet(const Kernels& kernels, std::int64_t radix) {
  return radix <= largest_codelet && kernels.codelets[radix].stage != nullptr;
}

// The fewest stages, and then the most even ones, since large radices run out of registers.
std::vector<std::int64_t> smooth_radices(const Kernels& kernels, std::int64_t length) {
  struct Choice {
    double cost = 0;
    std::int64_t radix = 0;
  };
  std::map<std::int64_t, Choice> best;
  for (const std::int64_t part : divisors(length)) {
    Choice& choice = best[part];
    for (std::int64_t radix = 2; radix <= largest_codelet; ++radix) {
      if (part % radix != 0 || !has_codelet(kernels, radix)) continue;
      const double cost = best[part / radix].cost + 1 + static_cast<double>(radix * radix) / 512;
      if (choice.radix == 0 || cost < choice.cost) choice = {cost, radix};
    }
  }
  std::vector<std::int64_t> radices;
  for (; length > 1; length /= radices.back()) radices.push_back(best[length].radix);
  return radices;
}

// Ascending, since the leaf needs no twiddles and so suits the largest.
std::vector<std::int64_t> choose_radices(const Kernels& kernels, std::int64_t length) {
  const std::int64_t rough = rough_part(length);
  std::int64_t smooth = 1;
  std::vector<std::int64_t> radices;
  for (const std::int64_t prime : prime_factors(length / rough)) {
    if (has_codelet(kernels, prime)) {
      smooth *= prime;
    } else {
      radices.push_back(prime);
    }
  }
  for (const std::int64_t radix : smooth_radices(kernels, smooth)) radices.push_back(radix);
  if (rough > 1 || length == 1) radices.push_back(rough);
  std::sort(radices.begin(), radices.end());
  return radices;
}

}  // namespace

Constants prime_roots(Scalar precision, std::int64_t prime) {
  const math::RootTable<long double> roots(prime);
  const std::int64_t half = prime / 2;
  Constants table(precision, half * half);
  for (std::int64_t i = 0; i < half * half; ++i)
    table.set(i, roots((i / half + 1) * (i % half + 1)));
  return table;
}

std::int64_t rough_part(std::int64_t length) {
  for (const std::int64_t prime : prime_factors(length)) {
    if (prime <= largest_summed_prime) length /= prime;
  }
  return length;
}

Dft::Dft(const Kernels& kernels, std::int64_t length) : kernels_(kernels), places_{0} {
  const math::RootTable<long double> roots(length);
  std::int64_t blocks = 1;
  for (const std::int64_t radix : choose_radices(kernels, length)) {
    Stage& stage = stages_.emplace_back(Stage{radix, length / blocks / radix});
    if (radix > largest_summed_prime) {
      rough_ = make_rough_dft(kernels, radix);
    } else if (radix > largest_codelet) {
      stage.roots = prime_roots(kernels.precision, radix);
    }
    if (stage.span == 1) break;
    stage.twiddles = Constants(kernels.precision, stage.span * (radix - 1));
    for (std::int64_t j = 0, entry = 0; j < stage.span; ++j) {
      for (std::int64_t k = 1; k < radix; ++k) stage.twiddles.set(entry++, roots(j * k * blocks));
    }
    std::vector<std::int64_t> places;
    for (const std::int64_t place : places_) {
      for (std::int64_t k = 0; k < radix; ++k) places.push_back(place + k * blocks);
    }
    places_.swap(places);
    blocks *= radix;
  }
}

double Dft::cost(std::int64_t length) {
  const std::int64_t rough = rough_part(length);
  double per_row = 0;
  for (const std::int64_t prime : prime_factors(length / rough)) {
    per_row += prime == 2 ? 3.5 : static_cast<double>(prime) * 1.25 + 3;
  }
  if (rough > 1) {
    const std::int64_t inner = convolution_length(rough);
    per_row += (2 * cost(inner) + 6 * static_cast<double>(inner)) / static_cast<double>(rough) + 12;
  }
  return per_row * static_cast<double>(length);
}

std::int64_t Dft::work_rows(std::int64_t length) {
  const std::int64_t rough = rough_part(length);
  return rough > 1 ? 2 * convolution_length(rough) : 0;
}

std::string Dft::name() const {
  std::string text;
  for (const Stage& stage : stages_) {
    if (!text.empty()) text += "·";
    text += stage.radix > largest_summed_prime ? rough_->name() : std::to_string(stage.radix);
  }
  return text;
}

void Dft::descend(std::size_t level, std::int64_t first_row, std::byte* in, std::byte* out,
                  std::byte* work) const {
  const Stage& stage = stages_[level];
  const std::int64_t length = stage.radix * stage.span;
  std::byte* rows = in + first_row * kernels_.row_bytes;
  if (stage.span > 1 && length * kernels_.row_bytes > resident_bytes) {
    run_stage(stage, rows, 1);
    for (std::int64_t k = 0; k < stage.radix; ++k) {
      descend(level + 1, first_row + k * stage.span, in, out, work);
    }
    return;
  }
  std::int64_t blocks = 1;
  for (; level + 1 < stages_.size(); blocks *= stages_[level++].radix) {
    run_stage(stages_[level], rows, blocks);
  }
  run_leaves(first_row / stages_.back().radix, blocks, rows, out, work);
}

void Dft::run_stage(const Stage& stage, std::byte* rows, std::int64_t blocks) const {
  if (stage.radix <= largest_codelet) {
    return kernels_.codelets[stage.radix].stage(rows, stage.span, blocks, stage.twiddles.at(0));
  }
  for (std::int64_t block = 0; block < blocks; ++block) {
    for (std::int64_t j = 0; j < stage.span; ++j) {
      std::byte* first = rows + (block * stage.radix * stage.span + j) * kernels_.row_bytes;
      kernels_.prime(first, first, stage.span, static_cast<int>(stage.radix), stage.roots.at(0),
                     stage.twiddles.at(j * (stage.radix - 1)));
    }
  }
}

void Dft::run_leaves(std::int64_t first, std::int64_t count, const std::byte* in, std::byte* out,
                     std::byte* work) const {
  const Stage& leaf = stages_.back();
  const std::int64_t stride = std::ssize(places_);
  if (has_codelet(kernels_, leaf.radix)) {
    return kernels_.codelets[leaf.radix].leaf(in, out, &places_[first], count, stride);
  }
  for (std::int64_t block = 0; block < count; ++block, in += leaf.radix * kernels_.row_bytes) {
    std::byte* bins = out + places_[first + block] * kernels_.row_bytes;
    if (rough_) {
      rough_->run(in, bins, stride, work);
    } else if (leaf.radix > 1) {
      kernels_.prime(in, bins, stride, static_cast<int>(leaf.radix), leaf.roots.at(0), nullptr);
    } else {
      std::memcpy(bins, in, kernels_.row_bytes);
    }
  }
}

}  // namespace ringlet::cpu
