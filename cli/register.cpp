// `register`.
#include "cli/job.hpp"
#include "cli/motion_plot.hpp"
#include "cli/report.hpp"

namespace ringlet::cli {
namespace {

struct Flags {
  RegistrationSpec settings;
  bool whole_pixel = false;
  bool one_reference = false;
  std::optional<std::string> plot_path;
  Format format = Format::table;

  [[nodiscard]] RegistrationSpec spec(const Layout& reference, const Layout& moved) const {
    RegistrationSpec spec = settings;
    spec.reference = reference;
    spec.moved = moved;
    spec.subpixel = !whole_pixel;
    return spec;
  }
};

Flags& add_flags(Command command) {
  auto& flags = command.make<Flags>();
  RegistrationSpec& spec = flags.settings;
  command.add_flag("--batch", spec.batch, "The first axis counts the pairs");
  command.add_flag("--whole-pixel", flags.whole_pixel,
                   "The plain whole-pixel peak, which is faster");
  command.add_numbers("--max-shift", "N[,N...]", spec.max_shift, 0,
                      "The largest shift to look for, along all axes or each");
  command.add_numbers("--window", "N[,N...]", spec.window, 1,
                      "Find a motion field, with windows of this size");
  command
      .add_numbers("--step", "N[,N...]", spec.step, 1,
                   "The distance between windows (default: half a window)")
      .needs("--window");
  return flags;
}

// Registration works in float32, so a wider copy would gain nothing.
Input images_from(const StoredArray& stored) {
  if (stored.type.kind == NumberKind::complex) {
    refuse(stored.name + " is complex, but pixels are real. Save its magnitude or its real part");
  }
  const std::optional<DType> own = dtype_for(stored.type);
  const bool taken = own == DType::uint8 || own == DType::uint16 || own == DType::float64;
  return {stored, taken ? *own : DType::float32};
}

void check_rank(const StoredArray& moved, const Flags& flags) {
  const std::size_t axes = moved.shape.size();
  const std::size_t rank = axes - (flags.settings.batch ? 1 : 0);
  const std::string has =
      moved.name + " has " + std::to_string(axes) + (axes == 1 ? " axis" : " axes");
  if (rank < 1 || rank > 3) refuse(has + ". Give 1 to 3, or one more before them with --batch");
  if (flags.plot_path && rank != 2)
    refuse(has + ", but --plot draws only on pictures, which have 2");
}

void register_files(const Flags& flags, const FileJob& job) {
  // A result, as a structure and as the text of its row.
  constexpr double report_bytes = 512;
  if (flags.plot_path && is_standard_output(*flags.plot_path)) {
    throw UsageError("the results go to the standard output, so --plot needs a file");
  }
  if (flags.plot_path) {
    require_png_name(*flags.plot_path);
    check_writable(*flags.plot_path);
  }
  const std::vector<StoredArray> stored = job.read({job.input_path, job.second_path});
  const std::vector<Input> inputs{images_from(stored.front()), images_from(stored.back())};
  check_rank(stored.back(), flags);
  const RegistrationSpec spec = flags.spec(inputs.front().layout, inputs.back().layout);
  const SharedBytes rows = job.run(inputs, 0, [&](const Device& device) {
    Plan plan = plan_registration(spec, device);
    const Layout& layout = plan.arguments().back().layout;
    const std::int64_t count = layout.size() / layout.shape.back();
    require_memory(report_bytes * static_cast<double>(count), "this job's report");
    return plan;
  });
  const std::vector<Registration> results = read_registrations(
      spec, {reinterpret_cast<const float*>(rows.bytes.data()), rows.bytes.size() / sizeof(float)});
  if (flags.plot_path)
    plot_motion(stored.front(), spec.window, results).write_png(*flags.plot_path);
  print_registrations(results, spec, flags.format);
}

}  // namespace

void add_register(Command program) {
  Command command =
      program.add_command("register", "Find the shift between signals, images or volumes");
  auto& job = command.make<FileJob>();
  command.add_path("REFERENCE", job.input_path, any_input);
  command.add_path("MOVED", job.second_path, "The same scene, shifted");
  Flags& flags = add_flags(command);
  command
      .add_path("--plot", "OUT.png", flags.plot_path, "Draw the field as arrows over the picture")
      .needs("--window")
      .excludes("--batch");
  command.add_enumerator("--format", {"table", "csv", "json"}, "(default: table)", flags.format);
  job.add_input_flags(command);
  command.on_run([&] { register_files(flags, job); });
}

void add_shaped_register(Command group, Purpose purpose) {
  Command command = group.add_command("register", "Registration");
  auto& job = command.make<ShapedJob>();
  job.add_flags(command, purpose);
  Flags& flags = add_flags(command);
  command.add_flag("--one-reference", flags.one_reference, "One reference serves the whole batch")
      .needs("--batch");
  command.on_run([&] {
    const Layout images{job.dtype.value_or(DType::float32), job.shape};
    RegistrationSpec spec = flags.spec(images, images);
    if (flags.one_reference) spec.reference.shape.front() = 1;
    job.act_on(spec, plan_registration);
  });
}

}  // namespace ringlet::cli
