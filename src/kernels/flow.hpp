// A tile on its way through a kernel.
//
// At any moment its values are either held in registers or wait behind a Source. A stage that needs
// certain values in one thread takes a Source and asks for them; if they were held, that costs an
// exchange, whose layout is chosen only then, when both its writers and its readers are known.
#pragma once

#include "kernels/workgroup.hpp"

namespace ringlet::kernels {

class Flow {
 public:
  Flow(Workgroup& group, Tile tile, Source source)
      : tile(std::move(tile)), group_(&group), source_(std::move(source)) {}

  [[nodiscard]] Workgroup& group() const { return *group_; }
  [[nodiscard]] ir::Builder& builder() const { return group_->builder(); }
  [[nodiscard]] bool is_held() const { return !source_; }
  [[nodiscard]] Held& held() { return held_; }

  // Leaves the flow empty until `resume`.
  Source take_source();
  void resume(Source source);
  void resume(Held held);
  // Brings the whole tile into registers.
  void gather(const plan::Order& order);

  // Changes values where they are. Functions run when the values are fetched, which may be later.
  void adjust(std::function<void(const Points&, Values&)> change);
  void adjust_each(std::function<Complex(const Point&, const Complex&)> change);
  void multiply(std::function<Values(const Points&)> factors);
  // Held values move to `place(point)`. Values yet to be fetched come from there.
  void move(std::function<Point(const Point&)> place);

  Tile tile;

 private:
  Workgroup* group_;
  Source source_;
  Held held_;
};

// The points' coordinates along one dimension.
std::vector<Index> positions(const Points& points, int dimension);

}  // namespace ringlet::kernels
