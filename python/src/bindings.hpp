// The parts of the module `ringlet._core`, which _core.pyi describes.
#pragma once

#include <nanobind/nanobind.h>

namespace ringlet::python {

void bind_steps(nanobind::module_& module);
void bind_specs(nanobind::module_& module);

}  // namespace ringlet::python
