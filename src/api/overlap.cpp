#include "api/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>

#include "core/numbers.hpp"

namespace ringlet::detail {
namespace {

// Σ coefficient·x = target, with each x between 0 and its bound.
class Equation {
 public:
  void add(std::int64_t stride, std::int64_t bound) {
    if (stride != 0 && bound > 0) bounds_[std::abs(stride)] += bound;
  }

  bool may_reach(std::int64_t target) {
    terms_.clear();
    Term smaller{};
    for (const auto& [coefficient, bound] : bounds_) {
      smaller = {coefficient, bound, smaller.reach + coefficient * bound,
                 std::gcd(smaller.divisor, coefficient)};
      terms_.push_back(smaller);
    }
    return search(terms_.size(), target);
  }

 private:
  struct Term {
    std::int64_t coefficient;
    std::int64_t bound;
    // Of this term and the smaller ones together: the largest sum, and what divides every sum.
    std::int64_t reach;
    std::int64_t divisor;
  };

  // Among the `count` smallest terms.
  bool search(std::size_t count, std::int64_t target) {
    if (count == 0) return target == 0;
    const Term& term = terms_[count - 1];
    if (target < 0 || target > term.reach || target % term.divisor != 0) return false;
    const std::int64_t rest = term.reach - term.coefficient * term.bound;
    const std::int64_t least =
        divide_up(std::max<std::int64_t>(target - rest, 0), term.coefficient);
    for (std::int64_t x = std::min(term.bound, target / term.coefficient); x >= least; --x) {
      if (--patience_ < 0 || search(count - 1, target - x * term.coefficient)) return true;
    }
    return false;
  }

  std::map<std::int64_t, std::int64_t> bounds_;  // By coefficient: equal ones act as one term.
  std::vector<Term> terms_;
  std::int64_t patience_ = 1'000'000;
};

}  // namespace

// Take the first axis on which the two indices differ. By symmetry the difference is positive
// there, and on each later axis it runs from −(length − 1) to length − 1.
bool may_repeat(const std::vector<runtime::Extent>& steps) {
  for (auto first = steps.begin(); first != steps.end(); ++first) {
    if (first->length < 2) continue;
    Equation equation;
    equation.add(first->stride, first->length - 2);
    std::int64_t target = -std::abs(first->stride);
    for (auto later = first + 1; later != steps.end(); ++later) {
      equation.add(later->stride, 2 * (later->length - 1));
      target += std::abs(later->stride) * (later->length - 1);
    }
    if (equation.may_reach(target)) return true;
  }
  return false;
}

// Count up from the first byte of `a` and down from the last of `b`: they meet if the steps taken
// add up to the distance between those two.
bool may_overlap(const runtime::Region& a, const runtime::Region& b, std::int64_t distance) {
  if (distance >= a.end() - b.begin() || distance <= a.begin() - b.end()) return false;
  Equation equation;
  for (const runtime::Region* region : {&a, &b}) {
    for (const runtime::Extent& step : region->steps()) equation.add(step.stride, step.length - 1);
  }
  // Trying each byte within the elements apart keeps the strides' common divisor useful.
  const std::int64_t target = distance + b.end() - 1 - a.begin();
  const std::int64_t within = std::min(target, std::int64_t{a.element_bytes} + b.element_bytes - 2);
  for (std::int64_t byte = 0; byte <= within; ++byte) {
    if (equation.may_reach(target - byte)) return true;
  }
  return false;
}

}  // namespace ringlet::detail
