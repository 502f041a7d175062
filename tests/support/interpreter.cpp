#include "support/interpreter.hpp"

#include <algorithm>
#include <bit>
#include <list>
#include <numeric>
#include <random>

#include "core/error.hpp"
#include "ir/analysis.hpp"
#include "support/interpreter_group.hpp"

namespace ringlet::testing {
namespace {

using interpreter::Group;

// A workgroup that stops this often while no other gets anywhere will never go on.
constexpr int most_idle_turns = 2000;
constexpr std::size_t interleaved_clusters = 6;

// Starts the clusters in the chosen order, and switches between the workgroups that have started.
class Machine {
 public:
  Machine(interpreter::Launch& launch, std::uint32_t groups)
      : launch_(launch), order_(launch.conditions.order), waiting_(groups / launch.kernel.cluster) {
    std::iota(waiting_.rbegin(), waiting_.rend(), 0);
    if (order_ == Order::reverse) std::reverse(waiting_.begin(), waiting_.end());
    if (order_ >= Order::shuffled) std::shuffle(waiting_.begin(), waiting_.end(), random_);
  }

  void run() {
    const std::size_t room = order_ == Order::interleaved ? interleaved_clusters : 1;
    while (!waiting_.empty() || !running_.empty()) {
      while (!waiting_.empty() && clusters_.size() < room) start_cluster();
      turn_ = order_ >= Order::shuffled ? random_() : turn_ + 1;
      take_turn(turn_ % running_.size());
    }
  }

 private:
  void start_cluster() {
    const int size = launch_.kernel.cluster;
    interpreter::Cluster& cluster = clusters_.emplace_back();
    for (int rank = 0; rank < size; ++rank) {
      cluster.memories.emplace_back(launch_.kernel);
      running_.push_back(std::make_unique<Group>(launch_, cluster, waiting_.back() * size + rank));
    }
    waiting_.pop_back();
  }

  void take_turn(std::size_t index) {
    const std::uint64_t signals = launch_.memory.signals();
    const Group::Stop stop = running_[index]->run();
    if (stop == Group::Stop::ended) {
      running_.erase(running_.begin() + static_cast<std::ptrdiff_t>(index));
      clusters_.remove_if([](const interpreter::Cluster& cluster) {
        return std::all_of(cluster.memories.begin(), cluster.memories.end(),
                           [](const auto& memory) { return memory.ended; });
      });
    }
    if (stop == Group::Stop::ended || stop == Group::Stop::reached_barrier ||
        launch_.memory.signals() != signals) {
      idle_turns_ = 0;
    } else if (stop != Group::Stop::met_others &&
               ++idle_turns_ > most_idle_turns * running_.size()) {
      running_[index]->object("it waits for ever");
    }
  }

  interpreter::Launch& launch_;
  Order order_;
  std::mt19937 random_{1};
  std::vector<std::uint32_t> waiting_;  // The next cluster is the last.
  std::list<interpreter::Cluster> clusters_;
  std::vector<std::unique_ptr<Group>> running_;
  std::size_t turn_ = 0;
  std::size_t idle_turns_ = 0;
};

}  // namespace

std::uint64_t parameter_bits(double value, ir::Type type) {
  if (type == ir::Type::f64) return std::bit_cast<std::uint64_t>(value);
  if (type == ir::Type::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
}

Traffic& Traffic::operator+=(const Traffic& other) {
  bytes_read += other.bytes_read;
  bytes_written += other.bytes_written;
  sectors += other.sectors;
  ideal_sectors += other.ideal_sectors;
  return *this;
}

Traffic Statistics::total() const {
  Traffic sum;
  for (const Traffic& part : traffic) sum += part;
  return sum;
}

Statistics interpret(const ir::Kernel& kernel, std::uint32_t groups,
                     std::span<const HostBinding> bindings, std::span<const double> parameters,
                     const Conditions& conditions) {
  if (bindings.size() != ir::bound_buffers(kernel) ||
      parameters.size() != kernel.parameters.size()) {
    throw KernelFault(concat("kernel ", kernel.name, " takes ", ir::bound_buffers(kernel),
                             " bindings and ", kernel.parameters.size(), " parameters, not ",
                             bindings.size(), " and ", parameters.size()));
  }
  if (groups % kernel.cluster != 0) {
    throw KernelFault(concat("kernel ", kernel.name, " is launched with a part of a cluster"));
  }
  interpreter::Launch launch(kernel, bindings, parameters, conditions);
  Machine(launch, groups).run();
  return launch.memory.statistics();
}

}  // namespace ringlet::testing
