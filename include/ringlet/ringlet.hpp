/// The whole C++ interface, except cuda.hpp and vulkan.hpp, which adopt a caller's own device.
#pragma once

#include "ringlet/array.hpp"
#include "ringlet/convolution.hpp"
#include "ringlet/device.hpp"
#include "ringlet/error.hpp"
#include "ringlet/fft.hpp"
#include "ringlet/layout.hpp"
#include "ringlet/plan.hpp"
#include "ringlet/registration.hpp"
#include "ringlet/sort.hpp"
#include "ringlet/step.hpp"
#include "ringlet/stft.hpp"
#include "ringlet/transform.hpp"
#include "ringlet/tuning.hpp"
