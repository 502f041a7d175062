// Plans from the disk cache.
#include "api/state.hpp"
#include "tuning/fixture.hpp"

namespace ringlet {
namespace {

using testing::checked_result;
using testing::files_in;
using testing::rows_of;

int compiled(const Device& device) { return detail::Access::state(device)->executor->compiled(); }

testing::Complexes result_on(const Device& device, const TransformSpec& spec = rows_of(6, 60)) {
  return checked_result(spec, plan_transform(spec, device));
}

using Cache = testing::CacheTest;
RINGLET_ON_DEVICES(Cache, testing::unnarrowed_gpus());

TEST_P(Cache, GivesTheSameBitsAndCompilesNothing) {
  for (const TransformSpec& spec : {rows_of(6, 60), rows_of(2, 97), rows_of(1, 65536)}) {
    const Device first = reopened();
    const testing::Complexes expected = result_on(first, spec);
    const Device second = reopened();
    EXPECT_EQ(result_on(second, spec), expected);
    EXPECT_GT(compiled(first), 0);
    EXPECT_EQ(compiled(second), 0);
    EXPECT_EQ(plan_transform(spec, second).explain({.code = true}),
              plan_transform(spec, first).explain({.code = true}));
  }
}

TEST_P(Cache, TellsJobsAndProfilesApart) {
  TransformSpec spec = rows_of(6, 60);
  result_on(reopened(), spec);
  spec.norm = Norm::ortho;
  result_on(reopened(), spec);
  spec.kind = Transform::ifft;
  result_on(reopened(), spec);
  const Device narrower = open_with(folder_.path(), {.profile = "webgpu-default"});
  result_on(narrower, spec);
  EXPECT_GT(compiled(narrower), 0);
}

TEST_P(Cache, MendsAnyOneFile) {
  const testing::Complexes expected = result_on(reopened());
  const auto files = files_in(folder_.path());
  ASSERT_EQ(files.size(), 2);  // A schedule and a kernel.
  for (const auto& file : files) {
    std::string damaged = testing::contents_of(file);
    damaged[damaged.size() / 2] ^= 1;
    testing::overwrite(file, damaged);
    EXPECT_EQ(result_on(reopened()), expected);
    EXPECT_NE(testing::contents_of(file), damaged);
    std::filesystem::remove(file);
    EXPECT_EQ(result_on(reopened()), expected);
    EXPECT_TRUE(exists(file));
  }
}

// No user, not even root, can make a folder inside a file.
TEST_P(Cache, CostsOnlyTimeWhereNothingCanBeWritten) {
  testing::overwrite(folder_ / "file", "mine");
  result_on(open_with(folder_ / "file"));
  EXPECT_EQ(testing::contents_of(folder_ / "file"), "mine");
  result_on(open_with("off"));
  EXPECT_FALSE(std::filesystem::exists("off"));
}

TEST_P(Cache, TravelsAsBytes) {
  const Device first = open_with("off");
  const testing::Complexes expected = result_on(first);
  const std::vector<std::byte> bytes = export_cache(first);
  for (const std::string& place : {std::string("off"), folder_.path()}) {
    const Device second = open_with(place);
    EXPECT_EQ(import_cache(bytes, second), 2);
    EXPECT_EQ(result_on(second), expected);
    EXPECT_EQ(compiled(second), 0);
  }
  EXPECT_EQ(export_cache(reopened()), bytes);
  EXPECT_EQ(import_cache(bytes, "cpu"), 0);
  EXPECT_EQ(import_cache(export_cache("cpu"), first), 0);
}

TEST_P(Cache, RefusesDamagedBytesAndTakesNone) {
  result_on(device());
  std::vector<std::byte> bytes = export_cache(device());
  const Device second = reopened();
  const auto import = [&] { import_cache(bytes, second); };
  bytes[bytes.size() / 2] ^= std::byte{4};
  EXPECT_TRUE(testing::refuses({"import_cache", "damaged"}, import));
  bytes.resize(5);
  EXPECT_TRUE(testing::refuses({"import_cache", "damaged"}, import));
  EXPECT_EQ(import_cache(std::vector<std::byte>(), second), 0);
  EXPECT_TRUE(files_in(folder_.path()).empty());
  result_on(second);
}

}  // namespace
}  // namespace ringlet
