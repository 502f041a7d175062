// The stages that add values up.
#include <cmath>

#include "kernels/stages.hpp"

namespace ringlet::kernels {
namespace {

// The error of a running sum grows as the root of its length, so longer ones are taken in blocks.
constexpr std::int64_t longest_running_sum = 256;

class RunningSums {
 public:
  RunningSums(ir::Builder& builder, const Values& initial) : builder_(builder) {
    for (const Complex& value : initial) {
      locals_.emplace_back(builder.add_local(value.real), builder.add_local(value.imag));
    }
  }

  [[nodiscard]] Values read() const {
    Values values;
    for (const auto& [real, imag] : locals_) {
      values.push_back({builder_.read(real), builder_.read(imag)});
    }
    return values;
  }

  void add(const Values& values) {
    const Values before = read();
    for (std::size_t i = 0; i < values.size(); ++i) set(i, before[i] + values[i]);
  }

  void fill(const Complex& value) {
    for (std::size_t i = 0; i < locals_.size(); ++i) set(i, value);
  }

 private:
  void set(std::size_t i, const Complex& value) {
    builder_.write(locals_[i].first, value.real);
    builder_.write(locals_[i].second, value.imag);
  }

  ir::Builder& builder_;
  std::vector<std::pair<ir::LocalId, ir::LocalId>> locals_;
};

Values zeros(Workgroup& group, std::size_t count) {
  Values values(count, {group.real(0), group.real(0)});
  return values;
}

}  // namespace

Values add_terms(Workgroup& group, const Values& sums, std::int64_t first, std::int64_t end,
                 const std::function<Values(const Index& term)>& values_of) {
  ir::Builder& builder = group.builder();
  const bool in_blocks = end > longest_running_sum;
  RunningSums block(builder, sums);
  RunningSums earlier_blocks(builder, zeros(group, in_blocks ? sums.size() : 0));
  const ir::LocalId next = builder.add_local(builder.integer(ir::Type::u32, first));
  builder.loop([&] {
    const ir::Value number = builder.read(next);
    builder.break_if(number >= static_cast<double>(end));
    builder.write(next, number + 1);
    const Index term(number, end - 1);
    block.add(values_of(term));
    if (!in_blocks) return;
    builder.when(equals(builder, term % std::llround(std::sqrt(end)), 0), [&] {
      earlier_blocks.add(block.read());
      block.fill(zeros(group, 1).front());
    });
  });
  if (in_blocks) block.add(earlier_blocks.read());
  return block.read();
}

void apply(Flow& flow, int dimension, const plan::Sum& sum) {
  flow.resume([source = flow.take_source(), dimension, count = sum.count](const Points& points) {
    Points wanted;
    for (int term = 0; term < count; ++term) {
      for (const Point& point : points) wanted.push_back(point.with(dimension, term));
    }
    Values values = source(wanted);
    for (std::size_t i = points.size(); i < values.size(); ++i) {
      values[i % points.size()] = values[i % points.size()] + values[i];
    }
    values.resize(points.size());
    return values;
  });
  flow.tile.shape[dimension] = 1;
}

// The first term stands before the loop, so that its points are still visible after it.
void accumulate(Flow& flow, int dimension, const plan::Accumulate& sum,
                const std::function<void()>& earlier) {
  const Flow start = flow;
  earlier();
  Flow first = flow;
  Values& sums = first.held().values;
  sums = add_terms(flow.group(), sums, 1, sum.count, [&](const Index& term) {
    flow = start;
    flow.tile.origin[dimension] = term;
    earlier();
    return flow.held().values;
  });
  flow = first;
}

void apply(Flow& flow, int dimension, const plan::Decimate& decimate) {
  flow.resume([group = &flow.group(), source = flow.take_source(), dimension,
               decimate](const Points& points) {
    const auto values_of = [&](const Index& term) {
      Points shifted = points;
      for (Point& point : shifted)
        point.at[dimension] = point.at[dimension] + term * decimate.length;
      const Complex root = group->tables().roots(decimate.rounds, {decimate.residue, 0}, {term})[0];
      Values values = source(shifted);
      for (Complex& value : values) value = decimate.real ? root * value.real : root * value;
      return values;
    };
    return add_terms(*group, zeros(*group, points.size()), 0, decimate.rounds, values_of);
  });
}

}  // namespace ringlet::kernels
