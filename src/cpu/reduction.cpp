#include "cpu/reduction.hpp"

#include <algorithm>
#include <numbers>

#include "core/numbers.hpp"

namespace ringlet::cpu {
namespace {

constexpr double sqrt2 = std::numbers::sqrt2;

Segment reals(Part part, std::int64_t begin, std::int64_t end, std::int64_t origin,
              std::int64_t step, double factor = 1) {
  return {begin, end, origin, step, part, Part::real, {factor, factor}};
}

// The part of `segment` whose entries lie from `first` to before `last`.
Segment within(Segment segment, std::int64_t first, std::int64_t last) {
  const std::int64_t pace = std::abs(segment.step);
  const std::int64_t low = segment.step > 0 ? first - segment.origin : segment.origin - last + 1;
  const std::int64_t high = low + last - first;
  segment.begin = std::max(segment.begin, divide_up(std::max<std::int64_t>(low, 0), pace));
  segment.end = std::min(segment.end, divide_up(std::max<std::int64_t>(high, 0), pace));
  return segment;
}

void drop_empty(LineMap& map) {
  std::erase_if(map, [](const Segment& segment) { return segment.begin >= segment.end; });
}

// Multiplies one entry of a line of `length` reals.
void weigh(LineMap& map, std::int64_t length, std::int64_t entry, double factor) {
  LineMap parts;
  for (const Segment& segment : map) {
    parts.push_back(within(segment, 0, entry));
    parts.push_back(within(segment, entry + 1, length));
    parts.push_back(within(segment, entry, entry + 1));
    parts.back().factors[0] *= factor;
  }
  map.swap(parts);
  drop_empty(map);
}

LineMap complex_line(std::int64_t length, double imag_sign) {
  return {{0, length, 0, 1, Part::both, Part::both, {1, imag_sign}}};
}

// NumPy's half of a Hermitian spectrum. Bins that are their own mirror image are real.
LineMap half_spectrum(std::int64_t n, double imag_sign) {
  LineMap map = complex_line(n / 2 + 1, imag_sign);
  map.push_back({n / 2 + 1, n, n, -1, Part::both, Part::both, {1, -imag_sign}});
  map.push_back({0, 1, 0, 1, Part::imag, Part::imag, {0, 0}});
  if (n % 2 == 0) map.push_back({n / 2, n / 2 + 1, 0, 1, Part::imag, Part::imag, {0, 0}});
  return map;
}

// Makhoul's order: the even entries going up, then the odd ones coming down.
LineMap folded(std::int64_t n, double odd_sign = 1) {
  return {reals(Part::real, 0, (n + 1) / 2, 0, 2),
          reals(Part::real, (n + 1) / 2, n, 2 * n - 1, -2, odd_sign)};
}

// Entry k in the real part, and entry n − k in the imaginary part.
LineMap opposed(std::int64_t n, double real_factor, double imag_factor) {
  return {reals(Part::real, 0, n, 0, 1, real_factor), reals(Part::imag, 1, n, n, -1, imag_factor)};
}

// The DFT of the even extension.
Reduction cosine_1(std::int64_t n, bool orthogonalize) {
  const std::int64_t length = 2 * (n - 1);
  const LineMap even{reals(Part::real, 0, n, 0, 1), reals(Part::real, n, length, length, -1)};
  Reduction line{length, Symmetry::real_input, even, even};
  line.parity = Parity::even;
  if (!orthogonalize) return line;
  for (const std::int64_t end_point : {std::int64_t{0}, n - 1}) {
    weigh(line.source, n, end_point, sqrt2);
    weigh(line.sink, n, end_point, 1 / sqrt2);
  }
  return line;
}

// The DFT of the odd extension.
Reduction sine_1(std::int64_t n) {
  const std::int64_t length = 2 * (n + 1);
  const auto odd = [&](Part part, double sign) {
    return LineMap{reals(part, 1, n + 1, -1, 1, sign),
                   reals(part, n + 2, length, length - 1, -1, -sign)};
  };
  Reduction line{length, Symmetry::real_input, odd(Part::real, 1), odd(Part::imag, -1)};
  line.parity = Parity::odd;
  return line;
}

Reduction cosine_2(std::int64_t n, bool orthogonalize) {
  Reduction line{n, Symmetry::real_input, folded(n), opposed(n, 2, -2)};
  line.after = Phase{1, 0, 4 * n};
  if (orthogonalize) weigh(line.sink, n, 0, 1 / sqrt2);
  return line;
}

Reduction cosine_3(std::int64_t n, bool orthogonalize) {
  Reduction line{n, Symmetry::real_output, opposed(n, 1, 1), folded(n)};
  line.before = Phase{1, 0, 4 * n};
  if (orthogonalize) weigh(line.source, n, 0, sqrt2);
  return line;
}

// Entries 2m and n − 1 − 2m make one complex number, on both sides of a DFT of half the length.
Reduction even_cosine_4(std::int64_t n) {
  const auto paired = [&](double real_factor, double imag_factor) {
    return LineMap{reals(Part::real, 0, n / 2, 0, 2, real_factor),
                   reals(Part::imag, 0, n / 2, n - 1, -2, imag_factor)};
  };
  Reduction line{n / 2, Symmetry::none, paired(1, 1), paired(2, -2)};
  line.before = Phase{4, 1, 8 * n};
  line.after = Phase{1, 0, 2 * n};
  return line;
}

// In Makhoul's order the frequencies lie halfway between bins. Alternating the signs moves them by
// n/2, which for odd n puts them on bins: bin b gives the entries b either side of the middle.
Reduction odd_cosine_4(std::int64_t n) {
  const std::int64_t middle = n / 2;
  const LineMap sink{reals(Part::real, 0, middle + 1, middle, -1, 2),
                     reals(Part::imag, 1, middle + 1, middle, 1, 2),
                     reals(Part::real, middle + 1, n, middle - n, 1, 2),
                     reals(Part::imag, middle + 1, n, middle + n, -1, -2)};
  Reduction line{n, Symmetry::real_input, folded(n, -1), sink, true};
  line.after = Phase{2, 7 * n, 8 * n};
  return line;
}

Reduction cosine(int type, std::int64_t n, bool orthogonalize) {
  if (type == 1) return cosine_1(n, orthogonalize);
  if (type == 2) return cosine_2(n, orthogonalize);
  if (type == 3) return cosine_3(n, orthogonalize);
  return n % 2 == 0 ? even_cosine_4(n) : odd_cosine_4(n);
}

// Types II to IV are the cosine transforms with one side reversed and odd entries negated on the
// other, where every segment steps by two.
Reduction sine(int type, std::int64_t n, bool orthogonalize) {
  if (type == 1) return sine_1(n);
  Reduction line = cosine(type, n, orthogonalize);
  for (Segment& segment : type == 3 ? line.sink : line.source) {
    if (segment.origin % 2 != 0) segment.factors[0] = -segment.factors[0];
  }
  for (Segment& segment : type == 3 ? line.source : line.sink) {
    segment.origin = n - 1 - segment.origin;
    segment.step = -segment.step;
  }
  return line;
}

// A backward DFT is the forward one with both sides conjugated.
Reduction unpadded(const TransformProblem& problem, TransformKind kind, std::int64_t n) {
  switch (kind) {
    case TransformKind::forward:
      return {n, Symmetry::none, complex_line(n, 1), complex_line(n, 1)};
    case TransformKind::backward:
      return {n, Symmetry::none, complex_line(n, -1), complex_line(n, -1)};
    case TransformKind::real_to_complex:
      return {n, Symmetry::real_input, identity_map(n, Part::real), half_spectrum(n, 1)};
    case TransformKind::complex_to_real:
      return {n, Symmetry::real_output, half_spectrum(n, -1), identity_map(n, Part::real)};
    case TransformKind::cosine:
      return cosine(problem.type, n, problem.orthogonalize);
    default:
      return sine(problem.type, n, problem.orthogonalize);
  }
}

}  // namespace

LineMap identity_map(std::int64_t length, Part part, double factor) {
  return {{0, length, 0, 1, part, part, {factor, factor}}};
}

LineMap truncated(LineMap map, std::int64_t end) {
  for (Segment& segment : map) segment.end = std::min(segment.end, end);
  drop_empty(map);
  return map;
}

LineMap unpaired(const LineMap& map) {
  LineMap parts;
  for (Segment segment : map) {
    if (segment.entry_part == Part::both) {
      segment.element_part = segment.entry_part = Part::real;
      parts.push_back(segment);
      segment.element_part = segment.entry_part = Part::imag;
      segment.factors[0] = segment.factors[1];
    }
    parts.push_back(segment);
  }
  return parts;
}

LineMap without_corrections(const LineMap& sink) {
  LineMap map;
  for (const Segment& segment : sink) {
    if (segment.entry_part != Part::imag) {
      map.push_back(segment);
      continue;
    }
    LineMap parts;
    for (const Segment& earlier : map) {
      Segment before = earlier;
      Segment real = earlier;
      Segment after = earlier;
      before.end = std::min(earlier.end, segment.begin);
      real.begin = std::max(earlier.begin, segment.begin);
      real.end = std::min(earlier.end, segment.end);
      real.element_part = real.entry_part = Part::real;
      after.begin = std::max(earlier.begin, segment.end);
      parts.insert(parts.end(), {before, real, after});
    }
    map.swap(parts);
    drop_empty(map);
  }
  return map;
}

LineMap places_of(LineMap map) {
  std::erase_if(map, [](const Segment& segment) { return segment.factors[0] == 0; });
  for (Segment& segment : map) segment.factors = {1, 1};
  return map;
}

LineMap hermitian_places(const LineMap& map, std::int64_t length, std::int64_t modulus) {
  LineMap places = places_of(map);
  for (Segment& segment : places) segment.residues = {modulus, 1, (modulus + 1) / 2};
  // A remainder that is its own mirror image has half the places. So beyond the middle, index k
  // keeps its real part where length − k would keep its imaginary part.
  for (Segment segment : truncated(unpaired(places), length / 2 + 1)) {
    if (segment.element_part == Part::imag) {
      const std::int64_t begin = length + 1 - std::min(segment.end, (length + 1) / 2);
      segment.end = length + 1 - std::max<std::int64_t>(segment.begin, 1);
      segment.begin = begin;
      segment.origin += segment.step * length;
      segment.step = -segment.step;
      segment.element_part = Part::real;
    }
    segment.residues = {modulus, 0, 1};
    places.push_back(segment);
    segment.residues = {modulus, modulus / 2, modulus / 2 + 1};
    if (modulus % 2 == 0) places.push_back(segment);
  }
  drop_empty(places);
  return places;
}

LineMap mirrored_places(Parity parity, std::int64_t half, std::int64_t modulus) {
  const Residues complex{modulus, 1, (modulus + 1) / 2};
  LineMap places;
  if (parity == Parity::even) {
    places = {reals(Part::real, 0, half + 1, 0, 1),
              reals(Part::real, half + 1, half + complex.end, half + modulus, -1),
              reals(Part::imag, modulus, half, half + modulus, -1)};
  } else {
    places = {reals(Part::real, modulus, half, -1, 1),
              reals(Part::real, half + 1, half + modulus / 2 + 1, -half - 1, 1),
              reals(Part::imag, 0, half, half - 1, -1)};
  }
  places.back().residues = complex;
  drop_empty(places);
  return places;
}

Reduction reduce(const TransformProblem& problem, TransformKind kind, const Axis& axis) {
  Reduction line = unpadded(problem, kind, axis.length);
  line.unpadded_source = line.source;
  for (Segment& segment : line.source) segment = within(segment, 0, axis.input_length);
  for (Segment& segment : line.sink) {
    if (axis.output_length == 0) break;
    segment.origin -= axis.output_start;
    segment = within(segment, 0, axis.output_length);
  }
  drop_empty(line.source);
  drop_empty(line.sink);
  if (kind == TransformKind::cosine || kind == TransformKind::sine) {
    line.shuffled_inputs = axis.input_length;
    line.shuffled_outputs = axis.length;
  }
  return line;
}

}  // namespace ringlet::cpu
