// Integer expressions kept as a constant plus multiples of values with known ranges.
//
// Kernels are written in plain coordinates. This form lets most divisions and bounds checks vanish
// while the kernel is built, and leaves each address as one shared base plus a constant.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "ir/builder.hpp"

namespace ringlet::kernels {

class Index {
 public:
  // Values are tracked for this many threads of the first workgroup, to count bank conflicts.
  static constexpr int sampled_threads = 64;
  using Sampler = std::function<std::int64_t(int thread)>;

  Index(std::int64_t constant = 0) : constant_(constant) {}  // NOLINT(google-explicit-constructor)
  // `value` must lie in [0, high] on every thread, masked or not. It must be visible wherever the
  // index is used. With no sampler it counts as 0 on every thread.
  Index(ir::Value value, std::int64_t high, const Sampler& sampler = {});

  [[nodiscard]] std::int64_t low() const;
  [[nodiscard]] std::int64_t high() const;
  [[nodiscard]] bool is_constant() const { return terms_.empty(); }
  [[nodiscard]] std::int64_t constant_part() const { return constant_; }
  [[nodiscard]] std::int64_t sample(int thread) const;

  // Wraps around if negative. Without a type, it is u32 if the range allows.
  [[nodiscard]] ir::Value value(ir::Builder& builder, ir::Type type = ir::Type::none) const;
  // The same index in as few terms as possible, perhaps with a looser range.
  [[nodiscard]] Index compacted() const;

  friend bool operator==(const Index& a, const Index& b);
  friend Index operator+(const Index& a, const Index& b);
  friend Index operator*(Index a, std::int64_t factor);
  friend Index operator-(const Index& a, const Index& b) { return a + b * -1; }
  // These round toward minus infinity.
  friend Index operator/(const Index& a, std::int64_t divisor) { return a.divided(divisor).first; }
  friend Index operator%(const Index& a, std::int64_t divisor) { return a.divided(divisor).second; }

 private:
  struct Atom;
  struct Term {
    std::shared_ptr<Atom> atom;
    std::int64_t factor = 0;
  };

  [[nodiscard]] std::pair<Index, Index> divided(std::int64_t divisor) const;

  std::vector<Term> terms_;  // By value id, so that equal sums are built alike.
  std::int64_t constant_ = 0;
};

// Whether 0 ≤ index < limit. A constant if the range decides it.
ir::Value within(ir::Builder& builder, const Index& index, std::int64_t limit);
ir::Value equals(ir::Builder& builder, const Index& index, std::int64_t number);

// `inside` if 0 ≤ test < limit, else `outside`.
Index choose(ir::Builder& builder, const Index& test, std::int64_t limit, const Index& inside,
             const Index& outside);
// The position of the negative frequency: −position mod length.
inline Index opposite(ir::Builder& builder, const Index& position, std::int64_t length) {
  return choose(builder, position, 1, 0, length - position);
}
// These take indices that are never negative.
Index at_most(ir::Builder& builder, const Index& index, std::int64_t highest);
Index product(ir::Builder& builder, const Index& a, const Index& b);

}  // namespace ringlet::kernels
