#include <png.h>

#include <array>
#include <nlohmann/json.hpp>

#include "cli/program.hpp"
#include "conformance/random.hpp"
#include "support/devices.hpp"

namespace ringlet::testing {
namespace {

using nlohmann::json;

const std::string sample_pair =
    "'" RINGLET_SOURCE_DIR "/data/pair/reference.png' '" RINGLET_SOURCE_DIR "/data/pair/moved.png'";

void expect_shift(const json& result, double dy, double dx, double tolerance) {
  EXPECT_NEAR(result.at("shift").at(0).get<double>(), dy, tolerance);
  EXPECT_NEAR(result.at("shift").at(1).get<double>(), dx, tolerance);
  EXPECT_GT(result.at("confidence").get<double>(), 0);
  EXPECT_EQ(result.at("reliable"), true);
}

using ProgramOnDevice = DeviceTest;
RINGLET_ON_EVERY_DEVICE(ProgramOnDevice);

TEST_P(ProgramOnDevice, FindsTheShiftOfTheSamplePair) {
  const Finished finished = run_shell(
      TemporaryFolder(), "RINGLET_PROFILE=" + GetParam().profile + " ringlet register " +
                             sample_pair + " --format json --device " + device().info().id);
  ASSERT_EQ(finished.status, 0) << finished.error << finished.out;
  const json results = json::parse(finished.out);
  ASSERT_EQ(results.size(), 1);
  expect_shift(results[0], 3.5, -7.5, 0.02);
}

class RegisterCommand : public ProgramTest {
 protected:
  // A 48 × 64 window on a field of noise, with the field moved by (dy, dx).
  static std::string window(int dy, int dx) {
    std::vector<std::int16_t> pixels;
    for (int y = 0; y < 48; ++y) {
      for (int x = 0; x < 64; ++x)
        pixels.push_back(
            static_cast<std::int16_t>(conformance::Random(y - dy, x - dx).between(-500, 500)));
    }
    return bytes_of(pixels);
  }

  void SetUp() override {
    write("one.npy", npy("<i2", "48, 64", window(0, 0)));
    write("own.npy", npy("<i2", "2, 48, 64", window(1, 1) + window(-2, 0)));
    write("moved.npy", npy("<i2", "2, 48, 64", window(2, -3) + window(0, 5)));
  }
};

TEST_F(RegisterCommand, TakesABatchWithOneReferenceOrOneEach) {
  const json shared = json::parse(succeed("register one.npy moved.npy --batch --format json"));
  ASSERT_EQ(shared.size(), 2);
  expect_shift(shared[0], 2, -3, 0.05);
  expect_shift(shared[1], 0, 5, 0.05);
  const json own = json::parse(succeed("register own.npy moved.npy --batch --format json"));
  expect_shift(own.at(0), 1, -4, 0.05);
  expect_shift(own.at(1), 2, 5, 0.05);

  write("none.npy", npy("<i2", "0, 48, 64", ""));
  EXPECT_EQ(succeed("register one.npy none.npy --batch --format json"), "[]\n");
}

TEST_F(RegisterCommand, PrintsTablesAndCsvOfWholePixels) {
  const std::string csv = succeed("register one.npy moved.npy --batch --whole-pixel --format csv");
  EXPECT_PRED2(holds, csv, "pair,dy,dx,confidence,reliable\n0,2.0000,-3.0000,");
  EXPECT_PRED2(holds, csv, ",true\n1,0.0000,5.0000,");
  EXPECT_PRED2(holds, succeed("register one.npy one.npy --whole-pixel"),
               "    dy      dx  confidence  reliable\n0.0000  0.0000  ");
  const json result =
      json::parse(succeed("register --whole-pixel --format json " + sample_pair)).at(0);
  EXPECT_EQ(std::abs(result.at("shift").at(0).get<double>() - 3.5), 0.5);
}

TEST_F(RegisterCommand, TakesSignalsAndVolumes) {
  write("line.npy", npy("<i2", "3072,", window(0, 0)));
  write("later.npy", npy("<i2", "3072,", window(1, 0)));
  EXPECT_PRED2(holds, succeed("register line.npy later.npy --whole-pixel --format csv"),
               "dx,confidence,reliable\n64.0000,");
  const json limited =
      json::parse(succeed("register line.npy later.npy --max-shift 9 --format json")).at(0);
  EXPECT_LE(std::abs(limited.at("shift").at(0).get<double>()), 9);
  EXPECT_EQ(limited.at("reliable"), false);
  write("volume.npy", npy("<i2", "48, 8, 8", window(0, 0)));
  write("deeper.npy", npy("<i2", "48, 8, 8", window(3, 0)));
  EXPECT_PRED2(holds, succeed("register volume.npy deeper.npy --whole-pixel --format csv"),
               "dz,dy,dx,confidence,reliable\n3.0000,0.0000,0.0000,");
}

TEST_F(RegisterCommand, GivesEachWindowItsOrigin) {
  const json field =
      json::parse(succeed("register " + sample_pair + " --window 64 --step 32 --format json"));
  ASSERT_EQ(field.size(), 6 * 6);
  for (int index = 0; index < 36; ++index) {
    EXPECT_EQ(field[index].at("origin"), json({index / 6 * 32, index % 6 * 32}));
    expect_shift(field[index], 3.5, -7.5, 0.1);
  }
  const std::string csv =
      succeed("register one.npy moved.npy --batch --window 48,32 --whole-pixel --format csv");
  EXPECT_PRED2(holds, csv, "pair,y,x,dy,dx,confidence,reliable\n0,0,0,2.0000,-3.0000,");
  EXPECT_PRED2(holds, csv, "\n1,0,32,0.0000,5.0000,");
}

TEST_F(RegisterCommand, PlotsArrowsThatPointTheRightWay) {
  write("other.npy", npy("<i2", "48, 64", window(4, -4)));
  write("blank.npy", npy("|u1", "48, 64", std::string(std::size_t{48} * 64, 'a')));
  // The colour of the plot at so many pixels below and to the right of the picture's middle.
  const auto plotted = [&](const std::string& moved) {
    succeed("register one.npy " + moved + " --window 48,64 --plot plot.png");
    png_image image{.version = PNG_IMAGE_VERSION};
    const std::string file = read("plot.png");
    EXPECT_NE(png_image_begin_read_from_memory(&image, file.data(), file.size()), 0);
    image.format = PNG_FORMAT_RGB;
    std::vector<std::array<std::uint8_t, 3>> pixels(std::size_t{image.width} * image.height);
    EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0);
    return [pixels, width = image.width](int down, int right) {
      const auto& [red, green, blue] = pixels.at((192 + down) * width + 255 + right);
      return red == blue ? "grey" : green > blue ? "yellow" : "pink";
    };
  };
  const auto arrow = plotted("other.npy");
  EXPECT_STREQ(arrow(30, -30), "yellow");
  EXPECT_STREQ(arrow(-30, 30), "grey");
  EXPECT_STREQ(arrow(30, 30), "grey");
  EXPECT_STREQ(plotted("blank.npy")(0, 0), "pink");
}

TEST_F(RegisterCommand, ABlankPairSucceedsButIsNotReliable) {
  write("blank.npy", npy("|u1", "16, 16", std::string(256, 'a')));
  EXPECT_EQ(json::parse(succeed("register blank.npy blank.npy --format json")).at(0).at("reliable"),
            false);
}

TEST_F(RegisterCommand, RefusesImagesThatDoNotMatch) {
  write("turned.npy", npy("<i2", "64, 48", window(0, 0)));
  write("complex.npy", npy("<c8", "48, 16", window(0, 0)));
  expect_failure(1, "register one.npy turned.npy", "(64, 48)");
  write("four.npy", npy("<i2", "2, 2, 12, 64", window(0, 0)));
  write("line.npy", npy("<i2", "3072,", window(0, 0)));
  expect_failure(1, "register four.npy four.npy", "--batch");
  expect_failure(1, "register line.npy line.npy --batch", "has 1 axis");
  expect_failure(1, "register one.npy one.npy --window 50", "(48, 64)");
  expect_failure(1, "register own.npy own.npy --window 2 --plot out.png", "--plot");
  expect_failure(2, "register one.npy one.npy --step 8", "--window");
  expect_failure(2, "register one.npy one.npy --plot out.png", "--window");
  expect_failure(2, "register one.npy one.npy --window 0", "--window");
  expect_failure(2, "register one.npy one.npy --max-shift 1.5", "--max-shift");
  expect_failure(1, "register complex.npy complex.npy", "complex");
}

using DevicesCommand = ProgramTest;

TEST_F(DevicesCommand, ListsWhatTheLibraryFinds) {
  const std::vector<DeviceInfo> devices = list_devices();
  const std::string table = succeed("devices");
  const json listed = json::parse(succeed("devices --format json"));
  ASSERT_EQ(listed.size(), devices.size());
  for (std::size_t i = 0; i < devices.size(); ++i) {
    EXPECT_PRED2(holds, table, "\n" + devices[i].id + " ");
    EXPECT_EQ(listed[i].at("id"), devices[i].id);
    EXPECT_EQ(listed[i].at("software"), devices[i].software);
  }
  const json chosen = json::parse(succeed("devices --device auto --format json"));
  ASSERT_EQ(chosen.size(), 1);
  EXPECT_EQ(chosen[0].at("software"), false);
}

}  // namespace
}  // namespace ringlet::testing
