#include "plan/staging.hpp"

namespace ringlet::plan {
namespace {

// Replaces one end of `leg` by an array in scratch, and returns the copy between the two.
Choice stage(Leg& leg, ArrayView Leg::*end, const RouteSearch& search) {
  const ArrayView own = leg.*end;
  const bool complex = own.place.attached ? !own.place.attached->real : own.place.is_complex();
  const ArrayView& staged = leg.*end = scratch_view(leg.destination, own.extents, leg.precision,
                                                    complex, leg.free_scratch);
  leg.free_scratch = staged.scratch_end();
  return search.one_pass(
      end == &Leg::source ? Leg{leg.precision, own, staged} : Leg{leg.precision, staged, own}, {},
      {});
}

}  // namespace

Choice staged_route(const Leg& whole, const RouteSearch& search,
                    const std::function<Choice(const Leg&)>& plan) {
  Choice best;
  for (const auto& [input, output] : {std::pair(true, false), {false, true}, {true, true}}) {
    Leg leg = whole;
    const Choice before = input ? stage(leg, &Leg::source, search) : Route{};
    const Choice after = output ? stage(leg, &Leg::destination, search) : Route{};
    search.keep_better(best, joined(joined(before, plan(leg)), after));
  }
  return best;
}

}  // namespace ringlet::plan
