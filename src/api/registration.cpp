#include "ringlet/registration.hpp"

#include <array>

#include "api/layout.hpp"
#include "api/planning.hpp"

namespace ringlet {
namespace {

std::vector<Registration> register_views(const AnyView& reference_view, const AnyView& moved_view,
                                         bool batch, const RegistrationOptions& options) {
  const detail::Anchored reference = detail::anchored(reference_view, "reference");
  const detail::Anchored moved = detail::anchored(moved_view, "moved");
  const std::string key = concat("register", batch, options.subpixel,
                                 detail::key_of(reference.layout), detail::key_of(moved.layout));
  const Plan plan = detail::cached_plan(key, options.device, [&] {
    return detail::task_of(
        RegistrationSpec{reference.layout, moved.layout, batch, options.subpixel});
  });

  using Row = std::array<float, RegistrationProblem::result_floats>;
  const std::vector<Argument>& arguments = plan.arguments();
  std::vector<Row> rows(arguments[2].bytes / sizeof(Row));
  plan.run({{reference.data, arguments[0].bytes}, {moved.data, arguments[1].bytes}, rows});

  std::vector<Registration> results;
  results.reserve(rows.size());
  for (const Row& row : rows) results.push_back({{row[0], row[1]}, row[2], row[3] != 0});
  return results;
}

}  // namespace

Registration register_pair(const AnyView& reference, const AnyView& moved,
                           const RegistrationOptions& options) {
  return register_views(reference, moved, false, options).front();
}

std::vector<Registration> register_batch(const AnyView& reference, const AnyView& moved,
                                         const RegistrationOptions& options) {
  return register_views(reference, moved, true, options);
}

Plan plan_registration(const RegistrationSpec& spec, const Device& device) {
  return detail::make_plan(detail::task_of(spec), device);
}

std::string explain(const RegistrationSpec& spec, const std::string& profile,
                    const ExplainOptions& options) {
  return detail::explain(detail::task_of(spec), profile, options);
}

}  // namespace ringlet
