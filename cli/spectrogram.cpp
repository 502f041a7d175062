// `spectrogram`.
#include <algorithm>

#include "cli/job.hpp"
#include "cli/spectrogram_plot.hpp"
#include "ringlet/stft.hpp"

namespace ringlet::cli {
namespace {

constexpr std::int64_t most_panels = 256;
constexpr std::int64_t usual_step = 160;

struct Flags {
  std::int64_t window = 400;
  std::int64_t given_step = 0;
  std::optional<double> rate;
  int axis = -1;

  // A step beyond the window would skip samples.
  [[nodiscard]] std::int64_t step() const {
    if (given_step > 0) return given_step;
    return window < usual_step ? (window + 1) / 2 : usual_step;
  }
  [[nodiscard]] StftSpec spec(const Layout& input) const {
    return {.kind = ShortTime::spectrogram,
            .input = input,
            .framing = {.window_length = window, .step = step(), .sample_rate = rate}};
  }
};

Flags& add_flags(Command command) {
  auto& flags = command.make<Flags>();
  command.add_number("--window,--window-length", flags.window, 1,
                     "The samples in a frame (default: 400)");
  command.add_number("--step", flags.given_step, 1,
                     "The samples between frames (default: 160, or half of a shorter window)");
  command.add_parsed("--rate,--sample-rate", "HZ",
                     "Samples a second (default: the sound's own, else 1)",
                     "a number from 1e-12 to 1e18", [&flags](const std::string& text) {
                       return read_real(text, 1e-12, 1e18, flags.rate.emplace());
                     });
  return flags;
}

Layout with_time_last(Layout layout, const Flags& flags) {
  const std::int64_t rank = std::ssize(layout.shape);
  if (rank == 0) return layout;
  if (flags.axis < -rank || flags.axis >= rank) {
    refuse("axis " + std::to_string(flags.axis) + " is out of range. Use one from " +
           std::to_string(-rank) + " to " + std::to_string(rank - 1));
  }
  const std::int64_t axis = (flags.axis + rank) % rank;
  if (layout.shape[axis] < flags.window && layout.shape.front() >= flags.window) {
    refuse("the axis of time has " + std::to_string(layout.shape[axis]) +
           " samples, fewer than a window. If time runs down the rows, give --axis 0");
  }
  if (axis == rank - 1) return layout;
  if (layout.strides.empty()) layout.strides = contiguous_strides(layout.shape);
  for (Shape* list : {&layout.shape, &layout.strides}) {
    std::rotate(list->begin() + axis, list->begin() + axis + 1, list->end());
  }
  return layout;
}

// All but the values.
Powers axes_of(const StftSpec& spec, const Flags& flags, const Shape& shape) {
  const double rate = spec.framing.sample_rate.value_or(1);
  const auto window = static_cast<double>(flags.window);
  Powers powers{.channels = Layout{.shape = {shape.begin(), shape.end() - 2}}.size(),
                .bins = shape.end()[-2],
                .frames = shape.back(),
                .frequency_step = rate / window,
                .first_time = window / 2 / rate,
                .time_step = static_cast<double>(flags.step()) / rate,
                .in_seconds = spec.framing.sample_rate.has_value()};
  if (powers.channels < 1 || powers.channels > most_panels) {
    refuse(
        "a picture shows 1 to " + std::to_string(most_panels) + " signals, but there are " +
        std::to_string(powers.channels) +
        ". Time is the last axis unless --axis names another. Write a .npy file to get them all");
  }
  return powers;
}

// A complex signal's negative frequencies, which come last, are drawn below its positive ones.
void draw(Powers powers, bool two_sided, DType dtype, const std::byte* values,
          const std::string& path) {
  const std::int64_t bins = powers.bins;
  const std::int64_t frames = powers.frames;
  const std::int64_t negative = two_sided ? bins / 2 : 0;
  powers.first_frequency = static_cast<double>(-negative) * powers.frequency_step;
  powers.at = [=](std::int64_t channel, std::int64_t bin, std::int64_t frame) {
    const std::int64_t row = bin < negative ? bin - negative + bins : bin - negative;
    const std::int64_t place = (channel * bins + row) * frames + frame;
    return dtype == DType::float64 ? reinterpret_cast<const double*>(values)[place]
                                   : reinterpret_cast<const float*>(values)[place];
  };
  plot_spectrogram(powers).write_png(path);
}

void spectrogram_file(const Flags& flags, const FileJob& job) {
  const ArrayOutput output(job.output_path, job.format, true);
  const StoredArray stored = job.read({job.input_path}).front();
  // As for the transforms, float16 gives single precision.
  const DType dtype = floating_type_for(stored.type);
  const Input input(stored, dtype == DType::float16 ? DType::float32 : dtype);
  StftSpec spec = flags.spec(with_time_last(input.layout, flags));
  if (!flags.rate) spec.framing.sample_rate = stored.sample_rate;
  const Layout result = output_layout(spec);
  const MakePlan make_plan = [&](const Device& device) { return plan_stft(spec, device); };
  if (output.format() != FileFormat::png) return job.save({input}, result, output, make_plan);
  const Powers axes = axes_of(spec, flags, result.shape);
  const SharedBytes powers = job.run({input}, result.bytes(), make_plan);
  draw(axes, is_complex(dtype), result.dtype, powers.bytes.data(), job.output_path);
}

constexpr const char* help = "Power over time and frequency";

}  // namespace

void add_spectrogram(Command program) {
  Command command = program.add_command("spectrogram", help);
  Flags& flags = add_flags(command);
  command.add_axis(flags.axis, "The axis of time (default: -1)");
  auto& job = command.make<FileJob>();
  command.add_path("IN", job.input_path, any_input);
  job.add_output(command, true);
  job.add_input_flags(command);
  command.on_run([&] { spectrogram_file(flags, job); });
}

void add_shaped_spectrogram(Command group, Purpose purpose) {
  Command command = group.add_command("spectrogram", help);
  auto& job = command.make<ShapedJob>();
  job.add_flags(command, purpose);
  const Flags& flags = add_flags(command);
  command.on_run([&] {
    job.act_on(flags.spec({job.dtype.value_or(DType::float32), job.shape}), plan_stft);
  });
}

}  // namespace ringlet::cli
