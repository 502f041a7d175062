# A project of its own, which `check` builds with Clang, since GCC takes twice as long. Only the
# library is compiled again. It is linked with the tests' objects from the build in RINGLET_BUILD.
cmake_minimum_required(VERSION 3.22)
project(ringlet_sanitizers LANGUAGES CXX)
get_filename_component(root ../.. ABSOLUTE)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(GTest REQUIRED)
find_package(hwy REQUIRED)
find_package(PNG REQUIRED)
include(${root}/cmake/precompile.cmake)
enable_testing()

file(GLOB_RECURSE all CONFIGURE_DEPENDS ${root}/src/*.cpp ${root}/cli/files/*.cpp
  ${root}/cli/codecs/absent.cpp)
# No test here opens these.
list(FILTER all EXCLUDE REGEX "/src/(c|backends/(cuda|opencl|webgpu))/")
# The other layers are pure functions.
set(threaded ${all})
list(FILTER threaded INCLUDE REGEX "/src/(api|backends|cpu|runtime)/")

# Unoptimised code is the quickest to build, and hides no access. But vector code needs inlining,
# and with a branch at each of its pointers and temporaries would take a quarter of an hour.
file(GLOB vectorised ${root}/src/cpu/simd/*.cpp ${root}/src/cpu/registration_*.cpp)
set(lighter -O1 -fno-sanitize=undefined -fno-sanitize-address-use-after-scope
  -fsanitize-address-outline-instrumentation -Qunused-arguments)
set_source_files_properties(${vectorised} PROPERTIES
  COMPILE_OPTIONS "${lighter}" SKIP_PRECOMPILE_HEADERS ON)

function(add_sanitized_library name sources instruction_sets)
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} PRIVATE ${root} ${root}/include ${root}/src)
  target_compile_definitions(${name} PRIVATE RINGLET_VERSION="sanitized" _GLIBCXX_ASSERTIONS
    "HWY_DISABLED_TARGETS=~(${instruction_sets}|HWY_NEON|HWY_EMU128|HWY_SCALAR)")
  target_compile_options(${name} PRIVATE -gline-tables-only ${ARGN})
  target_link_options(${name} INTERFACE ${ARGN})
  ringlet_precompile_headers(${name})
endfunction()

function(add_sanitized_test library folder filter)
  set(name ${library}_${folder})
  set(list ${RINGLET_BUILD}/tests/test_${folder}.objects)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(READ ${list} objects)
  list(FILTER objects INCLUDE REGEX "\\.o$")
  set(archives ringlet_test_support ringlet_conformance ringlet)
  list(TRANSFORM archives REPLACE ".+" "${RINGLET_BUILD}/lib/lib\\0.a")
  # Of two copies of an inline function the linker keeps the first, which must be the sanitized one.
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${library} ${objects} ${archives} GTest::gtest_main
    hwy::hwy hwy::hwy_contrib PNG::PNG ${CMAKE_DL_LIBS})
  # The sanitizers cannot start under the widest address randomisation.
  add_test(NAME ${name} COMMAND setarch -R $<TARGET_FILE:${name}> "--gtest_filter=${filter}")
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

add_sanitized_library(address "${all}" "HWY_SSE4|HWY_AVX2"
  -fsanitize=address,undefined -fno-sanitize-recover=all)
# It does not see accesses of more than 16 bytes.
add_sanitized_library(thread "${threaded}" HWY_SSE4 -fsanitize=thread)

# One instruction set and one GPU stand for all.
set(others "*/AVX3:*/SSE4:*/SCALAR:*/EMU128:*/lavapipe:*/cuda:*/vulkan:*/opencl:*/webgpu")
# The first of these leaves its objects to the system, and the second only counts bytes.
set(api "-${others}:*HeldByAGlobalAtExit*:*LeaveNothingBehind*")
add_sanitized_test(address api "${api}")
add_sanitized_test(address conformance "*/cpu-*OverflowOfTheElementCount*")
add_sanitized_test(address cpu "*/AVX2:Scratch.ACap*:ThreadPool.*-*/Direct.*Rows/*")
add_sanitized_test(address registration "*/cpu")
add_sanitized_test(address sort "*/cpu:*OnTheCpu.*:OneCall*:SortPlans.*")
add_sanitized_test(address convolution "*/cpu:*Errors.*:OneCall*:*Short*/lavapipe_android")
foreach(folder fuzz spectrogram steps)
  add_sanitized_test(address ${folder} "-${others}")
endforeach()
add_sanitized_test(address tuning "Archive.*:Store.*:Cache.*/lavapipe:TunedPlans.*/lavapipe")
add_sanitized_test(thread api "${api}")
# ThreadSanitizer allows no new thread after a fork.
add_sanitized_test(thread cpu "ThreadPool.*:SharedJob.*:*OfThreads*/SSE4-*Fork*")
add_sanitized_test(thread registration "Threads.*")
add_sanitized_test(thread sort "*OnAnyNumberOfThreads")
add_sanitized_test(thread tuning "Cache.*/lavapipe:Tuner.Saves*/lavapipe")

add_sanitized_test(address control "*Overflow")
add_sanitized_test(thread control "*Race")
set_tests_properties(address_control PROPERTIES PASS_REGULAR_EXPRESSION "WRITE of size")
set_tests_properties(thread_control PROPERTIES PASS_REGULAR_EXPRESSION "data race")
