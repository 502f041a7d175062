// `ringlet register`.
#include <stdexcept>

#include "cli/array_file.hpp"
#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/report.hpp"

namespace ringlet::cli {
namespace {

LoadedArray load_images(const std::string& path) {
  const StoredArray stored = read_array(path);
  if (stored.type.kind == NumberKind::complex) {
    throw std::runtime_error(
        "'" + path + "' is complex, but pixels are real. Save its magnitude or its real part.");
  }
  // Registration works in float32, so a wider copy would gain nothing.
  const DType own = dtype_for(stored.type).value_or(DType::float32);
  return load_as(stored, own == DType::float16 ? DType::float32 : own);
}

}  // namespace

void register_files(const RegisterFlags& flags, const std::string& reference_path,
                    const std::string& moved_path, Format format, const Device& device) {
  const LoadedArray reference = load_images(reference_path);
  const LoadedArray moved = load_images(moved_path);
  if (const std::size_t rank = moved.layout.shape.size(); rank != (flags.batch ? 3 : 2)) {
    throw std::runtime_error("'" + moved_path + "' has " + std::to_string(rank) +
                             (rank == 1 ? " axis" : " axes") +
                             ". Give (rows, columns), or (pairs, rows, columns) with --batch.");
  }
  const Plan plan =
      plan_registration({reference.layout, moved.layout, flags.batch, !flags.whole_pixel}, device);
  std::vector<float> rows(plan.arguments().back().layout.size());
  ProgressBar bar;
  plan.run({reference.for_reading(), moved.for_reading(), rows}, bar.run_options());
  bar.erase();

  std::vector<Registration> results;
  for (std::size_t at = 0; at < rows.size(); at += 4) {
    results.push_back({{rows[at], rows[at + 1]}, rows[at + 2], rows[at + 3] != 0});
  }
  print_registrations(results, flags.batch, format);
}

}  // namespace ringlet::cli
