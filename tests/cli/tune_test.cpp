// `tune` and `bench`, and the jobs that they share with `explain`.
#include "cli/program.hpp"
#include "support/devices.hpp"

namespace ringlet::testing {
namespace {

using Jobs = ProgramTest;

TEST_F(Jobs, AreExplainedTunedAndTimedByTheirShapes) {
  for (const std::string job :
       {"fft --shape 6,60 --axes 1", "dct --shape 30 --dtype float16",
        "register --shape 3,32,32 --batch --one-reference --dtype uint8",
        "convolve --shape 4,100 --kernel 1,9 --axes 1", "correlate --shape 20,20 --kernel 3,3",
        "spectrogram --shape 2,1000 --window 64 --step 16"}) {
    EXPECT_PRED2(holds, succeed("explain " + job + " --profile hopper-cuda"), "traffic");
    EXPECT_PRED2(holds, succeed("tune " + job), "nothing to choose");
    EXPECT_PRED2(holds, succeed("bench " + job), "GB/s");
  }
  EXPECT_PRED2(holds, succeed("explain fft --shape 4,10 --real --in-place"), "data: ");
}

TEST_F(Jobs, RefuseFlagsOfAnotherCommand) {
  expect_failure(2, "tune", "fft");
  expect_failure(2, "tune fft --shape 8 --seconds 0", "--seconds");
  expect_failure(2, "tune fft --shape 8 --profile hopper-cuda", "--profile");
  expect_failure(2, "bench convolve --shape 8", "--kernel");
}

class GpuJobs : public DeviceTest {};
RINGLET_ON_DEVICES(GpuJobs, (std::vector<TestDevice>{{"lavapipe", Backend::vulkan, true},
                                                     {"cuda", Backend::cuda}}));

TEST_P(GpuJobs, UseInOneProcessWhatAnotherHasTuned) {
  const TemporaryFolder folder;
  const auto run = [&](const std::string& command) {
    const Finished done =
        run_shell(folder, "RINGLET_CACHE_DIR=cache ringlet " + command +
                              " fft --shape 64,60 --axes 1 --device " + device().info().id);
    EXPECT_EQ(done.status, 0) << done.error;
    return done.out;
  };
  EXPECT_PRED2(holds, run("tune"), "of the default");
  EXPECT_PRED2(holds, run("explain"), "as saved earlier");
  EXPECT_PRED2(holds, run("bench"), "on the device");
}

}  // namespace
}  // namespace ringlet::testing
