// What Ringlet is measured against: a copy, a peer where there is one, and the right answer.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "bench/cases.hpp"
#include "ringlet/device.hpp"

namespace ringlet::bench {

// Another library, planned for one case.
class Peer {
 public:
  virtual ~Peer() = default;
  // On the current input. Its result is the one that `Yardstick::error_of` compares with.
  virtual double seconds() = 0;
};

class Yardstick {
 public:
  virtual ~Yardstick() = default;

  [[nodiscard]] virtual std::string description() const = 0;
  // Empty if there is none.
  [[nodiscard]] virtual std::string peer_name() const { return ""; }
  // Safe on many threads at once. Null if there is none for this case.
  virtual std::unique_ptr<Peer> plan_peer(const Case&) { return nullptr; }

  // Makes the case's input the current one.
  virtual void prepare(const Case& test) = 0;
  virtual double copy_seconds(const Case& test) = 0;
  // Puts the current input at the start of `target`, which belongs to `device`.
  virtual void load(const Case& test, const Device& device, const Buffer& target) = 0;
  virtual double seconds(const Case& test, const Device& device, const BoundPlan& job);
  // The relative L2 error of the result for the current input.
  virtual double error_of(const Case& test, const Device& device, const Buffer& result) = 0;
};

// No input or output of a case is larger than `capacity` bytes.
std::unique_ptr<Yardstick> make_host_yardstick(std::size_t capacity);
std::unique_ptr<Yardstick> make_cuda_yardstick(int ordinal, std::size_t capacity);

}  // namespace ringlet::bench
