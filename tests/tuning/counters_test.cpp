// A plan whose scratch holds only counters can be bound without one.
#include "api/state.hpp"
#include "tuning/fixture.hpp"

namespace ringlet {
namespace {

using detail::Access;

// No planner chains passes on a software driver, so this stands in for a job that does.
class CountingJob final : public detail::Job {
 public:
  CountingJob(bool only_counters, runtime::Placement& bound)
      : only_counters_(only_counters), bound_(bound) {}

  [[nodiscard]] std::int64_t scratch_bytes() const override { return 64; }
  [[nodiscard]] bool only_counters() const override { return only_counters_; }
  [[nodiscard]] std::string explain(const ExplainOptions&) const override { return {}; }
  void run_on_host(std::span<std::byte* const>, const Advance&) const override {}
  [[nodiscard]] std::unique_ptr<runtime::Commands> bind(
      std::span<const runtime::Placement>, const runtime::Placement& scratch) const override {
    bound_ = scratch;
    return nullptr;
  }

 private:
  bool only_counters_;
  runtime::Placement& bound_;
};

TEST(Counters, AreAllocatedOnlyWhereNoScratchIsGiven) {
  const Device device("cpu");
  runtime::Placement bound;
  const auto plan_with = [&](bool only_counters) {
    auto state = std::make_shared<detail::PlanState>();
    state->job = std::make_unique<CountingJob>(only_counters, bound);
    return Access::plan(Access::state(device), state);
  };
  const BoundPlan own = plan_with(true).bind({});
  EXPECT_EQ(bound.bytes, 64);
  EXPECT_GT(bound.memory.use_count(), 1);  // The bound plan keeps it.

  const Buffer scratch = device.allocate(64);
  const BoundPlan given = plan_with(true).bind({}, scratch);
  EXPECT_EQ(bound.memory, Access::placement(scratch).memory);
  EXPECT_TRUE(testing::refuses(
      {"scratch"}, [&] { static_cast<void>(plan_with(true).bind({}, scratch.slice(0, 8))); }));
  EXPECT_TRUE(testing::refuses({"scratch"}, [&] { static_cast<void>(plan_with(false).bind({})); }));
}

}  // namespace
}  // namespace ringlet
