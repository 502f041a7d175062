#include "plan/route_search.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "plan/factorization.hpp"

namespace ringlet::plan {

void RouteSearch::keep_better(Choice& best, Choice next) const {
  const auto rank = [&](const Route& route) {
    return std::pair(frugal_ ? route.scratch_bytes : 0, route.cycles);
  };
  if (next && (!best || rank(*next) < rank(*best))) best = std::move(next);
}

Choice RouteSearch::one_pass(const Leg& leg, const std::vector<AxisRecipe>& axes,
                             std::optional<double> scale) const {
  std::int64_t size = 1;
  for (const AxisRecipe& line : axes) {
    if (line.recipe.length > capacity_ / size) return std::nullopt;
    size *= line.recipe.length;
  }
  Draft draft = whole_tile(leg, axes);
  draft.scale = scale;
  return route_of({draft}, profile_);
}

Choice RouteSearch::several_passes(LongStrategy strategy, const Leg& leg, const AxisRecipe& line,
                                   std::int64_t length, std::optional<double> scale,
                                   int most_parts) const {
  Choice best;
  most_parts = std::min(most_parts, static_cast<int>(prime_factors(length).size()));
  for (int count = 2; count <= most_parts; ++count) {
    for (const Parts& parts : even_splits(length, count, capacity_)) {
      std::vector<Draft> drafts = strategy(leg, line, parts);
      drafts.back().scale = scale;
      keep_better(best, route_of(std::move(drafts), profile_));
    }
    if (best && is_short(std::pow(static_cast<double>(length), 1.0 / count))) break;
  }
  return best;
}

Choice joined(Choice first, const Choice& second) {
  if (!first || !second) return std::nullopt;
  first->append(*second);
  return first;
}

}  // namespace ringlet::plan
