#include "cpu/direct/axis.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "cpu/direct/matrix_line.hpp"
#include "cpu/direct/strips.hpp"
#include "cpu/job.hpp"
#include "cpu/thread_memory.hpp"
#include "cpu/thread_pool.hpp"

namespace ringlet::cpu::direct {
namespace {

using Kind = TransformKind;

constexpr std::int64_t longest_fetched_bytes = std::int64_t{128} << 10;
constexpr std::int64_t group_bytes = std::int64_t{16} << 10;
// Lines up to this size go in groups of it, two of which fit in the nearest cache.
constexpr std::int64_t nearest_group_bytes = 4096;

// How many lines are transformed while as many are fetched. It is 0 if none is fetched.
std::int64_t lines_in_group(std::int64_t array_bytes, std::int64_t line_bytes) {
  if (array_bytes <= most_cached_bytes || line_bytes > longest_fetched_bytes) return 0;
  if (line_bytes > nearest_group_bytes) return divide_up(group_bytes, line_bytes);
  constexpr std::int64_t widest_vector = 8;  // Which short lines should fill.
  const std::int64_t count = divide_up(nearest_group_bytes, line_bytes);
  return count > widest_vector ? round_up(count, widest_vector) : count;
}

Loop take_innermost(Loops& loops) {
  if (loops.empty()) return {};
  const Loop innermost = loops.back();
  loops.pop_back();
  return innermost;
}

class DirectTask : public Task {
 public:
  DirectTask(const AxisJob& job, Loops lines)
      : in_(job.in.slot),
        out_(job.out.slot),
        length_(job.reduction.length),
        count_(iterations(lines)),
        inner_(take_innermost(lines)),
        outer_(std::move(lines)),
        read_bytes_(job.axis.input_length * job.in.entry_bytes()),
        written_bytes_(output_entries(job) * job.out.entry_bytes()) {}

  [[nodiscard]] std::int64_t scratch_end() const override { return 0; }
  [[nodiscard]] std::int64_t points() const final { return count_ * length_; }
  [[nodiscard]] std::string explain(const std::string& indent, std::int64_t repeats) const final {
    const std::int64_t lines = repeats * count_;
    return concat(indent, "pass: DFT ", length_, " as ", name(), "; ", lines, " ", noun(),
                  "; reads ", lines * read_bytes_, " bytes, writes ", lines * written_bytes_, "\n");
  }

 protected:
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual const char* noun() const = 0;

  // Of the units from `begin` to before `end`, which are `per_run` to each iteration of the outer
  // loops, calls `visit(in, out, first, count)` on those of each iteration.
  template <class Visit>
  void for_each_run(const Frame& frame, std::int64_t begin, std::int64_t end, std::int64_t per_run,
                    const Visit& visit) const {
    for (std::int64_t run = begin / per_run; run * per_run < end; ++run) {
      Offsets offsets;
      offsets.advance(outer_, run);
      const std::int64_t first = std::max<std::int64_t>(begin - run * per_run, 0);
      visit(frame[in_][0] + offsets.in, frame[out_][0] + offsets.out, first,
            std::min(end - run * per_run, per_run) - first);
    }
  }

  Slot in_;
  Slot out_;
  std::int64_t length_;
  std::int64_t count_;
  Loop inner_;
  Loops outer_;
  std::int64_t read_bytes_;  // Of a line.
  std::int64_t written_bytes_;

 private:
  static std::int64_t output_entries(const AxisJob& job) {
    if (job.axis.output_length != 0) return job.axis.output_length;
    return job.kind == Kind::real_to_complex ? job.axis.length / 2 + 1 : job.axis.length;
  }
};

class Rows final : public DirectTask, Shortcut {
 public:
  Rows(std::shared_ptr<const Line> line, const AxisJob& job, Loops lines,
       std::int64_t scratch_offset)
      : DirectTask(job, std::move(lines)),
        line_(std::move(line)),
        all_{count_, inner_.in_stride, inner_.out_stride},
        room_bytes_(line_->room_bytes()),
        scratch_offset_(scratch_offset),
        in_scratch_(least_scratch(*line_, job) > 0),
        line_bytes_(std::max(read_bytes_, written_bytes_)),
        group_(lines_in_group(job.array_bytes, line_bytes_)),
        is_small_(outer_.empty() && room_bytes_ == 0 && points() < least_shared_points &&
                  group_ == 0) {}

  void run(const Frame& frame) const override {
    is_small_ ? run(frame[in_][0], frame[out_][0]) : run_large(frame);
  }
  void run(const std::byte* in, std::byte* out) const override {
    static constexpr Workspace nothing;
    line_->run(in, out, all_, nothing);
  }
  bool add_hops(Hops& hops) const override {
    if (count_ == 1 && line_->shortcut() != nullptr) return hops.add(line_->shortcut(), in_, out_);
    return is_small_ && hops.add(this, in_, out_);
  }

  [[nodiscard]] std::int64_t scratch_end() const override {
    return in_scratch_ ? scratch_offset_ + room_bytes_ : 0;
  }

 private:
  [[nodiscard]] std::string name() const override { return line_->name(); }
  [[nodiscard]] const char* noun() const override { return "rows"; }

  // Threads take whole lines if there are enough, and otherwise share each.
  [[gnu::noinline]] void run_large(const Frame& frame) const {
    const bool within = in_scratch_ || (length_ >= least_shared_points &&
                                        count_ < 2 * std::int64_t{thread_count(frame.pool)});
    parallel_for(within ? nullptr : frame.pool, count_, length_,
                 [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                   run_lines(frame, begin, end, within ? frame.pool : nullptr);
                 });
  }

  void run_lines(const Frame& frame, std::int64_t begin, std::int64_t end, ThreadPool* pool) const {
    const Workspace space{in_scratch_ ? frame.scratch + scratch_offset_
                                      : thread_memory(Purpose::work_lines, room_bytes_),
                          pool};
    for_each_run(frame, begin, end, inner_.length,
                 [&](const std::byte* in, std::byte* out, std::int64_t first, std::int64_t count) {
                   run_groups(in + first * inner_.in_stride, out + first * inner_.out_stride, count,
                              space);
                 });
  }

  // While a group of lines is transformed, the next is fetched.
  void run_groups(const std::byte* in, std::byte* out, std::int64_t count,
                  const Workspace& space) const {
    const std::int64_t group = group_ > 0 ? group_ : count;
    for (; count > group; count -= group) {
      const std::byte* next_in = in + group * inner_.in_stride;
      std::byte* next_out = out + group * inner_.out_stride;
      Lookahead ahead{next_in,
                      next_out,
                      inner_.in_stride,
                      inner_.out_stride,
                      std::min(group, count - group),
                      line_bytes_,
                      line_bytes_ <= nearest_group_bytes};
      line_->run(std::exchange(in, next_in), std::exchange(out, next_out),
                 {group, inner_.in_stride, inner_.out_stride, &ahead}, space);
    }
    line_->run(in, out, {count, inner_.in_stride, inner_.out_stride}, space);
  }

  std::shared_ptr<const Line> line_;
  Repeats all_;
  std::int64_t room_bytes_;
  std::int64_t scratch_offset_;
  bool in_scratch_;
  std::int64_t line_bytes_;
  std::int64_t group_;
  bool is_small_;
};

class Columns final : public DirectTask, Shortcut {
 public:
  Columns(const VectorWidths& widths, const AxisJob& job, Loops lines)
      : DirectTask(job, std::move(lines)),
        strips_(kernels_for(widths, inner_.length),
                {length_, inner_.length, job.in.entry_stride, job.out.entry_stride, job.in_place},
                sense_of(job)),
        matrices_(strips_.count() == 1 ? take_innermost(outer_) : Loop{}),
        per_run_(strips_.count() * matrices_.length),
        units_(per_run_ * iterations(outer_)) {}

  void run(const Frame& frame) const override {
    const auto run_units = [&](const std::byte* in, std::byte* out, std::int64_t first,
                               std::int64_t count) {
      if (strips_.count() == 1) {
        return strips_.run_whole(in + first * matrices_.in_stride,
                                 out + first * matrices_.out_stride,
                                 {count, matrices_.in_stride, matrices_.out_stride});
      }
      for (std::int64_t strip = first; strip < first + count; ++strip) {
        strips_.run(strip, in, out);
      }
    };
    parallel_for(frame.pool, units_, length_ * strips_.columns(0),
                 [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                   for_each_run(frame, begin, end, per_run_, run_units);
                 });
  }
  void run(const std::byte* in, std::byte* out) const override {
    strips_.run_whole(in, out, {matrices_.length, matrices_.in_stride, matrices_.out_stride});
  }
  bool add_hops(Hops& hops) const override {
    return strips_.count() == 1 && outer_.empty() && points() < least_shared_points &&
           hops.add(this, in_, out_);
  }

 private:
  [[nodiscard]] std::string name() const override { return strips_.name(); }
  [[nodiscard]] const char* noun() const override { return "columns"; }

  Strips strips_;
  Loop matrices_;  // If each is one strip.
  std::int64_t per_run_;
  std::int64_t units_;
};

class MatrixColumns final : public DirectTask {
 public:
  MatrixColumns(Scalar precision, const AxisJob& job, Loops lines)
      : DirectTask(job, std::move(lines)),
        line_(precision, job.reduction),
        columns_{inner_.length, job.in.entry_stride, job.out.entry_stride},
        matrices_(take_innermost(outer_)) {}

  void run(const Frame& frame) const override {
    const auto run_matrices = [&](const std::byte* in, std::byte* out, std::int64_t first,
                                  std::int64_t count) {
      for (std::int64_t index = first; index < first + count; ++index) {
        line_.run_columns(in + index * matrices_.in_stride, out + index * matrices_.out_stride,
                          columns_);
      }
    };
    parallel_for(frame.pool, count_ / inner_.length, length_ * inner_.length,
                 [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                   for_each_run(frame, begin, end, matrices_.length, run_matrices);
                 });
  }

 private:
  [[nodiscard]] std::string name() const override { return line_.name(); }
  [[nodiscard]] const char* noun() const override { return "columns"; }

  MatrixLine line_;
  Repeats columns_;
  Loop matrices_;
};

}  // namespace

std::int64_t least_scratch(const Line& line, const AxisJob& job) {
  return line.room_bytes() > job.lines.own_room ? line.room_bytes() : 0;
}

std::unique_ptr<Task> make_rows_task(std::shared_ptr<const Line> line, const AxisJob& job,
                                     Loops lines, std::int64_t scratch_offset) {
  return std::make_unique<Rows>(std::move(line), job, std::move(lines), scratch_offset);
}

std::unique_ptr<Task> make_columns_task(const Kernels& kernels, const AxisJob& job, Loops lines) {
  const std::int64_t entry = job.in.entry_bytes();
  const auto in_reach = [&](const LineStorage& side) {
    return side.entry_stride != 0 &&
           std::abs(side.entry_stride) < Program::farthest_row / job.axis.length;
  };
  if (lines.empty() || lines.back().in_stride != entry || lines.back().out_stride != entry ||
      !in_reach(job.in) || !in_reach(job.out)) {
    return nullptr;
  }
  if (suits_matrix(kernels, job)) {
    // Threads take whole matrices, so a very wide one is better shared in tiles.
    if (lines.back().length * job.axis.length >= least_shared_points) return nullptr;
    return std::make_unique<MatrixColumns>(kernels.precision, job, std::move(lines));
  }
  return std::make_unique<Columns>(kernels.widths, job, std::move(lines));
}

}  // namespace ringlet::cpu::direct
