// Solves ∇²u = f on a periodic square, by giving the inverse Laplacian as a kernel's spectrum.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <ringlet/ringlet.hpp>

int main() try {
  constexpr int n = 96;  // Points along each side, whose length is 2π.
  ringlet::Array<float> exact({n, n});
  ringlet::Array<float> source({n, n});
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      const double y = 2 * std::numbers::pi * row / n;
      const double x = 2 * std::numbers::pi * column / n;
      const double slow = std::sin(x) * std::cos(2 * y);
      const double fast = std::cos(7 * x - 3 * y);
      exact(row, column) = static_cast<float>(slow + fast);
      source(row, column) = static_cast<float>(-5 * slow - 58 * fast);
    }
  }

  // Real data has half a spectrum, as from rfftn. The mean of u is free, and is set to 0.
  ringlet::Array<float> factors({n, n / 2 + 1});
  for (int row = 0; row < n; ++row) {
    const int ky = std::min(row, n - row);
    for (int kx = row == 0 ? 1 : 0; kx <= n / 2; ++kx) {
      factors(row, kx) = -1 / static_cast<float>(kx * kx + ky * ky);
    }
  }

  // The plan keeps the factors on the device, for any number of sources.
  const ringlet::ConvolutionSpec spec{.input = source.layout(),
                                      .mode = ringlet::ConvolutionMode::circular,
                                      .kernel_form = ringlet::KernelForm::spectrum};
  const ringlet::Plan solver = plan_convolution(spec, factors);
  ringlet::Array<float> solution({n, n});
  solver.run({source, solution});

  const bool solved = std::equal(exact.begin(), exact.end(), solution.begin(),
                                 [](float a, float b) { return std::abs(a - b) < 1e-4F; });
  std::cout << (solved ? "The solution is the exact one.\n" : "The solution is wrong.\n");
  return solved ? 0 : 1;
} catch (const ringlet::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
