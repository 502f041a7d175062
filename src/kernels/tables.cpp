#include "kernels/tables.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "core/roots.hpp"
#include "kernels/access.hpp"

namespace ringlet::kernels {
namespace {

// A longer table of roots would crowd the cache, so it becomes the product of shorter ones.
constexpr std::int64_t longest_roots = 4096;

template <class Real>
std::vector<std::byte> as_bytes(const math::Table& entries) {
  const std::vector<std::complex<Real>> rounded(entries.begin(), entries.end());
  const auto bytes = std::as_bytes(std::span(rounded));
  return {bytes.begin(), bytes.end()};
}

std::int64_t modulo(std::int64_t value, std::int64_t period) {
  return (value % period + period) % period;
}

std::int64_t count_of(const std::vector<Index>& indices) {
  std::int64_t highest = 0;
  for (const Index& index : indices) highest = std::max(highest, index.high());
  return highest + 1;
}

// How many entries from `first` on share their line and have positions that rise evenly.
std::size_t run_length(const std::vector<Index>& lines, const std::vector<Index>& positions,
                       std::size_t first) {
  if (first + 1 == lines.size()) return 1;
  const Index step = positions[first + 1] - positions[first];
  if (!step.is_constant() || step.constant_part() <= 0) return 1;
  std::size_t end = first + 1;
  while (end < lines.size() && lines[end] == lines[first] &&
         positions[end] == positions[end - 1] + step) {
    ++end;
  }
  return end - first;
}

}  // namespace

std::vector<std::byte> Tables::bytes() const {
  return precision_ == Scalar::f64 ? as_bytes<double>(entries_) : as_bytes<float>(entries_);
}

Values Tables::look_up(const std::string& name, const std::function<math::Table()>& make,
                       const std::vector<Index>& indices) {
  if (!buffer_) buffer_ = builder_.add_buffer({"table", ir::Space::read_only, precision_, 2});
  const auto [place, is_new] = sections_.try_emplace(name);
  Section& section = place->second;
  if (is_new) {
    const math::Table table = make();
    // Whole cache lines keep a warp's read to as few of them as possible.
    entries_.resize(round_up(std::ssize(entries_), 16));
    section = {std::ssize(entries_), std::ssize(table)};
    entries_.insert(entries_.end(), table.begin(), table.end());
  }
  Values values;
  for (const Index& index : indices) {
    ensure(index.low() >= 0, "a table index that is never negative");
    const Index entry = at_most(builder_, index, section.length - 1) + section.start;
    const bool wide = entry.high() >= std::int64_t{1} << 31;
    const Lanes lanes = load_all({Access(*buffer_, entry, builder_.integer(ir::Type::boolean, 1),
                                         wide ? ir::Type::u64 : ir::Type::u32)})[0];
    values.push_back({lanes[0], lanes[1]});
  }
  return values;
}

Complex Tables::root(std::int64_t period, plan::Affine turns, const Index& index,
                     std::int64_t count) {
  const std::int64_t slope = modulo(turns.slope, period);
  const auto entry = [&](std::int64_t i) {
    const Root exact = unit_root(multiply_mod(slope, i, period) + turns.intercept, period);
    return std::complex<double>(static_cast<double>(exact.real), static_cast<double>(exact.imag));
  };
  if (index.is_constant() || slope == 0) {
    const ir::Type type = precision_ == Scalar::f64 ? ir::Type::f64 : ir::Type::f32;
    const std::complex<double> known = entry(slope == 0 ? 0 : index.constant_part());
    return {builder_.constant(type, known.real()), builder_.constant(type, known.imag())};
  }
  if (count > longest_roots) {
    const int half_bits =
        static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1))) / 2;
    const std::int64_t low = std::min(longest_roots, std::int64_t{1} << half_bits);
    return root(period, turns, index % low, low) *
           root(period, {multiply_mod(slope, low, period), 0}, index / low, divide_up(count, low));
  }
  const auto make = [&] {
    math::Table table(count);
    for (std::int64_t i = 0; i < count; ++i) table[i] = entry(i);
    return table;
  };
  return look_up(
      concat("roots ", generation_, ' ', period, ' ', slope, ' ', turns.intercept, ' ', count),
      make, {index})[0];
}

Values Tables::roots(std::int64_t period, plan::Affine turns, const std::vector<Index>& indices) {
  std::int64_t low = 0;
  for (const Index& index : indices) low = std::min(low, index.low());
  const std::int64_t count = count_of(indices) - low;
  turns.intercept += turns.slope * low;
  Values values;
  for (const Index& index : indices) values.push_back(root(period, turns, index - low, count));
  return values;
}

Values Tables::twiddles(std::int64_t period, const std::vector<Index>& lines,
                        const std::vector<Index>& positions) {
  const std::int64_t line_count = count_of(lines);
  const std::int64_t product_count = (line_count - 1) * (count_of(positions) - 1) + 1;
  Values values;
  while (values.size() < lines.size()) {
    const std::size_t first = values.size();
    const Index& line = lines[first];
    const Index& start = positions[first];
    const auto power = [&](std::int64_t n) { return root(period, {n, 0}, line, line_count); };
    const Complex base = start.is_constant()
                             ? power(start.constant_part())
                             : root(period, {}, product(builder_, line, start), product_count);
    const auto run = static_cast<std::int64_t>(run_length(lines, positions, first));
    const std::int64_t step = run > 1 ? (positions[first + 1] - start).constant_part() : 0;
    // A product costs less than a load, so a long run reads only about 2√run roots.
    const std::int64_t fine = run < 6 ? run : std::llround(std::sqrt(static_cast<double>(run)));
    for (std::int64_t r = 0; r < run; ++r) {
      values.push_back(base * power(r % fine * step) * power(r / fine * fine * step));
    }
  }
  return values;
}

}  // namespace ringlet::kernels
