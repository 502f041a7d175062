// A whole registration in one kernel. Only pixels are read and only the result is written: the
// spectrum stays in registers while its inverse is searched for the peak.
#include "kernels/registration.hpp"
#include "kernels/registration_parts.hpp"
#include "kernels/stages.hpp"

namespace ringlet::kernels {
namespace {

using Estimate = method::Estimate<ir::Value>;

class OnChip {
 public:
  OnChip(const plan::RegistrationOnChip& kernel, const DeviceProfile& profile)
      : kernel_(kernel),
        group_("registration", Scalar::f32, kernel.resources),
        builder_(group_.builder()),
        parts_(group_, kernel.job, profile),
        rows_(static_cast<int>(parts_.frame().y.padded)),
        columns_(static_cast<int>(parts_.frame().x.padded)),
        factors_(add_axis_buffer("factors")),
        lines_(add_axis_buffer("lines")) {
    parts_.bind_images();
    parts_.bind_results();
    pair_ = Index(builder_.group_index() + builder_.add_parameter("first_group", ir::Type::u32),
                  plan::max_count, [](int) { return 0; });
  }

  GeneratedKernel build() {
    const Estimate first = search();
    parts_.store_result(pair_, kernel_.job.subpixel ? settle(first) : first);
    return group_.finish();
  }

 private:
  ir::BufferId add_axis_buffer(const char* name) {
    return builder_.add_buffer({name, ir::Space::shared, Scalar::f32, 2, rows_ + columns_});
  }

  [[nodiscard]] Tile tile(int columns) const { return {{1, rows_, columns}, {pair_, 0, 0}}; }

  // Works out each row's and column's value once, for all threads to read after the next barrier.
  AlongAxis<Complex> tabulate(ir::BufferId buffer, const AlongAxis<Complex>& function) {
    const auto entry = [this](int axis, const Index& position) {
      return axis == row_axis ? position : position + rows_;
    };
    std::vector<Access> accesses;
    std::vector<Lanes> values;
    for (const int axis : {row_axis, column_axis}) {
      for (const Point& point : group_.deal({{axis == row_axis ? rows_ : columns_}, {0}}, {0})) {
        const Complex value = function(axis, point.at[0]);
        accesses.emplace_back(buffer, entry(axis, point.at[0]), point.owner);
        values.push_back({value.real, value.imag});
      }
    }
    store_all(accesses, values);
    return [this, buffer, entry](int axis, const Index& position) {
      const Lanes lanes = load_all({Access(buffer, entry(axis, position), group_.truth(true))})[0];
      return Complex{lanes[0], lanes[1]};
    };
  }

  // Reads each value once, however many of a thread's points share it.
  static AlongAxis<Complex> remembered(const AlongAxis<Complex>& function) {
    using Known = std::vector<std::tuple<int, Index, Complex>>;
    return [function, known = std::make_shared<Known>()](int axis, const Index& position) {
      for (const auto& [known_axis, known_position, value] : *known) {
        if (known_axis == axis && known_position == position) return value;
      }
      return std::get<Complex>(known->emplace_back(axis, position, function(axis, position)));
    };
  }

  // The lines from their table. The share is cheaper to work out than to keep.
  AlongAxis<Line> lines(ir::Value round) {
    return
        [exact = parts_.lines(round), table = remembered(line_table_)](int axis, const Index& at) {
          const Complex entry = table(axis, at);
          return Line{entry.real, entry.imag, exact(axis, at).share};
        };
  }

  // The transform of both windowed images, with the tables that the rest of the round needs.
  Source spectrum(ir::Value round, const Shift& shift) {
    const AlongAxis<Complex> windows = tabulate(factors_, parts_.windows(round, shift));
    line_table_ = tabulate(lines_, [exact = parts_.lines(round)](int axis, const Index& position) {
      const Line line = exact(axis, position);
      return Complex{line.frequency, line.band};
    });
    Flow flow(group_, tile(columns_), [&](const Points& points) {
      const Values pixels = parts_.load_pixels(points);
      group_.barrier();
      const auto sums = parts_.totals(parts_.pixel_sums(points, pixels, remembered(windows)));
      return parts_.windowed(points, pixels, remembered(windows),
                             RegistrationParts::normalizations(sums));
    });
    apply(flow, kernel_.forward);
    return flow.take_source();
  }

  // Every thread has passed a barrier since it last read the windows, whose buffer this takes.
  std::vector<ir::Value> newton_sums(const Bins& bins, ir::Value round, const Shift& start) {
    const AlongAxis<Complex> ramps = tabulate(factors_, parts_.ramps(parts_.lines(round), start));
    group_.barrier();
    return parts_.newton_sums(bins, lines(round), remembered(ramps));
  }

  // The first round.
  Estimate search() {
    const ir::Value zero = group_.real(0);
    const Source transformed = spectrum(zero, {zero, zero});
    Bins bins;
    std::vector<ir::Value> sums;
    Flow flow(group_, tile(columns_ / 2), [&](const Points& points) {
      const AlongAxis<Line> bands = lines(zero);
      bins = parts_.whiten(points, transformed, zero, bands);
      sums = parts_.strength(bins, bands);
      Values values;
      for (const auto& bin : bins.bins) values.push_back(bin.value);
      return values;
    });
    apply(flow, kernel_.inverse);
    const Peak peak = parts_.find_peak(flow.held(), sums);
    const Shift start = method::peak_shift(parts_.frame(), peak.row, peak.column);
    if (!kernel_.job.subpixel) {
      return method::judge_peak(parts_.frame(), start, peak.height, {sums[0], sums[1]});
    }
    for (const ir::Value sum : parts_.totals(newton_sums(bins, zero, start))) sums.push_back(sum);
    return parts_.refine(zero, {zero, zero}, start, sums);
  }

  Estimate refine(ir::Value round, const Shift& shift) {
    // All later rounds have the same settings.
    const ir::Value later = group_.real(1);
    const Source transformed = spectrum(later, shift);
    const Points points = group_.deal(tile(columns_ / 2), {column_axis, row_axis});
    const AlongAxis<Line> bands = lines(later);
    const Bins bins = parts_.whiten(points, transformed, later, bands);
    std::vector<ir::Value> sums = parts_.strength(bins, bands);
    for (const ir::Value sum : newton_sums(bins, later, shift)) sums.push_back(sum);
    return parts_.refine(round, shift, shift, parts_.totals(sums));
  }

  // The later rounds, for as long as the shift still moves.
  Estimate settle(const Estimate& first) {
    const auto fields = [](const Estimate& estimate) {
      return std::array{estimate.shift.y, estimate.shift.x, estimate.confidence, estimate.reliable,
                        estimate.again};
    };
    std::vector<ir::LocalId> locals;
    for (const ir::Value value : fields(first)) locals.push_back(builder_.add_local(value));
    const auto current = [&] {
      const auto read = [&](int i) { return builder_.read(locals[i]); };
      return Estimate{{read(0), read(1)}, read(2), read(3), read(4)};
    };
    const ir::LocalId rounds = builder_.add_local(group_.real(0));
    builder_.loop([&] {
      const Estimate last = current();
      builder_.break_if(last.again < 0.5);
      const ir::Value round = builder_.read(rounds) + 1;
      builder_.write(rounds, round);
      auto local = locals.begin();
      for (const ir::Value value : fields(refine(round, last.shift)))
        builder_.write(*local++, value);
    });
    return current();
  }

  const plan::RegistrationOnChip& kernel_;
  Workgroup group_;
  ir::Builder& builder_;
  RegistrationParts parts_;
  int rows_;
  int columns_;
  ir::BufferId factors_;  // The windows, then the phase ramps.
  ir::BufferId lines_;
  Index pair_;
  AlongAxis<Complex> line_table_;
};

}  // namespace

GeneratedKernel build(const plan::RegistrationOnChip& kernel, const DeviceProfile& profile) {
  return OnChip(kernel, profile).build();
}

}  // namespace ringlet::kernels
