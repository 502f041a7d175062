// Builds the code for each kind of stage in plan/stage.hpp.
#pragma once

#include "kernels/flow.hpp"
#include "plan/stage.hpp"

namespace ringlet::kernels {

// Only a sweep knows the buffers of its spectrum step, so it builds that itself.
void apply(Flow& flow, const std::vector<plan::Stage>& stages,
           const std::function<void(const plan::Spectrum&)>& spectrum_step = {});

// dft.cpp
void apply(Flow& flow, int dimension, const plan::Dft& dft);

// rader.cpp
void apply_rader(Flow& flow, int dimension, const plan::Factor& factor, const plan::Order& order);

// bluestein.cpp
void apply_bluestein(Flow& flow, int dimension, const plan::Dft& dft);
void apply(Flow& flow, int dimension, const plan::Chirp& chirp);
void apply(Flow& flow, int dimension, const plan::ChirpSpectrum& spectrum);

// real_halves.cpp
void apply(Flow& flow, int dimension, const plan::SplitHalves& split);
void apply(Flow& flow, int dimension, const plan::MergeHalves& merge);
void apply(Flow& flow, int dimension, const plan::MergePairs& merge);
void apply(Flow& flow, int dimension, const plan::MirrorLines& lines);
void apply(Flow& flow, int dimension, const plan::FoldMirrored& fold);
void apply(Flow& flow, int dimension, const plan::Reflect& reflect);
// From (j, side) to the line itself. Of two points that meet so, one is no longer an owner.
Point on_its_line(Point point, const plan::Mirror& mirror);

// sums.cpp
void apply(Flow& flow, int dimension, const plan::Sum& sum);
void apply(Flow& flow, int dimension, const plan::Decimate& decimate);
// `earlier` takes the flow from its source to values in registers.
void accumulate(Flow& flow, int dimension, const plan::Accumulate& sum,
                const std::function<void()>& earlier);
// Adds the terms from `first` up to `end` to `sums`, in a loop.
Values add_terms(Workgroup& group, const Values& sums, std::int64_t first, std::int64_t end,
                 const std::function<Values(const Index& term)>& values_of);

// line_maps.cpp
// The point with its digits joined into one position along `dimension`.
Point folded(Point point, const plan::Fold& fold, int dimension);
void apply(Flow& flow, int dimension, const plan::Gather& gather);
void apply(Flow& flow, int dimension, const plan::Fold& fold);
void apply(Flow& flow, int dimension, const plan::Bound& bound);
void apply(Flow& flow, int dimension, const plan::Wrap& wrap);
void apply(Flow& flow, int dimension, const plan::Move& move);
void apply(Flow& flow, int dimension, const plan::Interleave& interleave);
void apply(Flow& flow, int dimension, const plan::Extend& extend);
void apply(Flow& flow, int dimension, const plan::Pair& pair);
void apply(Flow& flow, int dimension, const plan::Conjugate& conjugate);
void apply(Flow& flow, int dimension, const plan::SumAndDifference& butterfly);
void apply(Flow& flow, int dimension, const plan::Alternate& alternate);
void apply(Flow& flow, int dimension, const plan::Weigh& weigh);
void apply(Flow& flow, int dimension, const plan::MakeReal& make_real);
void apply(Flow& flow, int dimension, const plan::Rotate& rotate);
void apply(Flow& flow, int dimension, const plan::Twiddle& twiddle);

}  // namespace ringlet::kernels
