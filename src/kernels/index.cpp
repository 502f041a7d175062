#include "kernels/index.hpp"

#include <algorithm>
#include <limits>

namespace ringlet::kernels {
namespace {

ir::Type type_for(std::int64_t low, std::int64_t high) {
  constexpr std::int64_t reach = std::numeric_limits<std::int32_t>::max();
  const bool fits = low >= 0 ? high <= 2 * reach : -low <= reach && high <= reach;
  return fits ? ir::Type::u32 : ir::Type::u64;
}

std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

}  // namespace

struct Index::Atom {
  ir::Value value;
  std::int64_t high = 0;
  std::array<std::int64_t, sampled_threads> samples{};
  // A remainder is also dividend − divisor · quotient, which can cancel against the quotient.
  std::optional<Index> expansion;
};

Index::Index(ir::Value value, std::int64_t high, const Sampler& sampler) {
  if (high == 0) return;
  auto atom = std::make_shared<Atom>();
  atom->value = convert(value, type_for(0, high));
  atom->high = high;
  for (int thread = 0; sampler && thread < sampled_threads; ++thread) {
    atom->samples[thread] = sampler(thread);
  }
  terms_.push_back({std::move(atom), 1});
}

std::int64_t Index::low() const {
  std::int64_t sum = constant_;
  for (const Term& term : terms_) sum += std::min<std::int64_t>(term.factor, 0) * term.atom->high;
  return sum;
}

std::int64_t Index::high() const {
  std::int64_t sum = constant_;
  for (const Term& term : terms_) sum += std::max<std::int64_t>(term.factor, 0) * term.atom->high;
  return sum;
}

std::int64_t Index::sample(int thread) const {
  std::int64_t sum = constant_;
  for (const Term& term : terms_) sum += term.factor * term.atom->samples[thread];
  return sum;
}

ir::Value Index::value(ir::Builder& builder, ir::Type type) const {
  if (type == ir::Type::none) type = type_for(low(), high());
  ir::Value sum = builder.integer(type, 0);
  for (const Term& term : terms_) {
    const ir::Value size =
        convert(term.atom->value, type) * builder.integer(type, std::abs(term.factor));
    sum = term.factor > 0 ? sum + size : sum - size;
  }
  return sum + builder.integer(type, constant_);
}

Index Index::compacted() const {
  for (std::size_t i = terms_.size(); i-- > 0;) {
    const std::optional<Index>& expansion = terms_[i].atom->expansion;
    if (!expansion) continue;
    Index others = *this;
    others.terms_.erase(others.terms_.begin() + static_cast<std::ptrdiff_t>(i));
    const Index expanded = others + *expansion * terms_[i].factor;
    if (expanded.terms_.size() < terms_.size()) return expanded.compacted();
  }
  return *this;
}

bool operator==(const Index& a, const Index& b) {
  const auto same = [](const Index::Term& x, const Index::Term& y) {
    return x.factor == y.factor && x.atom->value.id() == y.atom->value.id();
  };
  return a.constant_ == b.constant_ &&
         std::equal(a.terms_.begin(), a.terms_.end(), b.terms_.begin(), b.terms_.end(), same);
}

Index operator+(const Index& a, const Index& b) {
  Index sum = a;
  sum.constant_ += b.constant_;
  for (const Index::Term& term : b.terms_) {
    const ir::Id id = term.atom->value.id();
    const auto place = std::find_if(sum.terms_.begin(), sum.terms_.end(), [&](const auto& other) {
      return other.atom->value.id() >= id;
    });
    if (place == sum.terms_.end() || place->atom->value.id() != id) {
      sum.terms_.insert(place, term);
      continue;
    }
    place->factor += term.factor;
    if (place->factor == 0) sum.terms_.erase(place);
  }
  return sum;
}

Index operator*(Index a, std::int64_t factor) {
  if (factor == 0) return 0;
  a.constant_ *= factor;
  for (Index::Term& term : a.terms_) term.factor *= factor;
  return a;
}

std::pair<Index, Index> Index::divided(std::int64_t divisor) const {
  Index quotient;
  Index rest(constant_);
  for (const Term& term : terms_) {
    if (term.factor % divisor == 0) {
      quotient.terms_.push_back({term.atom, term.factor / divisor});
    } else {
      rest.terms_.push_back(term);
    }
  }
  quotient.constant_ = floor_divide(rest.low(), divisor);
  rest.constant_ -= quotient.constant_ * divisor;
  if (rest.high() < divisor) return {quotient, rest};

  ir::Builder& builder = rest.terms_.front().atom->value.builder();
  const ir::Value dividend = rest.value(builder);
  const ir::Value by = builder.integer(dividend.type(), divisor);
  const Index carry(dividend / by, rest.high() / divisor,
                    [&](int thread) { return rest.sample(thread) / divisor; });
  const Index remainder(dividend % by, divisor - 1,
                        [&](int thread) { return rest.sample(thread) % divisor; });
  remainder.terms_.front().atom->expansion = rest - carry * divisor;
  return {quotient + carry, remainder};
}

ir::Value within(ir::Builder& builder, const Index& index, std::int64_t limit) {
  const bool always = index.low() >= 0 && index.high() < limit;
  const bool never = index.high() < 0 || index.low() >= limit;
  if (always || never) return builder.integer(ir::Type::boolean, always ? 1 : 0);
  // A negative index wraps to a large one, so one comparison serves.
  const ir::Type type = type_for(index.low(), std::max(index.high(), limit));
  return index.value(builder, type) < builder.integer(type, limit);
}

ir::Value equals(ir::Builder& builder, const Index& index, std::int64_t number) {
  return within(builder, index - number, 1);
}

Index choose(ir::Builder& builder, const Index& test, std::int64_t limit, const Index& inside,
             const Index& outside) {
  const ir::Value holds = within(builder, test, limit);
  if (const std::optional<double> known = holds.constant()) return *known != 0 ? inside : outside;
  const std::int64_t low = std::min(inside.low(), outside.low());
  const std::int64_t range = std::max(inside.high(), outside.high()) - low;
  const ir::Type type = type_for(0, range);
  const ir::Value chosen =
      select(holds, (inside - low).value(builder, type), (outside - low).value(builder, type));
  const auto sampler = [&](int thread) {
    const std::int64_t tested = test.sample(thread);
    return (tested >= 0 && tested < limit ? inside : outside).sample(thread) - low;
  };
  return Index(chosen, range, sampler) + low;
}

Index at_most(ir::Builder& builder, const Index& index, std::int64_t highest) {
  if (index.high() <= highest) return index;
  const std::int64_t low = index.low();
  if (low >= highest) return highest;
  const ir::Value above = (index - low).value(builder);
  const auto sampler = [&](int thread) { return std::min(index.sample(thread), highest) - low; };
  return Index(min(above, builder.integer(above.type(), highest - low)), highest - low, sampler) +
         low;
}

Index product(ir::Builder& builder, const Index& a, const Index& b) {
  if (a.is_constant()) return b * a.constant_part();
  if (b.is_constant()) return a * b.constant_part();
  const std::int64_t high = a.high() * b.high();
  const ir::Type type = type_for(0, high);
  return {a.value(builder, type) * b.value(builder, type), high,
          [&](int thread) { return a.sample(thread) * b.sample(thread); }};
}

}  // namespace ringlet::kernels
