// Registration on the CPU: the loop of math/registration.hpp around planned transforms.
#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "cpu/job.hpp"
#include "cpu/memory.hpp"
#include "cpu/registration_loops.hpp"
#include "cpu/thread_memory.hpp"
#include "cpu/thread_pool.hpp"

namespace ringlet::cpu {
namespace {

namespace method = math::registration;

// Up to this size each thread works on a pair of its own, in memory of its own.
constexpr std::int64_t most_private_bytes = std::int64_t{4} << 20;

using Strength = method::Strength<float>;
using NewtonSums = method::NewtonSums<float>;
using Lengths = method::PerAxis<std::int64_t>;

// The axes from `first` to before the last, for rows that are `pitch` apart.
std::vector<Axis> leading_axes(const method::Frame& frame, int first, std::int64_t pitch) {
  std::vector<Axis> axes;
  for (int axis = method::last_axis - 1; axis >= first; --axis) {
    const std::int64_t length = frame[axis].padded;
    axes.insert(axes.begin(), {length, length, pitch, pitch});
    pitch *= length;
  }
  return axes;
}

// Whether rows are transformed as they are windowed, which saves a trip to the second cache.
bool has_strips(const method::Frame& frame) {
  constexpr std::int64_t nearest_cache_points = 4096;
  return frame.points() > nearest_cache_points && frame[2].padded <= PairTile::max_columns &&
         frame[1].padded % PairTile::strip_rows == 0;
}

TransformProblem strip_problem(const method::Frame& frame) {
  constexpr int rows = PairTile::strip_rows;
  const std::int64_t padded = frame[method::last_axis].padded;
  return {.output = {.argument = 1},
          .axes = {{padded, padded, 1, 1}},
          .batch = {{rows, rows, padded, PairState::spectrum_pitch(padded)}}};
}

// What is left to do after the window.
TransformProblem forward_problem(const method::Frame& frame) {
  const std::int64_t padded = frame[method::last_axis].padded;
  TransformProblem problem{.axes =
                               leading_axes(frame, frame.first, PairState::spectrum_pitch(padded))};
  (has_strips(frame) ? problem.batch : problem.axes).push_back({padded, padded, 1, 1});
  return problem;
}

// The inverse has two parts, so that the first can leave its input for the Newton sums.
TransformProblem inverse_columns_problem(const method::Frame& frame) {
  const std::int64_t padded = frame[method::last_axis].padded;
  const int first = std::min(frame.first, method::last_axis - 1);
  return {.kind = TransformKind::backward,
          .output = {.argument = 1},
          .axes = leading_axes(frame, first, PairState::half_pitch(padded)),
          .batch = {{padded / 2 + 1, padded / 2 + 1, 1, 1}}};
}

TransformProblem inverse_rows_problem(const method::Frame& frame, std::int64_t rows) {
  const std::int64_t padded = frame[method::last_axis].padded;
  const std::int64_t pitch = PairState::half_pitch(padded);
  TransformProblem problem{.kind = TransformKind::complex_to_real,
                           .output = {.form = Form::real},
                           .axes = {{padded, padded / 2 + 1, 1, 1}}};
  if (rows > 1) problem.batch = {{rows, rows, pitch, 2 * pitch}};
  return problem;
}

std::string sides(const Lengths& lengths, std::size_t rank) {
  std::string text;
  for (std::size_t axis = lengths.size() - rank; axis < lengths.size(); ++axis) {
    text += concat(text.empty() ? "" : " x ", lengths[axis]);
  }
  return text;
}

// Adds in double and in one order, whichever threads made the parts.
template <class Sums>
Sums total(std::span<const TileResult> parts, std::size_t first) {
  Sums sums{};
  for (std::size_t index = 0; index < sums.size(); ++index) {
    double sum = 0;
    for (const TileResult& part : parts) sum += part[first + index];
    sums[index] = static_cast<float>(sum);
  }
  return sums;
}

// Among equals, the first in C order.
TileResult highest(std::span<const TileResult> peaks) {
  return *std::min_element(peaks.begin(), peaks.end(), [](const auto& a, const auto& b) {
    return std::tie(b[0], a[1], a[2], a[3]) < std::tie(a[0], b[1], b[2], b[3]);
  });
}

std::byte* aligned(std::byte* memory) {
  return memory + (-reinterpret_cast<std::uintptr_t>(memory) % cache_line);
}

class RegistrationJob final : public Job {
 public:
  RegistrationJob(const RegistrationProblem& problem, const std::shared_ptr<ThreadPool>& pool)
      : problem_(problem),
        frame_(problem),
        pixels_(frame_.lengths()),
        padded_(frame_.padded()),
        bins_(frame_.half_spectrum()),
        strips_(frame_.padded(), PairTile::strip_rows, frame_[2].padded),
        pool_(pool),
        windowed_rows_(has_strips(frame_) ? plan(strip_problem(frame_), {}) : nullptr),
        forward_(plan(forward_problem(frame_), {pool})),
        inverse_columns_(plan(inverse_columns_problem(frame_), {pool})),
        inverse_rows_(plan(inverse_rows_problem(frame_, strips_[0].rows), {pool})),
        inverse_last_rows_(
            plan(inverse_rows_problem(frame_, strips_[strips_.size() - 1].rows), {pool})) {
    ensure(!windowed_rows_ || windowed_rows_->scratch_bytes() == 0, "a strip to need no scratch");
    const auto reserve = [this](std::int64_t bytes) {
      return std::exchange(work_bytes_, work_bytes_ + round_up(bytes, cache_line));
    };
    spectrum_at_ =
        reserve(sizeof(float) * (floats(PairState::spectrum_pitch) + 2 * PairState::guard_floats));
    whitened_at_ =
        reserve(sizeof(float) * (floats(PairState::half_pitch) + PairState::guard_floats));
    results_at_ = reserve(sizeof(TileResult) * std::max(padded_.size(), strips_.size()));
    transform_scratch_at_ = reserve(std::max(
        {forward_->scratch_bytes(), inverse_columns_->scratch_bytes(), rows_scratch_bytes()}));
    reserve(cache_line);  // Room to align the start.
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return work_bytes_ > most_private_bytes ? work_bytes_ : 0;
  }

  [[nodiscard]] std::string explain() const override {
    return concat(
        "registration of ", problem_.pairs(), " pair(s) of ",
        sides(frame_.lengths(), problem_.shape.size()), ", padded to ",
        sides(frame_.padded(), problem_.shape.size()), ", ",
        shares_pairs() ? "a pair to a thread" : "one pair at a time", ", in ", work_bytes_,
        " bytes a pair\n",
        problem_.subpixel ? concat("each of up to ", method::max_rounds, " rounds") : "one round",
        ": normalize, window, forward transform, cross-power\n",
        windowed_rows_ ? "as each strip is windowed: " + windowed_rows_->explain() : "",
        forward_->explain(), "the first round only: inverse transform, peak search\n",
        inverse_columns_->explain(),
        "for each strip that could hold the peak: ", inverse_rows_->explain());
  }

  void run(std::span<std::byte* const> arguments, std::byte* scratch) const override {
    const auto run_pairs = [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
      std::byte* work =
          aligned(scratch_bytes() > 0 ? scratch : thread_memory(Purpose::spectra, work_bytes_));
      for (std::int64_t index = begin; index < end; ++index) {
        const auto row = method::result_row(find_shift(start_pair(arguments, index, work), work));
        std::copy(row.end() - problem_.result_floats(), row.end(),
                  reinterpret_cast<float*>(arguments[2]) + index * problem_.result_floats());
      }
    };
    parallel_for(shares_pairs() ? pool_.get() : nullptr, problem_.pairs(), 3 * frame_.points(),
                 run_pairs);
  }

 private:
  [[nodiscard]] std::int64_t floats(std::int64_t (*pitch)(std::int64_t)) const {
    return 2 * frame_[0].padded * frame_[1].padded * pitch(frame_[2].padded);
  }

  [[nodiscard]] std::int64_t rows_scratch_bytes() const {
    return std::max(inverse_rows_->scratch_bytes(), inverse_last_rows_->scratch_bytes());
  }

  // Otherwise the threads share the work within each pair.
  [[nodiscard]] bool shares_pairs() const { return scratch_bytes() == 0 && problem_.pairs() > 1; }

  PairState start_pair(std::span<std::byte* const> arguments, std::int64_t index,
                       std::byte* work) const {
    const auto image = [&](const ImageStack& stack, const std::byte* memory) {
      const std::int64_t start = stack.offset + start_of_pair(stack, problem_.batch, index);
      return PairState::Image{stack.scalar, memory + start * bytes_of(stack.scalar),
                              method::on_all_axes(stack.strides, 0)};
    };
    float* spectrum = reinterpret_cast<float*>(work + spectrum_at_) + PairState::guard_floats;
    std::fill_n(spectrum - PairState::guard_floats, PairState::guard_floats, 0.0F);
    std::fill_n(spectrum + floats(PairState::spectrum_pitch), PairState::guard_floats, 0.0F);
    return {frame_,
            {image(problem_.reference, arguments[0]), image(problem_.moved, arguments[1])},
            spectrum,
            reinterpret_cast<float*>(work + whitened_at_),
            windowed_rows_.get()};
  }

  // The results last until the next call.
  std::span<TileResult> over(const TileGrid& grid, TileLoop loop, const PairState& pair,
                             std::byte* work) const {
    auto* results = reinterpret_cast<TileResult*>(work + results_at_);
    parallel_for(pool_.get(), grid.size(), grid.tile_points(),
                 [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                   for (auto tile = begin; tile < end; ++tile)
                     results[tile] = loop(pair, grid[tile]);
                 });
    return {results, static_cast<std::size_t>(grid.size())};
  }

  void transform(const Job& job, float* from, float* to, std::byte* work) const {
    const std::array arguments{reinterpret_cast<std::byte*>(from),
                               reinterpret_cast<std::byte*>(to)};
    job.run(arguments, work + transform_scratch_at_);
  }

  void make_spectrum(PairState& pair, std::byte* work) const {
    using Sums = method::PixelSums<float>;
    const auto parts = over(pixels_, pixel_loops_.sum_pixels, pair, work);
    pair.normalization =
        method::normalize(total<Sums>(parts, 0), total<Sums>(parts, std::tuple_size_v<Sums>));
    over(padded_, pixel_loops_.window, pair, work);
    transform(*forward_, pair.spectrum, pair.spectrum, work);
  }

  TileResult peak_of(const PairState& pair, const PairTile& strip, std::byte* work) const {
    float* rows = pair.surface_row(strip.plane, strip.row);
    transform(strip.rows == strips_[0].rows ? *inverse_rows_ : *inverse_last_rows_, rows, rows,
              work);
    return pixel_loops_.find_peak(pair, strip);
  }

  // A clear peak is beyond the bound of most strips, whose rows then need no inverse transform. The
  // bound stays as their result, and is never the highest.
  TileResult highest_peak(const PairState& pair, std::byte* work) const {
    if (strips_.size() == 1) return peak_of(pair, strips_[0], work);
    const std::span<TileResult> peaks = over(strips_, pixel_loops_.bound_peak, pair, work);
    const std::int64_t likeliest = std::max_element(peaks.begin(), peaks.end()) - peaks.begin();
    peaks[likeliest] = peak_of(pair, strips_[likeliest], work);
    const float height = peaks[likeliest][0];
    parallel_for(rows_scratch_bytes() > 0 ? nullptr : pool_.get(), strips_.size(),
                 strips_.tile_points(), [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                   for (auto strip = begin; strip < end; ++strip) {
                     if (strip == likeliest || peaks[strip][0] < height) continue;
                     peaks[strip] = peak_of(pair, strips_[strip], work);
                   }
                 });
    return highest(peaks);
  }

  method::Estimate<float> search(const PairState& pair, const Strength& strength,
                                 std::byte* work) const {
    transform(*inverse_columns_, pair.whitened, pair.surface_row(0, 0), work);
    const TileResult peak = highest_peak(pair, work);
    return method::judge_peak(
        frame_, method::peak_shift<float>(frame_, {peak[1], peak[2], peak[3]}), peak[0], strength);
  }

  [[nodiscard]] method::Estimate<float> refine(const PairState& pair, const Strength& strength,
                                               std::span<const TileResult> parts) const {
    return method::refine(frame_, pair.round, pair.windowed_at, pair.start, strength,
                          total<NewtonSums>(parts, 0));
  }

  method::Estimate<float> find_shift(PairState pair, std::byte* work) const {
    make_spectrum(pair, work);
    const auto strength = total<Strength>(over(bins_, bin_loops_.whiten, pair, work), 0);
    method::Estimate<float> estimate = search(pair, strength, work);
    if (!problem_.subpixel) return estimate;
    pair.start = estimate.shift;
    estimate = refine(pair, strength, over(bins_, bin_loops_.sum_whitened, pair, work));
    while (estimate.again > 0) {
      pair.round += 1;
      pair.start = pair.windowed_at = estimate.shift;
      make_spectrum(pair, work);
      const auto parts = over(bins_, bin_loops_.sum_bins, pair, work);
      estimate = refine(pair, total<Strength>(parts, std::tuple_size_v<NewtonSums>), parts);
    }
    return estimate;
  }

  RegistrationProblem problem_;
  method::Frame frame_;
  TileGrid pixels_;
  TileGrid padded_;
  TileGrid bins_;
  TileGrid strips_;
  std::shared_ptr<ThreadPool> pool_;
  std::unique_ptr<Job> windowed_rows_;
  std::unique_ptr<Job> forward_;
  std::unique_ptr<Job> inverse_columns_;
  std::unique_ptr<Job> inverse_rows_;  // Of one strip.
  std::unique_ptr<Job> inverse_last_rows_;
  PixelLoops pixel_loops_ = pixel_loops();
  BinLoops bin_loops_ = bin_loops(frame_);
  // A pair's working memory, in bytes.
  std::int64_t work_bytes_ = 0;
  std::int64_t spectrum_at_ = 0;
  std::int64_t whitened_at_ = 0;
  std::int64_t results_at_ = 0;
  std::int64_t transform_scratch_at_ = 0;
};

}  // namespace

std::unique_ptr<Job> plan(const RegistrationProblem& problem, const Options& options) {
  auto job = std::make_unique<RegistrationJob>(problem, options.pool);
  if (options.max_scratch_bytes && job->scratch_bytes() > *options.max_scratch_bytes) {
    fail(ErrorCode::unsupported, "max_scratch_bytes is ", *options.max_scratch_bytes,
         ", but registering these images needs at least ", job->scratch_bytes(),
         " bytes of scratch. Raise it, or use smaller images.");
  }
  return job;
}

}  // namespace ringlet::cpu
