#include "cpu/axis.hpp"

#include "cpu/pass.hpp"

namespace ringlet::cpu {

AxisPlan::AxisPlan(const Kernels& kernels, LinePlan plan, Lines lines, std::int64_t terms)
    : kernels_(&kernels),
      plan_(std::move(plan)),
      terms_(terms),
      own_room_(lines.own_room),
      side_by_side_(lines.side_by_side),
      needs_room_(plan_.passes.size() > 1 && plan_.work_place == WorkPlace::room) {}

Storage AxisPlan::room() const { return {Slot::work_lines, kernels_->precision, plan_.work_form}; }

Units AxisPlan::units(std::int64_t lines) const {
  return {lines, terms_ * plan_.work_entries * room().entry_bytes(),
          side_by_side_ ? kernels_->lanes : 1, needs_room_, own_room_};
}

void AxisPlan::add_tasks(Tasks& tasks, const LineStorage& in, const LineStorage& out,
                         const Loops& lines, std::int64_t scratch_offset,
                         std::int64_t scratch_budget) const {
  if (plan_.passes.size() == 1) {
    tasks.push_back(make_pass(*kernels_, plan_.passes.front(), in, out, lines));
    return;
  }
  const Chunking chunking = choose_chunking(units(iterations(lines)), scratch_budget);
  add_chunked(tasks, {simplified(lines), in.slot, out.slot, chunking, room(), scratch_offset},
              [&](Tasks& body, const Loops& chunk) { add_passes(body, in, out, chunk); });
}

void AxisPlan::add_passes(Tasks& tasks, const LineStorage& in, const LineStorage& out,
                          const Loops& lines) const {
  const bool in_input = plan_.work_place == WorkPlace::input;
  LineStorage work = in_input ? in : out;
  std::vector<std::int64_t> work_strides;
  for (const Loop& loop : lines)
    work_strides.push_back(in_input ? loop.in_stride : loop.out_stride);
  if (needs_room_) {
    // Lines that lie side by side do so in the room too.
    const std::int64_t entry = room().entry_bytes();
    work = {room(), side_by_side_ ? entry * iterations(lines) : entry};
    std::int64_t stride = side_by_side_ ? entry : entry * plan_.work_entries;
    for (std::size_t i = lines.size(); i-- > 0; stride *= lines[i].length) work_strides[i] = stride;
  }
  // Until the turn, each term of a filter's sum is a line of its own, in a room of its own.
  work.place_stride = in.place_stride;
  Loop terms = in.sum;
  terms.out_stride = iterations(lines) * plan_.work_entries * room().entry_bytes();
  bool before_turn = in.spectrum != nullptr;
  for (const LinePass& pass : plan_.passes) {
    const bool first = &pass == &plan_.passes.front();
    const bool last = &pass == &plan_.passes.back();
    Loops loops = lines;
    for (std::size_t i = 0; i < loops.size(); ++i) {
      if (!first) loops[i].in_stride = work_strides[i];
      if (!last) loops[i].out_stride = work_strides[i];
    }
    LineStorage from = first ? in : work;
    if (pass.turn) {
      before_turn = false;
      from.spectrum = in.spectrum;
      from.sum = terms;
    } else if (before_turn) {
      from.sum = {};
      loops.push_back(terms);
      terms.in_stride = terms.out_stride;
    }
    tasks.push_back(make_pass(*kernels_, pass, from, last ? out : work, loops));
  }
}

}  // namespace ringlet::cpu
