// Any reduction of a line: its source map into the room, a DFT in place there, and its sink map.
#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "cpu/direct/line.hpp"

namespace ringlet::cpu::direct {
namespace {

// One part of a segment. Places count real numbers.
template <class Real>
struct Copy {
  std::int64_t from;
  std::int64_t from_step;
  std::int64_t to;
  std::int64_t to_step;
  std::int64_t count;
  Real factor;  // 0 writes zeros without reading.

  // The compiler can use vectors for steps that it knows.
  template <int FromStep, int ToStep>
  bool run_if_steps_are(const Real* __restrict in, Real* __restrict out) const {
    if (from_step != FromStep || to_step != ToStep) return false;
    for (std::int64_t i = 0; i < count; ++i) out[i * ToStep] = in[i * FromStep] * factor;
    return true;
  }

  void run(const Real* __restrict in, Real* __restrict out) const {
    in += from;
    out += to;
    if (factor == 0) {
      for (std::int64_t i = 0; i < count; ++i) out[i * to_step] = 0;
    } else if (!run_if_steps_are<1, 1>(in, out) && !run_if_steps_are<2, 1>(in, out) &&
               !run_if_steps_are<2, -1>(in, out)) {
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < count; ++i) out[i * to_step] = in[i * from_step] * factor;
    }
  }
};

// One side of the DFT, in the room.
struct Side {
  bool real;
  std::int64_t elements;
  bool conjugated = false;
};

template <class Real>
std::vector<Copy<Real>> copies_of(const LineMap& map, Side side, Form form, bool is_source,
                                  double scale) {
  const std::int64_t per_entry = form == Form::real ? 1 : 2;
  const std::int64_t per_element = side.real ? 1 : 2;
  std::vector<Copy<Real>> copies;
  for (const Segment& segment : unpaired(truncated(map, side.elements))) {
    const bool imag_entry = segment.entry_part == Part::imag;
    const bool imag_element = segment.element_part == Part::imag;
    if (imag_entry && form == Form::real) continue;
    Copy<Real> copy{
        (segment.origin + segment.step * segment.begin) * per_entry + (imag_entry ? 1 : 0),
        segment.step * per_entry,
        segment.begin * per_element + (imag_element ? 1 : 0),
        per_element,
        segment.end - segment.begin,
        static_cast<Real>(segment.factors[0] * (imag_element && side.conjugated ? -scale : scale))};
    if (!is_source)
      copy = {copy.to, copy.to_step, copy.from, copy.from_step, copy.count, copy.factor};
    if (copy.from_step < 0) {
      const std::int64_t last = copy.count - 1;
      copy = {copy.from + last * copy.from_step,
              -copy.from_step,
              copy.to + last * copy.to_step,
              -copy.to_step,
              copy.count,
              copy.factor};
    }
    copies.push_back(copy);
  }
  return copies;
}

Constants phases(Scalar precision, const std::optional<Phase>& given, Side side, bool alternate) {
  if (!given && !alternate) return {};
  const Phase phase = given.value_or(Phase{});
  const Twiddles twiddle(phase.period, {side.conjugated});
  return tabulated(precision, side.elements, [&](std::int64_t index) {
    const std::complex<double> value = twiddle(phase.slope * index + phase.shift);
    return alternate && index % 2 == 1 ? -value : value;
  });
}

template <class Real>
class MappedLine final : public Line {
 public:
  MappedLine(const VectorWidths& widths, const Reduction& line, Form input, Form output)
      : kernels_(kernels_for(widths, line.length / 2)) {
    const std::int64_t n = line.length;
    const bool packed = line.symmetry != Symmetry::none && n % 2 == 0 && n >= 4;
    // A real line goes backward to real output, which is the same for conjugated bins.
    const bool backward = packed && line.symmetry == Symmetry::real_output;
    in_ = {packed && !backward, backward ? n / 2 + 1 : n, backward};
    out_ = {backward, line.symmetry == Symmetry::real_input ? n / 2 + 1 : n};
    dft_ = (packed ? make_real_line : make_complex_line)(widths, {n, {backward}, true});
    bytes_ = round_up((packed ? n / 2 + 1 : n) * kernels_.entry_bytes(), 64);
    source_ = copies_of<Real>(line.source, in_, input, true, 1);
    sink_ = copies_of<Real>(line.sink, out_, output, false, line.scale);
    before_ = phases(kernels_.precision, line.before, in_, line.alternate);
    after_ = phases(kernels_.precision, line.after, out_, false);
  }

  void run(const std::byte* in, std::byte* out, const Repeats& lines,
           const Workspace& space) const override {
    std::byte* work = space.room;
    auto* numbers = reinterpret_cast<Real*>(work);
    for_each_line(in, out, lines, [&](const std::byte* from, std::byte* to) {
      std::memset(work, 0, bytes_);
      for (const Copy<Real>& copy : source_) copy.run(reinterpret_cast<const Real*>(from), numbers);
      if (before_.at(0) != nullptr) kernels_.multiply({work, before_.at(0), work, in_.elements});
      dft_->run(work, work, {}, {work + bytes_, space.pool});
      if (after_.at(0) != nullptr) kernels_.multiply({work, after_.at(0), work, out_.elements});
      for (const Copy<Real>& copy : sink_) copy.run(numbers, reinterpret_cast<Real*>(to));
    });
  }

  [[nodiscard]] std::int64_t room_bytes() const override { return bytes_ + dft_->room_bytes(); }
  [[nodiscard]] std::string name() const override {
    return concat("reorder, ", dft_->name(), ", reorder");
  }

 private:
  const VectorKernels& kernels_;
  Side in_{};
  Side out_{};
  std::unique_ptr<Line> dft_;
  std::int64_t bytes_ = 0;
  std::vector<Copy<Real>> source_;
  std::vector<Copy<Real>> sink_;
  Constants before_;
  Constants after_;
};

}  // namespace

std::unique_ptr<Line> make_mapped_line(const VectorWidths& widths, const Reduction& reduction,
                                       Form input, Form output) {
  if (widths.front()->precision == Scalar::f64) {
    return std::make_unique<MappedLine<double>>(widths, reduction, input, output);
  }
  return std::make_unique<MappedLine<float>>(widths, reduction, input, output);
}

}  // namespace ringlet::cpu::direct
