// What the codecs' libraries leave undone: a photograph's orientation, and whether sound is whole.
#pragma once

#include <optional>
#include <string_view>

namespace ringlet::cli {

// From 1 to 8, for a JPEG's APP1 segment that is Exif and gives one.
std::optional<int> exif_orientation(std::string_view segment);

// Refuses a WAV, RF64, Wave64, AIFF, CAF, AU or Ogg file that was cut short, Ogg that is damaged,
// and files with sound beyond their stated end. libsndfile would read a part and say nothing.
void check_sound_is_whole(std::string_view file);

// libsndfile would take whatever follows the samples of a Wave64 file for more of them.
std::string_view without_wave64_tags(std::string_view file);

}  // namespace ringlet::cli
