// A C++ program against the installed library.
#include <cmath>
#include <iostream>
#include <ringlet/ringlet.hpp>

int main() {
  ringlet::Array<float> reference({32, 32});
  ringlet::Array<float> moved({32, 32});
  reference(10, 20) = moved(13, 15) = 1;
  const std::vector<float> shift = ringlet::register_pair(reference, moved).shift;
  const auto spectrum = ringlet::rfft(std::vector<double>{2, 3, -1, 4});
  std::vector<int> keys{3, -1, 2};
  ringlet::sort(keys);

  bool caught = false;
  try {
    ringlet::fft(reference, {.axis = 7});
  } catch (const ringlet::Error& error) {
    caught = error.code() == ringlet::ErrorCode::invalid_argument;
  }
  std::cout << "shift " << std::lround(shift[0]) << ' ' << std::lround(shift[1]) << ", bin "
            << spectrum[1].real() << ' ' << spectrum[1].imag() << '\n';
  return caught && keys.front() == -1 ? 0 : 1;
}
