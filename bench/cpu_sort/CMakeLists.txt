# Fully optimised, unlike ringlet-bench, since it holds the peer's code.
add_executable(ringlet_bench_cpu_sort main.cpp)
set_target_properties(ringlet_bench_cpu_sort PROPERTIES OUTPUT_NAME ringlet-bench-cpu-sort)
target_include_directories(ringlet_bench_cpu_sort PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(ringlet_bench_cpu_sort PRIVATE ringlet)
ringlet_set_warnings(ringlet_bench_cpu_sort)
if(RINGLET_BUILD_TESTS)
  add_test(NAME bench_cpu_sort COMMAND ringlet_bench_cpu_sort 17 2)
endif()
