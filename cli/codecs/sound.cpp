#include <sndfile.h>

#include <algorithm>
#include <memory>
#include <string>

#include "cli/codecs/decoding.hpp"
#include "cli/files/containers.hpp"
#include "cli/files/mp3.hpp"

namespace ringlet::cli {
namespace {

// Frames at a time. libsndfile fills all that it is given, even where a header has lied.
constexpr std::int64_t piece = 4096;

[[noreturn]] void refuse_sound(const std::string& cause) {
  refuse("the sound is damaged or of an unknown kind (" + cause + "). Save it again as WAV");
}

class Sound {
 public:
  explicit Sound(const SharedBytes& file)
      : file_(file), cursor_{without_wave64_tags(as_text(file.bytes))} {
    SF_VIRTUAL_IO calls{[](void* self) -> sf_count_t { return std::ssize(of(self).file); },
                        [](sf_count_t offset, int whence, void* self) -> sf_count_t {
                          return of(self).seek(offset, whence);
                        },
                        [](void* target, sf_count_t wanted, void* self) -> sf_count_t {
                          return of(self).read(target, wanted);
                        },
                        nullptr, [](void* self) -> sf_count_t { return of(self).position; }};
    sound_.reset(sf_open_virtual(&calls, SFM_READ, &info_, &cursor_));
    if (!sound_ && sf_error(nullptr) != SF_ERR_UNRECOGNISED_FORMAT)
      refuse_sound(sf_strerror(nullptr));
  }
  Sound(const Sound&) = delete;
  Sound& operator=(const Sound&) = delete;

  [[nodiscard]] bool is_open() const { return sound_ != nullptr; }

  // A FLAC file that was written to a pipe has none, and an MP3 file's may be an estimate.
  [[nodiscard]] std::optional<std::int64_t> stated_frames() const {
    constexpr int mpeg = 0x230000;  // libsndfile names it from version 1.1 on.
    const bool estimated =
        (info_.format & SF_FORMAT_TYPEMASK) == mpeg && !mp3_states_length(cursor_.file);
    if (estimated || info_.frames == SF_COUNT_MAX) return std::nullopt;
    return info_.frames;
  }

  [[nodiscard]] StoredArray description(std::int64_t frames) const {
    if (frames <= 0) refuse_sound("it has no samples");
    if (frames < least_mp3_samples(cursor_.file)) {
      refuse("its MP3 frames go on beyond the " + std::to_string(frames) +
             " samples that can be read, as after a pipe or a joining. Save it again as WAV");
    }
    return {.type = {NumberKind::real, sample_bytes()},
            .shape = info_.channels == 1 ? Shape{frames} : Shape{info_.channels, frames},
            .fortran_order = true,
            .sample_rate = info_.samplerate};
  }

  [[nodiscard]] std::size_t frame_bytes() const { return sample_bytes() * info_.channels; }

  // Gives the number of frames that there were.
  std::int64_t read(std::byte* target, std::int64_t frames) {
    const sf_count_t count =
        sample_bytes() == sizeof(double)
            ? sf_readf_double(sound_.get(), reinterpret_cast<double*>(target), frames)
            : sf_readf_float(sound_.get(), reinterpret_cast<float*>(target), frames);
    if (sf_error(sound_.get()) != SF_ERR_NO_ERROR) refuse_sound(sf_strerror(sound_.get()));
    return count;
  }

 private:
  static Cursor& of(void* self) { return *static_cast<Cursor*>(self); }

  [[nodiscard]] std::size_t sample_bytes() const {
    return (info_.format & SF_FORMAT_SUBMASK) == SF_FORMAT_DOUBLE ? sizeof(double) : sizeof(float);
  }

  SharedBytes file_;
  Cursor cursor_;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound_{nullptr, sf_close};
};

SharedBytes read_to_end(Sound& sound) {
  GrowingBytes samples;
  for (std::int64_t count = piece; count == piece;) {
    count = sound.read(samples.room(piece * sound.frame_bytes()), piece);
    samples.keep(count * sound.frame_bytes());
  }
  return samples.contents();
}

SharedBytes read_frames(const SharedBytes& file, std::int64_t frames) {
  Sound sound(file);
  SharedBytes samples = allocate_bytes(frames * sound.frame_bytes());
  for (std::int64_t done = 0; done < frames; done += piece) {
    const std::int64_t wanted = std::min(piece, frames - done);
    const std::int64_t count = sound.read(&samples.bytes[done * sound.frame_bytes()], wanted);
    if (count == wanted) continue;
    refuse_damaged("it is truncated: its header promises " + std::to_string(frames) +
                   " samples, and " + std::to_string(done + count) + " follow");
  }
  return samples;
}

}  // namespace

std::optional<StoredArray> open_sound(const SharedBytes& file) {
  constexpr std::size_t signature_bytes = 12;
  if (file.bytes.size() < signature_bytes) return std::nullopt;
  check_sound_is_whole(as_text(file.bytes));
  Sound sound(file);
  if (!sound.is_open()) return std::nullopt;
  if (const std::optional<std::int64_t> stated = sound.stated_frames()) {
    StoredArray array = sound.description(*stated);
    array.decoding_bytes = array.bytes();
    array.decode = [file, frames = *stated] { return read_frames(file, frames); };
    return array;
  }
  const SharedBytes samples = read_to_end(sound);
  StoredArray array = sound.description(samples.bytes.size() / sound.frame_bytes());
  array.hold(samples);
  return array;
}

}  // namespace ringlet::cli
