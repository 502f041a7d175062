// A picture to draw on. Pixel (0, 0) is at the top left, and whatever falls outside is left out.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ringlet::cli {

struct Colour {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
};

inline constexpr Colour black{0, 0, 0};
inline constexpr Colour white{255, 255, 255};

// Whole numbers are the centres of pixels.
struct Spot {
  double x = 0;
  double y = 0;
};

enum class Align : std::uint8_t { left, centre, right };

class Canvas {
 public:
  // At a text's scale of 1.
  static constexpr int letter_width = 6;
  static constexpr int letter_height = 7;

  Canvas(int width, int height, Colour background = white);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }

  void set(int x, int y, Colour colour, double opacity = 1);
  void fill(int left, int top, int width, int height, Colour colour);
  // With smooth edges and round ends.
  void line(Spot from, Spot to, Colour colour, double thickness = 1);
  // `align` says which part of the text lies at `x`. It has ASCII's letters and digits, and
  // . , : + - = / % ( )
  void text(int x, int top, std::string_view words, Colour colour, Align align = Align::left,
            int scale = 1);

  // Replaces the file in one step, or leaves it as it was.
  void write_png(const std::string& path) const;

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace ringlet::cli
