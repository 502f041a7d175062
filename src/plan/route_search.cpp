#include "plan/route_search.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "plan/factorization.hpp"

namespace ringlet::plan {
namespace {

constexpr std::size_t most_priced_steps = 15;

}  // namespace

void RouteSearch::keep_better(Choice& best, Choice next) const {
  const auto rank = [&](Route& route) {
    if (!route.price) route.price = joined_cycles(route, profile_, joining_);
    return std::pair(frugal_ ? route.scratch_bytes : 0, *route.price);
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
    std::vector<Route> routes;
    for (const Parts& parts : even_splits(length, count, capacity_)) {
      std::vector<Draft> drafts = strategy(leg, line, parts);
      drafts.back().scale = scale;
      if (Choice route = route_of(std::move(drafts), profile_)) routes.push_back(std::move(*route));
    }
    std::stable_sort(routes.begin(), routes.end(),
                     [](const Route& a, const Route& b) { return a.cycles < b.cycles; });
    for (std::size_t i = 0; i < routes.size(); ++i) {
      // Joints are slow to search, so those of many steps are sought only for the likeliest routes.
      if (i * routes[i].steps.size() > most_priced_steps) routes[i].price = routes[i].cycles;
      keep_better(best, std::move(routes[i]));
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
