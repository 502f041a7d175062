#include "cpu/sort.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "core/scratch_cap.hpp"
#include "cpu/memory.hpp"
#include "cpu/sort_row.hpp"

namespace ringlet::cpu {
namespace {

template <class T>
T read_at(const std::byte* array, std::int64_t index) {
  T value = 0;
  std::memcpy(&value, array + index * sizeof value, sizeof value);
  return value;
}

class SortJob final : public Job {
 public:
  SortJob(const SortProblem& problem, const Options& options)
      : problem_(problem), method_(problem), pool_(options.pool) {
    const int threads = thread_count(pool_.get());
    if (problem.length <= method_.cached_length) {
      rows_at_once_ = threads;
      return;
    }
    key_array_bytes_ = round_up(problem.length * problem.order.bytes, cache_line);
    row_scratch_bytes_ = key_array_bytes_ * (method_.keeps_keys ? 1 : 2) +
                         round_up(problem.length * method_.payload_bytes, cache_line);
    const std::int64_t cap = options.max_scratch_bytes.value_or(threads * row_scratch_bytes_);
    check_scratch_cap(cap, row_scratch_bytes_);
    if (problem.rows >= 2 * std::int64_t{threads} && cap >= threads * row_scratch_bytes_) {
      rows_at_once_ = threads;
    }
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return rows_at_once_ * row_scratch_bytes_;
  }

  [[nodiscard]] std::string explain() const override {
    const KeyOrder& order = problem_.order;
    const char* plain =
        order.bytes <= 2 ? ", or a count of each value" : ", or VQSort where its order agrees";
    return concat("sort by bits ", order.begin_bit, " to ", order.end_bit, ": radix passes",
                  row_scratch_bytes_ > 0 ? " into buckets that fit the cache, then" : "",
                  " within the cache", method_.loops.plain_sort != nullptr ? plain : "",
                  "\nscratch: ", scratch_bytes(), " bytes\n");
  }

  void run(std::span<std::byte* const> arguments, std::byte* scratch) const override {
    if (problem_.segments) return run_segments(arguments, scratch);
    std::int64_t length = problem_.length;
    if (problem_.count) {
      length =
          std::min<std::int64_t>(length, read_at<std::uint32_t>(arguments[*problem_.count], 0));
    }
    ThreadPool* across = rows_at_once_ > 1 ? pool_.get() : nullptr;
    ThreadPool* within = rows_at_once_ > 1 ? nullptr : pool_.get();
    parallel_for(
        across, problem_.rows, length, [&](std::int64_t row, std::int64_t end, int worker) {
          for (; row < end; ++row) {
            row_sort(arguments, row, scratch + worker * row_scratch_bytes_).sort(length, within);
          }
        });
  }

 private:
  [[nodiscard]] RowSort row_sort(std::span<std::byte* const> arguments, std::int64_t row,
                                 std::byte* scratch) const {
    const auto start = [&](int argument, int bytes) {
      return arguments[argument] + row * problem_.length * bytes;
    };
    SortArrays input{start(problem_.keys, problem_.order.bytes)};
    SortArrays output;
    SortArrays spare{scratch, scratch + key_array_bytes_};
    if (problem_.sorted_keys) {
      output.keys = start(*problem_.sorted_keys, problem_.order.bytes);
    } else {
      output.keys = std::exchange(spare.payload, spare.payload + key_array_bytes_);
    }
    if (problem_.values) {
      input.payload = start(problem_.values->input, problem_.values->bytes);
      output.payload = start(problem_.values->output, problem_.values->bytes);
    }
    if (problem_.indices) output.payload = start(problem_.indices->output, problem_.indices->bytes);
    return {method_, input, output, spare};
  }

  // Threads on overlapping segments would change keys that another has counted.
  void run_segments(std::span<std::byte* const> arguments, std::byte* scratch) const {
    const std::int64_t count = problem_.segments->count;
    const auto offset = [offsets = arguments[problem_.segments->offsets],
                         wide = problem_.segments->offset_bytes == 8](std::int64_t index) {
      return wide ? read_at<std::int64_t>(offsets, index) : read_at<std::uint32_t>(offsets, index);
    };
    for (std::int64_t index = 0; index < count; ++index) {
      if (offset(index) > offset(index + 1)) return;
    }
    if (offset(0) < 0 || offset(count) > problem_.length) return;
    row_sort(arguments, 0, scratch).sort_segments(count, std::cref(offset), pool_.get());
  }

  SortProblem problem_;
  SortMethod method_;
  std::shared_ptr<ThreadPool> pool_;
  // If 1, the threads share each row. Else each has rows, and scratch, of its own.
  int rows_at_once_ = 1;
  std::int64_t key_array_bytes_ = 0;
  std::int64_t row_scratch_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Job> plan(const SortProblem& problem, const Options& options) {
  return std::make_unique<SortJob>(problem, options);
}

}  // namespace ringlet::cpu
