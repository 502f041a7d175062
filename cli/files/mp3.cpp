#include "cli/files/mp3.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "cli/files/bytes.hpp"

namespace ringlet::cli {
namespace {

struct Mp3Frame {
  std::size_t bytes;
  std::int64_t samples;
};

// Of layer III.
std::optional<Mp3Frame> first_mp3_frame(std::string_view frames) {
  constexpr std::array<std::array<std::size_t, 16>, 2> kilobits{
      {{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
       {0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320}}};
  constexpr std::array<std::size_t, 4> rates{44100, 48000, 32000};
  constexpr std::array<std::size_t, 4> share_of_rate{1, 0, 2, 4};  // In quarters, by version.
  const std::uint64_t header = number_at(frames, 0, 4, true);
  const std::uint64_t version = header >> 19 & 3;
  const std::size_t rate = rates[header >> 10 & 3] * share_of_rate[version] / 4;
  const std::size_t bits = 1000 * kilobits[version == 3][header >> 12 & 15];
  if ((header & 0xFFE60000) != 0xFFE20000 || rate == 0 || bits == 0) return std::nullopt;
  const int samples = version == 3 ? 1152 : 576;
  const std::size_t bytes = samples / 8 * bits / rate + (header >> 9 & 1);
  return bytes <= frames.size() ? std::optional(Mp3Frame{bytes, samples}) : std::nullopt;
}

// From the first of four frames in a row on, since one alone could be chance.
std::string_view next_mp3_frames(std::string_view bytes) {
  for (; !bytes.empty(); bytes.remove_prefix(1)) {
    std::string_view rest = bytes;
    for (int count = 1; const std::optional<Mp3Frame> frame = first_mp3_frame(rest); ++count) {
      if (count == 4) return bytes;
      rest.remove_prefix(frame->bytes);
    }
  }
  return bytes;
}

}  // namespace

std::string_view after_id3_tag(std::string_view file) {
  if (!file.starts_with("ID3") || file.size() < 10) return file;
  std::size_t size = 0;
  for (const char digit : file.substr(6, 4)) size = size << 7 | (digit & 0x7F);
  return file.substr(std::min(10 + size, file.size()));
}

std::int64_t least_mp3_samples(std::string_view file) {
  // A frame of description, and if that states them, the encoder's delay and its padding.
  const std::int64_t most_trimmed = std::int64_t{1152} * (mp3_states_length(file) ? 5 : 1);
  std::int64_t samples = 0;
  file = after_id3_tag(file);
  while (const std::optional<Mp3Frame> frame = first_mp3_frame(file)) {
    samples += frame->samples;
    file.remove_prefix(frame->bytes);
    if (!first_mp3_frame(file)) file = next_mp3_frames(file);  // Tags may lie between joined files.
  }
  return samples - most_trimmed;
}

bool mp3_states_length(std::string_view file) {
  const std::string_view start = after_id3_tag(file).substr(0, 48);
  return start.find("Xing") != std::string_view::npos ||
         start.find("Info") != std::string_view::npos;
}

}  // namespace ringlet::cli
