// Builds the code for each kind of stage in plan/stage.hpp.
#pragma once

#include "kernels/flow.hpp"
#include "plan/stage.hpp"

namespace ringlet::kernels {

void apply(Flow& flow, const std::vector<plan::Stage>& stages);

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
void apply(Flow& flow, int dimension, const plan::MirrorLines& mirror);

// line_maps.cpp
void apply(Flow& flow, int dimension, const plan::Gather& gather);
void apply(Flow& flow, int dimension, const plan::Fold& fold);
void apply(Flow& flow, int dimension, const plan::Bound& bound);
void apply(Flow& flow, int dimension, const plan::Wrap& wrap);
void apply(Flow& flow, int dimension, const plan::Reverse& reverse);
void apply(Flow& flow, int dimension, const plan::Interleave& interleave);
void apply(Flow& flow, int dimension, const plan::Extend& extend);
void apply(Flow& flow, int dimension, const plan::Pair& pair);
void apply(Flow& flow, int dimension, const plan::Conjugate& conjugate);
void apply(Flow& flow, int dimension, const plan::Alternate& alternate);
void apply(Flow& flow, int dimension, const plan::Weigh& weigh);
void apply(Flow& flow, int dimension, const plan::MakeReal& make_real);
void apply(Flow& flow, int dimension, const plan::Rotate& rotate);
void apply(Flow& flow, int dimension, const plan::Twiddle& twiddle);

}  // namespace ringlet::kernels
