# CUB is slow to compile, so this is built only on request.
add_library(ringlet_bench_cub STATIC EXCLUDE_FROM_ALL cub.cu)
target_compile_features(ringlet_bench_cub PRIVATE cuda_std_17)
target_include_directories(ringlet_bench_cub PUBLIC ${PROJECT_SOURCE_DIR})

add_executable(ringlet_bench_gpu_sort EXCLUDE_FROM_ALL
  main.cpp contest.cpp ../cuda/card.cpp ../timing.cpp ../vulkan_clock.cpp)
set_target_properties(ringlet_bench_gpu_sort PROPERTIES OUTPUT_NAME ringlet-bench-gpu-sort)
target_link_libraries(ringlet_bench_gpu_sort PRIVATE
  ringlet ringlet_bench_cub CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads
  Vulkan::Headers CUDA::cudart_static ${CMAKE_DL_LIBS})
ringlet_set_warnings(ringlet_bench_gpu_sort)
ringlet_limit_optimization(ringlet_bench_gpu_sort 1)
