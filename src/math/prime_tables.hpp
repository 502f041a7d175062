// The constants that turn a DFT of awkward length into a cyclic convolution. Spectra are computed
// in more precision than `precision` (f32 or f64), then rounded to double.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "core/problem.hpp"

namespace ringlet::math {

using Table = std::vector<std::complex<double>>;

// Rader: with order[q] = g^q mod p for a primitive root g, and a[q] = x[order[q]],
//   X[order[q]] = x[0] + DFT(DFT(a) · spectrum)[q]   and   X[0] = x[0] + DFT(a)[0],
// where both DFTs are forward, unscaled and of length p − 1.
std::vector<std::int64_t> rader_order(std::int64_t prime);
Table rader_spectrum(std::int64_t prime, Scalar precision);

// Bluestein: with chirp[j] = exp(−πi·j²/n), and a = x · chirp padded with zeros to `padded` ≥ 2n −
// 2,
//   X[k] = chirp[k] · conj(DFT(conj(DFT(a) · spectrum)))[k],
// where both DFTs are forward, unscaled and of length `padded`, which must be 31-smooth.
Table bluestein_chirp(std::int64_t n);
Table bluestein_spectrum(std::int64_t n, std::int64_t padded, Scalar precision);

}  // namespace ringlet::math
