#include "runtime/test_bed.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>

#include "core/error.hpp"
#include "runtime/agreement.hpp"
#include "runtime/batch.hpp"
#include "runtime/host_copy.hpp"
#include "runtime/host_job.hpp"

namespace ringlet::runtime {
namespace {

// Large arrays repeat their noise. The period is prime, so that no two items are alike.
constexpr std::int64_t noise_period = 1048573;
constexpr double sample_seconds = 0.002;
constexpr double most_dispatches = 256;

// The scalar type of each of `regions_of(problem)`.
std::vector<Scalar> scalars_of(const Problem& problem) {
  if (const auto* images = std::get_if<RegistrationProblem>(&problem)) {
    return {images->reference.scalar, images->moved.scalar, Scalar::f32};
  }
  ensure(std::holds_alternative<TransformProblem>(problem), "no other job to have variants");
  TransformProblem transform = std::get<TransformProblem>(problem);
  std::vector<Scalar> scalars;
  const auto add = [&](const Operand& operand) {
    scalars.insert(scalars.end(), operand.form == Form::split ? 2 : 1, operand.scalar);
  };
  add(transform.input);
  for (const Tap* tap : taps_of(transform)) {
    if (tap->array) add(*tap->array);
  }
  add(transform.output);
  return scalars;
}

Region gapless(const Region& region) {
  Region result{region.argument, region.written, region.element_bytes, 0, {}, region.steps()};
  const std::vector<std::int64_t> strides = gapless_strides(result.item);
  for (std::size_t i = 0; i < strides.size(); ++i) {
    result.item[i].stride = strides[i] * region.element_bytes;
  }
  return result;
}

}  // namespace

TestBed::TestBed(Executor& executor, const Problem& problem, const Program& standard)
    : executor_(executor), problem_(problem), regions_(regions_of(problem)) {
  const SlotSizes sizes = sizes_of(problem, standard.schedule);
  if (sizes.device_bytes() > executor.slots().memory_limit()) {
    fail(ErrorCode::out_of_memory, "to tune this job takes ", sizes.device_bytes(),
         " bytes of device memory, but memory_limit is ", executor.slots().memory_limit(),
         ". Raise it, or leave tune.seconds 0");
  }
  for (std::size_t index = 1; index < sizes.device.size(); ++index) {
    const std::int64_t bytes = sizes.device[index];
    arguments_.push_back({bytes > 0 ? executor.gpu().allocate(bytes) : nullptr, 0, bytes});
  }
  fill(false);
  if (std::holds_alternative<RegistrationProblem>(problem)) fill_moved_images();
  compute(standard, expected_);
}

// Outputs get noise too, so that an element which a schedule leaves unwritten shows.
void TestBed::fill(bool only_written) {
  const std::vector<Scalar> scalars = scalars_of(problem_);
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    if (only_written && !regions_[index].written) continue;
    const int argument = regions_[index].argument;
    const Placement& place = arguments_[static_cast<std::size_t>(argument)];
    const std::int64_t count = place.bytes / bytes_of(scalars[index]);
    const Bytes block = noise(scalars[index], std::min(count, noise_period), argument);
    for (std::int64_t done = 0; done < place.bytes; done += std::ssize(block)) {
      executor_.slots().upload(block.data(), *place.memory, done,
                               std::min(std::ssize(block), place.bytes - done));
    }
  }
}

// Unrelated images have no peak to agree on, so each becomes its reference, a pixel further on.
void TestBed::fill_moved_images() {
  const Scalar scalar = std::get<RegistrationProblem>(problem_).moved.scalar;
  const Region& moved = regions_[1];
  Region source = regions_[0];
  const auto rescale = [&](std::int64_t& bytes) {
    bytes = bytes / regions_[0].element_bytes * moved.element_bytes;
  };
  rescale(source.offset);
  for (Extent& extent : source.batch) rescale(extent.stride);
  for (Extent& extent : source.item) rescale(extent.stride);
  source.element_bytes = moved.element_bytes;
  source.offset += std::abs(source.item.back().stride);

  const Bytes block = noise(scalar, std::min(source.end(), noise_period), source.argument);
  Bytes pixels;
  while (std::ssize(pixels) < source.end()) pixels.insert(pixels.end(), block.begin(), block.end());
  const Placement& place = arguments_[static_cast<std::size_t>(moved.argument)];
  Bytes images(static_cast<std::size_t>(place.bytes));
  copy_items(pixels.data(), source, images.data(), moved, 0, item_count(problem_));
  executor_.slots().upload(images.data(), *place.memory, 0, place.bytes);
}

std::unique_ptr<Commands> TestBed::bind(const Program& program, int runs) {
  const std::vector<std::int64_t> sizes = sizes_of(problem_, program.schedule).device;
  for (std::size_t index = 1; index < sizes.size(); ++index) {
    if (sizes[index] > arguments_.at(index - 1).bytes) {
      fail(ErrorCode::unsupported, "it uses more of an array's padding than the default");
    }
  }
  if (sizes.front() > scratch_.bytes) {
    scratch_ = {};
    scratch_ = {executor_.gpu().allocate(sizes.front()), 0, sizes.front()};
  }
  const std::vector<Dispatch> once = program.dispatches(arguments_, scratch_);
  std::vector<Dispatch> all;
  for (int run = 0; run < runs; ++run) all.insert(all.end(), once.begin(), once.end());
  return executor_.gpu().bind(std::move(all));
}

void TestBed::compute(const Program& program, std::vector<Bytes>& results) {
  const std::unique_ptr<Commands> commands = bind(program, 1);
  commands->run();
  executor_.gpu().wait();
  results.resize(regions_.size());
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    const Region& region = regions_[index];
    if (!region.written) continue;
    const Placement& place = arguments_[static_cast<std::size_t>(region.argument)];
    Bytes& whole = results[index];
    whole.resize(static_cast<std::size_t>(place.bytes));
    executor_.slots().download(*place.memory, 0, whole.data(), place.bytes);
    if (region.windows.empty() && region.data_bytes() == place.bytes) continue;
    Bytes elements(static_cast<std::size_t>(region.data_bytes()));
    copy_existing(whole.data(), region, elements.data(), gapless(region));
    whole = std::move(elements);
  }
}

double TestBed::disagreement(const Program& program) {
  fill(true);
  compute(program, found_);
  const Scalar scalar = scalars_of(problem_).back();
  Difference difference;
  for (std::size_t index = 0; index < regions_.size(); ++index) {
    difference += compare(scalar, expected_[index], found_[index]);
  }
  return over_promise(problem_, difference);
}

// The runs of a sample are submitted as one, so that the host's share weighs little.
double TestBed::seconds(const Program& program) {
  const auto time = [&](const Commands& commands) {
    const auto start = std::chrono::steady_clock::now();
    commands.run();
    executor_.gpu().wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const double once = time(*bind(program, 1));
  const double launches = std::max(static_cast<double>(program.schedule.launches.size()), 1.0);
  const int runs =
      static_cast<int>(std::min(sample_seconds / once, most_dispatches / launches)) + 1;
  const std::unique_ptr<Commands> commands = bind(program, runs);
  std::array<double, 7> samples{};
  for (double& sample : samples) sample = time(*commands) / runs;
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

}  // namespace ringlet::runtime
