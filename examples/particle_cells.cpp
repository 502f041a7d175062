// Bins particles into the cells of a grid, as a physics engine does each frame, and then finds each
// one's neighbours by looking only in the cells around it.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <random>
#include <ringlet/ringlet.hpp>
#include <vector>

namespace {

struct Particle {
  float x;
  float y;
  float mass;
};

// A cell is 1 wide, which is also how far a particle's neighbours may be.
constexpr int side_bits = 6;
constexpr int side = 1 << side_bits;

std::uint32_t cell_at(int column, int row) { return row * side + column; }

bool are_neighbours(const Particle& a, const Particle& b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) < 1;
}

// Cell c then holds the particles from entry c of the result up to entry c + 1.
std::vector<std::int64_t> bin(std::vector<Particle>& particles) {
  std::vector<std::uint32_t> cells;
  std::vector<std::int64_t> starts(side * side + 1);
  for (const Particle& particle : particles) {
    cells.push_back(cell_at(static_cast<int>(particle.x), static_cast<int>(particle.y)));
    ++starts[cells.back() + 1];
  }
  // A cell's number has 12 bits, so the sort need not look at the other 20.
  ringlet::sort_by_key(cells, particles, {.bits = ringlet::BitRange{0, 2 * side_bits}});
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

std::int64_t neighbours_of(const Particle& particle, const std::vector<Particle>& particles,
                           const std::vector<std::int64_t>& starts) {
  const auto column = static_cast<int>(particle.x);
  const auto row = static_cast<int>(particle.y);
  std::int64_t count = 0;
  for (int near = std::max(row - 1, 0); near <= std::min(row + 1, side - 1); ++near) {
    count +=
        std::count_if(particles.begin() + starts[cell_at(std::max(column - 1, 0), near)],
                      particles.begin() + starts[cell_at(std::min(column + 1, side - 1), near) + 1],
                      [&](const Particle& other) { return are_neighbours(particle, other); });
  }
  return count;
}

}  // namespace

int main() try {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::uniform_real_distribution<float> place(0, side - 0.01F);
  std::vector<Particle> particles(5000);
  for (Particle& particle : particles) particle = {place(random), place(random), 1};

  std::int64_t expected = 0;
  for (const Particle& a : particles) {
    for (const Particle& b : particles) expected += are_neighbours(a, b) ? 1 : 0;
  }

  const std::vector<std::int64_t> starts = bin(particles);
  std::int64_t found = 0;
  for (const Particle& particle : particles) found += neighbours_of(particle, particles, starts);

  std::cout << "The grid finds " << found << " neighbours, and trying every pair " << expected
            << ".\n";
  return found == expected ? 0 : 1;
} catch (const ringlet::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
