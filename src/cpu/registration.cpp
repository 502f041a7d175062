// Registration on the CPU: the loop of math/registration.hpp around planned transforms.
#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "cpu/job.hpp"
#include "cpu/registration_loops.hpp"
#include "cpu/thread_memory.hpp"
#include "cpu/thread_pool.hpp"

namespace ringlet::cpu {
namespace {

namespace method = math::registration;

constexpr std::int64_t cache_line = 64;
// Up to this size each thread works on a pair of its own, in memory of its own.
constexpr std::int64_t most_private_bytes = std::int64_t{4} << 20;

using Strength = method::Strength<float>;
using NewtonSums = method::NewtonSums<float>;
using Lengths = method::PerAxis<std::int64_t>;

// Planes, rows and columns cut into tiles.
class TileGrid {
 public:
  explicit TileGrid(const Lengths& lengths)
      : planes_(lengths[0]),
        rows_(lengths[1]),
        columns_(lengths[2]),
        down_(divide_up(rows_, PairTile::max_rows)),
        across_(divide_up(columns_, PairTile::max_columns)) {}

  [[nodiscard]] std::int64_t size() const { return planes_ * down_ * across_; }
  [[nodiscard]] std::int64_t tile_points() const { return planes_ * rows_ * columns_ / size(); }
  PairTile operator[](std::int64_t index) const {
    const std::int64_t row = index / across_ % down_ * PairTile::max_rows;
    const std::int64_t column = index % across_ * PairTile::max_columns;
    return {index / across_ / down_, row, column,
            static_cast<int>(std::min<std::int64_t>(PairTile::max_rows, rows_ - row)),
            static_cast<int>(std::min<std::int64_t>(PairTile::max_columns, columns_ - column))};
  }

 private:
  std::int64_t planes_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t down_;
  std::int64_t across_;
};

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

TransformProblem forward_problem(const method::Frame& frame) {
  const std::int64_t padded = frame[method::last_axis].padded;
  TransformProblem problem{.axes =
                               leading_axes(frame, frame.first, PairState::spectrum_pitch(padded))};
  problem.axes.push_back({padded, padded, 1, 1});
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

TransformProblem inverse_rows_problem(const method::Frame& frame) {
  const std::int64_t padded = frame[method::last_axis].padded;
  const std::int64_t pitch = PairState::half_pitch(padded);
  const std::int64_t rows = frame.points() / padded;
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
        pool_(pool),
        forward_(plan(forward_problem(frame_), {pool})),
        inverse_columns_(plan(inverse_columns_problem(frame_), {pool})),
        inverse_rows_(plan(inverse_rows_problem(frame_), {pool})) {
    const auto reserve = [this](std::int64_t bytes) {
      return std::exchange(work_bytes_, work_bytes_ + round_up(bytes, cache_line));
    };
    spectrum_at_ =
        reserve(sizeof(float) * (floats(PairState::spectrum_pitch) + 2 * PairState::guard_floats));
    whitened_at_ =
        reserve(sizeof(float) * (floats(PairState::half_pitch) + PairState::guard_floats));
    results_at_ = reserve(sizeof(TileResult) * padded_.size());
    transform_scratch_at_ =
        reserve(std::max({forward_->scratch_bytes(), inverse_columns_->scratch_bytes(),
                          inverse_rows_->scratch_bytes()}));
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
        ": normalize, window, forward transform, cross-power\n", forward_->explain(),
        "the first round only: inverse transform, peak search\n", inverse_columns_->explain(),
        inverse_rows_->explain());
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
            reinterpret_cast<float*>(work + whitened_at_)};
  }

  // The results last until the next call.
  std::span<const TileResult> over(const TileGrid& grid, TileLoop loop, const PairState& pair,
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
    const auto parts = over(pixels_, loops_.sum_pixels, pair, work);
    pair.normalization =
        method::normalize(total<Sums>(parts, 0), total<Sums>(parts, std::tuple_size_v<Sums>));
    over(padded_, loops_.window, pair, work);
    transform(*forward_, pair.spectrum, pair.spectrum, work);
  }

  method::Estimate<float> search(const PairState& pair, const Strength& strength,
                                 std::byte* work) const {
    float* surface = pair.surface_row(0, 0);
    transform(*inverse_columns_, pair.whitened, surface, work);
    transform(*inverse_rows_, surface, surface, work);
    const TileResult peak = highest(over(padded_, loops_.find_peak, pair, work));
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
    const auto strength = total<Strength>(over(bins_, loops_.whiten, pair, work), 0);
    method::Estimate<float> estimate = search(pair, strength, work);
    if (!problem_.subpixel) return estimate;
    pair.start = estimate.shift;
    estimate = refine(pair, strength, over(bins_, loops_.sum_whitened, pair, work));
    while (estimate.again > 0) {
      pair.round += 1;
      pair.start = pair.windowed_at = estimate.shift;
      make_spectrum(pair, work);
      const auto parts = over(bins_, loops_.sum_bins, pair, work);
      estimate = refine(pair, total<Strength>(parts, std::tuple_size_v<NewtonSums>), parts);
    }
    return estimate;
  }

  RegistrationProblem problem_;
  method::Frame frame_;
  TileGrid pixels_;
  TileGrid padded_;
  TileGrid bins_;
  std::shared_ptr<ThreadPool> pool_;
  std::unique_ptr<Job> forward_;
  std::unique_ptr<Job> inverse_columns_;
  std::unique_ptr<Job> inverse_rows_;
  RegistrationLoops loops_ = registration_loops(frame_);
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
