// The steps of a registration that replace a sweep's load or store.
#include <numeric>

#include "kernels/registration.hpp"
#include "kernels/registration_record.hpp"
#include "kernels/registration_rows.hpp"
#include "kernels/stages.hpp"
#include "kernels/sweep.hpp"

namespace ringlet::kernels {
namespace {

using Load = plan::RegistrationSweep::Load;
using Layout = plan::RegistrationRecord;

class FusedSweep {
 public:
  FusedSweep(const plan::RegistrationSweep& kernel, const DeviceProfile& profile)
      : kernel_(kernel),
        group_("registration_sweep", Scalar::f32, kernel.sweep.resources),
        sweep_(group_, kernel.sweep),
        parts_(group_, kernel.job, profile),
        record_(bind()) {}

  GeneratedKernel build() {
    record_.unless_finished([&] {
      const Held held =
          !kernel_.forward.empty() ? across_first_axis()
          : kernel_.by_rows
              ? along_rows()
              : sweep_.run_stages(kernel_.load == Load::memory ? sweep_.loader() : source());
      if (kernel_.finds_peak) store_peak(held);
      if (kernel_.sweep.store.real_buffer >= 0) sweep_.store(held);
    });
    return group_.finish();
  }

 private:
  Record bind() {
    ir::Builder& builder = group_.builder();
    if (kernel_.loads_pixels()) parts_.bind_images();
    if (kernel_.loads_spectrum()) {
      spectrum_ = builder.add_buffer(
          {"spectrum", ir::Space::read_only, Scalar::f32, kernel_.by_rows ? 4 : 2});
    }
    const ir::BufferId records =
        kernel_.shares_records_binding()
            ? sweep_.buffer(kernel_.sweep.store.real_buffer)
            : builder.add_buffer({"records", ir::Space::writable, Scalar::f32, 2});
    const ir::Value round = builder.add_parameter("round", ir::Type::u32);
    const Index below(builder.add_parameter("records_below", ir::Type::u32), plan::max_count);
    return {group_, records, sweep_.tile().origin[0] * kernel_.record.length() - below, round};
  }

  // The points as a pair and the frame's axes.
  Points located(const plan::Port& port, const Points& points) {
    const auto pitches = plan::coordinate_pitches(parts_.frame());
    Points places;
    for (const Point& point : points) {
      Point place{{point.at[0], 0, 0, 0}, sweep_.exists(port, point), point.owner};
      for (std::size_t d = 1; d < point.at.size(); ++d) {
        int axis = 0;
        while (axis < method::last_axis && port.strides[d] < pitches[axis]) ++axis;
        place.at[axis + 1] = along(place, axis) + point.at[d] * (port.strides[d] / pitches[axis]);
      }
      places.push_back(place);
    }
    return places;
  }

  Index tile_number() {
    const Layout& layout = kernel_.record;
    return {sweep_.tile_number(), std::max(layout.sum_tiles, layout.peak_tiles)};
  }

  // Returns their totals.
  std::vector<ir::Value> store_sums(const std::vector<ir::Value>& sums) {
    std::vector<ir::Value> totals = parts_.totals(sums);
    record_.write(tile_number() * kernel_.record.sum_entries + Layout::first_sums, totals);
    return totals;
  }

  void store_peak(const Held& held) {
    std::vector<ir::Value> no_sums;
    const Peak peak =
        parts_.find_peak(Held{located(kernel_.sweep.store, held.points), held.values}, no_sums);
    record_.write(tile_number() * Layout::peak_entries + kernel_.record.first_peak(),
                  {peak.height, peak.position[0], peak.position[1], peak.position[2]});
  }

  Values load_spectrum(const Points& points) {
    const method::Frame& frame = parts_.frame();
    std::vector<Access> accesses;
    for (const Point& point : points) {
      Index element = point.at[0];
      for (int axis = frame.first; axis < method::axis_count; ++axis) {
        element = element * frame[axis].padded + along(point, axis);
      }
      accesses.emplace_back(spectrum_, element, point.present,
                            kernel_.sweep.wide ? ir::Type::u64 : ir::Type::u32);
    }
    Values values;
    for (const Lanes& lanes : load_all(accesses)) values.push_back({lanes[0], lanes[1]});
    return values;
  }

  Normalizations normalizations() {
    const auto both = record_.read(Layout::normalizations, 4, group_.truth(true));
    return {{{both[0], both[1]}, {both[2], both[3]}}};
  }

  AlongAxis<Complex> windows() {
    if (kernel_.load == Load::cross_power || !kernel_.job.subpixel)
      return parts_.windows(group_.real(0), parts_.no_shift());
    return parts_.windows(record_.round(), record_.read_shift(Layout::shift));
  }

  Values from_pixels(const Points& points) {
    const AlongAxis<Complex> windows = this->windows();
    Values pixels = parts_.load_pixels(points);
    if (kernel_.load == Load::pixel_sums) {
      store_sums(parts_.pixel_sums(points, pixels, windows));
      return pixels;
    }
    return parts_.windowed(points, pixels, windows, normalizations());
  }

  Values from_spectrum(const Points& points, const Values& spectrum) {
    const ir::Value round = kernel_.load == Load::cross_power ? group_.real(0) : record_.round();
    const AlongAxis<Line> lines = parts_.lines(round);
    const Bins bins = parts_.whiten(points, spectrum, round, lines);
    std::vector<ir::Value> sums = parts_.strength(bins, lines);
    if (kernel_.load == Load::spectrum_sums) {
      const auto ramps = parts_.ramps(lines, record_.read_shift(Layout::start));
      for (const ir::Value sum : parts_.newton_sums(bins, lines, ramps)) sums.push_back(sum);
    }
    if (kernel_.load == Load::spectrum_sums || !kernel_.job.subpixel) store_sums(sums);
    Values values;
    for (const auto& bin : bins.bins) values.push_back(bin.value);
    return values;
  }

  Source source() {
    return [this](const Points& points) {
      const Points places = located(kernel_.sweep.load, points);
      if (kernel_.loads_pixels()) return from_pixels(places);
      return from_spectrum(places,
                           load_spectrum(parts_.with_mirrors(places, parts_.frame().first)));
    };
  }

  Held along_rows() {
    const plan::Port& port = kernel_.sweep.load;
    std::optional<RowPairs> rows;
    Flow flow(group_, sweep_.tile(), [&](const Points& points) {
      const Points places = located(port, points);
      const AlongAxis<Complex> weights = windows();
      const Values pixels = parts_.load_pixels(places);
      rows.emplace(parts_.frame(), store_sums(parts_.pixel_sums(places, pixels, weights)));
      return rows->windowed(places, pixels, weights);
    });
    apply(flow, kernel_.sweep.stages);

    const int along = flow.tile.rank() - 1;
    plan::Order order(flow.tile.rank());
    std::iota(order.rbegin(), order.rend(), 0);
    const Points slots = group_.deal(flow.tile, order);
    Points wanted;
    for (const Point& slot : slots) {
      const Index bin = slot.at[along] / 2;
      wanted.push_back(slot.with(along, bin));
      wanted.push_back(slot.with(along, opposite(group_.builder(), bin, flow.tile.shape[along])));
    }
    const Values bins = flow.take_source()(wanted);
    return {slots, rows->parted(located(port, slots), bins)};
  }

  // The points' values, and then those of their mirror images along the rows.
  Values load_columns(const Points& points) {
    if (!kernel_.by_rows)
      return load_spectrum(parts_.with_mirrors(points, parts_.frame().first + 1));
    return load_row_pairs(spectrum_, kernel_.sweep.wide, parts_.frame(), points, windows(),
                          normalizations());
  }

  // Finishes the forward transform and goes on from there. The transform of a mirrored line's
  // conjugate has bin −k at k, so each thread ends with both of the bins that it needs.
  Held across_first_axis() {
    Values mirrors;
    Flow flow(group_, sweep_.tile(), [&](const Points& points) {
      Values values = load_columns(located(kernel_.sweep.load, points));
      for (std::size_t i = points.size(); i < values.size(); ++i)
        mirrors.push_back(conj(values[i]));
      values.resize(points.size());
      return values;
    });
    apply(flow, kernel_.forward);
    Flow mirrored(group_, sweep_.tile(), [&](const Points& /*same*/) { return mirrors; });
    apply(mirrored, kernel_.forward);

    Held& held = flow.held();
    for (const Complex& value : mirrored.held().values) held.values.push_back(conj(value));
    held.values = from_spectrum(located(kernel_.sweep.load, held.points), held.values);
    apply(flow, kernel_.sweep.stages);
    return flow.held();
  }

  const plan::RegistrationSweep& kernel_;
  Workgroup group_;
  SweepBuilder sweep_;
  RegistrationParts parts_;
  ir::BufferId spectrum_;
  Record record_;
};

}  // namespace

GeneratedKernel build(const plan::RegistrationSweep& kernel, const DeviceProfile& profile) {
  return FusedSweep(kernel, profile).build();
}

}  // namespace ringlet::kernels
