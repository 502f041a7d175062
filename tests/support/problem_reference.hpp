// Any TransformProblem straight from its definition, by direct sums in long double. It shares no
// code with the back ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/problem.hpp"

namespace ringlet::testing {

// Along the problem's axes, then its batch, then its summed axis if it has one.
using Coordinates = std::vector<std::int64_t>;

// Where a step may run.
enum class Site : std::uint8_t { load, spectrum, store };

// The entries along each coordinate, before windows remove any.
Coordinates extents_at(const TransformProblem& problem, Site site);
// Visits the elements that exist.
void for_each_element(const TransformProblem& problem, Site site,
                      const std::function<void(const Coordinates&)>& visit);
std::int64_t index_at(const LinearIndex& index, const Coordinates& at);
// Of the elements of the input (`Site::load`) or the output (`Site::store`).
LinearIndex places_at(const TransformProblem& problem, Site site);

using ProblemRunner = std::function<void(std::span<const std::span<std::byte>> arguments)>;

// Runs the problem on seeded data, and returns what is wrong with the result, or nothing. The
// arguments are no larger than they must be. All bytes that hold no element are ones, which makes a
// NaN, and only the output's elements may change. The steps must be well conditioned.
std::string check_problem(const TransformProblem& problem, std::uint64_t seed,
                          const ProblemRunner& run);

}  // namespace ringlet::testing
