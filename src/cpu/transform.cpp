// A whole transform: one axis after another, on one chunk of the batch after another.
#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "cpu/axis.hpp"
#include "cpu/job.hpp"

namespace ringlet::cpu {
namespace {

// An axis this long is likely to be split, which costs no room if one of its ends is free.
constexpr std::int64_t long_axis = 4096;

// The axes in the order in which they are transformed. A real transform's halved axis is the one
// next to the real side. The longest goes first, where its output is free, or else last, where its
// input may be.
std::vector<Axis> ordered_axes(const TransformProblem& problem) {
  const bool real_input = problem.kind == TransformKind::real_to_complex;
  const bool real = real_input || problem.kind == TransformKind::complex_to_real;
  std::vector<Axis> axes(problem.axes.begin(), problem.axes.end() - (real ? 1 : 0));
  if (problem.kind != TransformKind::cosine && problem.kind != TransformKind::sine) {
    std::erase_if(axes, [](const Axis& axis) { return axis.length == 1; });
  }
  const std::int64_t way = real_input || problem.type == 3 ? 1 : -1;
  const auto rank = [&](const Axis& axis) {
    return std::pair(way * std::max(axis.length, long_axis), std::abs(axis.output_stride));
  };
  std::sort(axes.begin(), axes.end(),
            [&](const Axis& a, const Axis& b) { return rank(a) < rank(b); });
  if (real || axes.empty())
    axes.insert(real_input ? axes.begin() : axes.end(), problem.axes.back());
  return axes;
}

class Planner {
 public:
  Planner(const TransformProblem& problem, const Kernels& kernels)
      : problem_(problem),
        kernels_(kernels),
        axes_(ordered_axes(problem)),
        input_{Slot::input, problem.input.scalar, problem.input.form},
        output_{Slot::output, problem.output.scalar, problem.output.form},
        middle_(choose_middle()) {
    for (const Axis& axis : problem.batch) batch_.push_back(outer_loop(axis, axis.length));
    items_ = measure_items();
    const std::int64_t at_once = chunking(data_bytes()).units;
    for (std::size_t step = 0; step < axes_.size(); ++step) plan_axis(step, at_once);
  }

  [[nodiscard]] Tasks tasks(std::optional<std::int64_t> cap) const {
    std::int64_t for_lines = 0;
    for (const AxisPlan& plan : plans_) for_lines = std::max(for_lines, plan.least_scratch());
    const std::int64_t least = items_.least_scratch() + for_lines;
    if (cap && *cap < least) {
      fail(ErrorCode::unsupported, "max_scratch_bytes is ", *cap,
           ", but this transform needs at least ", least,
           " bytes of scratch on the CPU. Raise it to that, or leave it unset.");
    }
    const std::int64_t budget = std::max(least, std::min(data_bytes(), cap.value_or(data_bytes())));
    const Chunking chunks = chunking(budget - for_lines);
    const std::int64_t used = chunks.scratch_bytes();
    Tasks tasks;
    add_chunked(
        tasks, {batch_, Slot::input, Slot::output, chunks, middle_},
        [&](Tasks& body, const Loops& items) { add_axes(body, items, used, budget - used); });
    return tasks;
  }

 private:
  [[nodiscard]] bool is_last(std::size_t step) const { return step + 1 == axes_.size(); }

  // Where the data lie between axes.
  [[nodiscard]] Storage choose_middle() const {
    const bool real_output = problem_.kind == TransformKind::complex_to_real;
    if (axes_.size() == 1) return output_;
    if (output_.scalar == problem_.precision) {
      if (!real_output) return output_;
      // A row of padding has room for its reals, but perhaps not for its spectrum.
      const auto padded = [](const Axis& axis) { return axis.input_length < axis.length; };
      if (problem_.in_place() && std::none_of(axes_.begin(), axes_.end() - 1, padded))
        return input_;
    }
    const bool real = output_.form == Form::real && !real_output;
    return {Slot::work_array, problem_.precision, real ? Form::real : Form::interleaved};
  }

  [[nodiscard]] Loop outer_loop(const Axis& axis, std::int64_t length) const {
    return {length, axis.input_stride * problem_.input.element_bytes(),
            axis.output_stride * problem_.output.element_bytes()};
  }

  [[nodiscard]] TransformKind kind_at(std::size_t step) const {
    if (problem_.kind == TransformKind::real_to_complex && step > 0) return TransformKind::forward;
    if (problem_.kind == TransformKind::complex_to_real && !is_last(step)) {
      return TransformKind::backward;
    }
    return problem_.kind;
  }

  // The entries along an axis once `done` axes are transformed. Padding does not exist before then.
  [[nodiscard]] std::int64_t extent(std::size_t axis, std::size_t done) const {
    if (axis >= done) return axes_[axis].input_length;
    const bool halved = kind_at(axis) == TransformKind::real_to_complex;
    return halved ? axes_[axis].length / 2 + 1 : axes_[axis].length;
  }

  // A long last axis may use the work array between its passes, so it gets its full length there.
  [[nodiscard]] bool may_reuse_input(std::size_t step) const {
    return middle_.slot == Slot::work_array && is_last(step) && axes_[step].length > long_axis;
  }

  [[nodiscard]] std::int64_t middle_extent(std::size_t axis) const {
    if (!may_reuse_input(axis)) return extent(axis, axes_.size() - 1);
    const bool halved = kind_at(axis) == TransformKind::complex_to_real;
    return halved ? axes_[axis].length / 2 + 1 : axes_[axis].length;
  }

  [[nodiscard]] std::int64_t item_entries(std::size_t done) const {
    std::int64_t entries = 1;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) entries *= extent(axis, done);
    return entries;
  }

  [[nodiscard]] std::int64_t item_bytes(std::size_t done, Form form) const {
    return item_entries(done) * Storage{{}, problem_.precision, form}.entry_bytes();
  }

  // The larger side, in the working precision.
  [[nodiscard]] std::int64_t data_bytes() const {
    return iterations(batch_) *
           std::max(item_bytes(0, input_.form), item_bytes(axes_.size(), output_.form));
  }

  // Whether lines along `axis` lie next to enough others to fill most of a vector.
  [[nodiscard]] bool side_by_side(const Axis& axis) const {
    std::int64_t closer = 1;
    for (const auto* others : {&axes_, &problem_.batch}) {
      for (const Axis& other : *others) {
        if (std::abs(other.output_stride) < std::abs(axis.output_stride)) closer *= other.length;
      }
    }
    return closer > 1 && 2 * closer >= kernels_.lanes;
  }

  [[nodiscard]] Units measure_items() const {
    const bool interleaved =
        !batch_.empty() && std::all_of(axes_.begin(), axes_.end(), [&](const Axis& axis) {
          return std::abs(problem_.batch.back().output_stride) < std::abs(axis.output_stride);
        });
    std::int64_t bytes = Storage{{}, problem_.precision, middle_.form}.entry_bytes();
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) bytes *= middle_extent(axis);
    return {iterations(batch_), bytes, interleaved ? kernels_.lanes : 1,
            middle_.slot == Slot::work_array};
  }

  [[nodiscard]] Chunking chunking(std::int64_t scratch_budget) const {
    if (axes_.size() == 1) return {items_.count};
    return choose_chunking(items_, std::max(scratch_budget, items_.least_scratch()));
  }

  void plan_axis(std::size_t step, std::int64_t items) {
    Reduction line = reduce(problem_, kind_at(step), axes_[step]);
    if (is_last(step)) line.scale = problem_.scale;
    const Storage& in = step == 0 ? input_ : middle_;
    const Storage& out = is_last(step) ? output_ : middle_;
    const bool shared =
        in.slot == out.slot ||
        (problem_.in_place() && in.slot != Slot::work_array && out.slot != Slot::work_array);
    const Lines lines{items * (item_entries(step) / extent(step, step)), side_by_side(axes_[step])};
    plans_.emplace_back(
        kernels_, line, lines,
        FreeEnds{may_reuse_input(step), !shared && out.scalar == problem_.precision});
  }

  // For each of `loops`: the axes, then the items. A work array is dense, in the output's order.
  [[nodiscard]] std::vector<std::int64_t> middle_strides(const Loops& loops) const {
    std::vector<std::int64_t> strides;
    for (const Loop& loop : loops) {
      strides.push_back(middle_.slot == Slot::input ? loop.in_stride : loop.out_stride);
    }
    if (middle_.slot != Slot::work_array) return strides;
    std::vector<std::size_t> order(loops.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return std::abs(loops[a].out_stride) < std::abs(loops[b].out_stride);
    });
    std::int64_t stride = middle_.entry_bytes();
    for (const std::size_t i : order) {
      strides[i] = stride;
      stride *= loops[i].length;
    }
    return strides;
  }

  void add_axes(Tasks& tasks, const Loops& items, std::int64_t scratch_offset,
                std::int64_t scratch_budget) const {
    Loops all;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      all.push_back(outer_loop(axes_[axis], middle_extent(axis)));
    }
    all.insert(all.end(), items.begin(), items.end());
    const std::vector<std::int64_t> middle = middle_strides(all);
    for (std::size_t step = 0; step < axes_.size(); ++step) {
      Loops lines = all;
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (i < axes_.size()) lines[i].length = extent(i, step);
        if (step > 0) lines[i].in_stride = middle[i];
        if (!is_last(step)) lines[i].out_stride = middle[i];
      }
      const LineStorage in{step == 0 ? input_ : middle_, lines[step].in_stride};
      const LineStorage out{is_last(step) ? output_ : middle_, lines[step].out_stride};
      lines[step].length = 1;
      plans_[step].add_tasks(tasks, in, out, lines, scratch_offset, scratch_budget);
    }
  }

  const TransformProblem& problem_;
  const Kernels& kernels_;
  std::vector<Axis> axes_;
  Storage input_;
  Storage output_;
  Storage middle_;
  Loops batch_;
  Units items_;
  std::vector<AxisPlan> plans_;
};

Frame::Parts locate(const Operand& operand, std::span<std::byte* const> arguments) {
  const std::int64_t offset = operand.offset * operand.element_bytes();
  std::byte* first = arguments[operand.argument] + offset;
  if (operand.form == Form::split) return {first, arguments[operand.argument + 1] + offset};
  return {first, first + bytes_of(operand.scalar)};
}

class TransformJob final : public Job {
 public:
  TransformJob(const TransformProblem& problem, const Options& options)
      : kernels_(problem.precision),
        input_(problem.input),
        output_(problem.output),
        pool_(options.pool),
        tasks_(Planner(problem, kernels_).tasks(options.max_scratch_bytes)) {}

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = 0;
    for (const auto& task : tasks_) bytes = std::max(bytes, task->scratch_end());
    return bytes;
  }

  [[nodiscard]] std::string explain() const override {
    std::string text = concat("CPU, ", kernels_.instruction_set, ", ", kernels_.lanes, " lanes, ",
                              scratch_bytes(), " bytes of scratch\n");
    for (const auto& task : tasks_) text += task->explain("", 1);
    return text;
  }

  void run(std::span<std::byte* const> arguments, std::byte* scratch) const override {
    const Frame frame{
        {locate(input_, arguments), locate(output_, arguments)}, scratch, pool_.get()};
    for (const auto& task : tasks_) task->run(frame);
  }

 private:
  Kernels kernels_;  // The tasks refer to it.
  Operand input_;
  Operand output_;
  std::shared_ptr<ThreadPool> pool_;
  Tasks tasks_;
};

}  // namespace

std::string instruction_set() { return best_moves(Scalar::f32).instruction_set; }

std::unique_ptr<Job> plan(const TransformProblem& problem, const Options& options) {
  return std::make_unique<TransformJob>(problem, options);
}

}  // namespace ringlet::cpu
