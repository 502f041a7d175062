#include "api/host_memory.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include "support/temporary_folder.hpp"

namespace ringlet::testing {
namespace {

class ControlGroups : public ::testing::Test {
 protected:
  void write(const std::string& name, const char* text) const {
    const std::filesystem::path path = root_ / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }
  [[nodiscard]] double limit() const { return detail::control_group_limit(root_.path()); }

 private:
  TemporaryFolder root_;
};

TEST_F(ControlGroups, GiveTheLeastLimitOnTheWayUp) {
  EXPECT_EQ(limit(), HUGE_VAL);
  write("proc/self/cgroup", "0::/slurm/job/step");
  write("sys/fs/cgroup/slurm/job/step/memory.max", "max");
  write("sys/fs/cgroup/slurm/other/memory.max", "1000");
  EXPECT_EQ(limit(), HUGE_VAL);
  write("sys/fs/cgroup/slurm/job/memory.max", "8000");
  write("sys/fs/cgroup/slurm/memory.max", "9000");
  EXPECT_EQ(limit(), 8000);
}

TEST_F(ControlGroups, AreReadInTheirFirstVersionToo) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/a\n4:memory:/b\n0::/");
  write("sys/fs/cgroup/memory/a/memory.limit_in_bytes", "1000");
  write("sys/fs/cgroup/memory/b/memory.limit_in_bytes", "7000");
  EXPECT_EQ(limit(), 7000);
}

// A container may be told its group's name on the host, but see that group as the root.
TEST_F(ControlGroups, IncludeTheRoot) {
  write("proc/self/cgroup", "0::/docker/1f");
  write("sys/fs/cgroup/memory.max", "6000");
  EXPECT_EQ(limit(), 6000);
}

}  // namespace
}  // namespace ringlet::testing
