#include "cli/files/containers.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "cli/files/bytes.hpp"
#include "cli/files/mp3.hpp"

namespace ringlet::cli {
namespace {

// A file of chunks, each of which starts with its name and its size.
struct Chunked {
  std::string_view magic;
  std::string_view samples_name;
  std::uint64_t first_chunk;
  int name_bytes;
  int size_bytes;
  bool big_endian;
  std::uint64_t alignment;
  bool size_counts_head = false;
};

constexpr Chunked wave64{"riff", "data", 40, 16, 8, false, 8, true};
constexpr std::array<Chunked, 6> chunked_formats{{{"RIFF", "data", 12, 4, 4, false, 2},
                                                  {"RIFX", "data", 12, 4, 4, true, 2},
                                                  {"RF64", "data", 12, 4, 4, false, 2},
                                                  wave64,
                                                  {"FORM", "SSND", 12, 4, 4, true, 2},
                                                  {"caff", "data", 8, 4, 8, true, 1}}};

// A program that writes to a pipe cannot go back to fill in the size, and leaves one of these.
bool means_unknown(std::uint64_t size) {
  constexpr std::uint64_t largest_frame = 4096;  // SoX rounds down to whole frames.
  const auto near = [&](std::uint64_t mark) { return size <= mark && size + largest_frame > mark; };
  return size == 0xFFFFFFFF || size == 0x7FFFFFFF || size == 0x80000000 || size == 0x7FFF0000 ||
         near(0x7FFFF000) || near(0x7F000008) || size == INT64_MAX || size == UINT64_MAX;
}

void check_samples(std::string_view file, std::uint64_t start, std::uint64_t size) {
  const std::uint64_t held = file.size() - std::min<std::uint64_t>(start, file.size());
  if (size > held && !means_unknown(size)) refuse_size(size, held);
}

// Whether only chunks, tags or padding follow. Some programs leave out the padding of odd sizes.
bool holds_no_sound(std::string_view rest, const Chunked& format) {
  constexpr std::size_t longest_scrap = 256;
  const std::uint64_t head = format.name_bytes + format.size_bytes;
  const auto is_printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
  while (true) {
    rest.remove_prefix(std::min(rest.find_first_not_of('\0'), rest.size()));
    if (rest.size() <= longest_scrap || rest.find_first_not_of(rest[0]) == std::string_view::npos)
      return true;
    for (const char* tag : {"ID3", "id3", "TAG", "APETAGEX", "LIST"}) {
      if (rest.starts_with(tag)) return true;
    }
    const bool named =
        format.name_bytes > 4 || std::ranges::all_of(rest.substr(0, 4), is_printable);
    const std::uint64_t size =
        number_at(rest, format.name_bytes, format.size_bytes, format.big_endian);
    const std::uint64_t start = format.size_counts_head ? 0 : head;
    if (!named || rest.starts_with(format.magic) || size > rest.size() - start) return false;
    rest.remove_prefix(std::max(start + size, head));
  }
}

struct Extent {
  std::uint64_t start;
  std::uint64_t size;
};

std::optional<Extent> find_samples(std::string_view file, const Chunked& format) {
  if (!file.starts_with(format.magic)) return std::nullopt;
  const std::uint64_t head = format.name_bytes + format.size_bytes;
  for (std::uint64_t at = format.first_chunk; at + head <= file.size();) {
    std::uint64_t size =
        number_at(file, at + format.name_bytes, format.size_bytes, format.big_endian);
    if (format.size_counts_head && !means_unknown(size)) size -= std::min(size, head);
    if (file.substr(at).starts_with(format.samples_name)) {
      constexpr std::uint64_t wide_size_place = 28;
      if (format.magic == "RF64") size = number_at(file, wide_size_place, 8, false);
      return Extent{at + head, size};
    }
    if (size > file.size()) break;
    at += head + (size + format.alignment - 1) / format.alignment * format.alignment;
  }
  return std::nullopt;
}

// A recorder that stopped early leaves too small a size, and so does the joining of files.
void check_after_samples(std::string_view file, const Extent& samples, const Chunked& format) {
  const std::string_view rest = file.substr(samples.start);
  // Eight bytes that are the same in every file of one maker: most formats' kind and first name.
  const std::string_view signature = file.substr(format.first_chunk == 12 ? 8 : 0, 8);
  if (rest.find(signature) != std::string_view::npos) {
    refuse("it holds a second header, as after a pipe or a joining. Save it again as WAV");
  }
  if (samples.size == 0 || samples.size > rest.size()) return;
  if (!holds_no_sound(rest.substr(samples.size), format)) refuse_size(samples.size, rest.size());
}

constexpr std::array<std::uint32_t, 256> ogg_remainders = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::uint32_t rest = byte << 24;
    for (int bit = 0; bit < 8; ++bit) rest = rest << 1 ^ (rest >> 31) * 0x04C11DB7;
    table[byte] = rest;
  }
  return table;
}();

// The page's own checksum counts as zeros.
bool has_right_checksum(std::string_view page) {
  constexpr std::size_t place = 22;
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < page.size(); ++i) {
    const unsigned char byte = i >= place && i < place + 4 ? 0 : page[i];
    sum = sum << 8 ^ ogg_remainders[sum >> 24 ^ byte];
  }
  return sum == number_at(page, place, 4, false);
}

std::string_view first_page(std::string_view pages) {
  constexpr std::size_t head = 27;
  std::size_t size = head + number_at(pages, head - 1, 1, false);
  if (size <= pages.size()) {
    for (const unsigned char part : pages.substr(head, size - head)) size += part;
  }
  if (size > pages.size()) refuse_damaged("it is truncated before the end of its Ogg stream");
  if (!has_right_checksum(pages.substr(0, size))) refuse_damaged("an Ogg page in it is damaged");
  return pages.substr(0, size);
}

void check_ogg(std::string_view rest) {
  constexpr int last_page = 4;
  std::map<std::uint64_t, std::uint64_t> next_pages;  // Of the streams that have not ended.
  do {
    const std::string_view page = first_page(rest);
    rest.remove_prefix(page.size());
    const std::uint64_t number = number_at(page, 18, 4, false);
    const auto stream = next_pages.try_emplace(number_at(page, 14, 4, false), number).first;
    if (stream->second++ != number) refuse_damaged("it is damaged: an Ogg page is missing");
    if (page[5] & last_page) next_pages.erase(stream);
  } while (!next_pages.empty());
  if (rest.starts_with("OggS")) {
    refuse("it holds several Ogg streams, one after another. Save them as one, or each by itself");
  }
}

void check_flac(std::string_view file) {
  // The signature, and the head of the block that always comes first.
  for (const char* start : {"fLaC\0\0\0\x22", "fLaC\x80\0\0\x22"}) {
    if (file.find(std::string_view(start, 8), 1) == std::string_view::npos) continue;
    refuse("it holds several FLAC streams, one after another. Save them as one, or each by itself");
  }
}

}  // namespace

// Exif is laid out as TIFF: a directory of 12-byte entries, each a tag, a type, a count and a
// value.
std::optional<int> exif_orientation(std::string_view segment) {
  constexpr std::string_view magic("Exif\0\0", 6);
  constexpr std::uint64_t orientation_tag = 0x112;
  constexpr std::uint64_t long_type = 4;
  constexpr std::uint64_t entry_bytes = 12;
  if (!segment.starts_with(magic)) return std::nullopt;
  const std::string_view exif = segment.substr(magic.size());
  const auto at = [&](std::uint64_t place, int bytes) {
    return number_at(exif, place, bytes, exif.starts_with("MM"));
  };
  const std::uint64_t first = at(4, 4) + 2;
  const std::uint64_t end =
      std::min<std::uint64_t>(first + entry_bytes * at(first - 2, 2), exif.size());
  for (std::uint64_t entry = first; entry + entry_bytes <= end; entry += entry_bytes) {
    const std::uint64_t value = at(entry + 8, at(entry + 2, 2) == long_type ? 4 : 2);
    if (at(entry, 2) == orientation_tag && value >= 1 && value <= 8) return static_cast<int>(value);
  }
  return std::nullopt;
}

void check_sound_is_whole(std::string_view file) {
  file = after_id3_tag(file);
  if (file.starts_with("OggS")) check_ogg(file);
  if (file.starts_with("fLaC")) check_flac(file);
  if (const bool big_endian = file.starts_with(".snd"); big_endian || file.starts_with("dns.")) {
    check_samples(file, number_at(file, 4, 4, big_endian), number_at(file, 8, 4, big_endian));
  }
  for (const Chunked& format : chunked_formats) {
    if (const std::optional<Extent> samples = find_samples(file, format)) {
      check_samples(file, samples->start, samples->size);
      check_after_samples(file, *samples, format);
    }
  }
}

std::string_view without_wave64_tags(std::string_view file) {
  const std::optional<Extent> samples = find_samples(file, wave64);
  if (!samples || samples->size == 0 || samples->size > file.size()) return file;
  return file.substr(0, samples->start + samples->size);
}

}  // namespace ringlet::cli
