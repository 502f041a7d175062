// What each command does once its words are parsed. A job that fails throws.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "conformance/cases.hpp"
#include "ringlet/convolution.hpp"
#include "ringlet/device.hpp"
#include "ringlet/registration.hpp"
#include "ringlet/sort.hpp"
#include "ringlet/stft.hpp"
#include "ringlet/transform.hpp"

namespace ringlet::cli {

enum class Format : std::uint8_t { table, csv, json };

// Every device, or only the one given.
void print_devices(const std::optional<Device>& only, Format format);

struct TransformFlags {
  Transform family = Transform::fft;  // fft, dct or dst
  bool inverse = false;
  bool real = false;
  std::vector<int> axes;
  Shape lengths;
  Norm norm = Norm::backward;
  std::optional<int> type;

  // Leaves the input unset.
  [[nodiscard]] TransformSpec spec() const;
};

void transform_file(const TransformFlags& flags, const std::string& input_path,
                    const std::string& output_path, const Device& device);

// Sets the input and the kernel of `spec` from the files.
void convolve_files(ConvolutionSpec spec, const std::string& input_path,
                    const std::string& kernel_path, const std::string& output_path,
                    const Device& device);

struct SpectrogramFlags {
  std::int64_t window = 400;
  std::int64_t step = 160;
  std::optional<double> rate;

  [[nodiscard]] StftSpec spec(const Layout& input) const {
    return {.kind = ShortTime::spectrogram,
            .input = input,
            .framing = {.window_length = window, .step = step, .sample_rate = rate}};
  }
};

void spectrogram_file(const SpectrogramFlags& flags, const std::string& input_path,
                      const std::string& output_path, const Device& device);

struct RegisterFlags {
  bool batch = false;
  bool whole_pixel = false;
  Shape max_shift;
  Shape window;
  Shape step;
  std::optional<std::string> plot_path;

  [[nodiscard]] RegistrationSpec spec(const Layout& reference, const Layout& moved) const {
    return {reference, moved, batch, !whole_pixel, max_shift, window, step};
  }
};

void register_files(const RegisterFlags& flags, const std::string& reference_path,
                    const std::string& moved_path, Format format, const Device& device);

struct SortFlags {
  bool descending = false;
  int axis = -1;
  std::optional<std::string> values_path;
  std::optional<std::string> values_output_path;
  std::size_t value_bytes = 0;  // For `explain`, which has no file.
};

void sort_file(const SortFlags& flags, const std::string& keys_path, const std::string& output_path,
               const Device& device);

// What is done with a job that is given by its shape.
enum class Purpose : std::uint8_t { explain, tune, bench };

struct ExplainFlags {
  Purpose purpose = Purpose::explain;
  double seconds = 10;  // For tuning.
  Shape shape;
  Shape kernel_shape;
  bool in_place = false;
  std::optional<DType> dtype;
  bool one_reference = false;
  std::string profile;  // If set, it stands in for the device.
  ExplainOptions options;
};

void explain_transform(const TransformFlags& flags, const ExplainFlags& how, const Device& device);
void explain_convolution(ConvolutionSpec spec, const ExplainFlags& how, const Device& device);
void explain_spectrogram(const SpectrogramFlags& flags, const ExplainFlags& how,
                         const Device& device);
void explain_registration(const RegisterFlags& flags, const ExplainFlags& how,
                          const Device& device);
void explain_sort(const SortFlags& flags, const ExplainFlags& how, const Device& device);

struct SelftestFlags {
  std::uint64_t seed = 1;
  // With neither of these, there is a sample of both.
  std::int64_t cases = 0;
  std::int64_t sorts = 0;
  bool full = false;
  std::optional<conformance::CaseId> only;
  std::optional<std::int64_t> only_sort;
  std::int64_t shard = 1;
  std::int64_t shards = 1;
  unsigned jobs = 0;  // 0 means one for each core.
  bool verbose = false;
};

// Whether no case failed.
bool run_selftest(const SelftestFlags& flags, const Device& device);

}  // namespace ringlet::cli
