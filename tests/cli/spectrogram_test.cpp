#include <cmath>
#include <numbers>

#include "cli/program.hpp"

namespace ringlet::testing {
namespace {

using Spectrogram = ProgramTest;

constexpr std::uint32_t rate = 8000;

// One second of 16-bit WAV, with a tone at half of full scale in each channel.
std::string wav_of_tones(const std::vector<int>& pitches) {
  std::vector<std::int16_t> samples;
  for (std::uint32_t time = 0; time < rate; ++time) {
    for (const int pitch : pitches) {
      const double wave = std::cos(2 * std::numbers::pi * pitch * time / rate);
      samples.push_back(static_cast<std::int16_t>(std::lround(16384 * wave)));
    }
  }
  const auto words = [](const std::vector<std::uint32_t>& values) { return bytes_of(values); };
  const auto channels = static_cast<std::uint32_t>(pitches.size());
  const std::uint32_t bytes = 2 * channels * rate;
  return "RIFF" + words({36 + bytes}) + "WAVEfmt " +
         words({16, 1 | channels << 16, rate, bytes, 2 * channels | 16 << 16}) + "data" +
         words({bytes}) + bytes_of(samples);
}

TEST_F(Spectrogram, GivesEachChannelsPowerPerHertz) {
  write("in.wav", wav_of_tones({1000, 440, 3000}));
  succeed("spectrogram in.wav out.npy");
  const NpyContents power = read_npy("out.npy");
  EXPECT_EQ(power.type, "<f4");
  ASSERT_EQ(power.shape, "3,201,48");
  // The tone's power of 1/8, over the Hann window's 1.5 bins of 20 Hz.
  for (const int row : {50, 201 + 22, 402 + 150}) {
    EXPECT_NEAR(power.values[row * 48 + 7].real(), 0.125 / 30, 1e-6);
    EXPECT_LT(power.values[(row + 2) * 48 + 7].real(), 1e-9);
  }
}

TEST_F(Spectrogram, TakesArraysAndItsFlags) {
  write("in.npy", npy("<f8", "7,", bytes_of<double>({3, -1, 4, 1, -5, 9, 2})));
  succeed("spectrogram in.npy out.npy --window 5 --step 2 --rate 100");
  const NpyContents power = read_npy("out.npy");
  EXPECT_EQ(power.type, "<f8");
  ASSERT_EQ(power.shape, "3,2");
  EXPECT_NEAR(power.values[0].real(), 0.03200271020625, 1e-12);  // SciPy's.
}

TEST_F(Spectrogram, DrawsAToneAtItsHeight) {
  write("in.wav", wav_of_tones({1000}));
  succeed("spectrogram in.wav out.PNG");
  succeed("dct out.PNG picture.npy --axes 0 --type 4 --norm ortho");
  succeed("dct picture.npy picture.npy --axes 0 --type 4 --norm ortho");
  const NpyContents picture = read_npy("picture.npy");
  ASSERT_EQ(picture.shape, "506,1144");
  const auto brightness = [&](int bin) {
    return picture.values[(441 - 2 * bin) * 1144 + 500].real();
  };
  EXPECT_GT(brightness(50), 200);
  EXPECT_LT(brightness(40), 30);
  EXPECT_LT(brightness(150), 30);
}

TEST_F(Spectrogram, SoundIsAnArrayToTheOtherCommands) {
  write("in.wav", wav_of_tones({440}));
  ASSERT_EQ(shell("cat in.wav | ringlet fft /dev/stdin out.npy --real --norm forward").status, 0);
  const NpyContents spectrum = read_npy("out.npy");
  ASSERT_EQ(spectrum.values.size(), 4001U);
  EXPECT_NEAR(spectrum.values[440].real(), 0.25, 1e-5);
}

TEST_F(Spectrogram, RefusesBadInputAndKeepsTheOutput) {
  write("out.png", "precious");
  write("in.wav", wav_of_tones({440}));
  write("cut.wav", wav_of_tones({440}).substr(0, 30));
  write("wide.npy", npy("|u1", "300, 4", std::string(1200, 'a')));
  expect_failure(1, "spectrogram cut.wav out.png", "sound is damaged");
  expect_failure(1, "spectrogram in.wav out.png --window 8001", "8000 samples");
  expect_failure(1, "spectrogram wide.npy out.png --window 2", "last axis");
  expect_failure(2, "spectrogram in.wav out.png --step 0", "--step");
  expect_failure(2, "spectrogram in.wav out.png --rate nan", "--rate");
  EXPECT_EQ(read("out.png"), "precious");
}

}  // namespace
}  // namespace ringlet::testing
