#pragma once

namespace ringlet::testing {

// Under CI a missing software driver or tool fails a test. Elsewhere the test skips.
bool under_ci();

// True for `scripts/test --quick`: sweeps then take a small sample.
bool quick_run();

}  // namespace ringlet::testing
