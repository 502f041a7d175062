// The part of an array that one workgroup works on.
#pragma once

#include <functional>
#include <vector>

#include "kernels/index.hpp"
#include "math/complex.hpp"

namespace ringlet::kernels {

using Complex = math::Complex<ir::Value>;
using Values = std::vector<Complex>;

// A place in the array, as one thread sees it.
struct Point {
  std::vector<Index> at;
  // Where false, reading gives zero and writing does nothing.
  ir::Value present;
  // A thread with no work left repeats another's, to keep its addresses valid, but must not write.
  ir::Value owner;

  [[nodiscard]] Point with(int dimension, const Index& position) const {
    Point moved = *this;
    moved.at[dimension] = position;
    return moved;
  }
};
using Points = std::vector<Point>;

struct Tile {
  std::vector<int> shape;
  std::vector<Index> origin;

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  [[nodiscard]] int size() const {
    int product = 1;
    for (const int extent : shape) product *= extent;
    return product;
  }
  // Σ strides[d] · (the point's distance from the origin).
  [[nodiscard]] Index address(const Point& point, const std::vector<int>& strides) const {
    Index sum;
    for (int d = 0; d < rank(); ++d) sum = sum + (point.at[d] - origin[d]) * strides[d];
    return sum;
  }
};

// Values in each thread's registers, and where they belong.
struct Held {
  Points points;
  Values values;

  void add(Point point, Complex value) {
    points.push_back(std::move(point));
    values.push_back(value);
  }
};

// Values that are yet to be fetched. It is called once, by all threads, with all that they want.
using Source = std::function<Values(const Points&)>;

inline bool never(ir::Value condition) { return condition.constant() == 0.0; }

inline Complex select(ir::Value condition, const Complex& a, const Complex& b) {
  return {select(condition, a.real, b.real), select(condition, a.imag, b.imag)};
}

}  // namespace ringlet::kernels
