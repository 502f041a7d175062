// ringlet-cpu-bench: Ringlet's CPU path beside FFTW, MKL and ducc, in one run.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <random>

#include "contender.hpp"

namespace ringlet::bench {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

struct Settings {
  std::vector<std::string> cases;
  std::string suite = "one";
  std::string wisdom;
  int threads = 1;
  double seconds = 0.2;
  std::size_t misalignment = 0;
};

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Numbers {
 public:
  Numbers(const CpuCase& job, std::int64_t per_item, std::size_t misalignment)
      : count_(job.batch * per_item),
        float64_(job.float64),
        memory_(count_ * (float64_ ? 8 : 4) + line + misalignment),
        start_(-reinterpret_cast<std::uintptr_t>(memory_.data()) % line + misalignment) {}

  std::byte* data() { return &memory_[start_]; }

  void randomize() {
    std::minstd_rand generator(1);
    std::uniform_real_distribution<float> uniform(-1, 1);
    for (std::int64_t i = 0; i < count_; ++i) set(i, uniform(generator));
  }
  void set(std::int64_t index, float value) {
    float64_ ? void(as<double>()[index] = value) : void(as<float>()[index] = value);
  }
  std::vector<double> values() {
    if (float64_) return {as<double>(), as<double>() + count_};
    return {as<float>(), as<float>() + count_};
  }

 private:
  static constexpr std::size_t line = 64;

  template <class Real>
  Real* as() {
    return reinterpret_cast<Real*>(data());
  }

  std::int64_t count_;
  bool float64_;
  std::vector<std::byte> memory_;
  std::size_t start_;
};

// Libraries differ on a spectrum that no real signal has, so its self-mirrored columns are zero.
void fill_input(const CpuCase& job, Numbers& input) {
  input.randomize();
  if (job.kind != CpuCase::Kind::irfft) return;
  const std::int64_t row = job.lengths.back() / 2 * 2 + 2;
  for (std::int64_t first = 0; first < job.batch * job.input_numbers(); first += row) {
    for (const std::int64_t place : {first, first + 1, first + row - 2, first + row - 1}) {
      input.set(place, 0);
    }
  }
}

bool agree(const std::vector<double>& a, const std::vector<double>& b, bool float64) {
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    difference += (a[i] - b[i]) * (a[i] - b[i]);
    size += a[i] * a[i];
  }
  return std::sqrt(difference) <= std::sqrt(size) * (float64 ? 4e-15 : 2e-6);
}

// The best of many short runs, taken in turns. Every result is compared with the first.
std::vector<double> time_case(const CpuCase& job, const std::vector<Contender>& contenders,
                              const Settings& settings) {
  Numbers input(job, job.input_numbers(), settings.misalignment);
  Numbers output(job, job.output_numbers(), settings.misalignment);
  std::vector<Repeat> plans;
  std::vector<double> expected;
  for (const Contender& contender : contenders) {
    const Repeat& plan = plans.emplace_back(contender.plan(job, input.data(), output.data()));
    if (!plan) continue;
    fill_input(job, input);
    output.randomize();
    plan(1);
    if (expected.empty()) expected = output.values();
    if (!agree(expected, output.values(), job.float64)) {
      throw std::runtime_error(contender.name + " gives another result for " + job.name);
    }
  }
  const std::int64_t per_run = (std::int64_t{1} << 17) * settings.threads;
  const std::int64_t times = std::max<std::int64_t>(per_run / (job.batch * job.points()), 1);
  std::vector<double> best(plans.size(), never);
  double spent = 0;
  for (int round = 0; round < 3 || spent < settings.seconds; ++round) {
    for (std::size_t i = 0; i < plans.size(); ++i) {
      for (int run = 0; run < 2 && plans[i]; ++run) {
        const double seconds = seconds_of([&] { plans[i](times); });
        best[i] = std::min(best[i], seconds / static_cast<double>(times));
        spent += seconds;
      }
    }
  }
  return best;
}

double gigaflops(const CpuCase& job, double seconds) {
  const auto points = static_cast<double>(job.points());
  const bool complex = job.kind == CpuCase::Kind::fft || job.kind == CpuCase::Kind::ifft;
  return (complex ? 5 : 2.5) * points * std::log2(points) * static_cast<double>(job.batch) /
         seconds * 1e-9;
}

void print_ratios(const std::vector<std::vector<double>>& times, std::size_t own,
                  std::size_t peer) {
  double logarithms = 0;
  double least = never;
  int count = 0;
  for (const std::vector<double>& row : times) {
    if (row[peer] == never) continue;
    logarithms += std::log(row[peer] / row[own]);
    least = std::min(least, row[peer] / row[own]);
    ++count;
  }
  if (count > 0) {
    std::printf("%.2f times as fast in the geometric mean of %d, at least %.2f",
                std::exp(logarithms / count), count, least);
  }
  std::puts("");
}

void compare(const Settings& settings) {
  std::vector<Contender> contenders = ringlet_contenders(settings.threads);
  const std::size_t own = contenders.size();
  for (const Contender& peer : peer_contenders(settings.threads, settings.wisdom)) {
    contenders.push_back(peer);
  }
  std::printf("%-26s", "GFLOP/s");
  for (const Contender& contender : contenders) std::printf("%9s", contender.name.c_str());
  std::puts(contenders.size() > own ? "   speed over the first peer's"
                                    : "   (no peer is installed)");
  std::vector<std::vector<double>> times;
  for (const std::string& name : settings.cases) {
    const CpuCase job = parse_cpu_case(name);
    const std::vector<double>& row = times.emplace_back(time_case(job, contenders, settings));
    std::printf("%-26s", name.c_str());
    for (const double seconds : row) {
      seconds == never ? std::printf("%9s", "-") : std::printf("%9.1f", gigaflops(job, seconds));
    }
    for (std::size_t i = 0; i < own && row.size() > own; ++i)
      std::printf("%7.2f", row[own] / row[i]);
    std::puts("");
    std::fflush(stdout);
  }
  for (std::size_t peer = own; peer < contenders.size(); ++peer) {
    for (std::size_t i = 0; i < own; ++i) {
      std::printf("%s over %s: ", contenders[i].name.c_str(), contenders[peer].name.c_str());
      print_ratios(times, i, peer);
    }
  }
}

// Each plan is made on a new device, so none comes from a cache.
void time_planning(const Settings& settings) {
  const Contender contender = ringlet_contenders(settings.threads).front();
  std::printf("%-26s%12s%12s\n", "milliseconds", "planning", "transform");
  for (const std::string& name : settings.cases) {
    const CpuCase job = parse_cpu_case(name);
    Numbers input(job, job.input_numbers(), 0);
    Numbers output(job, job.output_numbers(), 0);
    double planning = never;
    double running = never;
    for (int round = 0; round < 3; ++round) {
      Repeat plan;
      planning = std::min(
          planning, seconds_of([&] { plan = contender.plan(job, input.data(), output.data()); }));
      running = std::min(running, seconds_of([&] { plan(1); }));
    }
    std::printf("%-26s%12.3f%12.3f\n", name.c_str(), planning * 1e3, running * 1e3);
  }
}

int run(int count, char** words) {
  Settings settings;
  CLI::App app("Times Ringlet's CPU path beside FFTW (MEASURE), MKL and ducc, where installed.");
  app.add_option("cases", settings.cases, "Such as rfft:f32:128x128:16, instead of the suite's");
  app.add_option("--suite", settings.suite, "Cases for one thread, for many, or planning times")
      ->check(CLI::IsMember({"one", "threads", "planning"}));
  app.add_option("--threads", settings.threads, "For every library")->check(CLI::PositiveNumber);
  app.add_option("--seconds", settings.seconds, "Of timing for each case");
  app.add_option("--wisdom", settings.wisdom, "Keeps FFTW's plans in files that start so");
  app.add_option("--misalign", settings.misalignment, "Bytes from a cache line to each array")
      ->check(CLI::IsMember({0, 16, 32}));
  CLI11_PARSE(app, count, words);
  if (settings.cases.empty()) settings.cases = cpu_suite(settings.suite);
  settings.suite == "planning" ? time_planning(settings) : compare(settings);
  return 0;
}

}  // namespace
}  // namespace ringlet::bench

int main(int count, char** words) {
  try {
    return ringlet::bench::run(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
