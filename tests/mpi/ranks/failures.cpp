// Whatever goes wrong on one rank, all throw the same error, and can go on.
#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "support/environment.hpp"
#include "tests/mpi/ranks/harness.hpp"

namespace ringlet::mpi::detail {
namespace {

using Elements = std::vector<std::complex<float>>;

bool is_last() { return world_rank() == world_ranks() - 1; }

// Only the last rank makes the change.
void expect_spec_refused(const std::function<void(TransformSpec&)>& change,
                         const std::string& part) {
  TransformSpec spec = slab_spec();
  if (is_last()) change(spec);
  expect_refusal([&] { plan_transform(MPI_COMM_WORLD, spec, one_thread()); }, part);
}

TEST(Planning, RefusesWhatOneRankGetsWrong) {
  expect_spec_refused([](auto& spec) { spec.input.shape[1] = 8; }, "the input boxes leave a hole");
  expect_spec_refused([](auto& spec) { spec.output = {}; }, "the output boxes leave a hole");
  expect_spec_refused([](auto& spec) { ++spec.input.start[2]; }, "must lie within the whole input");
  expect_spec_refused([](auto& spec) { spec.input.shape[2] = -8; }, "must lie within");
  expect_spec_refused([](auto& spec) { spec.input.start = {0}; }, "must lie within");
  expect_spec_refused([](auto& spec) { spec.input.strides = {1}; }, "in the input box");
  expect_spec_refused([](auto& spec) { spec.output.strides = {1, 1, 1}; }, "would overlap");
  expect_spec_refused([](auto& spec) { spec.shape = {8}; }, "2 or 3 axes");
  expect_spec_refused([](auto& spec) { spec.shape[1] = 0; }, "at least 1");
  expect_spec_refused([](auto& spec) { spec.shape.assign(3, 1 << 30); }, "more than 2^52");
  expect_spec_refused([](auto& spec) { spec.kind = Transform::dct; }, "kind must be");
  expect_spec_refused([](auto& spec) { spec.dtype = DType::float32; }, "complex64 or complex128");
  expect_spec_refused([](auto& spec) { spec.transposed = true; }, "both output and transposed");
  expect_refusal(
      [] { plan_transform(MPI_COMM_WORLD, slab_spec(), is_last() ? "vulkan:99" : "cpu"); },
      "vulkan", ErrorCode::device_unavailable);
  expect_refusal([] { plan_transform(MPI_COMM_NULL, slab_spec()); }, "MPI_COMM_NULL");
}

TEST(Planning, RefusesRanksThatDisagree) {
  if (world_ranks() == 1) return;
  expect_spec_refused([](auto& spec) { --spec.input.start[0]; }, "overlap in");
  expect_spec_refused([](auto& spec) { ++spec.shape[2]; }, "disagree on shape: it is (14, 9, 8)");
  expect_spec_refused([](auto& spec) { spec.kind = Transform::ifft; }, "disagree on kind");
  expect_spec_refused([](auto& spec) { spec.dtype = DType::complex128; }, "disagree on dtype");
  expect_spec_refused([](auto& spec) { spec.norm = Norm::ortho; }, "disagree on norm");
  expect_spec_refused([](auto& spec) { spec.in_place = true; }, "disagree on in_place");
}

TEST(Planning, RefusesBadConvolutions) {
  ConvolutionSpec spec{.shape = slab_spec().shape, .input = slab_spec().input};
  const auto plan = [&] { plan_convolution(MPI_COMM_WORLD, spec, one_thread()); };
  expect_refusal(plan, "neither a kernel nor a spectrum");
  spec.spectrum = [](const step::Expr& value, const Box&) {
    if (world_rank() == 0) throw std::runtime_error("my own fault");
    return value;
  };
  expect_refusal(plan, "my own fault");
  for (const std::string name : {"mask", "kernel"}) {
    spec.spectrum = [&](const step::Expr& value, const Box&) {
      return value * step::array(name, {DType::float32, {1}});
    };
    expect_refusal(plan, "named array " + name);
  }
  if (world_ranks() == 1) return;
  spec = {.dtype = DType::float32, .shape = {14, 8}};
  spec.input = box_of({14, 8}, {world_ranks(), 1}, world_rank());
  spec.kernel = box_of({14, 5}, {world_ranks(), 1}, world_rank());
  expect_refusal(plan, "the kernel boxes cut every axis");
}

TEST(Running, RefusesOneRanksBadMemoryBeforeAnyIsWritten) {
  const Plan plan = plan_transform(MPI_COMM_WORLD, slab_spec(), one_thread());
  const Elements input(plan.output().size(), 1);
  Elements output(input.size(), 7);
  const auto expect = [&](const std::vector<HostSpan>& bad, const std::string& part) {
    expect_refusal([&] { plan.run(is_last() ? bad : std::vector<HostSpan>{input, output}); }, part);
  };
  const std::string place =
      world_ranks() == 1 ? "" : "on rank " + std::to_string(world_ranks() - 1) + ": ";
  expect({input, {output.data(), 8}}, place + "output holds 8 bytes");
  expect({input}, "takes the arguments (input, output), but got 1");
  expect({{static_cast<void*>(nullptr), 1 << 20}, output}, "input is a null pointer");
  expect({output, input}, "output is const");
  expect({output, output}, "output overlaps input");
  EXPECT_EQ(std::count(output.begin(), output.end(), 7.0F), std::ssize(output));
  plan.run({input, output});
  EXPECT_NEAR(output[0].real(), world_rank() == 0 ? 14 * 9 * 8 : 0, 1e-3);
}

TEST(Binding, RefusesOneRanksBadBuffers) {
  const Plan plan = plan_transform(MPI_COMM_WORLD, slab_spec(), one_thread());
  const std::size_t bytes = plan.arguments()[0].bytes;
  const Buffer input = one_thread().allocate(2 * bytes);
  const Buffer output = one_thread().allocate(bytes);
  const auto expect = [&](const Buffer& bad, const Buffer& scratch, const std::string& part) {
    expect_refusal(
        [&] {
          static_cast<void>(
              plan.bind({input, is_last() ? bad : output}, is_last() ? scratch : Buffer()));
        },
        part);
  };
  expect(output.slice(0, 8), {}, "output holds 8 bytes");
  expect(input.slice(bytes - 8, bytes), {}, "output overlaps input");
  expect(Device("cpu").allocate(bytes), {}, "output belongs to another device");
  if (world_ranks() > 1) expect(output, one_thread().allocate(16), "scratch holds 16 bytes");
}

TEST(Running, RefusesRanksThatMakeDifferentCalls) {
  if (world_ranks() == 1) return;
  const auto plan = [] { return plan_transform(MPI_COMM_WORLD, slab_spec(), one_thread()); };
  const Plan first = plan();
  const Plan second = plan();
  Elements input(first.output().size());
  Elements output(input.size());
  expect_refusal([&] { (is_last() ? first : second).run({input, output}); }, "different plans");
  expect_refusal(
      [&] {
        is_last() ? static_cast<void>(plan()) : first.run({input, output});
      },
      "different calls");
}

// Fails the first, second… allocation on one rank, until `call` needs fewer. Returns their number.
int exhaust(const std::function<void()>& call, int step) {
  int failures = 0;
  for (std::int64_t allowed = 0;; allowed += step) {
    bool reached = false;
    const std::optional<Error> error = common_error([&] {
      if (is_last()) spy.allocations_until_failure = allowed;
      call();
      reached = is_last() && spy.allocations_until_failure < 0;
    });
    if (!error && world_sum(reached ? 1 : 0) == 0) return failures;
    failures += error && error->code() == ErrorCode::out_of_memory ? 1 : 0;
  }
}

int stride() { return testing::quick_run() ? 101 : 7 * world_ranks(); }

TEST(Planning, SurvivesALackOfMemoryOnOneRank) {
  const TransformSpec spec = slab_spec();
  const auto plan = [&] { plan_transform(MPI_COMM_WORLD, spec, one_thread()); };
  plan();
  EXPECT_GT(exhaust(plan, stride()), 1);
  const ConvolutionSpec filter{.shape = spec.shape, .input = spec.input, .kernel = spec.input};
  const Buffer data = one_thread().allocate(8 * spec.input.size());
  const std::vector<Buffer> buffers{data, data, one_thread().allocate(data.bytes())};
  const auto bind = [&] {
    static_cast<void>(plan_convolution(MPI_COMM_WORLD, filter, one_thread()).bind(buffers));
  };
  bind();
  EXPECT_GT(exhaust(bind, 3 * stride()), 1);
}

// Local transforms allocate, so this fails them in the midst of the exchanges.
TEST(Running, SurvivesEveryLackOfMemoryOnOneRank) {
  for (const Transfer transfer : {Transfer::direct, Transfer::staged}) {
    TransformSpec spec = slab_spec({56, 56, 32});
    spec.transfer = transfer;
    const Plan plan = plan_transform(MPI_COMM_WORLD, spec, one_thread());
    Elements input(spec.input.size());
    input[0] = world_rank() == 0 ? 1 : 0;
    Elements output(input.size());
    const std::vector<HostSpan> arguments{input, output};
    EXPECT_GT(exhaust([&] { plan.run(arguments); }, 1), 1);
    EXPECT_EQ(std::count(output.begin(), output.end(), 1.0F), std::ssize(output));
  }
}

TEST(Communicators, AreNeitherDisturbedNorLeaked) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
  const std::int64_t before = ++spy.communicators;
  int ranks = 0;
  MPI_Comm_size(half, &ranks);
  const Box box = box_of({8, 6}, {ranks, 1}, world_rank() / 2);
  Elements input(box.size(), 1);
  Elements output(box.size());
  {
    MPI_Request any = MPI_REQUEST_NULL;
    int letter = 0;
    MPI_Irecv(&letter, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &any);
    const TransformSpec spec{.shape = {8, 6}, .input = box, .output = box};
    const Plan plan = plan_transform(half, spec, one_thread());
    plan_transform(half, spec, one_thread()).run({input, output});
    EXPECT_EQ(spy.communicators, before + 1);
    const int own = 42;
    MPI_Send(&own, 1, MPI_INT, world_rank() / 2, 0, half);
    MPI_Wait(&any, MPI_STATUS_IGNORE);
    EXPECT_EQ(letter, own);
    MPI_Comm_free(&half);
    output[0] = -1;
    plan.run({input, output});
  }
  EXPECT_EQ(output[0], world_rank() < 2 ? 48.0F : 0.0F);
  EXPECT_EQ(spy.communicators, before - 1);
}

}  // namespace
}  // namespace ringlet::mpi::detail
