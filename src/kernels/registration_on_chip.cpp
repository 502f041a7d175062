// A whole registration in one kernel. Only pixels are read and only the result is written: the
// spectrum stays in registers while its inverse is searched for the peak.
#include "kernels/registration.hpp"
#include "kernels/registration_parts.hpp"
#include "kernels/stages.hpp"

namespace ringlet::kernels {
namespace {

using Estimate = method::Estimate<ir::Value>;
using Floats = std::vector<ir::Value>;

class OnChip {
 public:
  OnChip(const plan::RegistrationOnChip& kernel, const DeviceProfile& profile)
      : kernel_(kernel),
        group_("registration", Scalar::f32, kernel.resources),
        builder_(group_.builder()),
        parts_(group_, kernel.job, profile),
        frame_(parts_.frame()),
        factors_(add_axis_buffer("factors")),
        lines_(add_axis_buffer("lines")) {
    parts_.bind_images();
    parts_.bind_results();
    pair_ = Index(builder_.group_index() + builder_.add_parameter("first_group", ir::Type::u32),
                  plan::max_count);
  }

  GeneratedKernel build() {
    parts_.store_result(pair_, kernel_.job.subpixel ? settle() : whole_pixel());
    return group_.finish();
  }

 private:
  // Where an axis starts in a table of all axes' positions.
  [[nodiscard]] std::int64_t first_entry(int axis) const {
    std::int64_t entry = 0;
    for (int earlier = frame_.first; earlier < axis; ++earlier) entry += frame_[earlier].padded;
    return entry;
  }

  ir::BufferId add_axis_buffer(const char* name) {
    return builder_.add_buffer(
        {name, ir::Space::shared, Scalar::f32, 2, first_entry(method::axis_count)});
  }

  static Tile tile(const Index& pair, const method::PerAxis<std::int64_t>& lengths) {
    Tile tile{{1}, {pair, 0, 0, 0}};
    for (const std::int64_t length : lengths) tile.shape.push_back(static_cast<int>(length));
    return tile;
  }

  // Works out each position's value once, for all threads to read after the next barrier.
  AlongAxis<Complex> tabulate(ir::BufferId buffer, const AlongAxis<Complex>& function) {
    const auto entry = [this](int axis, const Index& position) {
      return position + first_entry(axis);
    };
    std::vector<Access> accesses;
    std::vector<Lanes> values;
    for (int axis = frame_.first; axis < method::axis_count; ++axis) {
      for (const Point& point : group_.deal({{static_cast<int>(frame_[axis].padded)}, {0}}, {0})) {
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
  Source spectrum(const Index& pair, ir::Value round, const Shift& shift) {
    const AlongAxis<Complex> windows = tabulate(factors_, parts_.windows(round, shift));
    line_table_ = tabulate(lines_, [exact = parts_.lines(round)](int axis, const Index& position) {
      const Line line = exact(axis, position);
      return Complex{line.frequency, line.band};
    });
    Flow flow(group_, tile(pair, frame_.padded()), [&](const Points& points) {
      const Values pixels = parts_.load_pixels(points);
      group_.barrier();
      const auto sums = parts_.totals(parts_.pixel_sums(points, pixels, remembered(windows)));
      return parts_.windowed(points, pixels, remembered(windows),
                             RegistrationParts::normalizations(sums));
    });
    apply(flow, kernel_.forward);
    return flow.take_source();
  }

  Bins whiten(const Points& points, const Source& transformed, ir::Value round, Floats& strength) {
    const AlongAxis<Line> bands = lines(round);
    Bins bins =
        parts_.whiten(points, transformed(parts_.with_mirrors(points, frame_.first)), round, bands);
    strength = parts_.strength(bins, bands);
    return bins;
  }

  // The first round's correlation surface. It also gives the bins, and this thread's strength.
  Held surface(const Index& pair, const Source& transformed, Bins& bins, Floats& strength) {
    Flow flow(group_, tile(pair, frame_.half_spectrum()), [&](const Points& points) {
      bins = whiten(points, transformed, group_.real(0), strength);
      Values values;
      for (const auto& bin : bins.bins) values.push_back(bin.value);
      return values;
    });
    apply(flow, kernel_.inverse);
    return flow.held();
  }

  Estimate whole_pixel() {
    Bins bins;
    Floats strength;
    const Held heights =
        surface(pair_, spectrum(pair_, group_.real(0), parts_.no_shift()), bins, strength);
    const Peak peak = parts_.find_peak(heights, strength);
    return method::judge_peak(frame_, method::peak_shift(frame_, peak.position), peak.height,
                              {strength[0], strength[1]});
  }

  // This thread's share of the sums that `refine` takes, followed by where they were taken.
  Floats round_sums(const Index& pair, const Source& transformed, bool searching, Shift start) {
    // All later rounds have the same settings.
    const ir::Value round = group_.real(searching ? 0 : 1);
    Bins bins;
    Floats sums;
    if (searching) {
      Floats none;
      const Peak peak = parts_.find_peak(surface(pair, transformed, bins, sums), none);
      start = method::peak_shift(frame_, peak.position);
    } else {
      bins = whiten(group_.deal(tile(pair, frame_.half_spectrum()), {3, 2, 1}), transformed, round,
                    sums);
    }
    // Every thread has passed a barrier since it last read the windows, whose buffer this takes.
    const AlongAxis<Complex> ramps = tabulate(factors_, parts_.ramps(parts_.lines(round), start));
    group_.barrier();
    for (const ir::Value sum : parts_.newton_sums(bins, lines(round), remembered(ramps)))
      sums.push_back(sum);
    sums.insert(sums.end(), start.begin(), start.end());
    return sums;
  }

  Estimate run_round(ir::Value number, const Shift& shift) {
    // This adds zero. If compilers saw that every round reads the same pixels, they would keep
    // them in registers, and spill.
    const Index pair(pair_.value(builder_) + (number >> 16), plan::max_count);
    const ir::Value round = convert(number, ir::Type::f32);
    const Source transformed = spectrum(pair, round, shift);
    const int count = kernel_.job.sums();
    const Variables found(Floats(count + method::axis_count, group_.real(0)));
    group_.barrier();  // So that either branch may start with an exchange.
    builder_.when(
        round < 0.5, [&] { found.write(round_sums(pair, transformed, true, shift)); },
        [&] { found.write(round_sums(pair, transformed, false, shift)); });
    const Floats sums = found.read();
    return parts_.refine(round, shift, {sums[count], sums[count + 1], sums[count + 2]},
                         parts_.totals({sums.begin(), sums.begin() + count}));
  }

  // Rounds, for as long as the shift still moves.
  Estimate settle() {
    const ir::Value zero = group_.real(0);
    const Variables row(Floats(method::axis_count + 2, zero));
    const auto current = [&] {
      const Floats values = row.read();
      return Estimate{{values[0], values[1], values[2]}, values[3], values[4], zero};
    };
    const ir::LocalId rounds = builder_.add_local(builder_.integer(ir::Type::u32, 0));
    builder_.loop([&] {
      const ir::Value number = builder_.read(rounds);
      const Estimate estimate = run_round(number, current().shift);
      const auto values = method::result_row(estimate);
      row.write({values.begin(), values.end()});
      builder_.write(rounds, number + 1);
      builder_.break_if(estimate.again < 0.5);
    });
    return current();
  }

  const plan::RegistrationOnChip& kernel_;
  Workgroup group_;
  ir::Builder& builder_;
  RegistrationParts parts_;
  const method::Frame& frame_;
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
