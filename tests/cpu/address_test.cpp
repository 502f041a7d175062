#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "cpu/harness.hpp"

namespace ringlet::cpu {
namespace {

// Address space that faults wherever it has not been opened.
class Reservation {
 public:
  explicit Reservation(std::int64_t floats)
      : bytes_(floats * sizeof(float)),
        start_(mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    EXPECT_NE(start_, MAP_FAILED);
  }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { munmap(start_, bytes_); }

  static std::int64_t page() { return sysconf(_SC_PAGESIZE) / std::int64_t{sizeof(float)}; }

  [[nodiscard]] float* open(std::int64_t first, std::int64_t count) const {
    float* floats = static_cast<float*>(start_);
    const std::int64_t lead = first % page();
    EXPECT_EQ(
        mprotect(floats + first - lead, (lead + count) * sizeof(float), PROT_READ | PROT_WRITE), 0);
    return floats + first;
  }

 private:
  std::size_t bytes_;
  void* start_;
};

void run(const TransformSpec& spec, float* input, float* output) {
  const auto job = plan_spec(spec);
  std::vector<std::byte> scratch(job->scratch_bytes());
  job->run(std::array{reinterpret_cast<std::byte*>(input), reinterpret_cast<std::byte*>(output)},
           scratch.data());
}

using Addresses = OnEachInstructionSet;
INSTANTIATE_TEST_SUITE_P(Cpu, Addresses, ::testing::ValuesIn(Addresses::all()), Addresses::name);

TEST_P(Addresses, NothingBesideTheArraysIsTouched) {
  for (const Transform kind : {Transform::fft, Transform::rfft, Transform::irfft, Transform::dct}) {
    for (const TransformSpec& spec :
         {spec_for(kind, false, {19, 21}, {0, 1}), spec_for(kind, false, {7, 3}, {0}),
          spec_for(kind, false, {1155}, {0}), spec_for(kind, false, {1009}, {0})}) {
      const std::vector<float> input = random_input(spec);
      const std::vector<float> expected = run_spec(spec, input);
      const std::int64_t page = Reservation::page();
      for (const bool at_end : {false, true}) {
        const Reservation memory(16 * page);
        const auto place = [&](std::int64_t edge, std::int64_t count) {
          return memory.open(edge * page - (at_end ? count : 0), count);
        };
        float* in = place(4, std::ssize(input));
        float* out = place(12, std::ssize(expected));
        std::copy(input.begin(), input.end(), in);
        run(spec, in, out);
        EXPECT_TRUE(same_bits({out, out + expected.size()}, expected));
      }
    }
  }
}

TEST_P(Addresses, ReachBeyondThirtyTwoBits) {
  constexpr std::int64_t rows = 5;
  constexpr std::int64_t columns = 48;
  constexpr std::int64_t stride = (std::int64_t{1} << 31) + 100;
  for (const std::vector<int>& axes : {std::vector{0}, {1}, {0, 1}}) {
    TransformSpec spec = spec_for(Transform::dct, false, {rows, columns}, axes);
    const std::vector<float> input = random_input(spec);
    const std::vector<float> expected = run_spec(spec, input);
    spec.input.strides = {stride, 1};
    spec.output = spec.input;
    const Reservation in(rows * stride);
    const Reservation out(rows * stride);
    std::vector<float*> results;
    for (std::int64_t row = 0; row < rows; ++row) {
      std::copy_n(&input[row * columns], columns, in.open(row * stride, columns));
      results.push_back(out.open(row * stride, columns));
    }
    run(spec, in.open(0, columns), results.front());
    std::vector<float> actual;
    for (const float* row : results) actual.insert(actual.end(), row, row + columns);
    EXPECT_TRUE(same_bits(actual, expected));
  }
}

}  // namespace
}  // namespace ringlet::cpu
