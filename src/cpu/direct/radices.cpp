#include "cpu/direct/radices.hpp"

#include <algorithm>
#include <numeric>

#include "core/numbers.hpp"
#include "cpu/memory.hpp"

namespace ringlet::cpu::direct {
namespace {

// Rows this far apart compete for the few ways of one set of the nearest cache.
constexpr std::int64_t cache_period = 4096;
constexpr int cache_ways = 8;
// In vector operations.
constexpr double move_cost = 3;
constexpr double spill_cost = 3;
constexpr double site_cost = 6;

// Some processors take the widest vectors in two halves, and the narrowest may lack fused
// multiplies.
double operation_cost(const VectorKernels& kernels) {
  if (kernels.vector_bytes() == 64) return 1.6;
  return kernels.vector_bytes() == 32 ? 1 : 1.1;
}

}  // namespace

const VectorKernels& kernels_for(const VectorWidths& widths, std::int64_t count) {
  return **std::find_if(widths.begin(), widths.end() - 1,
                        [&](const VectorKernels* kernels) { return kernels->width <= count; });
}

double run_cost(const VectorKernels& kernels, std::int64_t count, double operations) {
  return static_cast<double>(divide_up(count, kernels.width)) * operations *
         operation_cost(kernels);
}

RadixChooser::RadixChooser(const VectorKernels& kernels, std::int64_t length) : kernels_(kernels) {
  for (int radix = 2; radix <= largest_looped_radix; ++radix) {
    if (length % radix == 0 && kernels.sweeps[radix].stage != nullptr) radices_.push_back(radix);
  }
  for (const std::int64_t divisor : divisors(length)) {
    Stages best{divisor, divisor == 1 ? 0 : Radices().cost};
    for (const int radix : radices_) {
      if (divisor % radix != 0) continue;
      const double cost = sweep_cost(radix, true) + stages(divisor / radix).cost;
      if (cost < best.cost) best = {divisor, cost, radix};
    }
    stages_.push_back(best);
  }
}

double RadixChooser::sweep_cost(int radix, bool twiddled, std::int64_t memory_step) const {
  const double spills = spill_cost * std::max(0, radix + 3 - kernels_.registers);
  const double twiddles = twiddled ? 4 * (radix - 1) : 0;
  double cost =
      move_cost + (kernels_.sweeps[radix].operations + twiddles + spills + site_cost) / radix;
  const std::int64_t sets = cache_period / std::gcd(memory_step, cache_period);
  if (memory_step != 0 && radix > cache_ways * sets) {
    // A line that holds two vectors is lost before the second is needed.
    cost += kernels_.vector_bytes() < cache_line ? 8 : 3;
  }
  return cost;
}

const RadixChooser::Stages& RadixChooser::stages(std::int64_t length) const {
  return *std::partition_point(stages_.begin(), stages_.end(),
                               [&](const Stages& other) { return other.length < length; });
}

void RadixChooser::complete(int first, double first_cost, const ColumnShape& rest,
                            std::int64_t whole, double vectors, Radices& best) const {
  for (const int leaf : radices_) {
    if (rest.length % leaf != 0) continue;
    const double middle = stages(rest.length / leaf).cost;
    const double cost =
        first_cost + vectors * (middle + sweep_cost(leaf, false, whole / leaf * rest.out_step));
    if (!(cost < best.cost)) continue;
    best = {&kernels_, {first}, cost};
    for (std::int64_t left = rest.length / leaf; left > 1; left /= best.list.back()) {
      best.list.push_back(stages(left).radix);
    }
    best.list.push_back(leaf);
  }
}

Radices RadixChooser::for_columns(const ColumnShape& shape) const {
  const double vectors = run_cost(kernels_, shape.columns, static_cast<double>(shape.length));
  Radices best;
  for (const int first : radices_) {
    if (shape.length % first != 0) continue;
    const std::int64_t rest = shape.length / first;
    const double cost = vectors * sweep_cost(first, rest > 1, rest * shape.in_step);
    if (rest == 1 && cost < best.cost) best = {&kernels_, {first}, cost};
    complete(first, cost, {rest, shape.columns, 0, shape.out_step}, shape.length, vectors, best);
  }
  return best;
}

Radices RadixChooser::for_line(std::int64_t length) const {
  const std::int64_t entry = kernels_.entry_bytes();
  if (kernels_.width == 1) return for_columns({length, 1, entry, entry});
  Radices best;
  for (const int first : radices_) {
    const std::int64_t rest = length / first;
    if (length % first != 0 || kernels_.sweeps[first].opening == nullptr || rest < kernels_.width) {
      continue;
    }
    // Transposing takes a few operations more, and vectors that overlap straddle cache lines.
    const auto straddling = [&](std::int64_t run) { return run % kernels_.width == 0 ? 0 : 1; };
    const double opening = first * (sweep_cost(first, true, rest * entry) + straddling(rest)) +
                           3 * static_cast<double>(round_up(first, kernels_.width));
    const double vectors = run_cost(kernels_, first, static_cast<double>(rest));
    complete(first, run_cost(kernels_, rest, opening) + vectors * straddling(first),
             {rest, first, 0, first * entry}, rest, vectors, best);
  }
  return best;
}

}  // namespace ringlet::cpu::direct
