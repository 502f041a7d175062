// The cache's keys and files, with no device.
#include "runtime/store.hpp"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <set>

#include "runtime/archive.hpp"
#include "runtime/region.hpp"
#include "tuning/fixture.hpp"

namespace ringlet::runtime {
namespace {

using testing::files_in;
using testing::TemporaryFolder;

constexpr std::int64_t mebibyte = 1 << 20;

Store store_in(const TemporaryFolder& folder, const char* device = "card",
               const char* driver = "1") {
  return {{folder.path(), mebibyte}, device, driver};
}

std::string value_of(const Store& store, std::string_view key, Shelf shelf = Shelf::compiled) {
  const Stored stored = store.find(shelf, key);
  return stored.memory ? std::string(stored.value) : "absent";
}

TEST(Archive, AKeyChangesWithEveryPartOfAProblem) {
  TransformProblem problem{.axes = {{8, 8, 1, 1}}};
  std::set<std::string> keys{archived(Problem(RegistrationProblem{}))};
  const auto is_new = [&] { return keys.insert(archived(Problem(problem))).second; };
  EXPECT_TRUE(is_new());
  EXPECT_FALSE(is_new());
  problem.axes[0].output_length = 3;
  EXPECT_TRUE(is_new());
  problem.summed.emplace();
  EXPECT_TRUE(is_new());
  problem.store.step = Step{{{{}}}, {{}}};
  EXPECT_TRUE(is_new());
  problem.store.step->expression.nodes[0].operands[2] = 0;
  EXPECT_TRUE(is_new());
  problem.store.step->taps[0].array.emplace();
  EXPECT_TRUE(is_new());
  problem.batch.swap(problem.axes);
  EXPECT_TRUE(is_new());
}

TEST(Archive, AScheduleComesBackWholeOrNotAtAll) {
  const plan::Schedule schedule{{nullptr}, {{0, 7, {{1, 2, 3, 4, true}}, {0.5}, 9}}, 16, true};
  const std::string bytes = archived(schedule);
  plan::Schedule back;
  ASSERT_TRUE(unarchive(bytes, back));
  EXPECT_EQ(archived(back), bytes);
  EXPECT_TRUE(back.launches.at(0).bindings.at(0).generous);
  EXPECT_FALSE(unarchive(bytes + '0', back));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(unarchive(bytes.substr(0, size), back));
  }
}

TEST(Store, KeepsCodeByDriverAndTuningByDevice) {
  const TemporaryFolder folder;
  EXPECT_TRUE(store_in(folder).put(Shelf::compiled, "key", "code"));
  EXPECT_TRUE(store_in(folder).put(Shelf::tuning, "key", "choice"));
  EXPECT_EQ(value_of(store_in(folder), "key"), "code");
  EXPECT_EQ(value_of(store_in(folder), "other"), "absent");
  EXPECT_EQ(value_of(store_in(folder, "card", "2"), "key"), "absent");
  EXPECT_EQ(value_of(store_in(folder, "card", "2"), "key", Shelf::tuning), "choice");
  EXPECT_EQ(value_of(store_in(folder, "another"), "key", Shelf::tuning), "absent");
}

TEST(Store, FindsAnyChangedByteAndAnyLostEnd) {
  const TemporaryFolder folder;
  Store store = store_in(folder);
  store.put(Shelf::compiled, "key", "some machine code");
  const auto path = files_in(folder.path()).at(0);
  const std::string whole = testing::contents_of(path);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] = static_cast<char>(changed[at] ^ 1 << at % 8);
    for (const std::string& damaged : {changed, whole.substr(0, at)}) {
      testing::overwrite(path, damaged);
      ASSERT_EQ(value_of(store, "key"), "absent") << at;
    }
  }
}

TEST(Store, RefusesAnotherKeysFileAndWhatIsNoFile) {
  const TemporaryFolder folder;
  Store store = store_in(folder);
  store.put(Shelf::compiled, "one", "1");
  store.put(Shelf::compiled, "two", "2");
  const auto files = files_in(folder.path());
  std::filesystem::rename(files.at(0), files.at(1));
  ASSERT_EQ(mkfifo(files[0].c_str(), S_IRWXU), 0);
  EXPECT_EQ(value_of(store, "one"), "absent");
  EXPECT_EQ(value_of(store, "two"), "absent");
}

TEST(Store, KeepsToItsSizeByDroppingWhatWasUsedLongestAgo) {
  const TemporaryFolder folder;
  Store store = store_in(folder);
  store.put(Shelf::tuning, "tuned", "choice");
  testing::overwrite(folder / "v1/notes.txt", "not the cache's");
  const std::string code(40'000, 'x');
  for (int number = 0; number < 100; ++number) {
    // File times are coarse, so each round makes all files a minute older.
    for (const auto& file : files_in(folder.path())) {
      last_write_time(file, last_write_time(file) - std::chrono::minutes(1));
    }
    store.put(Shelf::compiled, std::to_string(number), code);
    ASSERT_EQ(value_of(store, "0"), code);
    std::uintmax_t bytes = 0;
    for (const auto& file : files_in(folder.path())) bytes += file_size(file);
    ASSERT_LE(bytes, mebibyte);
  }
  EXPECT_EQ(value_of(store, "1"), "absent");
  EXPECT_EQ(value_of(store, "90"), code);
  EXPECT_EQ(value_of(store, "tuned", Shelf::tuning), "choice");
  EXPECT_EQ(testing::contents_of(folder / "v1/notes.txt"), "not the cache's");
}

// The raw files are read, since a checksum would hide a torn one.
TEST(Store, ProcessesSeeOnlyWholeFiles) {
  const TemporaryFolder folder;
  const auto write_and_read = [&](char letter) {
    CacheFolder files({folder.path(), mebibyte});
    for (int round = 0; round < 100; ++round) {
      const std::string name = std::to_string(round % 3) + ".compiled";
      if (!files.write(name, std::string(100'000, letter))) return 1;
      const std::string found = files.read(name).value_or("?");
      if (found != std::string(100'000, found[0])) return 1;
    }
    return 0;
  };
  std::vector<pid_t> children;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    if (children.emplace_back(fork()) == 0) _exit(write_and_read(letter));
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_EQ(files_in(folder.path()).size(), 3);
}

// Puts the variables back as they were.
class Settings : public ::testing::Test {
 protected:
  Settings() {
    for (const char* name : {"HOME", "XDG_CACHE_HOME", "RINGLET_CACHE_DIR", "RINGLET_CACHE_MIB"}) {
      const char* value = std::getenv(name);
      earlier_[name] = value == nullptr ? std::nullopt : std::optional<std::string>(value);
    }
  }
  void TearDown() override {
    for (const auto& [name, value] : earlier_)
      value ? setenv(name, value->c_str(), 1) : unsetenv(name);
  }

 private:
  std::map<const char*, std::optional<std::string>> earlier_;
};

TEST_F(Settings, ComeFromTheEnvironment) {
  const auto path_with = [](const char* own, const char* caches) {
    setenv("RINGLET_CACHE_DIR", own, 1);
    setenv("XDG_CACHE_HOME", caches, 1);
    return CacheSettings::from_environment().path;
  };
  const TemporaryFolder home;
  setenv("HOME", home.path().c_str(), 1);
  EXPECT_EQ(path_with("", ""), home / ".cache/ringlet");
  EXPECT_EQ(path_with("", "/caches"), "/caches/ringlet");
  EXPECT_EQ(path_with("mine", "/caches"), std::filesystem::absolute("mine"));
  EXPECT_EQ(path_with("off", ""), "");
  setenv("RINGLET_CACHE_MIB", "3", 1);
  EXPECT_EQ(CacheSettings::from_environment().max_bytes, 3 * mebibyte);
  setenv("RINGLET_CACHE_MIB", "3G", 1);
  EXPECT_TRUE(testing::refuses({"RINGLET_CACHE_MIB", "3G"}, CacheSettings::from_environment));
}

}  // namespace
}  // namespace ringlet::runtime
