// All but the transforms' values: refusals, new arrays, threads, memory, wisdom and foreign plans.
#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <thread>

#include "libraries.hpp"
#include "support/temporary_folder.hpp"

namespace ringlet::testing {
namespace {

using Real = double;
using Numbers = std::vector<Real>;

fftw_plan plan_line(Library library, Numbers& in, Numbers& out, int sign = FFTW_FORWARD,
                    unsigned flags = FFTW_ESTIMATE) {
  return CALL(plan_dft_1d)(static_cast<int>(in.size() / 2), as_complex(in.data()),
                           as_complex(out.data()), sign, flags);
}

Numbers spectrum_of(Numbers signal, int sign = FFTW_FORWARD, Library library = Library::fftw) {
  fftw_plan plan = plan_line(library, signal, signal, sign);
  CALL(execute)(plan);
  CALL(destroy_plan)(plan);
  return signal;
}

std::string taken(char* text) {
  std::string copy = text;
  std::free(text);
  return copy;
}

std::string contents_of(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(Fftw, EachLibraryMakesItsOwnPlans) {
  Numbers data(128);
  for (const Library library : {Library::ringlet, Library::fftw}) {
    fftw_plan plan = plan_line(library, data, data);
    EXPECT_EQ(taken(CALL(sprint_plan)(plan)).starts_with("(ringlet complex float64 (64)"),
              library == Library::ringlet);
    CALL(destroy_plan)(plan);
  }
}

TEST(Fftw, SenselessProblemsGiveNullPlans) {
  Numbers data(64);
  auto* complex = as_complex(data.data());
  EXPECT_EQ(fftw_plan_dft_1d(0, complex, complex, FFTW_FORWARD, 0), nullptr);
  EXPECT_EQ(fftw_plan_dft_r2c_2d(4, -1, data.data(), complex, 0), nullptr);
  EXPECT_EQ(fftw_plan_dft(-1, nullptr, complex, complex, FFTW_FORWARD, 0), nullptr);
  EXPECT_EQ(fftw_plan_dft(2, nullptr, complex, complex, FFTW_FORWARD, 0), nullptr);
  EXPECT_EQ(fftw_plan_dft_3d(INT_MAX, INT_MAX, INT_MAX, complex, complex, FFTW_FORWARD, 0),
            nullptr);
  EXPECT_EQ(fftw_plan_r2r_1d(1, data.data(), data.data(), FFTW_REDFT00, 0), nullptr);
  EXPECT_EQ(fftw_plan_r2r_1d(8, data.data(), data.data(), static_cast<fftw_r2r_kind>(11), 0),
            nullptr);
  auto* askew = reinterpret_cast<double*>(reinterpret_cast<char*>(data.data()) + 4);
  EXPECT_EQ(fftw_plan_dft_r2c_1d(4, askew, complex + 16, FFTW_UNALIGNED), nullptr);
  const fftw_iodim64 line{4, 1, 1};
  for (const fftw_iodim64 batch :
       {fftw_iodim64{-1, 4, 4}, {2, 4, 0}, {2, PTRDIFF_MIN, 4}, {PTRDIFF_MAX, 4, 4}}) {
    EXPECT_EQ(fftw_plan_guru64_dft(1, &line, 1, &batch, complex, complex + 16, FFTW_FORWARD, 0),
              nullptr);
  }
  fftw_destroy_plan(nullptr);
  EXPECT_DEATH(fftw_execute(nullptr), "a null plan was executed");
}

TEST(Fftw, AnEmptyBatchHasAPlanThatDoesNothing) {
  const int length = 8;
  fftw_plan plan = fftw_plan_many_dft(1, &length, 0, nullptr, nullptr, 1, 8, nullptr, nullptr, 1, 8,
                                      FFTW_FORWARD, FFTW_ESTIMATE);
  ASSERT_NE(plan, nullptr);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
}

TEST(Fftw, EveryFlagAndSignIsMet) {
  const Numbers signal = noise<Real>(200, 1);
  for (const unsigned flags : {FFTW_MEASURE, FFTW_PATIENT, FFTW_EXHAUSTIVE, FFTW_WISDOM_ONLY,
                               FFTW_PRESERVE_INPUT, FFTW_DESTROY_INPUT, FFTW_UNALIGNED}) {
    Numbers in = signal;
    Numbers out(in.size());
    fftw_plan plan = plan_line(Library::ringlet, in, out, FFTW_FORWARD, flags);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    EXPECT_EQ(in, signal);
    EXPECT_LE(distance_between(out, spectrum_of(signal)), greatest_distance);
  }
  for (const int sign : {-2, 0, 2}) {
    EXPECT_LE(
        distance_between(spectrum_of(signal, sign, Library::ringlet), spectrum_of(signal, sign)),
        greatest_distance);
  }
}

// Some programs plan on null arrays, and then break FFTW's rule that new ones lie as those did.
TEST(Fftw, NewArraysMayLieInAnyWayOnManyThreadsAtOnce) {
  constexpr int length = 1009;
  fftw_plan plan = fftw_plan_dft_1d(length, nullptr, nullptr, FFTW_BACKWARD, FFTW_ESTIMATE);
  const Numbers signal = noise<Real>(2 * length, 2);
  const Numbers expected = spectrum_of(signal, FFTW_BACKWARD);
  std::vector<std::thread> threads;
  for (const int shift : {0, 0, 1, 6, 2 * length - 1, 2 * length, 2 * length + 1}) {
    threads.emplace_back([&, shift] {
      for (int round = 0; round < 20; ++round) {
        Numbers arena = signal;
        arena.resize(signal.size() + shift);
        fftw_execute_dft(plan, as_complex(arena.data()), as_complex(arena.data() + shift));
        EXPECT_LE(distance_between({arena.begin() + shift, arena.end()}, expected),
                  greatest_distance);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  fftw_destroy_plan(plan);
}

TEST(Fftw, HalfcomplexInputIsUnharmedByWhatAnEarlierCallLeftInMemory) {
  for (const int length : {1, 2, 7, 8, 100, 101, 2018}) {
    for (const int count : {1, 20}) {
      const fftw_iodim line{length, 1, 1};
      const fftw_iodim batch{count, length, length};
      Numbers data(length * count, std::nan(""));
      for (const fftw_r2r_kind kind : {FFTW_R2HC, FFTW_HC2R}) {
        fftw_plan plan =
            fftw_plan_guru_r2r(1, &line, 1, &batch, data.data(), data.data(), &kind, 0);
        fftw_execute(plan);
        fftw_destroy_plan(plan);
        if (kind == FFTW_R2HC) std::fill(data.begin(), data.end(), 0);
      }
      EXPECT_EQ(data, Numbers(data.size())) << length;
    }
  }
}

TEST(Fftw, ThreadsStartOnlyWhenAskedForAndChangeNoBit) {
  const auto running = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const Numbers signal = noise<Real>(1 << 19, 3);
  const auto before = running();
  const Numbers alone = spectrum_of(signal, FFTW_FORWARD, Library::ringlet);
  EXPECT_LE(running(), before);
  ASSERT_NE(fftw_init_threads(), 0);
  fftw_make_planner_thread_safe();
  fftw_plan_with_nthreads(3);
  EXPECT_EQ(fftw_planner_nthreads(), 3);
  EXPECT_EQ(fftwf_planner_nthreads(), 1);
  const auto idle = running();
  EXPECT_TRUE(spectrum_of(signal, FFTW_FORWARD, Library::ringlet) == alone);
  EXPECT_EQ(running() > idle, std::thread::hardware_concurrency() > 1);

  Numbers data = signal;
  fftw_plan survivor = plan_line(Library::ringlet, data, data);
  fftw_cleanup_threads();
  EXPECT_EQ(fftw_planner_nthreads(), 1);
  fftw_execute(survivor);
  fftw_destroy_plan(survivor);
  EXPECT_TRUE(data == alone);
}

TEST(Fftw, MemoryIsAlignedAndAnOverflowIsRefused) {
  for (void* memory : std::initializer_list<void*>{fftw_malloc(0), fftw_alloc_real(3),
                                                   fftwf_alloc_complex(1000)}) {
    ASSERT_NE(memory, nullptr);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory) % 64, 0U);
    EXPECT_EQ(fftw_alignment_of(static_cast<double*>(memory)), 0);
    EXPECT_EQ(fftwf_alignment_of(static_cast<float*>(memory) + 1), 4);
    fftw_free(memory);
  }
  EXPECT_EQ(fftw_alloc_complex(SIZE_MAX / 16 + 2), nullptr);
}

TEST(Fftw, APlanOfFftwsOwnGoesBackToIt) {
  const Library library = Library::fftw;
  Numbers in = noise<Real>(96, 4);
  Numbers out(in.size());
  fftw_plan plan = plan_line(library, in, out);
  fftw_execute(plan);
  EXPECT_LE(distance_between(out, spectrum_of(in)), greatest_distance);
  EXPECT_EQ(taken(fftw_sprint_plan(plan)), taken(CALL(sprint_plan)(plan)));
  EXPECT_EQ(fftw_estimate_cost(plan), CALL(estimate_cost)(plan));
  fftw_destroy_plan(plan);
}

TEST(Fftw, OperationsAreTheCustomaryEstimate) {
  fftw_plan plan = fftw_plan_dft_2d(32, 32, nullptr, nullptr, FFTW_FORWARD, FFTW_ESTIMATE);
  double additions = 0;
  double products = 0;
  double fused = 0;
  fftw_flops(plan, &additions, &products, &fused);
  EXPECT_EQ(additions + products + 2 * fused, 5 * 1024 * 10);
  EXPECT_EQ(fftw_cost(plan), 5 * 1024 * 10);
  fftw_destroy_plan(plan);
}

class Wisdom : public ::testing::Test {
 protected:
  static constexpr Library library = Library::fftw;

  void SetUp() override {
    CALL(forget_wisdom)();
    Numbers data(24);
    CALL(destroy_plan)(plan_line(library, data, data, FFTW_FORWARD, FFTW_MEASURE));
    measured = taken(CALL(export_wisdom_to_string)());
    std::ofstream(path) << measured;
    fftw_forget_wisdom();
  }

  static bool spares_fftw_its_measuring(const std::string& text) {
    CALL(forget_wisdom)();
    CALL(import_wisdom_from_string)(text.c_str());
    Numbers data(24);
    fftw_plan plan = plan_line(library, data, data, FFTW_FORWARD, FFTW_WISDOM_ONLY);
    CALL(destroy_plan)(plan);
    return plan != nullptr;
  }

  TemporaryFolder folder;
  std::string path = folder / "wisdom";
  std::string measured;
};

TEST_F(Wisdom, WhatIsImportedIsExportedAgainUntilForgotten) {
  ASSERT_EQ(fftw_import_wisdom_from_filename(path.c_str()), 1);
  const std::string other = folder / "other";
  ASSERT_EQ(fftw_export_wisdom_to_filename(other.c_str()), 1);
  EXPECT_TRUE(spares_fftw_its_measuring(contents_of(other)));
  std::string written;
  fftw_export_wisdom([](char next, void* text) { *static_cast<std::string*>(text) += next; },
                     &written);
  EXPECT_EQ(written, contents_of(other));

  fftw_forget_wisdom();
  const std::string none = taken(fftw_export_wisdom_to_string());
  EXPECT_FALSE(spares_fftw_its_measuring(none));
  EXPECT_EQ(fftw_import_wisdom_from_string(none.c_str()), 1);
}

TEST_F(Wisdom, AFileIsNotEmptiedByAProgramThatHasNone) {
  EXPECT_EQ(fftw_export_wisdom_to_filename(path.c_str()), 1);
  EXPECT_EQ(contents_of(path), measured);
  EXPECT_EQ(fftw_export_wisdom_to_filename((folder / "no/such/folder").c_str()), 0);
}

TEST_F(Wisdom, ThatOfAnotherBuildIsRefusedAndDisplacesNone) {
  ASSERT_EQ(fftw_import_wisdom_from_string(measured.c_str()), 1);
  EXPECT_EQ(fftw_import_wisdom_from_string("(fftw-3.3.1 fftw_wisdom #x1 (entry 0))"), 0);
  EXPECT_TRUE(spares_fftw_its_measuring(taken(fftw_export_wisdom_to_string())));
}

TEST_F(Wisdom, OtherTextIsRefused) {
  for (const std::string& text : {std::string(), std::string("wisdom"), std::string("(a (b))"),
                                  measured.substr(0, measured.size() / 2)}) {
    EXPECT_EQ(fftw_import_wisdom_from_string(text.c_str()), 0) << text;
  }
  EXPECT_EQ(fftwf_import_wisdom_from_string(measured.c_str()), 0);
  EXPECT_EQ(fftw_import_wisdom_from_filename((folder / "missing").c_str()), 0);
  EXPECT_EQ(fftw_import_wisdom_from_string((measured + "and more").c_str()), 1);
}

}  // namespace
}  // namespace ringlet::testing
