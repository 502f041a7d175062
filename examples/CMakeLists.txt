# Each example checks its own answer, and so is a test as well.
foreach(name IN ITEMS host_arrays device_buffers custom_step poisson particle_cells
    vulkan_correlation)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE ringlet::ringlet)
  ringlet_set_warnings(example_${name})
  if(RINGLET_BUILD_TESTS)
    add_test(NAME example_${name} COMMAND example_${name})
    set_tests_properties(example_${name} PROPERTIES ENVIRONMENT RINGLET_CACHE_DIR=off)
  endif()
endforeach()

target_link_libraries(example_vulkan_correlation PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
# Under CI a missing software driver is a failure.
if(RINGLET_BUILD_TESTS AND NOT DEFINED ENV{CI})
  set_tests_properties(example_vulkan_correlation PROPERTIES SKIP_RETURN_CODE 77)
endif()
