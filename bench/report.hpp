// The figures, as a table and as JSON.
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "bench/cases.hpp"
#include "ringlet/device.hpp"

namespace ringlet::bench {

// Of one library on one case. With no time and no failure, it was not asked for.
struct Outcome {
  double plan_seconds = 0;
  std::optional<double> cached_plan_seconds;  // In a later process, from the disk cache.
  std::optional<double> seconds;              // Only once the result has been checked.
  std::optional<double> error;
  std::string failure;
};

struct Row {
  Case test;
  double copy_seconds = 0;
  Outcome peer;
  std::vector<Outcome> ringlet;  // For each device.
};

struct Report {
  std::string yardstick;
  std::string peer;  // Empty if there is none.
  std::vector<DeviceInfo> devices;
  int mebibytes = 0;
  int plan_threads = 0;
  std::vector<Row> rows;

  [[nodiscard]] int failures() const;
  // In the order of their first cases, but with the classes before the suites.
  [[nodiscard]] std::vector<std::string> groups() const;
};

// One library's figures over a group of cases. Those that it did not finish are left out.
struct Summary {
  int cases = 0;
  double over_copy = 0;             // The geometric mean.
  std::optional<double> over_peer;  // Likewise.
  double worst_over_peer = 0;
  double median_plan_seconds = 0;
  double worst_plan_seconds = 0;
  std::optional<double> median_cached_seconds;
  std::optional<double> worst_cached_seconds;
};

// Of the numbered device, or else of the peer.
Summary summarize(const Report& report, const std::string& group,
                  std::optional<std::size_t> device);

void print_heading(std::ostream& out, const Report& report);
void print_row(std::ostream& out, const Report& report, const Row& row);
void print_summary(std::ostream& out, const Report& report);
void write_text(const std::string& path, const std::string& text);
void write_json(const std::string& path, const Report& report);

}  // namespace ringlet::bench
