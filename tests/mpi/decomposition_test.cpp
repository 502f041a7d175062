// The decomposition and the programs made from it, with no MPI.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <deque>
#include <limits>
#include <map>

#include "mpi/local/worker.hpp"
#include "ringlet/error.hpp"
#include "support/environment.hpp"
#include "tests/mpi/cases.hpp"

namespace ringlet::mpi::detail {
namespace {

const Device& cpu() {
  static const Device device("cpu", {.threads = 1});
  return device;
}

// One rank of a simulated job.
struct Rank {
  Rank(const Problem& problem, const Route& route, const Answer& answer, int rank, Random& random)
      : input(problem.input->bricks[rank], problem.input_type(), Area::input, &random),
        output(route.back().result().bricks[rank], problem.output_type(), Area::output, &random),
        kernel(problem.kernel ? problem.kernel->bricks[rank] : Brick{}, problem.dtype(true),
               Area::kernel),
        program(program_of(problem, route, rank, input.view, output.view)),
        work(program.work_bytes),
        staging(program.staging_bytes) {
    input.fill(answer.input, problem.input_shape());
    kernel.fill(answer.kernel, problem.spectrum_shape());
    if (problem.in_place) {
      input.memory.resize(std::max(input.memory.size(), output.memory.size()));
      output.memory = input.memory;
    }
    Brick turn;
    for (const Phase& phase : route) turn = phase.filters ? phase.after->bricks[rank] : turn;
    const auto filter = [&](step::Expr value) {
      const Layout factors{problem.dtype(true), trimmed(turn.shape, problem.dimensions)};
      if (problem.kernel) value *= step::array("kernel", factors);
      return tilt(value, trimmed(turn.start, problem.dimensions));
    };
    local = plan_tasks(program, problem.dimensions, Norm::ortho, filter, problem.kernel != nullptr,
                       cpu());
    const HostSpan source = problem.in_place ? output.memory : input.memory;
    worker.emplace(program, local, Areas<HostSpan>{source, output.memory, kernel.memory, work},
                   staging.data());
  }

  Held input;
  Held output;
  Held kernel;
  Program program;
  std::vector<std::byte> work;
  std::vector<std::byte> staging;
  LocalPlans local;
  std::optional<Worker> worker;
};

using Mail = std::map<std::pair<int, int>, std::deque<std::vector<std::byte>>>;

void send_all(const Worker& worker, const Stage& stage, int rank, Mail& mail) {
  for (const Round& round : stage.rounds) {
    for (const TaskId task : round.tasks) worker.run(task);
    for (const Message& message : round.sends) {
      if (message.device) worker.download(message);
      const std::byte* start = worker.address(message.spot);
      mail[{rank, message.peer}].emplace_back(start, start + message.bytes);
    }
    if (round.keep) worker.run(*round.keep);
  }
}

// Each message arrives as early as it may, which would show a place that is still in use.
void receive_all(const Worker& worker, const Stage& stage, int rank, Mail& mail) {
  std::size_t posted = 0;
  for (std::size_t landed = 0; landed < stage.receipts.size(); ++landed) {
    for (; posted < stage.receipts.size() && stage.receipts[posted].after <= landed; ++posted) {
      const Message& message = stage.receipts[posted].message;
      auto& queue = mail[{message.peer, rank}];
      ASSERT_FALSE(queue.empty());
      ASSERT_EQ(std::ssize(queue.front()), message.bytes);
      std::memcpy(worker.address(message.spot), queue.front().data(), message.bytes);
      queue.pop_front();
    }
    ASSERT_GT(posted, landed);
    const Receipt& receipt = stage.receipts[landed];
    if (receipt.message.device) worker.upload(receipt.message);
    if (receipt.unpack) worker.run(*receipt.unpack);
  }
}

void simulate(const Problem& problem, Random& random) {
  const Route route = find_route(problem);
  const Answer answer = answer_of(problem, Norm::ortho);
  std::deque<Rank> ranks;
  for (int rank = 0; rank < problem.ranks(); ++rank) {
    ranks.emplace_back(problem, route, answer, rank, random);
  }
  for (std::size_t stage = 0; stage < route.size(); ++stage) {
    Mail mail;
    for (const auto step : {send_all, receive_all}) {
      for (int rank = 0; rank < problem.ranks(); ++rank) {
        step(*ranks[rank].worker, ranks[rank].program.stages[stage], rank, mail);
      }
    }
    for (const auto& [pair, queue] : mail) ASSERT_TRUE(queue.empty());
  }
  double error = 0;
  for (const Rank& rank : ranks) {
    error += rank.output.squared_error(answer.output, problem.output_shape());
    EXPECT_TRUE(problem.in_place || rank.output.gaps_are_untouched());
    EXPECT_EQ(rank.input.squared_error(answer.input, problem.input_shape()), 0);
  }
  EXPECT_LE(std::sqrt(error), error_bound(problem));
}

TEST(Decomposition, SimulatedRanksGiveWhatOneProcessDoes) {
  for (int seed = 0; seed < (testing::quick_run() ? 100 : 600) && !HasFailure(); ++seed) {
    Random random(seed);
    Problem problem =
        random_problem(random, static_cast<int>(between(random, 1, seed % 8 == 0 ? 64 : 9)), 24);
    for (auto&& staged : problem.staged) staged = between(random, 0, 3) == 0;
    SCOPED_TRACE(text_of(problem) + ", seed " + std::to_string(seed));
    simulate(problem, random);
  }
}

// Only these have padded planes, and copies that stream, here with rows of every alignment.
TEST(Decomposition, SimulatedRanksTakeLargeArrays) {
  Random random(1);
  simulate(problem_on_grid(Transform::fft, {8, 64, 64}, {4, 1, 1}, 4), random);
  Problem large = problem_on_grid(Transform::ifft, {64, 66, 259}, {2, 1, 1}, 2);
  large.float64 = false;
  simulate(large, random);
}

TEST(Decomposition, MemoryStaysWithinThreeTimesTheLargestOfInputOutputAndShare) {
  int checked = 0;
  constexpr int cases = 2000;
  for (int seed = 0; seed < cases; ++seed) {
    Random random(seed);
    const auto ranks = static_cast<int>(between(random, 1, seed % 4 == 0 ? 200 : 16));
    Problem problem = random_problem(random, ranks, seed % 2 == 0 ? 40 : 400);
    problem.gpu = between(random, 0, 1) == 0;
    problem.staged.assign(ranks, problem.gpu && between(random, 0, 1) == 0);
    if (!is_promised(problem)) continue;
    ++checked;
    const Route route = find_route(problem);
    for (const std::int64_t rank :
         {std::int64_t{0}, between(random, 0, ranks - 1), ranks - std::int64_t{1}}) {
      const Program program = dense_program(problem, route, static_cast<int>(rank));
      const auto filter = [](const step::Expr& value) { return 2 * value; };
      const LocalPlans local = plan_tasks(program, problem.dimensions, Norm::backward, filter,
                                          problem.kernel != nullptr, cpu());
      EXPECT_LE(program.work_bytes + program.staging_bytes + local.scratch_bytes,
                promised_bytes(problem, route.back().result().bricks[rank], static_cast<int>(rank)))
          << text_of(problem) << ", seed " << seed << ", rank " << rank;
    }
  }
  EXPECT_GT(checked, cases / 2);
}

TEST(Decomposition, MakesNoNeedlessExchange) {
  struct Expected {
    Triple grid;
    int natural;
    int transposed;
    int convolution;
  };
  for (const Expected& expected : {Expected{{1, 1, 1}, 0, 0, 0},
                                   {{16, 1, 1}, 2, 1, 2},
                                   {{32, 32, 1}, 3, 2, 4},
                                   {{16, 8, 8}, 4, 3, 6}}) {
    for (const Transform kind : {Transform::fft, Transform::rfft}) {
      Problem problem = problem_on_grid(kind, {128, 128, 128}, expected.grid,
                                        static_cast<int>(product(expected.grid)));
      SCOPED_TRACE(text_of(problem));
      EXPECT_EQ(exchanges_of(find_route(problem)), expected.natural);
      problem.output = nullptr;
      EXPECT_EQ(exchanges_of(find_route(problem)), expected.transposed);
      problem.output = problem.input;
      problem.convolves = true;
      EXPECT_EQ(exchanges_of(find_route(problem)), expected.convolution);
    }
  }
}

TEST(Decomposition, TransformsWriteTheirMessagesThemselvesInSeveralChunks) {
  for (const Triple& grid : {Triple{16, 1, 1}, {16, 32, 1}}) {
    const Problem problem = problem_on_grid(Transform::fft, {grid[1] == 1 ? 250 : 448, 500, 510},
                                            grid, static_cast<int>(product(grid)));
    const Program program = dense_program(problem, find_route(problem), 5);
    for (const Stage& stage : program.stages) {
      EXPECT_GT(stage.rounds.size(), 1U);
      EXPECT_EQ(stage.slots, 2U);
      for (const Round& round : stage.rounds) {
        for (const TaskId task : round.tasks) EXPECT_NE(program.tasks[task].axes, 0U);
      }
    }
  }
}

TEST(Decomposition, NoMessageOverflowsAnInt) {
  const Problem problem = problem_on_grid(Transform::fft, {8192, 8192, 4096}, {2, 1, 1}, 2);
  const Program program = dense_program(problem, find_route(problem), 1);
  EXPECT_EQ(program.sent_bytes, std::int64_t{8192} * 8192 * 4096 * 16 / 2);
  for (const Stage& stage : program.stages) {
    for (const Receipt& receipt : stage.receipts) {
      ASSERT_LE(receipt.message.bytes, std::numeric_limits<int>::max());
    }
  }
}

std::string complaint_about(const std::vector<Brick>& bricks) {
  try {
    check_cover(bricks, {1, 4, 6}, 2, "input");
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(Decomposition, NamesOverlapsAndHoles) {
  const Brick top{{0, 0, 0}, {1, 2, 6}};
  EXPECT_EQ(complaint_about({{{0, 2, 0}, {1, 2, 6}}, {}, top}), "");
  EXPECT_EQ(
      complaint_about({{{0, 1, 0}, {1, 2, 6}}, {}, top}),  // Their sizes do add up.
      "the input boxes of ranks 0 and 2 overlap in [1:2, 0:6]. Give each element to one rank");
  EXPECT_EQ(complaint_about({top, {{0, 2, 0}, {1, 2, 4}}}),
            "the input boxes leave a hole: no rank holds 4 of the 24 elements of an array of shape "
            "(4, 6), the first at (2, 4). Give each element to one rank");
}

}  // namespace
}  // namespace ringlet::mpi::detail
