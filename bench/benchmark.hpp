// One run of the benchmarks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/cases.hpp"

namespace ringlet::bench {

struct Settings {
  std::vector<std::string> devices;
  std::vector<std::string> classes;
  std::vector<std::string> shapes;
  std::string suite_path;
  std::string json_path;
  std::string cache_path;
  int random_count = 0;
  std::uint64_t seed = 1;
  int mebibytes = 0;  // 0 means the full size on a GPU, and less elsewhere.
  int plan_threads = 1;
  bool skip_first_plans = false;
  bool plan_only = false;
  bool streaming = false;
  bool inverse = false;
  bool in_place = false;
};

// Prints each row as it is done, and carries on after one that fails. Gives the number of failures.
int run_benchmarks(const Settings& settings);

}  // namespace ringlet::bench
