// Bluestein: jk = (j² + k² − (k − j)²)/2, so a DFT of any length is a convolution with a chirp,
// between two products with it. The convolution is padded to a length that factors well.
// math/prime_tables.hpp has the formulas.
#include <algorithm>

#include "core/error.hpp"
#include "kernels/stages.hpp"

namespace ringlet::kernels {
namespace {

// The spectrum as it lies in memory between passes: the least significant digit is the slowest.
math::Table digit_reversed(const math::Table& spectrum, const std::vector<std::int64_t>& digits) {
  math::Table table(spectrum.size());
  for (std::int64_t bin = 0; bin < std::ssize(spectrum); ++bin) {
    std::int64_t place = 0;
    std::int64_t rest = bin;
    for (const std::int64_t digit : digits) {
      place = place * digit + rest % digit;
      rest /= digit;
    }
    table[place] = spectrum[bin];
  }
  return table;
}

}  // namespace

void apply(Flow& flow, int dimension, const plan::Chirp& chirp) {
  flow.adjust([group = &flow.group(), dimension, chirp](Points points, Values& values) {
    for (Point& point : points) {
      if (chirp.fold) point = folded(point, *chirp.fold, dimension);
    }
    const std::vector<Index> places = positions(points, dimension);
    const Values factors = group->tables().look_up(
        concat("chirp ", chirp.length), [&] { return math::bluestein_chirp(chirp.length); },
        places);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = values[i] * factors[i];
      if (!chirp.fold) continue;
      values[i] = select(within(group->builder(), places[i], chirp.length), values[i],
                         {group->real(0), group->real(0)});
    }
  });
}

void apply(Flow& flow, int dimension, const plan::ChirpSpectrum& spectrum) {
  flow.multiply([tables = &flow.group().tables(), dimension, spectrum](const Points& points) {
    std::int64_t padded = 1;
    for (const std::int64_t digit : spectrum.digits) padded *= digit;
    std::vector<Index> places = positions(points, dimension);
    for (std::size_t i = 0; i < places.size() && spectrum.line_dimension >= 0; ++i) {
      places[i] = places[i] + points[i].at[spectrum.line_dimension] * spectrum.digits.back();
    }
    const auto make = [&] {
      return digit_reversed(math::bluestein_spectrum(spectrum.length, padded, tables->precision()),
                            spectrum.digits);
    };
    return tables->look_up(concat("chirp spectrum ", spectrum.length, ' ', padded), make, places);
  });
}

void apply_bluestein(Flow& flow, int dimension, const plan::Dft& dft) {
  plan::Dft padded = dft;
  padded.length = dft.padded_length();

  flow.resume(flow.take_source());
  apply(flow, dimension, plan::Chirp{dft.length});
  apply(flow, dimension, plan::Bound{dft.length});
  apply(flow, dimension, padded);
  apply(flow, dimension, plan::ChirpSpectrum{dft.length, {padded.length}});
  apply(flow, dimension, plan::Conjugate{});
  // In reverse, the first butterflies find their inputs where the last ones left them.
  std::reverse(padded.factors.begin(), padded.factors.end());
  apply(flow, dimension, padded);
  apply(flow, dimension, plan::Bound{dft.length});
  apply(flow, dimension, plan::Conjugate{});
  apply(flow, dimension, plan::Chirp{dft.length});
}

}  // namespace ringlet::kernels
