// Elements are little-endian, as on every device that Ringlet runs on.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <utility>

#include "conformance/check.hpp"
#include "conformance/elements.hpp"
#include "conformance/random.hpp"
#include "conformance/sort.hpp"

namespace ringlet::conformance {
namespace {

using Bytes = std::vector<std::byte>;
using Keys = std::vector<std::uint64_t>;

// Orders keys by their values, and so shares nothing with the library's tricks on bits.
class Comparison {
 public:
  explicit Comparison(const SortSpec& spec)
      : spec_(spec),
        sign_(std::uint64_t{1} << (8 * size_of(spec.key_type) - 1)),
        is_float_(name_of(spec.key_type).find("float") != std::string_view::npos),
        is_signed_(name_of(spec.key_type).starts_with("int")) {}

  // The positions from `begin` to `end`, as their keys come out.
  [[nodiscard]] std::vector<std::int64_t> order(const Keys& keys, std::int64_t begin,
                                                std::int64_t end) const {
    std::vector<std::pair<Measure, std::int64_t>> entries;
    for (std::int64_t index = begin; index < end; ++index) {
      entries.emplace_back(measure(keys[index]), index);
    }
    std::stable_sort(entries.begin(), entries.end(), [&](const auto& a, const auto& b) {
      return spec_.descending ? b.first < a.first : a.first < b.first;
    });
    std::vector<std::int64_t> positions(entries.size());
    std::ranges::transform(entries, positions.begin(), &std::pair<Measure, std::int64_t>::second);
    return positions;
  }

  [[nodiscard]] std::uint64_t all_bits() const { return 2 * sign_ - 1; }

  [[nodiscard]] std::uint64_t extreme(Random& random) const {
    std::uint64_t infinity = sign_ - 1;
    if (is_float_) {
      infinity = 0;
      store_part(spec_.key_type, reinterpret_cast<std::byte*>(&infinity), HUGE_VALL);
    }
    const std::uint64_t magnitude = random.pick<std::uint64_t>(
        {0, 0, 1, infinity - 1, infinity, infinity + 1, sign_ - 1, infinity | random.next()});
    return (magnitude & (sign_ - 1)) | (random.chance(0.5) ? sign_ : 0);
  }

 private:
  using Measure = std::pair<double, std::uint64_t>;

  [[nodiscard]] Measure measure(std::uint64_t key) const {
    std::uint64_t number = is_signed_ ? key ^ sign_ : key;
    if (is_float_) {
      const auto value =
          static_cast<double>(load_part(spec_.key_type, reinterpret_cast<const std::byte*>(&key)));
      if (!spec_.bits) return std::isnan(value) ? Measure{HUGE_VAL, 1} : Measure{value, 0};
      number = value < 0 ? ~key : key | sign_;
      if (std::isnan(value)) number = all_bits();
    }
    if (!spec_.bits) return {0, number};
    return {0, number << (64 - spec_.bits->end) >> (64 - spec_.bits->end + spec_.bits->begin)};
  }

  const SortSpec& spec_;
  std::uint64_t sign_;
  bool is_float_;
  bool is_signed_;
};

Keys make_keys(const SortCase& test, const Comparison& comparison, Random& random) {
  Keys keys(product(test.spec.shape));
  const std::uint64_t base = random.next();
  for (std::uint64_t& key : keys) {
    key = random.next();
    if (test.pattern == KeyPattern::skewed) key &= random.next() & ~0ULL >> random.between(0, 63);
    if (test.pattern == KeyPattern::few) key = base * (key % 5);
    if (test.pattern == KeyPattern::extremes && key % 2 == 0) key = comparison.extreme(random);
    if (test.pattern == KeyPattern::constant) key = base;
    key &= comparison.all_bits();
  }
  if (test.pattern != KeyPattern::sorted && test.pattern != KeyPattern::reversed) return keys;
  Keys sorted;
  for (const std::int64_t index : comparison.order(keys, 0, std::ssize(keys))) {
    sorted.push_back(keys[index]);
  }
  if (test.pattern == KeyPattern::reversed) std::ranges::reverse(sorted);
  return sorted;
}

// Where the rows or the segments start, and the last one ends.
std::vector<std::int64_t> make_offsets(const SortSpec& spec, Random& random) {
  const std::int64_t length = spec.shape.back();
  if (spec.counted) return {0, random.chance(0.2) ? length : random.between(0, length)};
  std::vector<std::int64_t> offsets{0};
  if (!spec.segments) {
    while (offsets.back() < product(spec.shape)) offsets.push_back(offsets.back() + length);
    return offsets;
  }
  const bool uneven = random.chance(0.5);
  offsets.resize(*spec.segments + 1);
  for (std::int64_t& offset : offsets) {
    offset = uneven ? random.log_between(1, length + 1) - 1 : random.between(0, length);
  }
  std::ranges::sort(offsets);
  if (random.chance(0.7)) {
    offsets.front() = 0;
    offsets.back() = length;
  }
  return offsets;
}

// The memory of a plan's arguments, by name, each between guards.
class Memory {
 public:
  Memory(const Plan& plan, Random& random) {
    for (const Argument& argument : plan.arguments()) {
      Bytes& bytes = arrays_[argument.name] = Bytes(argument.bytes + 2 * guard_bytes);
      for (std::byte& byte : bytes) byte = static_cast<std::byte>(random.next());
    }
  }

  // Null if the plan has no such argument.
  std::byte* operator[](const std::string& name) {
    const auto found = arrays_.find(name);
    return found == arrays_.end() ? nullptr : found->second.data() + guard_bytes;
  }
  template <class Number>
  void fill(const std::string& name, const std::vector<Number>& numbers, std::size_t bytes) {
    std::byte* array = (*this)[name];
    for (std::size_t index = 0; array != nullptr && index < numbers.size(); ++index) {
      std::memcpy(array + index * bytes, &numbers[index], bytes);
    }
  }

  [[nodiscard]] std::string difference_from(const Memory& expected) const {
    for (const auto& [name, bytes] : arrays_) {
      const auto wrong = std::ranges::mismatch(bytes, expected.arrays_.at(name)).in1;
      if (wrong == bytes.end()) continue;
      return name + " is wrong from byte " +
             std::to_string(wrong - bytes.begin() - std::int64_t{guard_bytes}) + " of " +
             std::to_string(bytes.size() - 2 * guard_bytes);
    }
    return "";
  }

 private:
  std::map<std::string, Bytes> arrays_;
};

Memory sorted_by_reference(const SortSpec& spec, Memory& given, const Keys& keys,
                           const std::vector<std::int64_t>& offsets) {
  Memory result = given;
  const std::string prefix = spec.in_place ? "" : "sorted_";
  const std::size_t key_bytes = size_of(spec.key_type);
  const std::size_t value_bytes = spec.value_bytes;
  const std::size_t index_bytes = size_of(spec.index_type.value_or(DType::int64));
  std::byte* sorted_keys = result[prefix + "keys"];
  std::byte* sorted_values = result[prefix + "values"];
  std::byte* indices = result["indices"];
  const std::byte* values = given["values"];
  const Comparison comparison(spec);
  for (std::size_t part = 0; part + 1 < offsets.size(); ++part) {
    std::int64_t to = offsets[part];
    for (const std::int64_t from : comparison.order(keys, to, offsets[part + 1])) {
      const std::int64_t index = from % spec.shape.back();
      if (sorted_keys != nullptr) std::memcpy(sorted_keys + to * key_bytes, &keys[from], key_bytes);
      if (indices != nullptr) std::memcpy(indices + to * index_bytes, &index, index_bytes);
      if (sorted_values != nullptr) {
        std::memcpy(sorted_values + to * value_bytes, values + from * value_bytes, value_bytes);
      }
      ++to;
    }
  }
  return result;
}

std::size_t scratch_bound(const SortSpec& spec) {
  constexpr std::size_t small_input_allowance = 1 << 20;
  std::size_t bytes = size_of(spec.key_type) + spec.value_bytes;
  if (spec.kind == Sort::indices || spec.kind == Sort::keys_and_indices) {
    bytes += size_of(spec.index_type.value_or(DType::int64)) + size_of(spec.key_type);
  }
  bytes *= product(spec.shape);
  return bytes + std::max(bytes / 10, small_input_allowance);
}

std::string compare_with_reference(const SortCase& test, const Device& device) {
  const SortSpec& spec = test.spec;
  const Plan plan = plan_sort(spec, device);
  if (plan.scratch_bytes() > scratch_bound(spec)) {
    return "the scratch of " + std::to_string(plan.scratch_bytes()) + " bytes exceeds its bound";
  }
  Random random(test.seed);
  const Keys keys = make_keys(test, Comparison(spec), random);
  const std::vector<std::int64_t> offsets = make_offsets(spec, random);
  Memory memory(plan, random);
  memory.fill("keys", keys, size_of(spec.key_type));
  memory.fill("offsets", offsets, size_of(spec.offset_type.value_or(DType::int64)));
  memory.fill("count", std::vector{offsets.back()}, sizeof(std::uint32_t));
  const Memory expected = sorted_by_reference(spec, memory, keys, offsets);

  Arguments arguments;
  for (const Argument& argument : plan.arguments()) {
    arguments.emplace_back(memory[argument.name], argument.bytes);
  }
  (test.seed % 2 == 0 ? run_on_host : run_on_buffers)(plan, arguments);
  return memory.difference_from(expected);
}

}  // namespace

std::string find_fault(const SortCase& test, const Device& device) {
  try {
    return compare_with_reference(test, device);
  } catch (const std::exception& error) {
    return std::string("it threw: ") + error.what();
  }
}

}  // namespace ringlet::conformance
