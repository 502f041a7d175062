// How long an MP3 file is, of which libsndfile may make too little.
#pragma once

#include <cstdint>
#include <string_view>

namespace ringlet::cli {

// Other formats may start with such a tag too.
std::string_view after_id3_tag(std::string_view file);

// By the frames that the file holds. A decoder that gives fewer has stopped early.
std::int64_t least_mp3_samples(std::string_view file);

// Whether an MP3 file begins with a count of its frames. Otherwise its length is an estimate.
bool mp3_states_length(std::string_view file);

}  // namespace ringlet::cli
