// Times the CPU's sorts beside std::stable_sort: `ringlet-bench-cpu-sort [log2 keys] [threads]`.
// numpy_sort.py prints NumPy's times for the same rows.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <functional>
#include <numeric>
#include <ringlet/sort.hpp>
#include <stdexcept>
#include <string>

#include "conformance/random.hpp"

namespace {

struct Settings {
  std::int64_t keys;
  int threads;
  ringlet::Device device;
};

// One thread is timed by its processor time, which other programs disturb less.
double seconds_now(const Settings& settings) {
  if (settings.threads == 1) return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double best_milliseconds(const Settings& settings, int runs, const std::function<void()>& prepare,
                         const std::function<void()>& work) {
  double best = HUGE_VAL;
  for (int run = 0; run < runs; ++run) {
    prepare();
    const double start = seconds_now(settings);
    work();
    best = std::min(best, seconds_now(settings) - start);
  }
  return 1000 * best;
}

// Integers are uniform, and floats uniform from −1 to 1.
template <class Key>
std::vector<Key> random_keys(std::int64_t count) {
  ringlet::conformance::Random random(1);
  std::vector<Key> keys(count);
  for (Key& key : keys) {
    key = std::is_integral_v<Key> ? static_cast<Key>(random.next())
                                  : static_cast<Key>(2 * random.fraction() - 1);
  }
  return keys;
}

// `paired` gives each key a uint32 value. A `row` of 0 is the whole array.
template <class Key, bool Paired>
void time_sorts(const Settings& settings, const char* name, std::int64_t row = 0) {
  row = row == 0 ? settings.keys : std::min(row, settings.keys);
  const std::vector<Key> given = random_keys<Key>(settings.keys);
  std::vector<Key> keys;
  std::vector<std::uint32_t> values(given.size());
  const auto prepare = [&] {
    keys = given;
    std::iota(values.begin(), values.end(), 0);
  };
  const double ours = best_milliseconds(settings, 5, prepare, [&] {
    const ringlet::View rows(keys.data(), {settings.keys / row, row});
    if (Paired) return sort_by_key(rows, values, {.device = settings.device});
    ringlet::sort(rows, {.device = settings.device});
  });

  using Entry = std::conditional_t<Paired, std::tuple<Key, std::uint32_t>, std::tuple<Key>>;
  const auto entry = [](Key key, [[maybe_unused]] std::size_t value) {
    if constexpr (Paired) {
      return Entry(key, value);
    } else {
      return Entry(key);
    }
  };
  std::vector<Entry> entries(given.size());
  const auto prepare_entries = [&] {
    for (std::size_t index = 0; index < given.size(); ++index) {
      entries[index] = entry(given[index], index);
    }
  };
  const double standard = best_milliseconds(settings, 1, prepare_entries, [&] {
    for (auto start = entries.begin(); start != entries.end(); start += row) {
      std::stable_sort(start, start + row,
                       [](const Entry& a, const Entry& b) { return get<0>(a) < get<0>(b); });
    }
  });
  for (std::size_t index = 0; index < given.size(); ++index) {
    if (entries[index] != entry(keys[index], values[index])) {
      throw std::runtime_error(std::string(name) + " differs from std::stable_sort");
    }
  }
  std::printf("%-28s %10.1f %18.1f %8.1f\n", name, ours, standard, standard / ours);
}

}  // namespace

int main(int count, char** arguments) try {
  const int power = count > 1 ? std::stoi(arguments[1]) : 24;
  const int threads = count > 2 ? std::stoi(arguments[2]) : 1;
  if (power < 0 || power > 31) throw std::runtime_error("give a power of two from 0 to 31");
  const Settings settings{std::int64_t{1} << power, threads, {"cpu", {.threads = threads}}};
  std::printf("2^%d keys, threads: %d\n%-28s %10s %18s %8s\n", power, threads, "ms", "ringlet",
              "std::stable_sort", "ratio");
  time_sorts<std::uint16_t, false>(settings, "uint16");
  time_sorts<std::uint32_t, false>(settings, "uint32");
  time_sorts<float, false>(settings, "float32");
  time_sorts<std::uint64_t, false>(settings, "uint64");
  time_sorts<std::uint32_t, true>(settings, "uint32 pairs");
  time_sorts<double, true>(settings, "float64 pairs");
  time_sorts<float, true>(settings, "float32 pairs, rows of 64", 64);
  time_sorts<float, true>(settings, "float32 pairs, rows of 4096", 4096);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\nusage: ringlet-bench-cpu-sort [log2 keys] [threads]\n", error.what());
  return 1;
}
