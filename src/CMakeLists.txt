file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ringlet ${sources})
add_library(ringlet::ringlet ALIAS ringlet)
target_compile_features(ringlet PUBLIC cxx_std_20)
target_include_directories(ringlet
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(ringlet PRIVATE RINGLET_VERSION="${PROJECT_VERSION}")
target_link_libraries(ringlet PRIVATE
  hwy::hwy Vulkan::Headers SPIRV-Headers::SPIRV-Headers Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(ringlet PROPERTIES POSITION_INDEPENDENT_CODE ON)
ringlet_set_warnings(ringlet)
