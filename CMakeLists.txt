cmake_minimum_required(VERSION 3.22)
project(ringlet VERSION 0.1.0 LANGUAGES CXX)

option(RINGLET_BUILD_PROGRAM "Build the ringlet program" ${PROJECT_IS_TOP_LEVEL})
option(RINGLET_BUILD_TESTS "Build the tests" OFF)
option(RINGLET_BUILD_BENCH "Build the benchmarks" ${RINGLET_BUILD_TESTS})
option(RINGLET_BUILD_EXAMPLES "Build the examples" ${RINGLET_BUILD_TESTS})

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/dependencies.cmake)

function(ringlet_set_warnings target)
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wall -Wextra -Wno-missing-field-initializers>)
  # GCC 12 takes `"text" + std::string` for an overlapping copy (its bug 105329).
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Wno-restrict>)
  endif()
endfunction()

# For code whose build time matters more than its speed. Takes effect in release builds.
function(ringlet_limit_optimization target level)
  target_compile_options(${target} PRIVATE
    $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang,AppleClang>>:-O${level}>)
endfunction()

if(RINGLET_BUILD_TESTS)
  enable_testing()
endif()

add_subdirectory(src)
if(RINGLET_BUILD_PROGRAM OR RINGLET_BUILD_TESTS OR RINGLET_BUILD_BENCH)
  add_subdirectory(conformance)
endif()
if(RINGLET_BUILD_PROGRAM)
  add_subdirectory(cli)
endif()
if(RINGLET_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(RINGLET_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(RINGLET_BUILD_TESTS)
  add_subdirectory(tests)
endif()
