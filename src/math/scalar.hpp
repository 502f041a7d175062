// Lets code that is generic over its value type run on a plain float. Other value types bring
// these same functions in their own namespaces.
//
// Generic code writes its constants as floats, so that nothing slips into double.
#pragma once

#include <cmath>

namespace ringlet::math {

using std::abs;
using std::exp2;
using std::floor;
using std::fma;
using std::log2;
using std::sqrt;

inline float min(float a, float b) { return a < b ? a : b; }
inline float max(float a, float b) { return a > b ? a : b; }
inline float rsqrt(float a) { return 1 / std::sqrt(a); }
inline float select(bool condition, float a, float b) { return condition ? a : b; }

// A constant of the same type as `value`.
inline float like(float /*value*/, float number) { return number; }
template <class V>
V like(const V& value, float number) {
  return value.like(number);
}

// Limits `value` to ±limit. A NaN becomes one of the ends, whatever a device's min and max do.
template <class V>
V limited(V value, float limit) {
  const V upper = select(value < limit, value, like(value, limit));
  return max(upper, like(value, -limit));
}

}  // namespace ringlet::math
