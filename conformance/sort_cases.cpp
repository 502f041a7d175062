#include <algorithm>
#include <array>

#include "conformance/random.hpp"
#include "conformance/sort.hpp"

namespace ringlet::conformance {
namespace {

// Sets the sorts' random numbers apart from those of the transforms with the same index.
constexpr std::uint64_t sort_stream = std::uint64_t{0x50} << 56;

// Tiles are powers of two, or small multiples of one.
std::int64_t random_length(Random& random, std::int64_t most) {
  const std::int64_t length = random.log_between(1, most);
  if (random.chance(0.5)) return length;
  std::int64_t tile = 1;
  while (8 * tile <= length) tile *= 2;
  return std::clamp<std::int64_t>(length / tile * tile + random.between(-1, 1), 0, most);
}

DType random_position_type(Random& random) {
  return random.pick({DType::int32, DType::uint32, DType::int64, DType::uint64});
}

void choose_extent(Random& random, std::int64_t max_keys, SortSpec& spec) {
  const std::int64_t length = random_length(random, max_keys);
  spec.shape = {length};
  const std::int64_t form = random.between(0, 5);
  if (form < 2) {
    const std::int64_t rows = random.log_between(1, max_keys / std::max<std::int64_t>(length, 1));
    spec.shape = rows % 3 == 0 ? Shape{3, rows / 3, length} : Shape{rows, length};
  } else if (form == 2) {
    spec.segments = random.log_between(1, 2 * length + 2);
    spec.offset_type = random_position_type(random);
  } else {
    spec.counted = form == 3;
  }
}

}  // namespace

SortCase make_sort_case(std::int64_t index, std::uint64_t seed, std::int64_t max_keys) {
  Random random(seed, sort_stream + static_cast<std::uint64_t>(index));
  SortSpec spec;
  spec.kind =
      random.pick({Sort::keys, Sort::pairs, Sort::pairs, Sort::indices, Sort::keys_and_indices});
  spec.key_type = random.pick({DType::uint8, DType::int8, DType::uint16, DType::int16,
                               DType::uint32, DType::int32, DType::uint64, DType::int64,
                               DType::float16, DType::bfloat16, DType::float32, DType::float64});
  spec.descending = random.chance(0.4);
  spec.in_place = spec.kind != Sort::indices && random.chance(0.5);
  if (spec.kind == Sort::pairs) {
    spec.value_bytes = random.pick<std::size_t>({1, 2, 3, 4, 4, 4, 6, 8, 8, 12, 16, 24, 37});
  } else if (spec.kind != Sort::keys) {
    spec.index_type = random_position_type(random);
  }
  if (random.chance(0.25)) {
    const auto bits = static_cast<std::int64_t>(8 * size_of(spec.key_type));
    const std::int64_t begin = random.chance(0.5) ? 0 : random.between(0, bits - 1);
    spec.bits = {static_cast<int>(begin), static_cast<int>(random.between(begin + 1, bits))};
  }
  choose_extent(random, max_keys, spec);
  const auto pattern = static_cast<KeyPattern>(random.between(0, key_pattern_count - 1));
  return {spec, pattern, random.next()};
}

std::string describe(const SortCase& test) {
  constexpr std::array kinds{"keys", "pairs", "indices", "keys and indices"};
  constexpr std::array patterns{"uniform", "skewed",   "few",     "extreme",
                                "sorted",  "reversed", "constant"};
  const SortSpec& spec = test.spec;
  std::string text = std::string(kinds.at(static_cast<std::size_t>(spec.kind))) + " of " +
                     patterns.at(static_cast<std::size_t>(test.pattern)) + " ";
  text += name_of(spec.key_type);
  for (const std::int64_t& length : spec.shape) {
    text += (&length == spec.shape.data() ? "(" : ",") + std::to_string(length);
  }
  text += ")";
  if (spec.descending) text += ", descending";
  if (spec.bits) {
    text += ", bits " + std::to_string(spec.bits->begin) + " to " + std::to_string(spec.bits->end);
  }
  if (spec.value_bytes > 0) text += ", values of " + std::to_string(spec.value_bytes) + " bytes";
  if (spec.index_type) (text += ", indices of ") += name_of(*spec.index_type);
  if (spec.in_place) text += ", in place";
  if (spec.segments) text += ", " + std::to_string(*spec.segments) + " segments";
  if (spec.offset_type) (text += " by ") += name_of(*spec.offset_type);
  if (spec.counted) text += ", counted";
  return text + (test.seed % 2 == 0 ? ", on the host" : ", on buffers");
}

}  // namespace ringlet::conformance
