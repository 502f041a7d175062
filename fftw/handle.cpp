#include "handle.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "recipe.hpp"
#include "ringlet/error.hpp"
#include "threads.hpp"

namespace ringlet::fftw {
namespace {

using Sharing = Arrangement::Sharing;

bool is_logging() {
  static const bool logging = [] {
    const char* value = std::getenv("RINGLET_FFTW_LOG");
    return value != nullptr && *value != '\0' && std::strcmp(value, "0") != 0;
  }();
  return logging;
}

void say(const std::string& line) { std::fprintf(stderr, "ringlet_fftw3: %s\n", line.c_str()); }

std::int64_t distance(const void* from, const void* to) {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(to) -
                                   reinterpret_cast<std::uintptr_t>(from));
}

bool has_even_strides(const View& view) {
  return view.form != View::Form::real &&
         std::all_of(view.strides.begin(), view.strides.end(),
                     [](std::int64_t stride) { return stride % 2 == 0; });
}

// Such as "complex float64 (64 x 48), batch (3)".
std::string name_of(const Problem& problem) {
  const auto lengths = [](const std::vector<Dimension>& dimensions) {
    std::string text;
    for (const Dimension& each : dimensions) {
      text += (text.empty() ? "" : " x ") + std::to_string(each.length);
    }
    return " (" + text + ")";
  };
  constexpr std::array kinds{"complex", "r2c", "c2r", "r2r"};
  return std::string(kinds[static_cast<int>(problem.kind)]) +
         (problem.precision == Precision::float64 ? " float64" : " float32") +
         lengths(problem.axes) + (problem.batch.empty() ? "" : ", batch" + lengths(problem.batch));
}

// FFTW asks that new arrays lie as the planned ones did. Programs get away with others, so each
// arrangement that turns up gets its own recipe.
class OwnPlan : public Handle {
 public:
  OwnPlan(Problem asked, const Arrays& arrays, bool goes_backward)
      : Handle{.backward = goes_backward},
        problem(std::move(asked)),
        real_bytes_(bytes_of(problem.precision)),
        device_(planning_device(problem.precision)),
        arrays_(arrays) {
    const View input = input_view(problem, true);
    const View output = output_view(problem, true);
    input_may_interleave_ = has_even_strides(input);
    output_may_interleave_ = has_even_strides(output);
    nearest_overlap_ = -(input.below() + output.above()) * real_bytes_;
    farthest_overlap_ = (input.above() + output.below()) * real_bytes_;
    planned = &recipe_for(arrays_);
  }

  void run() const { run(*planned, arrays_); }
  void run(Arrays arrays) const { run(recipe_for(arrays), arrays); }

  const Problem problem;
  const Recipe* planned = nullptr;
  mutable std::atomic<std::int64_t> runs = 0;  // Counted only for the log.

 private:
  void run(const Recipe& recipe, const Arrays& arrays) const {
    if (counts_runs_) ++runs;
    recipe.run(arrays);
  }

  [[nodiscard]] Sharing sharing_of(const Parts& input, const Parts& output) const {
    if (input.real == output.real) {
      const bool both = problem.kind != Kind::complex || input.imaginary == output.imaginary;
      return both ? Sharing::in_place : Sharing::other;
    }
    const auto meet = [&](const void* from, const void* to) {
      return distance(from, to) >= nearest_overlap_ && distance(from, to) <= farthest_overlap_;
    };
    return meet(input.real, output.real) || meet(input.real, output.imaginary) ||
                   meet(input.imaginary, output.real) || meet(input.imaginary, output.imaginary)
               ? Sharing::other
               : Sharing::none;
  }

  // Undoes an exchange of interleaved parts, for which the recipe then goes backward.
  const Recipe& recipe_for(Arrays& arrays) const {
    auto& [input, output] = arrays;
    const bool exchanged =
        problem.kind == Kind::complex && (distance(input.imaginary, input.real) == real_bytes_ ||
                                          distance(output.imaginary, output.real) == real_bytes_);
    if (exchanged) {
      std::swap(input.real, input.imaginary);
      std::swap(output.real, output.imaginary);
    }
    const Arrangement arrangement{
        sharing_of(input, output),
        input_may_interleave_ && distance(input.real, input.imaginary) == real_bytes_,
        output_may_interleave_ && distance(output.real, output.imaginary) == real_bytes_,
        exchanged};
    const Recipe* known = recipes_[arrangement.index()].load(std::memory_order_acquire);
    return known != nullptr ? *known : add_recipe(arrangement);
  }

  [[gnu::noinline]] const Recipe& add_recipe(Arrangement arrangement) const {
    const std::lock_guard lock(mutex_);
    std::atomic<const Recipe*>& place = recipes_[arrangement.index()];
    if (place == nullptr) {
      place = owned_.emplace_back(std::make_unique<Recipe>(problem, arrangement, device_)).get();
    }
    return *place;
  }

  std::int64_t real_bytes_;
  Device device_;
  Arrays arrays_;
  bool counts_runs_ = is_logging();
  bool input_may_interleave_ = false;
  bool output_may_interleave_ = false;
  // In bytes, from a part of the input to one of the output.
  std::int64_t nearest_overlap_ = 0;
  std::int64_t farthest_overlap_ = 0;

  mutable std::array<std::atomic<const Recipe*>, Arrangement::count> recipes_{};
  mutable std::vector<std::unique_ptr<Recipe>> owned_;
  mutable std::mutex mutex_;
};

const OwnPlan& own(const Handle* plan) { return *static_cast<const OwnPlan*>(plan); }

template <class... NewArrays>
void execute_or_end(const Handle* plan, const NewArrays&... arrays) noexcept {
  if (plan == nullptr) end_program("a null plan was executed. RINGLET_FFTW_LOG=1 tells its cause");
  try {
    own(plan).run(arrays...);
  } catch (const std::exception& error) {
    end_program(name_of(own(plan).problem) + " could not be executed: " + error.what());
  }
}

}  // namespace

Handle* make_plan(Problem problem, const Arrays& arrays, bool backward) {
  for (const void* part :
       {arrays.input.real, arrays.input.imaginary, arrays.output.real, arrays.output.imaginary}) {
    if (distance(nullptr, part) % bytes_of(problem.precision) == 0) continue;
    throw Error(ErrorCode::invalid_argument, "an array is misaligned. Start it at a multiple of " +
                                                 std::to_string(bytes_of(problem.precision)) +
                                                 " bytes");
  }
  auto plan = std::make_unique<OwnPlan>(std::move(problem), arrays, backward);
  if (is_logging()) say("planned " + name_of(plan->problem));
  return plan.release();
}

void destroy(Handle* plan) {
  const std::unique_ptr<OwnPlan> owned(static_cast<OwnPlan*>(plan));
  if (owned && is_logging()) {
    say("executed " + std::to_string(owned->runs) + " times: " + name_of(owned->problem));
  }
}

void execute(const Handle* plan) noexcept { execute_or_end(plan); }

void execute(const Handle* plan, const Arrays& arrays) noexcept { execute_or_end(plan, arrays); }

void end_program(const std::string& reason) {
  say(reason);
  std::abort();
}

double operations(const Handle* plan) {
  if (plan == nullptr) return 0;
  const Problem& problem = own(plan).problem;
  double points = 1;
  double items = 1;
  for (const Dimension& axis : problem.axes) points *= static_cast<double>(axis.length);
  for (const Dimension& loop : problem.batch) items *= static_cast<double>(loop.length);
  return (problem.kind == Kind::complex ? 5 : 2.5) * items * points * std::log2(points);
}

std::string explain(const Handle* plan) {
  if (plan == nullptr) return "(null)";
  return "(ringlet " + name_of(own(plan).problem) + "\n" + own(plan).planned->explain() + ")";
}

void log(const std::string& line) {
  if (is_logging()) say(line);
}

}  // namespace ringlet::fftw
