#include "plan/joint_tiling.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <tuple>

#include "core/numbers.hpp"
#include "plan/tiling_search.hpp"

namespace ringlet::plan {
namespace {

// One candidate for each of the drafts that share a kernel.
struct Team {
  std::vector<Candidate> members;
  Candidate whole;  // What the kernel needs.
};

// Threads, slicing and resident workgroups.
using TeamKey = std::tuple<int, int, int>;

bool complete(Team& team, const TeamKey& key, const Sharing& sharing, Scalar precision,
              const DeviceProfile& profile) {
  const auto [threads, slices, resident] = key;
  // The kernel's own shared memory is a ticket.
  team.whole = {.estimate = {.work = {.threads = threads, .most_resident = resident},
                             .exchange_length = sharing.resting_length},
                .slices = slices,
                .aside_bytes = 16};
  TileEstimate& whole = team.whole.estimate;
  auto exchange_bytes = static_cast<int>(
      round_up(sharing.resting_length * exchange_element_bytes(precision, slices), 16));
  for (const Candidate& member : team.members) {
    if (member.shape == nullptr) return false;
    const Work& work = member.estimate.work;
    whole.work.registers = std::max(whole.work.registers, work.registers);
    whole.exchange_length = std::max(whole.exchange_length, member.estimate.exchange_length);
    exchange_bytes = std::max(exchange_bytes, work.shared_bytes - member.aside_bytes);
    team.whole.aside_bytes += member.aside_bytes;
    team.whole.cycles += member.cycles;
  }
  whole.work.shared_bytes = exchange_bytes + team.whole.aside_bytes;
  return resident_groups(whole.work, profile) == resident;
}

}  // namespace

// With memory out of the way, each piece of a cache line costs much of what a whole one does.
double Sharing::weight(const Traffic& traffic, bool outer) const {
  const auto run =
      std::max<std::int64_t>(static_cast<std::int64_t>(traffic.run_bytes), sector_bytes);
  const auto touched =
      static_cast<double>(run + cache_line_bytes - std::gcd(run, cache_line_bytes));
  return (outer ? outer_traffic : inner_traffic) *
         (0.87 + 0.13 * touched / static_cast<double>(run));
}

std::vector<Tiling> joint_tilings(const std::vector<Draft>& drafts, const Sharing& sharing,
                                  const DeviceProfile& profile, std::size_t rank) {
  // A lone workgroup has nothing to hide its waits behind.
  constexpr int least_resident = 2;
  constexpr int most_resident = 12;
  std::deque<Search> searches;
  std::map<TeamKey, Team> teams;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    const auto offer = [&](Candidate& next) {
      if (next.slices > 1 && sharing.resting_length > 0) return;
      Work& work = next.estimate.work;
      if (work.threads < sharing.least_threads) return;
      next.load.bytes *= sharing.weight(next.load, i == 0);
      next.store.bytes *= sharing.weight(next.store, i + 1 == drafts.size());
      work.barriers += sharing.barriers;
      for (int resident = std::min(resident_groups(work, profile), most_resident);
           resident >= least_resident; --resident) {
        work.most_resident = resident;
        next.price(profile);
        std::vector<Candidate>& members = teams[{work.threads, next.slices, resident}].members;
        members.resize(drafts.size());
        if (members[i].shape == nullptr || next.cycles < members[i].cycles) members[i] = next;
      }
    };
    searches.emplace_back(drafts[i], profile)
        .visit(offer, profile.threads_per_unit / 2 / least_resident);
  }
  // Fewer resident workgroups gain nothing, so each thread count competes with its best alone.
  std::vector<const Team*> ranked;
  for (auto& [key, team] : teams) {
    if (!complete(team, key, sharing, drafts.front().precision, profile)) continue;
    const bool is_new =
        ranked.empty() || ranked.back()->whole.slices != team.whole.slices ||
        ranked.back()->whole.estimate.work.threads != team.whole.estimate.work.threads;
    if (is_new) ranked.push_back(&team);
    if (team.whole.cycles < ranked.back()->whole.cycles) ranked.back() = &team;
  }
  if (ranked.empty()) return {};
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const Team* a, const Team* b) { return a->whole.cycles < b->whole.cycles; });
  const Team& team = *ranked[std::min(rank, ranked.size() - 1)];
  const Resources resources = resources_of(team.whole, drafts.front().precision, profile);
  std::vector<Tiling> tilings;
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    tilings.push_back(searches[i].tiling_of(team.members[i], resources));
  }
  return tilings;
}

}  // namespace ringlet::plan
