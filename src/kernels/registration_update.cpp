// Between the sweeps of a registration, one workgroup for each pair combines what its tiles found.
#include <limits>

#include "kernels/registration.hpp"
#include "kernels/registration_record.hpp"

namespace ringlet::kernels {
namespace {

using Layout = plan::RegistrationRecord;
using Step = plan::RegistrationUpdate::Step;
using Floats = std::vector<ir::Value>;

class Update {
 public:
  Update(const plan::RegistrationUpdate& kernel, const DeviceProfile& profile)
      : kernel_(kernel),
        group_("registration_update", Scalar::f32, {.threads = kernel.threads}),
        builder_(group_.builder()),
        parts_(group_, kernel.job, profile),
        pair_(builder_.group_index() + builder_.add_parameter("first_group", ir::Type::u32),
              plan::max_count),
        record_(group_, builder_.add_buffer({"records", ir::Space::writable, Scalar::f32, 2}),
                pair_ * kernel.record.length(), builder_.add_parameter("round", ir::Type::u32)) {
    parts_.bind_results();
  }

  GeneratedKernel build() {
    record_.unless_finished([&] {
      group_.expect_overwrite();
      if (kernel_.step == Step::normalize) normalize();
      if (kernel_.step == Step::find_peak) find_peak();
      if (kernel_.step == Step::refine) refine();
    });
    return group_.finish();
  }

 private:
  // Each thread folds its share of the tiles into `state`, in rising order.
  Floats fold_tiles(std::int64_t tiles, const Floats& state,
                    const std::function<Floats(const Floats&, const Index& tile)>& fold) {
    const Variables current(state);
    const ir::LocalId next = builder_.add_local(builder_.thread_index());
    builder_.loop([&] {
      const ir::Value tile = builder_.read(next);
      builder_.break_if(tile >= static_cast<double>(tiles));
      current.write(fold(current.read(), Index(tile, tiles - 1)));
      builder_.write(next, tile + group_.threads());
    });
    return current.read();
  }

  Floats sum_tiles(std::size_t count) {
    return fold_tiles(
        kernel_.sum_tiles, Floats(count, group_.real(0)), [&](Floats sums, const Index& tile) {
          const Floats terms = record_.read(tile * kernel_.record.sum_entries + Layout::first_sums,
                                            count, group_.truth(true));
          for (std::size_t i = 0; i < count; ++i) sums[i] = sums[i] + terms[i];
          return sums;
        });
  }

  void normalize() {
    const Normalizations both = RegistrationParts::normalizations(parts_.totals(sum_tiles(6)));
    record_.write(Layout::normalizations,
                  {both[0].mean, both[0].scale, both[1].mean, both[1].scale});
  }

  void find_peak() {
    const method::Frame& frame = parts_.frame();
    const Floats none{group_.real(std::numeric_limits<float>::lowest()),
                      builder_.integer(ir::Type::u32, 0)};
    const Floats best =
        fold_tiles(kernel_.record.peak_tiles, none, [&](const Floats& known, const Index& tile) {
          const Floats peak = record_.read(
              tile * Layout::peak_entries + kernel_.record.first_peak(), 4, group_.truth(true));
          ir::Value place = none[1];
          for (int axis = frame.first; axis < method::axis_count; ++axis) {
            place = place * static_cast<double>(frame[axis].padded) +
                    convert(peak[axis + 1], ir::Type::u32);
          }
          const ir::Value better =
              (peak[0] > known[0]) | (equal(peak[0], known[0]) & (place < known[1]));
          return Floats{select(better, peak[0], known[0]), select(better, place, known[1])};
        });
    Floats strength = kernel_.job.subpixel ? Floats{} : sum_tiles(2);
    const Peak peak = parts_.find_peak({{best[0], best[1]}}, strength);
    const Shift start = method::peak_shift(frame, peak.position);
    if (kernel_.job.subpixel) return record_.write_shift(Layout::start, start);
    parts_.store_result(pair_,
                        method::judge_peak(frame, start, peak.height, {strength[0], strength[1]}));
  }

  void refine() {
    const Shift windowed_at = record_.read_shift(Layout::shift);
    const Shift start = record_.read_shift(Layout::start);
    const auto estimate = parts_.refine(record_.round(), windowed_at, start,
                                        parts_.totals(sum_tiles(kernel_.job.sums())));
    record_.write(Layout::finished, {1 - estimate.again});
    record_.write_shift(Layout::shift, estimate.shift);
    record_.write_shift(Layout::start, estimate.shift);
    parts_.store_result(pair_, estimate);
  }

  const plan::RegistrationUpdate& kernel_;
  Workgroup group_;
  ir::Builder& builder_;
  RegistrationParts parts_;
  Index pair_;
  Record record_;
};

}  // namespace

GeneratedKernel build(const plan::RegistrationUpdate& kernel, const DeviceProfile& profile) {
  return Update(kernel, profile).build();
}

}  // namespace ringlet::kernels
