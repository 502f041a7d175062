// Visits the fields of a plain struct. Nobody lists them, so a new field cannot be left out of a
// cache's key.
#pragma once

#include <cstddef>
#include <type_traits>

namespace ringlet::runtime {

// Stands for a value of any type, where only the number of initialisers matters.
struct AnyField {
  template <class T>
  operator T() const&;  // NOLINT(google-explicit-constructor)
};

template <class T, class... Fields>
constexpr std::size_t field_count() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; }) {
    return field_count<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

// Calls `visit` once, with all of them.
template <class T, class Visit>
void visit_fields(T& value, Visit& visit) {
  constexpr std::size_t count = field_count<std::remove_const_t<T>>();
  static_assert(count <= 28, "add lines below");
#define RINGLET_FIELDS(number, ...)  \
  if constexpr (count == (number)) { \
    auto& [__VA_ARGS__] = value;     \
    visit(__VA_ARGS__);              \
  }
  RINGLET_FIELDS(1, a)
  RINGLET_FIELDS(2, a, b)
  RINGLET_FIELDS(3, a, b, c)
  RINGLET_FIELDS(4, a, b, c, d)
  RINGLET_FIELDS(5, a, b, c, d, e)
  RINGLET_FIELDS(6, a, b, c, d, e, f)
  RINGLET_FIELDS(7, a, b, c, d, e, f, g)
  RINGLET_FIELDS(8, a, b, c, d, e, f, g, h)
  RINGLET_FIELDS(9, a, b, c, d, e, f, g, h, i)
  RINGLET_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  RINGLET_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  RINGLET_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  RINGLET_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  RINGLET_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  RINGLET_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  RINGLET_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  RINGLET_FIELDS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  RINGLET_FIELDS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  RINGLET_FIELDS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  RINGLET_FIELDS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  RINGLET_FIELDS(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  RINGLET_FIELDS(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  RINGLET_FIELDS(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
  RINGLET_FIELDS(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
  RINGLET_FIELDS(25, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y)
  RINGLET_FIELDS(26, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z)
  RINGLET_FIELDS(27, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z,
                 A)
  RINGLET_FIELDS(28, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z,
                 A, B)
#undef RINGLET_FIELDS
}

}  // namespace ringlet::runtime
