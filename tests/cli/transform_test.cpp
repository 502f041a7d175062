#include <complex>
#include <filesystem>

#include "cli/program.hpp"
#include "conformance/reference.hpp"
#include "support/relative_error.hpp"

namespace ringlet::testing {
namespace {

namespace fs = std::filesystem;

const std::vector<float> samples{2, 3, -1, 4, 7, -21, 11, 1, 0, 5, 6, -8};

class TransformCommand : public ProgramTest {
 protected:
  void SetUp() override { write("in.npy", npy("<f4", "3, 4", bytes_of(samples))); }
};

TEST_F(TransformCommand, GivesKnownValuesAndPrintsNothing) {
  EXPECT_EQ(succeed("fft in.npy out.npy --real --axes 1"), "");
  const NpyContents out = read_npy("out.npy");
  EXPECT_EQ(out.type, "<c8");
  EXPECT_EQ(out.shape, "3,3");
  EXPECT_LT(relative_error(out.values, {8, {3, 1}, -6, -2, {-4, 22}, 38, 3, {-6, -13}, 9}), 1e-7);
}

TEST_F(TransformCommand, EveryFlagReachesTheTransform) {
  using T = Transform;
  const std::vector<std::pair<std::string, TransformSpec>> runs{
      {"fft", {}},
      {"fft --inverse --axes -2 --norm ortho", {.kind = T::ifft, .axes = {0}, .norm = Norm::ortho}},
      {"fft --n 7", {.lengths = {7}}},
      {"fft --real --n 5,4 --axes -1,0 --norm forward",
       {.kind = T::rfft, .axes = {1, 0}, .lengths = {5, 4}, .norm = Norm::forward}},
      {"fft --real --inverse", {.kind = T::irfft}},
      {"fft --real --inverse --n 3,7", {.kind = T::irfft, .lengths = {3, 7}}},
      {"dct", {.kind = T::dct}},
      {"dct --type 1 --axes 0", {.kind = T::dct, .axes = {0}, .type = 1}},
      {"dct --inverse --type 3 --norm ortho", {.kind = T::idct, .norm = Norm::ortho, .type = 3}},
      {"dst --type 4 --n 6", {.kind = T::dst, .lengths = {6}, .type = 4}},
      {"dst --inverse", {.kind = T::idst}}};
  for (auto [words, spec] : runs) {
    succeed(words + " in.npy out.npy");
    spec.input = {DType::float32, {3, 4}};
    EXPECT_LT(relative_error(read_npy("out.npy").values,
                             conformance::reference_transform(spec, values_of(samples))),
              1e-6)
        << words;
  }
}

TEST_F(TransformCommand, KeepsDoublePrecisionAndMayOverwriteItsInput) {
  const std::vector<std::complex<double>> input{{0.1, 1}, {1.0 / 3, -2}, {5, 0.7}};
  write("x.npy", npy("<c16", "3,", bytes_of(input)));
  for (const char* words : {"fft", "fft --inverse", "dct", "dct --inverse"})
    succeed(std::string(words) + " x.npy x.npy");
  EXPECT_EQ(read_npy("x.npy").type, "<c16");
  EXPECT_LT(relative_error(read_npy("x.npy").values, values_of(input)), 2e-15);
}

TEST_F(TransformCommand, AnEmptyBatchGivesAnEmptyResult) {
  write("empty.npy", npy("<f4", "0, 2, 16", ""));
  succeed("fft empty.npy out.npy --real --axes 2");
  EXPECT_EQ(read_npy("out.npy").shape, "0,2,9");
}

TEST_F(TransformCommand, ReadsAndWritesPipes) {
  succeed("fft in.npy out.npy");
  EXPECT_EQ(shell("cat in.npy | ringlet fft /dev/stdin /dev/stdout | cat").out, read("out.npy"));
}

TEST_F(TransformCommand, AFailedJobLeavesTheOutputAsItWas) {
  write("out.npy", "precious");
  write("complex.npy", npy("<c8", "6,", bytes_of(samples)));
  expect_failure(1, "fft absent.npy out.npy", "absent.npy");
  expect_failure(1, "fft in.npy out.npy --axes 2", "axis 2");
  expect_failure(1, "fft complex.npy out.npy --real", "real input");
  expect_failure(1, "dct in.npy out.npy --type 1 --n 1", "type 1");
  expect_failure(1, "fft in.npy out.npy --device cuda:99", "cuda");
  expect_failure(1, "fft in.npy out.npy --n 4000000,4000000", "memory");
  const Finished full = shell("ulimit -f 8; ringlet fft in.npy out.npy --n 64,64");
  EXPECT_EQ(full.status, 1);
  EXPECT_PRED2(holds, full.error, "cannot write 'out.npy'");
  EXPECT_EQ(read("out.npy"), "precious");
  EXPECT_EQ(shell("ls -A").out, "complex.npy\nin.npy\nout.npy\n");
}

TEST_F(TransformCommand, RefusesAnOutputThatCannotBeWritten) {
  expect_failure(1, "fft in.npy absent/out.npy", "absent/out.npy");
  expect_failure(1, "fft in.npy .", "directory");
  expect_failure(1, "fft in.npy ''", "cannot write");
}

TEST_F(TransformCommand, ReplacingAFileKeepsItsModeAndLinksToIt) {
  write("out.npy", "old");
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(path("out.npy"), mode);
  fs::create_symlink("out.npy", path("link.npy"));
  succeed("fft in.npy link.npy");
  EXPECT_TRUE(fs::is_symlink(path("link.npy")));
  EXPECT_EQ(fs::status(path("out.npy")).permissions(), mode);
  EXPECT_EQ(read_npy("out.npy").shape, "3,4");
}

}  // namespace
}  // namespace ringlet::testing
