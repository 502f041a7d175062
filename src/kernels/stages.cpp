#include "kernels/stages.hpp"

#include <algorithm>
#include <span>
#include <type_traits>

namespace ringlet::kernels {
namespace {

using SpectrumStep = std::function<void(const plan::Spectrum&)>;

// Shows the step the held values at their bins, and then puts them back.
void apply_at_folded_bins(Flow& flow, const plan::Spectrum& stage, const SpectrumStep& step) {
  ir::Builder& builder = flow.builder();
  const int dimension = stage.fold->digits.back().dimension;
  const std::int64_t n = stage.real_length;
  const Points places = flow.held().points;
  std::vector<Index> bins;
  for (Point& point : flow.held().points) {
    point = folded(point, *stage.fold, dimension);
    const Index& bin = bins.emplace_back(point.at[dimension]);
    if (n > 0) point.at[dimension] = choose(builder, bin, n / 2 + 1, bin, n - bin);
    if (n > 0) point.present = point.present & within(builder, bin, n);
  }
  // A real signal's bins that are their own negatives have no imaginary parts.
  const auto reflect = [&] {
    for (std::size_t i = 0; n > 0 && i < bins.size(); ++i) {
      const ir::Value own = equals(builder, bins[i], 0) | equals(builder, bins[i] * 2, n);
      ir::Value& imag = flow.held().values[i].imag;
      imag = select(own, imag.like(0), select(within(builder, bins[i], n / 2 + 1), imag, -imag));
    }
  };
  reflect();
  step(stage);
  reflect();
  flow.held().points = places;
}

void apply_each(Flow& flow, std::span<const plan::Stage> stages, const SpectrumStep& step) {
  const auto loop = std::find_if(stages.begin(), stages.end(), [](const plan::Stage& stage) {
    return std::holds_alternative<plan::Accumulate>(stage.action);
  });
  for (auto stage = loop == stages.end() ? stages.begin() : loop; stage != stages.end(); ++stage) {
    const auto build = [&]<class Action>(const Action& action) {
      if constexpr (std::is_same_v<Action, plan::Accumulate>) {
        accumulate(flow, stage->dimension, action, [&] {
          apply_each(flow, {stages.begin(), stage}, step);
        });
      } else if constexpr (std::is_same_v<Action, plan::Spectrum>) {
        action.fold ? apply_at_folded_bins(flow, action, step) : step(action);
      } else {
        kernels::apply(flow, stage->dimension, action);
      }
    };
    std::visit(build, stage->action);
  }
}

}  // namespace

void apply(Flow& flow, const std::vector<plan::Stage>& stages, const SpectrumStep& spectrum_step) {
  apply_each(flow, stages, spectrum_step);
}

}  // namespace ringlet::kernels
