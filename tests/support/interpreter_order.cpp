#include "support/interpreter_order.hpp"

#include <algorithm>

namespace ringlet::testing::interpreter {

Knowledge joined(const Knowledge& a, const Knowledge& b) {
  if (!a || a == b) return b;
  if (!b) return a;
  if (a->size() < b->size()) return joined(b, a);
  if (std::equal(b->begin(), b->end(), a->begin(), std::less_equal<>())) return a;
  std::vector<std::uint32_t> times = *a;
  for (std::size_t i = 0; i < b->size(); ++i) times[i] = std::max(times[i], (*b)[i]);
  return std::make_shared<const std::vector<std::uint32_t>>(std::move(times));
}

Clock::Clock(const ir::Kernel& kernel, std::uint32_t group, std::uint32_t subgroup_width)
    : group_(group),
      subgroup_width_(subgroup_width),
      peer_times_(kernel.cluster),
      observed_(kernel.threads),
      released_(kernel.threads) {}

bool Clock::ordered_across(const Stamp& earlier, const Stamp& next, bool shared) const {
  const std::size_t cluster = peer_times_.size();
  if (earlier.group / cluster == group_ / cluster &&
      earlier.time < peer_times_[earlier.group % cluster]) {
    return true;
  }
  return !shared && earlier.coherent && next.coherent && known_ && earlier.group < known_->size() &&
         earlier.time < (*known_)[earlier.group];
}

Knowledge Clock::with_own(const Knowledge& others, std::uint32_t time) const {
  std::vector<std::uint32_t> own(group_ + 1);
  own.back() = time;
  return joined(others, std::make_shared<const std::vector<std::uint32_t>>(std::move(own)));
}

void Clock::barrier(bool order_buffers) {
  shared_time_ = ++now_;
  if (!order_buffers) return;
  global_time_ = now_;
  known_ = joined(known_, acquired_);
}

Clock::Arrival Clock::arrive(bool orders) {
  if (!orders) return {};
  ++now_;
  return {now_, with_own(joined(known_, acquired_), now_)};
}

void Clock::wait(const std::vector<Arrival>& arrivals) {
  peers_have_started_ = true;
  for (std::size_t rank = 0; rank < arrivals.size(); ++rank) {
    peer_times_[rank] = std::max(peer_times_[rank], arrivals[rank].time);
    known_ = joined(known_, arrivals[rank].knowledge);
  }
  const std::uint32_t own = peer_times_[group_ % peer_times_.size()];
  shared_time_ = std::max(shared_time_, own);
  global_time_ = std::max(global_time_, own);
}

void Clock::fence(std::uint32_t thread) {
  acquired_ = joined(acquired_, observed_[thread]);
  released_[thread] = with_own(joined(known_, observed_[thread]), global_time_);
}

void Clock::observe(std::uint32_t thread, const Knowledge& knowledge) {
  observed_[thread] = joined(observed_[thread], knowledge);
}

const char* History::touch(Touch kind, const Stamp& stamp, const Clock& clock, bool shared,
                           Visits& others) {
  if (kind == Touch::read_constant) read_as_constant_ = true;
  if (read_as_constant_) {
    const bool changed = kind > Touch::read || write_.time != 0 || atomic_;
    return changed ? "it is both read through a read-only binding and written" : nullptr;
  }
  if (!clock.ordered(write_, stamp, shared)) {
    return write_.group == stamp.group ? "it races with another thread's write"
                                       : "it races with another group's write";
  }
  if (kind == Touch::write || (kind == Touch::atomic) != atomic_) {
    if (const char* fault = check_visits(stamp, clock, shared, others)) return fault;
    // Later visits must follow those of the other kind too.
    if (last_.stamp.time != 0) write_ = last_.stamp;
    last_ = {};
    atomic_ = kind == Touch::atomic;
  }
  if (kind == Touch::write) {
    write_ = stamp;
  } else {
    add_visit(stamp, clock, shared, others);
  }
  return nullptr;
}

const char* History::check_visits(const Stamp& stamp, const Clock& clock, bool shared,
                                  const Visits& others) const {
  for (const Visit* visit = &last_;; visit = &others[visit->next - 1]) {
    if (!clock.ordered(visit->stamp, stamp, shared)) {
      if (atomic_) return "it races with an atomic access";
      return visit->stamp.group == stamp.group ? "it races with another thread's read"
                                               : "it races with another group's read";
    }
    if (visit->next == 0) return nullptr;
  }
}

void History::add_visit(const Stamp& stamp, const Clock& clock, bool shared, Visits& others) {
  Stamp& last = last_.stamp;
  if (clock.ordered(last, stamp, shared)) {
    last = stamp;
  } else if (last.group == stamp.group) {
    last.spread = clock.one_subgroup(last, stamp) ? Stamp::Spread::subgroup : Stamp::Spread::group;
    last.time = stamp.time;
  } else {
    others.push_back(last_);
    last_ = {stamp, static_cast<std::uint32_t>(others.size())};
  }
}

}  // namespace ringlet::testing::interpreter
