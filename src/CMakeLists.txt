file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ringlet ${sources})
add_library(ringlet::ringlet ALIAS ringlet)
target_compile_features(ringlet PUBLIC cxx_std_20)
target_include_directories(ringlet
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(ringlet PRIVATE RINGLET_VERSION="${PROJECT_VERSION}")
target_link_libraries(ringlet PRIVATE
  hwy::hwy hwy::hwy_contrib Vulkan::Headers SPIRV-Headers::SPIRV-Headers Threads::Threads
  ${CMAKE_DL_LIBS})
set_target_properties(ringlet PROPERTIES POSITION_INDEPENDENT_CODE ON)
ringlet_set_warnings(ringlet)
include(${PROJECT_SOURCE_DIR}/cmake/source_hash.cmake)
ringlet_add_source_hash(ringlet)

# GCC 12 misreads its own clean-up of nested aggregates as a use before initialisation.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  set_source_files_properties(cpu/line_plan.cpp PROPERTIES COMPILE_OPTIONS -Wno-maybe-uninitialized)
endif()
