# Each example checks its own answer, and so is a test as well.
foreach(name IN ITEMS host_arrays device_buffers custom_step)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE ringlet::ringlet)
  ringlet_set_warnings(example_${name})
  if(RINGLET_BUILD_TESTS)
    add_test(NAME example_${name} COMMAND example_${name})
  endif()
endforeach()
