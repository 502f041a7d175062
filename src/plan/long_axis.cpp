// An axis too long for one tile is taken digit by digit. With n = n₁·N₂ + n₂ and k = k₁ + N₁·k₂,
// the DFT is one over n₁, a twiddle by k₁·n₂, and one over n₂. More digits repeat the last two.
#include <algorithm>
#include <numeric>

#include "plan/strategies.hpp"

namespace ringlet::plan {
namespace {

// Writes a line of bins 0 to n/2 of a real signal as n reals, or reads it back.
Pair as_reals(std::int64_t n) { return {{1, 0}, {-1, n}}; }

// A pass in the making, and the dimensions of the digit that it transforms and of those around it.
struct DigitPass {
  Draft draft;
  int below = 0;
  int digit = 0;
  int above = 0;

  DigitPass& add(const std::vector<Action>& actions) {
    draft.add(digit, actions);
    return *this;
  }
};

class LongAxis {
 public:
  LongAxis(const Leg& leg, const AxisRecipe& line, const Parts& parts)
      : leg_(line.seen(leg)),
        axis_(line.axis),
        first_(line.recipe),
        last_(line.last()),
        parts_(parts),
        count_(static_cast<int>(parts.size())),
        length_(product(0, count_)) {}

  // The first pass reverses the digits, so that every later one can work in place.
  [[nodiscard]] std::vector<Draft> split() const {
    const Place& destination = leg_.destination.place;
    const bool works_in_destination = first_.keeps_positions && destination.is_plain() &&
                                      destination.scalar == leg_.precision &&
                                      !destination.coincides(leg_.source.place);
    const ArrayView work =
        works_in_destination ? leg_.destination : work_array(leg_.source, leg_.free_scratch);
    std::vector<Draft> drafts = all_but_last(work);
    drafts.push_back(finishing_pass(work, parts_.back(), {}));
    return drafts;
  }

  [[nodiscard]] std::vector<Draft> halved() const {
    const ArrayView work = work_array(leg_.source, leg_.free_scratch, false);
    const std::int64_t lines = parts_.front();
    const Bound half{lines / 2 + 1};
    if (first_.real_values) {
      DigitPass second = top_pass(work, leg_.destination, half.length, parts_.back());
      second.draft.add(second.below, {as_reals(lines)});
      second.add({Twiddle{second.below, length_}, dft_of(parts_.back()), fold_of(second, lines),
                  Reflect{length_, lines}});
      return {to_half_of_the_lines(work), finished(second)};
    }
    DigitPass first = top_pass(leg_.source, work, half.length, parts_.back());
    first.add(first_.before)
        .add({fold_of(first, lines), dft_of(parts_.back()), Twiddle{first.below, length_}});
    first.draft.add(first.below, {half, as_reals(lines)});
    return {first.draft, from_half_of_the_lines(work)};
  }

  [[nodiscard]] std::vector<Draft> halved_filter() const {
    const auto [before, after] = work_arrays(false);
    const std::int64_t lines = parts_.front();
    const Bound half{lines / 2 + 1};
    DigitPass pass = top_pass(before, after, half.length, parts_.back(), true);
    const Twiddle twiddle{pass.below, length_};
    pass.draft.add(pass.below, {as_reals(lines), half});
    pass.add({twiddle, dft_of(parts_.back())});
    add_spectrum_step(pass.draft, leg_, before, step_at(fold_of(pass, lines)));
    pass.add({Conjugate{}, dft_of(parts_.back()), twiddle});
    pass.draft.add(pass.below, {half, as_reals(lines)});
    return {to_half_of_the_lines(before), pass.draft, from_half_of_the_lines(after)};
  }

  [[nodiscard]] std::vector<Draft> bluestein() const {
    const ArrayView work = work_array(leg_.source, leg_.free_scratch);
    std::vector<Draft> drafts{chirping_pass(work)};
    add_convolution(drafts, work);
    drafts.push_back(unchirping_pass(work));
    return drafts;
  }

  // One transform ends, and the other begins, along the most significant digit.
  [[nodiscard]] std::vector<Draft> bluestein_filter() const {
    const auto [before, after] = work_arrays(true);
    const std::int64_t lines = length_ / parts_.front();
    DigitPass pass = top_pass(before, after, lines, parts_.front(), true);
    const Twiddle twiddle{pass.below, length_};
    const Chirp chirp{first_.length, fold_of(pass, lines)};
    pass.add({twiddle, dft_of(parts_.front()), Conjugate{}, chirp});
    add_spectrum_step(pass.draft, leg_, before, step_at(*chirp.fold));
    pass.add({Conjugate{}, chirp, dft_of(parts_.front()), twiddle});

    std::vector<Draft> drafts{chirping_pass(before)};
    add_convolution(drafts, before);
    drafts.push_back(pass.draft);
    add_convolution(drafts, after);
    drafts.push_back(unchirping_pass(after));
    return drafts;
  }

  // The passes of a split, and then the same in reverse. The last and the first share a kernel.
  [[nodiscard]] std::vector<Draft> filter() const {
    const auto [before, after] = work_arrays(true);
    std::vector<Draft> drafts = all_but_last(before);
    drafts.push_back(spectrum_pass(before, after));
    for (int i = count_ - 2; i > 0; --i) {
      DigitPass pass = pass_in_place(after, product(0, i), parts_[i]);
      drafts.push_back(pass.add({dft_of(parts_[i]), Twiddle{pass.below, product(0, i + 1)}}).draft);
    }
    drafts.push_back(reversing_pass(after, false).draft);
    return drafts;
  }

 private:
  [[nodiscard]] std::int64_t product(int first, int end) const {
    return std::accumulate(parts_.begin() + first, parts_.begin() + end, std::int64_t{1},
                           std::multiplies<>());
  }

  [[nodiscard]] ArrayView work_array(const ArrayView& like, std::int64_t offset,
                                     bool complex = true) const {
    return scratch_view(leg_.destination, like.with_extent(axis_, length_).extents, leg_.precision,
                        complex, offset);
  }

  // Before and after a filter's step. They differ if it repeats or sums its input.
  [[nodiscard]] std::pair<ArrayView, ArrayView> work_arrays(bool complex) const {
    const ArrayView before = work_array(leg_.source, leg_.free_scratch, complex);
    const ArrayView after = work_array(leg_.destination, before.scratch_end(), complex);
    return {before, after.extents == before.extents ? before : after};
  }

  // Whether a filter's bins must be joined from their digits to tell where the step's arrays end.
  [[nodiscard]] bool folds_bins() const { return first_.real_values || length_ > first_.length; }

  [[nodiscard]] Spectrum step_at(const Fold& fold) const {
    return {first_.gain, {}, fold, first_.real_values ? first_.length : 0};
  }

  [[nodiscard]] Reach spectrum_digit(bool whole, std::int64_t weight, std::int64_t limit) const {
    if (folds_bins()) return whole ? reach_of(*leg_.spectrum, axis_) : Reach{};
    // A mirrored tile reaches line `lines` too.
    return digit_of(*leg_.spectrum, axis_, weight, limit + (!whole && first_.split ? 1 : 0));
  }

  // A digit of the source or the destination. A Fold joins those into the one that is `whole`,
  // which alone has the axis's stride and limit.
  [[nodiscard]] Reach folded(bool storing, bool whole, std::int64_t weight) const {
    Reach reach = reach_of(storing ? leg_.destination : leg_.source, axis_);
    reach.step *= weight * (storing ? last_.output_pitch : first_.input_pitch);
    return whole ? reach : Reach{0, 1, reach.step};
  }

  static Fold fold_of(const DigitPass& pass, std::int64_t lines) {
    const auto& dimensions = pass.draft.dimensions;
    return {{{pass.below, 1, dimensions[pass.below].extent},
             {pass.digit, lines, dimensions[pass.digit].extent}}};
  }

  [[nodiscard]] Draft finished(DigitPass pass) const {
    return pass.add(last_.after).add(last_.crop).draft;
  }

  // Along a digit that has `low` entries below it.
  [[nodiscard]] DigitPass pass_in_place(const ArrayView& work, std::int64_t low,
                                        std::int64_t length) const {
    DigitPass pass{Draft(leg_.precision, work, work, {axis_})};
    const auto add = [&](std::int64_t weight, std::int64_t extent, bool whole) {
      const Reach reach = digit_of(work, axis_, weight, extent);
      return pass.draft.add({extent, whole, reach, reach});
    };
    pass.below = add(1, low, false);
    pass.digit = add(low, length, true);
    pass.above = add(low * length, length_ / (low * length), false);
    return pass;
  }

  // Along the most significant digit, over the first `count` lines. The leg's own arrays are
  // reached through a Fold, and work arrays digit by digit.
  [[nodiscard]] DigitPass top_pass(const ArrayView& from, const ArrayView& to, std::int64_t count,
                                   std::int64_t length, bool with_spectrum = false) const {
    const std::int64_t lines = length_ / length;
    DigitPass pass{with_spectrum
                       ? Draft(leg_.precision, from, to, {axis_, leg_.summed_axis}, leg_.spectrum)
                       : Draft(leg_.precision, from, to, {axis_})};
    const auto add = [&](std::int64_t extent, bool whole, std::int64_t weight, std::int64_t limit) {
      return pass.draft.add({extent, whole,
                             &from == &leg_.source ? folded(false, whole, weight)
                                                   : digit_of(from, axis_, weight, limit),
                             &to == &leg_.destination ? folded(true, whole, weight)
                                                      : digit_of(to, axis_, weight, limit),
                             with_spectrum ? spectrum_digit(whole, weight, limit) : Reach{}});
    };
    pass.below = add(count, false, 1, lines);
    pass.digit = add(length, true, lines, length);
    return pass;
  }

  // Between the source or the destination, along its most significant digit, and a work array that
  // has the digits in reverse order.
  [[nodiscard]] DigitPass reversing_pass(const ArrayView& work, bool from_source,
                                         const std::vector<Action>& before = {}) const {
    DigitPass pass{Draft(leg_.precision, from_source ? leg_.source : work,
                         from_source ? work : leg_.destination, {axis_})};
    Fold fold;
    for (int i = 0; i < count_; ++i) {
      const Reach outer = folded(!from_source, i == 0, product(i + 1, count_));
      const Reach inner = digit_of(work, axis_, product(0, i), parts_[i]);
      const int d = pass.draft.add(
          {parts_[i], i == 0, from_source ? outer : inner, from_source ? inner : outer});
      fold.digits.push_back({d, product(i + 1, count_), parts_[i]});
    }
    pass.digit = fold.digits.front().dimension;
    if (from_source) return pass.add(first_.before).add({fold, dft_of(parts_.front())});
    return pass.add(before).add({dft_of(parts_.front()), fold}).add(last_.after).add(last_.crop);
  }

  [[nodiscard]] std::vector<Draft> all_but_last(const ArrayView& work) const {
    std::vector<Draft> drafts{reversing_pass(work, true).draft};
    for (int i = 1; i + 1 < count_; ++i) {
      DigitPass pass = pass_in_place(work, product(0, i), parts_[i]);
      drafts.push_back(pass.add({Twiddle{pass.below, product(0, i + 1)}, dft_of(parts_[i])}).draft);
    }
    return drafts;
  }

  [[nodiscard]] Draft to_half_of_the_lines(const ArrayView& work) const {
    const std::int64_t lines = parts_.front();
    return reversing_pass(work, true).add({Bound{lines / 2 + 1}, as_reals(lines)}).draft;
  }

  [[nodiscard]] Draft from_half_of_the_lines(const ArrayView& work) const {
    const std::int64_t lines = parts_.front();
    const Extend extend{Extend::Symmetry::hermitian, lines};
    return reversing_pass(work, false, {as_reals(lines), extend}).draft;
  }

  [[nodiscard]] Draft chirping_pass(const ArrayView& work) const {
    const std::int64_t lines = length_ / parts_.front();
    DigitPass pass = top_pass(leg_.source, work, lines, parts_.front());
    pass.add(first_.before)
        .add({Chirp{first_.length}, Bound{first_.length}, fold_of(pass, lines),
              dft_of(parts_.front()), Twiddle{pass.below, length_}});
    return pass.draft;
  }

  // Bluestein's passes along all digits but the top one. The first transform leaves its bins with
  // their digits reversed and the second takes them so, which lets them share the product's kernel.
  void add_convolution(std::vector<Draft>& drafts, const ArrayView& work) const {
    std::vector<Draft> returning;
    for (int i = 1; i < count_; ++i) {
      DigitPass pass = pass_in_place(work, product(i + 1, count_), parts_[i]);
      const Dft dft = dft_of(parts_[i]);
      const Twiddle twiddle{pass.below, product(i, count_)};
      if (i + 1 == count_) {
        pass.add({dft, ChirpSpectrum{first_.length, parts_, pass.above}, Conjugate{}, dft});
      } else {
        returning.push_back(DigitPass(pass).add({twiddle, dft}).draft);
        pass.add({dft, twiddle});
      }
      drafts.push_back(pass.draft);
    }
    drafts.insert(drafts.end(), returning.rbegin(), returning.rend());
  }

  [[nodiscard]] Draft unchirping_pass(const ArrayView& work) const {
    const std::int64_t n = first_.length;
    return finishing_pass(work, parts_.front(), {Bound{n}, Conjugate{}, Chirp{n}});
  }

  // Completes the DFT along the top digit, with its split if it has one. Returns that split's
  // mirror.
  std::optional<Mirror> add_last_dft(DigitPass& pass, std::int64_t length) const {
    const std::int64_t lines = length_ / length;
    const Twiddle twiddle{pass.below, length_};
    if (!first_.split) {
      pass.add({twiddle, dft_of(length)});
      return std::nullopt;
    }
    // The two sides lie far apart.
    const DraftDimension digit = pass.draft.dimensions[pass.digit];
    const int side = pass.draft.add(
        {2, true, {0, 1, digit.load.step * length}, {0, 1, digit.store.step * length}});
    const Mirror mirror{pass.below, side, lines};
    // Line `lines` is line 0 again, which the twiddle shifts by one bin.
    pass.draft.add(pass.below, {Wrap{lines}});
    pass.add({twiddle, MirrorLines{mirror}, dft_of(length), SplitHalves{length_, {}, mirror}});
    return mirror;
  }

  [[nodiscard]] std::int64_t lines_to_visit(std::int64_t length) const {
    return first_.split ? length_ / length / 2 + 1 : length_ / length;
  }

  [[nodiscard]] Draft finishing_pass(const ArrayView& work, std::int64_t length,
                                     const std::vector<Action>& inner) const {
    DigitPass pass = top_pass(work, leg_.destination, lines_to_visit(length), length);
    const std::optional<Mirror> mirror = add_last_dft(pass, length);
    pass.add({mirror ? Action(FoldMirrored{length_, *mirror}) : fold_of(pass, length_ / length)});
    return finished(pass.add(inner));
  }

  [[nodiscard]] Draft spectrum_pass(const ArrayView& from, const ArrayView& to) const {
    const std::int64_t length = parts_.back();
    DigitPass pass = top_pass(from, to, lines_to_visit(length), length, true);
    const std::optional<Mirror> mirror = add_last_dft(pass, length);
    add_spectrum_step(
        pass.draft, leg_, from,
        folds_bins() ? step_at(fold_of(pass, length_ / length)) : Spectrum{first_.gain, mirror});
    if (mirror) pass.add({merge_after_step(leg_, length_, mirror)});
    pass.add({Conjugate{}, dft_of(length)});
    if (mirror) pass.add({MirrorLines{*mirror}});
    return pass.add({Twiddle{pass.below, length_}}).draft;
  }

  Leg leg_;
  int axis_;
  const LineRecipe& first_;
  const LineRecipe& last_;
  const Parts& parts_;
  int count_;
  std::int64_t length_;
};

}  // namespace

std::vector<Draft> long_split(const Leg& leg, const AxisRecipe& line, const Parts& parts) {
  return LongAxis(leg, line, parts).split();
}

std::vector<Draft> long_halved(const Leg& leg, const AxisRecipe& line, const Parts& parts) {
  return LongAxis(leg, line, parts).halved();
}

std::vector<Draft> long_bluestein(const Leg& leg, const AxisRecipe& line, const Parts& parts) {
  return LongAxis(leg, line, parts).bluestein();
}

std::vector<Draft> long_filter(const Leg& leg, const AxisRecipe& line, const Parts& parts) {
  return LongAxis(leg, line, parts).filter();
}

std::vector<Draft> long_halved_filter(const Leg& leg, const AxisRecipe& line, const Parts& parts) {
  return LongAxis(leg, line, parts).halved_filter();
}

std::vector<Draft> long_bluestein_filter(const Leg& leg, const AxisRecipe& line,
                                         const Parts& parts) {
  return LongAxis(leg, line, parts).bluestein_filter();
}

}  // namespace ringlet::plan
