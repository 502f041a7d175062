#include "cpu/route.hpp"

#include <algorithm>
#include <numeric>

#include "cpu/pass.hpp"

namespace ringlet::cpu {
namespace {

using Kind = TransformKind;

// An axis this long is likely to be split, which costs no room if one of its ends is free.
constexpr std::int64_t long_axis = 4096;
// A work array takes all the scratch that an item may have. Only with two long axes does a line
// need room beside it, and that line is so small a part of the item that a thread can hold it.
constexpr std::int64_t least_lines_of_huge_item = 16384;

bool is_trigonometric(Kind kind) { return kind == Kind::cosine || kind == Kind::sine; }
bool is_cropped(const Axis& axis) { return axis.output_length != 0; }

}  // namespace

// A real transform's halved axis is the one next to the real side. The longest goes first, where
// its output is free, or else last, where its input may be, and where a filter turns round.
std::vector<std::size_t> ordered_axes(const TransformProblem& problem) {
  const bool real_input =
      problem.kind == Kind::real_to_complex || problem.kind == Kind::real_filter;
  const bool real = real_input || problem.kind == Kind::complex_to_real;
  std::vector<std::size_t> order(problem.axes.size() - (real ? 1 : 0));
  std::iota(order.begin(), order.end(), 0);
  if (!is_trigonometric(problem.kind)) {
    std::erase_if(order, [&](std::size_t axis) { return problem.axes[axis].length == 1; });
  }
  const std::int64_t way = real_input || is_filter(problem.kind) || problem.type == 3 ? 1 : -1;
  const std::int64_t outward = problem.kind == Kind::complex_to_real ? -1 : 1;
  const auto rank = [&](std::size_t axis) {
    return std::pair(way * std::max(problem.axes[axis].length, long_axis),
                     outward * std::abs(problem.axes[axis].output_stride));
  };
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
  if (real || order.empty()) {
    order.insert(real_input ? order.begin() : order.end(), problem.axes.size() - 1);
  }
  return order;
}

Loop loop_along(const TransformProblem& problem, const Axis& axis, std::int64_t place_stride) {
  return {axis.length, axis.input_stride * problem.input.element_bytes(),
          axis.output_stride * problem.output.element_bytes(), place_stride};
}

void take_line(Loop& line, Ends& ends) {
  ends.in.entry_stride = line.in_stride;
  ends.out.entry_stride = line.out_stride;
  ends.in.place_stride = ends.out.place_stride = line.place_stride;
  line.length = 1;
}

Route::Route(const Kernels& kernels, TransformProblem problem, const Places& places,
             const Ends& ends, std::int64_t items, std::optional<std::int64_t> scratch_cap,
             const std::optional<Stretch>& stretch)
    : kernels_(kernels), problem_(std::move(problem)), places_(places), ends_(ends) {
  for (Axis& axis : problem_.axes) {
    if (axis.output_length == axis.length) axis.output_length = 0;
  }
  choose_legs(stretch ? stretch->order : ordered_axes(problem_));
  if (stretch) keep_legs(stretch->side);
  if (!stretch && is_filter(problem_.kind)) summing_leg_ = legs_.size() / 2;
  middle_ = choose_middle();
  items_ = measure_items(items);
  const std::int64_t at_once = chunking(data_bytes()).units;
  for (std::size_t leg = 0; leg < legs_.size(); ++leg) plan_leg(leg, at_once, scratch_cap);
}

void Route::choose_legs(const std::vector<std::size_t>& order) {
  const Kind kind = problem_.kind;
  for (const std::size_t axis : order) {
    Leg leg{axis, kind, problem_.axes[axis]};
    const bool first = axis == order.front();
    const bool last = axis == order.back();
    if (kind == Kind::real_to_complex && !first) leg.kind = Kind::forward;
    if (kind == Kind::complex_to_real && !last) leg.kind = Kind::backward;
    if (is_filter(kind) && last && !first) leg.kind = Kind::filter;
    if (is_filter(kind) && !last) {
      leg.kind = kind == Kind::real_filter && first ? Kind::real_to_complex : Kind::forward;
      leg.line.output_start = leg.line.output_length = 0;
    }
    legs_.push_back(leg);
  }
  for (std::size_t out = order.size() - 1; is_filter(kind) && out-- > 0;) {
    const bool halved = legs_[out].kind == Kind::real_to_complex;
    Leg back{order[out], halved ? Kind::complex_to_real : Kind::backward,
             problem_.axes[order[out]]};
    back.line.input_length = extent(back.axis, legs_.size());
    legs_.push_back(back);
  }
}

void Route::keep_legs(Stretch::Side side) {
  const auto turn = legs_.begin() + std::ssize(legs_) / 2;
  side == Stretch::Side::before_turn ? legs_.erase(turn, legs_.end())
                                     : legs_.erase(legs_.begin(), turn);
}

bool Route::output_may_hold_work() const {
  const Kind last = legs_.back().kind;
  const bool real = is_trigonometric(last) || last == Kind::complex_to_real;
  return ends_.out.scalar == problem_.precision && ends_.out.fusion == nullptr &&
         (ends_.out.form == Form::real) == real;
}

// Where the data lie between legs.
Storage Route::choose_middle() const {
  if (legs_.size() == 1) return ends_.out;
  const auto& axes = problem_.axes;
  if (output_may_hold_work() && middle_terms() == 1 &&
      std::none_of(axes.begin(), axes.end(), is_cropped)) {
    if (legs_.back().kind != Kind::complex_to_real) return ends_.out;
    // A row of padding has room for its reals, but perhaps not for its spectrum.
    const auto padded = [](const Axis& axis) { return axis.input_length < axis.length; };
    if (problem_.in_place() && ends_.in.form != Form::real &&
        std::none_of(axes.begin(), axes.end() - 1, padded)) {
      return ends_.in;
    }
  }
  const Form form = is_trigonometric(problem_.kind) ? Form::real : Form::interleaved;
  return {Slot::work_array, problem_.precision, form};
}

// The entries along an axis once `done` legs are. Padding does not exist before its leg.
std::int64_t Route::extent(std::size_t axis, std::size_t done) const {
  while (done-- > 0) {
    const auto& [along, kind, line] = legs_[done];
    if (along != axis) continue;
    if (is_cropped(line)) return line.output_length;
    return kind == Kind::real_to_complex ? line.length / 2 + 1 : line.length;
  }
  return problem_.axes[axis].input_length;
}

// A long last axis may use the work array between its passes, so it gets its full length there.
bool Route::may_reuse_input(std::size_t leg) const {
  return middle_.slot == Slot::work_array && is_last(leg) && legs_[leg].line.length > long_axis;
}

std::int64_t Route::middle_extent(std::size_t axis) const {
  const Leg& last = legs_.back();
  if (axis == last.axis && may_reuse_input(legs_.size() - 1)) {
    return last.kind == Kind::complex_to_real ? last.line.length / 2 + 1 : last.line.length;
  }
  std::int64_t most = 1;
  for (std::size_t done = 1; done < legs_.size(); ++done) most = std::max(most, extent(axis, done));
  return most;
}

// The terms of the sum that lie between legs.
std::int64_t Route::middle_terms() const { return summing_leg_ > 0 ? ends_.in.sum.length : 1; }

std::int64_t Route::item_entries(std::size_t done) const {
  std::int64_t entries = done <= summing_leg_ ? middle_terms() : 1;
  for (std::size_t axis = 0; axis < problem_.axes.size(); ++axis) entries *= extent(axis, done);
  return entries;
}

std::int64_t Route::data_bytes() const {
  const auto bytes = [&](std::size_t done, Form form) {
    return item_entries(done) * Storage{{}, problem_.precision, form}.entry_bytes();
  };
  return items_.count * std::max(bytes(0, ends_.in.form), bytes(legs_.size(), ends_.out.form));
}

// Whether lines along `axis` lie next to enough others to fill most of a vector.
bool Route::side_by_side(const Axis& axis) const {
  std::int64_t closer = 1;
  for (const auto* others : {&problem_.axes, &problem_.batch}) {
    for (const Axis& other : *others) {
      if (std::abs(other.output_stride) >= std::abs(axis.output_stride)) continue;
      closer *= is_cropped(other) ? other.output_length : other.length;
    }
  }
  return closer > 1 && 2 * closer >= kernels_.lanes;
}

Units Route::measure_items(std::int64_t count) const {
  const bool interleaved =
      !problem_.batch.empty() && std::all_of(legs_.begin(), legs_.end(), [&](const Leg& leg) {
        return std::abs(problem_.batch.back().output_stride) < std::abs(leg.line.output_stride);
      });
  std::int64_t bytes = middle_terms() * Storage{{}, problem_.precision, middle_.form}.entry_bytes();
  for (std::size_t axis = 0; axis < problem_.axes.size(); ++axis) bytes *= middle_extent(axis);
  return {count, bytes, interleaved ? kernels_.lanes : 1, middle_.slot == Slot::work_array};
}

Chunking Route::chunking(std::int64_t scratch_budget) const {
  if (legs_.size() == 1) return {items_.count};
  return choose_chunking(items_, std::max(scratch_budget, items_.least_scratch()));
}

// In a work array it depends on the chunk, and is given as 0, unless the axis is the innermost.
std::int64_t Route::known_middle_stride(std::size_t axis) const {
  const Axis& along = problem_.axes[axis];
  const Loop loop = loop_along(problem_, along, 0);
  if (middle_.slot != Slot::work_array) {
    return middle_.slot == ends_.in.slot ? loop.in_stride : loop.out_stride;
  }
  for (const auto* others : {&problem_.axes, &problem_.batch}) {
    for (const Axis& other : *others) {
      if (&other != &along && std::abs(other.output_stride) <= std::abs(along.output_stride))
        return 0;
    }
  }
  return middle_.entry_bytes();
}

Route::LegPlan Route::describe_leg(std::size_t leg, std::int64_t items) const {
  const auto& [axis, kind, line] = legs_[leg];
  const Slot in = leg == 0 ? ends_.in.slot : middle_.slot;
  const Slot out = is_last(leg) ? ends_.out.slot : middle_.slot;
  const bool shared =
      in == out || (problem_.in_place() && in != Slot::work_array && out != Slot::work_array);
  const FreeEnds free{may_reuse_input(leg),
                      !shared && !is_cropped(line) && (!is_last(leg) || output_may_hold_work())};
  const std::int64_t terms = leg == summing_leg_ ? middle_terms() : 1;
  const Lines lines{
      items * (item_entries(leg) / extent(axis, leg) / terms), side_by_side(line),
      std::max(largest_own_room, items_.need_room ? items_.bytes / least_lines_of_huge_item : 0)};
  LegPlan plan{{kind, line, {}, lines, ends_.in, ends_.out, shared}, free};
  const bool within_chunk = in == Slot::work_array && out == Slot::work_array;
  plan.job.array_bytes = within_chunk ? items * items_.bytes : data_bytes();
  const Loop loop = loop_along(problem_, problem_.axes[axis], 0);
  plan.job.in.entry_stride = loop.in_stride;
  plan.job.out.entry_stride = loop.out_stride;
  if (leg > 0) plan.job.in = {middle_, known_middle_stride(axis)};
  if (!is_last(leg)) plan.job.out = {middle_, known_middle_stride(axis)};
  if (leg != summing_leg_) plan.job.in.sum = {};
  return plan;
}

AxisPlan Route::plan_tiles(const LegPlan& plan) const {
  return {kernels_, plan_line(kernels_, plan.job.reduction, plan.job.lines, plan.free),
          plan.job.lines, 1};
}

AxisPlan Route::plan_turn(std::size_t leg, Lines lines) const {
  const bool real = legs_[leg].kind == Kind::real_filter;
  Axis line = legs_[leg].line;
  const Reduction forward = reduce(problem_, real ? Kind::real_to_complex : Kind::forward,
                                   {line.length, line.input_length});
  line.input_length = line.length;
  Reduction backward = reduce(problem_, real ? Kind::complex_to_real : Kind::backward, line);
  if (is_last(leg)) backward.scale = problem_.scale;
  return {kernels_, plan_filter(kernels_, forward, backward, lines), lines, ends_.in.sum.length};
}

void Route::plan_leg(std::size_t leg, std::int64_t items, std::optional<std::int64_t> scratch_cap) {
  LegPlan& plan = plans_.emplace_back(describe_leg(leg, items));
  direct::AxisJob& job = plan.job;
  if (is_filter(job.kind)) {
    plan.tiles = plan_turn(leg, job.lines);
  } else {
    job.reduction = reduce(problem_, job.kind, job.axis);
    if (is_last(leg)) job.reduction.scale = problem_.scale;
    plan.rows = direct::plan_rows(kernels_, job);
    if (!plan.rows && !direct::may_be_columns(kernels_, job)) plan.tiles = plan_tiles(plan);
  }
  // Direct rows with a large prime factor are faster than tiles, but may take more room.
  if (const std::int64_t room = plan.rows ? direct::least_scratch(*plan.rows, job) : 0;
      room > 0 && scratch_cap && items_.least_scratch() + room > *scratch_cap) {
    plan.tiles = plan_tiles(plan);
    plan.tiles->least_scratch() < room ? plan.rows.reset() : plan.tiles.reset();
  }
  if (plan.rows)
    least_for_lines_ = std::max(least_for_lines_, direct::least_scratch(*plan.rows, job));
  if (plan.tiles) least_for_lines_ = std::max(least_for_lines_, plan.tiles->least_scratch());
}

void Route::add_leg(Tasks& tasks, std::size_t leg, Loops lines, std::int64_t scratch_offset,
                    std::int64_t scratch_budget) const {
  const LegPlan& plan = plans_[leg];
  const Ends ends = ends_of(leg, lines);
  if (plan.tiles) {
    return plan.tiles->add_tasks(tasks, ends.in, ends.out, lines, scratch_offset, scratch_budget);
  }
  direct::AxisJob job = plan.job;
  job.in = ends.in;
  job.out = ends.out;
  auto task = plan.rows ? direct::make_rows_task(plan.rows, job, simplified(lines), scratch_offset)
                        : direct::make_columns_task(kernels_, job, simplified(lines));
  if (task) return tasks.push_back(std::move(task));
  plan_tiles(plan).add_tasks(tasks, ends.in, ends.out, lines, scratch_offset, scratch_budget);
}

void Route::add_tasks(Tasks& tasks, const Loops& items, std::int64_t scratch_offset,
                      std::int64_t scratch_budget) const {
  const Chunking chunks = chunking(scratch_budget - least_for_lines_);
  const std::int64_t used = chunks.scratch_bytes();
  add_chunked(tasks, {items, ends_.in.slot, ends_.out.slot, chunks, middle_, scratch_offset},
              [&](Tasks& body, const Loops& chunk) {
                add_legs(body, chunk, scratch_offset + used, scratch_budget - used);
              });
}

// A work array is dense, in the output's order.
std::vector<std::int64_t> Route::middle_strides(const Loops& loops) const {
  std::vector<std::int64_t> strides;
  for (const Loop& loop : loops) {
    strides.push_back(middle_.slot == ends_.in.slot ? loop.in_stride : loop.out_stride);
  }
  if (middle_.slot != Slot::work_array) return strides;
  // The sum has no stride in the output, and stays outermost.
  std::vector<std::size_t> order(loops.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end() - 1, [&](std::size_t a, std::size_t b) {
    return std::abs(loops[a].out_stride) < std::abs(loops[b].out_stride);
  });
  std::int64_t stride = middle_.entry_bytes();
  for (const std::size_t i : order) {
    strides[i] = stride;
    stride *= loops[i].length;
  }
  return strides;
}

// Takes from `lines` the leg's own axis and, once it is due, the sum.
Ends Route::ends_of(std::size_t leg, Loops& lines) const {
  Ends ends{leg == 0 ? ends_.in : LineStorage{middle_},
            is_last(leg) ? ends_.out : LineStorage{middle_}};
  take_line(lines[legs_[leg].axis], ends);
  ends.in.sum = leg == summing_leg_ ? lines.back() : Loop{};
  ends.in.spectrum = leg == summing_leg_ ? ends_.in.spectrum : nullptr;
  if (leg >= summing_leg_) lines.pop_back();
  if (ends.in.fusion == nullptr && ends.in.spectrum == nullptr && ends.out.fusion == nullptr) {
    for (Loop& loop : lines) loop.place_stride = 0;  // So that they may merge.
  }
  return ends;
}

void Route::add_legs(Tasks& tasks, const Loops& items, std::int64_t scratch_offset,
                     std::int64_t scratch_budget) const {
  const std::size_t rank = problem_.axes.size();
  Loops all;  // The axes, the items and the sum.
  for (std::size_t axis = 0; axis < rank; ++axis) {
    all.push_back(loop_along(problem_, problem_.axes[axis], places_.stride(axis)));
    all.back().length = middle_extent(axis);
  }
  all.insert(all.end(), items.begin(), items.end());
  all.push_back(ends_.in.sum);
  const std::vector<std::int64_t> middle = middle_strides(all);
  const auto lines_of = [&](std::size_t leg) {
    Loops lines = all;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (i < rank) lines[i].length = extent(i, leg);
      if (leg > 0) lines[i].in_stride = middle[i];
      if (!is_last(leg)) lines[i].out_stride = middle[i];
    }
    return lines;
  };
  for (std::size_t leg = 0; leg < legs_.size(); ++leg) {
    const std::optional<std::size_t> across = axis_across_planes(leg);
    if (!across) {
      add_leg(tasks, leg, lines_of(leg), scratch_offset, scratch_budget);
      continue;
    }
    Loop planes = lines_of(leg)[*across];
    planes.out_stride = lines_of(leg + 1)[*across].out_stride;
    const Units units{planes.length, iterations(items) * items_.bytes / middle_extent(*across)};
    add_chunked(tasks,
                {{planes},
                 plans_[leg].job.in.slot,
                 plans_[leg + 1].job.out.slot,
                 choose_chunking(units, 0)},
                [&](Tasks& body, const Loops& chunk) {
                  for (const std::size_t each : {leg, leg + 1}) {
                    Loops lines = lines_of(each);
                    lines[*across].length = iterations(chunk);
                    add_leg(body, each, lines, scratch_offset, scratch_budget);
                  }
                });
    ++leg;
  }
}

// Two legs along the closest axes of a large item go plane by plane, while each is in the cache.
std::optional<std::size_t> Route::axis_across_planes(std::size_t leg) const {
  const bool inward = problem_.kind == Kind::complex_to_real;
  if (is_filter(problem_.kind) || legs_.size() < 3 || items_.bytes <= largest_own_room / 2 ||
      leg != (inward ? legs_.size() - 2 : 0)) {
    return {};
  }
  const Leg& across = inward ? legs_.front() : legs_.back();
  const auto is_closer = [&](const Leg& other) {
    return std::abs(other.line.output_stride) < std::abs(across.line.output_stride);
  };
  if (!is_closer(legs_[leg]) || !is_closer(legs_[leg + 1])) return {};
  return across.axis;
}

}  // namespace ringlet::cpu
