// The `ringlet` program: its commands and flags.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <iostream>
#include <limits>
#include <new>
#include <set>

#include "cli/commands.hpp"

namespace ringlet::cli {
namespace {

constexpr int job_failed = 1;
constexpr int wrong_usage = 2;

// Only one command runs, so they all share these.
struct Words {
  std::optional<std::string> device_name;
  std::string first_path;
  std::string second_path;
  std::string third_path;
  Format format = Format::table;
  TransformFlags transform;
  ConvolutionSpec convolution;
  SpectrogramFlags spectrogram;
  RegisterFlags registration;
  SortFlags sort;
  ExplainFlags explanation;
  SelftestFlags selftest;
  int status = 0;

  [[nodiscard]] Device device() const { return device_name ? Device(*device_name) : Device(); }
};

// Adds an option whose text `accept` parses and stores, or refuses by returning false.
CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& form,
                        const std::string& help, const std::string& expected,
                        const std::function<bool(const std::string&)>& accept) {
  const auto parse = [=](const std::string& text) {
    if (!accept(text))
      throw CLI::ValidationError(name + " takes " + expected + ", not '" + text + "'");
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name(form);
}

template <class Number>
bool parse_number(std::string_view text, Number least, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() && number >= least;
}

template <class Integer>
CLI::Option* add_number(CLI::App& command, const std::string& name, Integer& number, int least,
                        const std::string& help) {
  return add_parsed(command, name, "N", help,
                    "a whole number from " + std::to_string(least) + " up",
                    [&number, least](const std::string& text) {
                      return parse_number<Integer>(text, least, number);
                    });
}

template <class Integer>
bool parse_list(std::string_view text, Integer least, std::vector<Integer>& numbers) {
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t comma = std::min(text.find(',', start), text.size());
    if (!parse_number(text.substr(start, comma - start), least, numbers.emplace_back()))
      return false;
    start = comma + 1;
  }
  return true;
}

template <class Value, class Target>
void add_choice(CLI::App& command, const std::string& name, Target& target,
                const std::vector<std::pair<std::string, Value>>& choices, const std::string& help,
                const std::string& form = "") {
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  add_parsed(command, name, form.empty() ? names : form, help, names,
             [&target, choices](const std::string& text) {
               const auto found =
                   std::ranges::find(choices, text, &std::pair<std::string, Value>::first);
               if (found != choices.end()) target = found->second;
               return found != choices.end();
             });
}

CLI::App& add_command(CLI::App& parent, Words& words, const std::string& name,
                      const std::string& help) {
  CLI::App& command = *parent.add_subcommand(name, help);
  const std::string forms = "auto|cpu|cuda|vulkan, with an optional :index";
  add_parsed(
      command, "--device", "NAME", forms + " (default: $RINGLET_DEVICE, else auto)", forms,
      [&words](const std::string& text) {
        // The last two are rightly spelled, so the library reports them as unavailable.
        const std::set<std::string> known{"auto", "cpu", "cuda", "vulkan", "opencl", "webgpu"};
        const std::size_t colon = text.find(':');
        int index = 0;
        words.device_name = text;
        return known.contains(text.substr(0, colon)) &&
               (colon == std::string::npos || parse_number(text.substr(colon + 1), 0, index));
      });
  return command;
}

void add_axes(CLI::App& command, std::vector<int>& axes, const std::string& help) {
  add_parsed(command, "--axes", "0,1", help, "different axis numbers with commas between",
             [&axes](const std::string& text) {
               return parse_list(text, std::numeric_limits<int>::min(), axes) &&
                      std::set(axes.begin(), axes.end()).size() == axes.size();
             });
}

void add_transform_flags(CLI::App& command, TransformFlags& flags, Transform family) {
  command.preparse_callback([&flags, family](std::size_t) { flags.family = family; });
  command.add_flag("--inverse", flags.inverse, "The inverse transform");
  if (family == Transform::fft) {
    command.add_flag("--real", flags.real,
                     "Real values to half a spectrum, or back with --inverse");
  } else {
    add_choice<int>(command, "--type", flags.type, {{"1", 1}, {"2", 2}, {"3", 3}, {"4", 4}},
                    "SciPy's type (default: 2)");
  }
  add_axes(command, flags.axes,
           "The axes to transform (default: all, or the last ones that --n covers)");
  // Options are handled in the order in which they were added, so the axes are known by now.
  add_parsed(command, "--n", "64,100", "The length along each axis: crops, or pads with zeros",
             "a length from 1 up for each of the axes, with commas between",
             [&flags](const std::string& text) {
               return parse_list<std::int64_t>(text, 1, flags.lengths) &&
                      (flags.axes.empty() || flags.axes.size() == flags.lengths.size());
             });
  add_choice<Norm>(
      command, "--norm", flags.norm,
      {{"backward", Norm::backward}, {"ortho", Norm::ortho}, {"forward", Norm::forward}},
      "Which direction is scaled (default: backward)");
}

void add_convolution_flags(CLI::App& command, ConvolutionSpec& spec, bool correlate) {
  using Mode = ConvolutionMode;
  command.preparse_callback([&spec, correlate](std::size_t) { spec.correlate = correlate; });
  add_choice<Mode>(command, "--mode", spec.mode,
                   {{"full", Mode::full},
                    {"same", Mode::same},
                    {"valid", Mode::valid},
                    {"circular", Mode::circular}},
                   "Which entries are kept (default: full)");
  add_axes(command, spec.axes, "The axes to slide along; the others broadcast (default: all)");
  if (correlate)
    command.add_flag("--normalize", spec.normalize, "Keep only the cross-power spectrum's phase");
}

void add_spectrogram_flags(CLI::App& command, SpectrogramFlags& flags) {
  add_number(command, "--window", flags.window, 1, "The samples in a frame (default: 400)");
  add_number(command, "--step", flags.step, 1, "The samples between frames (default: 160)");
  add_parsed(command, "--rate", "HZ", "Samples a second (default: the sound's own, else 1)",
             "a number from 1e-12 to 1e18", [&flags](const std::string& text) {
               return parse_number(text, 1e-12, flags.rate.emplace()) && *flags.rate <= 1e18;
             });
}

void add_register_flags(CLI::App& command, RegisterFlags& flags) {
  command.add_flag("--batch", flags.batch, "The first axis counts the pairs");
  command.add_flag("--whole-pixel", flags.whole_pixel,
                   "The plain whole-pixel peak, which is faster");
  const auto add_lengths = [&](const std::string& name, Shape& lengths, std::int64_t least,
                               const std::string& help) {
    return add_parsed(
        command, name, "N[,N...]", help,
        "whole numbers from " + std::to_string(least) + " up, with commas between",
        [&lengths, least](const std::string& text) { return parse_list(text, least, lengths); });
  };
  add_lengths("--max-shift", flags.max_shift, 0,
              "The largest shift to look for, along all axes or each");
  add_lengths("--window", flags.window, 1, "Find a motion field, with windows of this size");
  add_lengths("--step", flags.step, 1, "The distance between windows (default: half a window)")
      ->needs("--window");
}

void add_shape(CLI::App& command, const std::string& name, Shape& shape, const std::string& help) {
  add_parsed(command, name, "1000,64", help, "lengths with commas between",
             [&shape](const std::string& text) { return parse_list<std::int64_t>(text, 0, shape); })
      ->required();
}

void add_explain_flags(CLI::App& command, ExplainFlags& flags, Purpose purpose = Purpose::explain) {
  add_shape(command, "--shape", flags.shape, "The input's shape");
  std::vector<std::pair<std::string, DType>> dtypes;
  for (int number = 0; number <= static_cast<int>(DType::uint64); ++number) {
    dtypes.emplace_back(name_of(static_cast<DType>(number)), static_cast<DType>(number));
  }
  add_choice(command, "--dtype", flags.dtype, dtypes,
             "The input's type (default: complex64 or float32)", "TYPE");
  if (purpose == Purpose::tune) {
    add_parsed(command, "--seconds", "S", "The time that tuning may take (default: 10)",
               "a number from 0.001 up", [&flags](const std::string& text) {
                 return parse_number(text, 0.001, flags.seconds);
               });
  }
  if (purpose != Purpose::explain) return;
  command.add_flag("--code", flags.options.code, "Add each kernel's PTX or SPIR-V");
  command.add_flag("--ir", flags.options.ir, "Add each kernel's intermediate form");
  add_parsed(command, "--profile", "NAME",
             "Plan for a GPU that need not be present, such as hopper-cuda", "a profile's name",
             [&flags](const std::string& text) { return !(flags.profile = text).empty(); })
      ->excludes("--device");
}

struct TransformCommand {
  const char* name;
  Transform family;
  const char* help;
};

constexpr std::array<TransformCommand, 3> transform_commands{{
    {"fft", Transform::fft, "Fourier transform"},
    {"dct", Transform::dct, "Cosine transform"},
    {"dst", Transform::dst, "Sine transform"},
}};

struct ConvolutionCommand {
  const char* name;
  bool correlate;
  const char* help;
};

constexpr std::array<ConvolutionCommand, 2> convolution_commands{{
    {"convolve", false, "Convolution with a kernel"},
    {"correlate", true, "Cross-correlation with a kernel"},
}};

void add_devices(CLI::App& program, Words& words) {
  CLI::App& command = add_command(program, words, "devices", "List this machine's devices");
  add_choice<Format>(command, "--format", words.format,
                     {{"table", Format::table}, {"json", Format::json}}, "(default: table)");
  command.callback([&words] {
    print_devices(words.device_name ? std::optional(words.device()) : std::nullopt, words.format);
  });
}

void add_transforms(CLI::App& program, Words& words) {
  for (const TransformCommand& entry : transform_commands) {
    CLI::App& command = add_command(program, words, entry.name, entry.help);
    command.add_option("IN", words.first_path, "A .npy array, a PNG picture or sound")->required();
    command.add_option("OUT", words.second_path, "The .npy file to write")->required();
    add_transform_flags(command, words.transform, entry.family);
    command.callback([&words] {
      transform_file(words.transform, words.first_path, words.second_path, words.device());
    });
  }
}

void add_convolutions(CLI::App& program, Words& words) {
  for (const ConvolutionCommand& entry : convolution_commands) {
    CLI::App& command = add_command(program, words, entry.name, entry.help);
    command.add_option("IN", words.first_path, "A .npy array, a PNG picture or sound")->required();
    command.add_option("KERNEL", words.second_path, "Likewise")->required();
    command.add_option("OUT", words.third_path, "The .npy file to write")->required();
    add_convolution_flags(command, words.convolution, entry.correlate);
    command.callback([&words] {
      convolve_files(words.convolution, words.first_path, words.second_path, words.third_path,
                     words.device());
    });
  }
}

void add_spectrogram(CLI::App& program, Words& words) {
  CLI::App& command = add_command(program, words, "spectrogram", "Power over time and frequency");
  command.add_option("IN", words.first_path, "Sound, or a .npy array with time last")->required();
  command.add_option("OUT", words.second_path, "The .npy file or .png picture to write")
      ->required();
  add_spectrogram_flags(command, words.spectrogram);
  command.callback([&words] {
    spectrogram_file(words.spectrogram, words.first_path, words.second_path, words.device());
  });
}

void add_register(CLI::App& program, Words& words) {
  CLI::App& command =
      add_command(program, words, "register", "Find the shift between signals, images or volumes");
  command.add_option("REFERENCE", words.first_path, "A PNG picture or a .npy array")->required();
  command.add_option("MOVED", words.second_path, "The same scene, shifted")->required();
  add_register_flags(command, words.registration);
  command
      .add_option("--plot", words.registration.plot_path,
                  "Draw the field as arrows over the picture")
      ->type_name("OUT.png")
      ->needs("--window")
      ->excludes("--batch");
  add_choice<Format>(command, "--format", words.format,
                     {{"table", Format::table}, {"csv", Format::csv}, {"json", Format::json}},
                     "(default: table)");
  command.callback([&words] {
    register_files(words.registration, words.first_path, words.second_path, words.format,
                   words.device());
  });
}

void add_sort(CLI::App& program, Words& words) {
  CLI::App& command = add_command(program, words, "sort", "Stable sort, along the last axis");
  SortFlags& flags = words.sort;
  command.add_option("KEYS", words.first_path, "A .npy array of integers or reals")->required();
  command.add_option("OUT", words.second_path, "The .npy file to write")->required();
  command.add_flag("--descending", flags.descending, "The largest first, after any NaNs");
  add_parsed(command, "--axis", "N", "The axis to sort along (default: -1)", "an axis number",
             [&flags](const std::string& text) {
               return parse_number(text, std::numeric_limits<int>::min(), flags.axis);
             });
  CLI::Option* values =
      command.add_option("--values", flags.values_path, "A .npy array that moves with the keys");
  CLI::Option* sorted =
      command.add_option("--values-out", flags.values_output_path, "The .npy file to write it to");
  values->type_name("IN")->needs(sorted->type_name("OUT")->needs(values));
  command.callback(
      [&words] { sort_file(words.sort, words.first_path, words.second_path, words.device()); });
}

// A command whose sub-commands are jobs, each given by its shape.
CLI::App& add_jobs(CLI::App& program, Words& words, Purpose purpose, const std::string& name,
                   const std::string& help) {
  CLI::App& parent = *program.add_subcommand(name, help);
  ExplainFlags& how = words.explanation;
  parent.require_subcommand(1)->preparse_callback(
      [&how, purpose](std::size_t) { how.purpose = purpose; });
  const auto add_job = [&](const char* job, const char* meaning) -> CLI::App& {
    CLI::App& command = add_command(parent, words, job, meaning);
    add_explain_flags(command, how, purpose);
    return command;
  };
  for (const TransformCommand& entry : transform_commands) {
    CLI::App& command = add_job(entry.name, entry.help);
    add_transform_flags(command, words.transform, entry.family);
    if (purpose != Purpose::bench) command.add_flag("--in-place", how.in_place, "Over the input");
    command.callback([&] { explain_transform(words.transform, how, words.device()); });
  }
  CLI::App& images = add_job("register", "Registration");
  add_register_flags(images, words.registration);
  images.add_flag("--one-reference", how.one_reference, "One reference serves the whole batch")
      ->needs("--batch");
  images.callback([&] { explain_registration(words.registration, how, words.device()); });
  for (const ConvolutionCommand& entry : convolution_commands) {
    CLI::App& command = add_job(entry.name, entry.help);
    add_shape(command, "--kernel", how.kernel_shape, "The kernel's shape");
    add_convolution_flags(command, words.convolution, entry.correlate);
    command.callback([&] { explain_convolution(words.convolution, how, words.device()); });
  }
  CLI::App& sound = add_job("spectrogram", "Power over time and frequency");
  add_spectrogram_flags(sound, words.spectrogram);
  sound.callback([&] { explain_spectrogram(words.spectrogram, how, words.device()); });
  return parent;
}

void add_explain(CLI::App& program, Words& words) {
  CLI::App& explain = add_jobs(program, words, Purpose::explain, "explain",
                               "Show a job's passes, memory traffic and code");
  CLI::App& sort = add_command(explain, words, "sort", "Sort");
  add_explain_flags(sort, words.explanation);
  sort.add_flag("--descending", words.sort.descending, "The largest first");
  add_number(sort, "--value-bytes", words.sort.value_bytes, 1, "Each key has a value of this size");
  sort.callback([&words] { explain_sort(words.sort, words.explanation, words.device()); });
  add_jobs(program, words, Purpose::tune, "tune", "Time a job's schedules, and save the fastest");
  add_jobs(program, words, Purpose::bench, "bench", "Time a job on random data");
}

void add_selftest(CLI::App& program, Words& words) {
  CLI::App& command =
      add_command(program, words, "selftest", "Check a device against a high-precision reference");
  SelftestFlags& flags = words.selftest;
  add_number(command, "--seed", flags.seed, 0, "Chooses the cases and their values (default: 1)");
  add_number(command, "--cases", flags.cases, 1,
             "This many transforms (default: 200, and 40 sorts)");
  add_number(command, "--sorts", flags.sorts, 1, "This many sorts");
  command.add_flag("--full", flags.full, "Every case")->excludes("--cases", "--sorts");
  add_parsed(command, "--shard", "I/N", "Only the I-th of N equal parts", "I/N, such as 1/4",
             [&flags](const std::string& text) {
               const std::size_t slash = text.find('/');
               return slash != std::string::npos &&
                      parse_number<std::int64_t>(text.substr(0, slash), 0, flags.shard) &&
                      parse_number<std::int64_t>(text.substr(slash + 1), 1, flags.shards) &&
                      flags.shard <= flags.shards;
             });
  add_parsed(command, "--case", "NAME", "Only this case", "a case's name, such as random:17",
             [&flags](const std::string& text) {
               if (text.starts_with("sort:")) {
                 return parse_number<std::int64_t>(text.substr(5), 0, flags.only_sort.emplace());
               }
               return (flags.only = conformance::parse_case_id(text)).has_value();
             })
      ->excludes("--cases", "--sorts", "--full", "--shard");
  add_number(command, "--jobs", flags.jobs, 1, "Cases at a time (default: one for each core)");
  command.add_flag("--verbose", flags.verbose, "Name each case as it starts");
  command.callback(
      [&words] { words.status = run_selftest(words.selftest, words.device()) ? 0 : job_failed; });
}

std::string usage_message(const CLI::App* program, const CLI::Error& error) {
  std::string name = "ringlet";
  const CLI::App* command = program;
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    name += " " + command->get_name();
  }
  std::string cause = error.what();
  if (command->get_require_subcommand_min() > 0) {
    const std::vector<std::string> rest = command->remaining();
    cause = rest.empty() ? "name one of:" : "'" + rest.front() + "' is not one of:";
    for (const CLI::App* choice : command->get_subcommands({})) cause += " " + choice->get_name();
  }
  return name + ": " + cause + "\nSee '" + name + " --help'.\n";
}

int run(int count, char** arguments) {
  Words words;
  CLI::App program("Fourier transforms, image registration and sorting on any GPU or the CPU.",
                   "ringlet");
  program.set_version_flag("--version", "ringlet " + std::string(version()));
  program.failure_message(usage_message);
  program.require_subcommand(1);
  for (const auto add : {add_devices, add_transforms, add_convolutions, add_spectrogram,
                         add_register, add_sort, add_explain, add_selftest}) {
    add(program, words);
  }
  try {
    program.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : wrong_usage;
  }
  if (!std::cout.flush()) throw std::runtime_error("cannot write to the standard output");
  return words.status;
}

}  // namespace
}  // namespace ringlet::cli

int main(int count, char** arguments) {
  try {
    return ringlet::cli::run(count, arguments);
  } catch (const std::bad_alloc&) {
    std::cerr << "ringlet: out of memory. Use a smaller array or shorter lengths.\n";
  } catch (const std::exception& error) {
    std::cerr << "ringlet: " << error.what() << "\n";
  }
  return ringlet::cli::job_failed;
}
