cmake_minimum_required(VERSION 3.22)
project(ringlet VERSION 0.1.0 LANGUAGES CXX)

option(RINGLET_BUILD_PROGRAM "Build the ringlet program" ${PROJECT_IS_TOP_LEVEL})
option(RINGLET_BUILD_TESTS "Build the tests" OFF)
option(RINGLET_BUILD_BENCH "Build the benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/dependencies.cmake)

function(ringlet_set_warnings target)
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wall -Wextra -Wno-missing-field-initializers>)
endfunction()

add_subdirectory(src)
foreach(part IN ITEMS cli bench tests)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    enable_testing()
    add_subdirectory(${part})
  endif()
endforeach()
