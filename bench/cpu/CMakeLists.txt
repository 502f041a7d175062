# ringlet-cpu-bench. It loads FFTW and MKL at run time, and compiles ducc if given its sources.
set(RINGLET_DUCC_SOURCE "" CACHE PATH "The folder of ducc's sources that holds ducc0/")

add_executable(ringlet_cpu_bench cases.cpp ducc.cpp main.cpp own.cpp peers.cpp)
set_target_properties(ringlet_cpu_bench PROPERTIES OUTPUT_NAME ringlet-cpu-bench)
target_link_libraries(ringlet_cpu_bench PRIVATE ringlet hwy::hwy CLI11::CLI11 ${CMAKE_DL_LIBS})
ringlet_set_warnings(ringlet_cpu_bench)

if(RINGLET_DUCC_SOURCE)
  set(infra ${RINGLET_DUCC_SOURCE}/ducc0/infra)
  target_sources(ringlet_cpu_bench PRIVATE
    ${infra}/mav.cc ${infra}/string_utils.cc ${infra}/threading.cc)
  target_include_directories(ringlet_cpu_bench SYSTEM PRIVATE ${RINGLET_DUCC_SOURCE})
  target_compile_definitions(ringlet_cpu_bench PRIVATE RINGLET_BENCH_DUCC)
  # ducc chooses its instruction set when it is compiled.
  set_source_files_properties(ducc.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffast-math")
endif()

if(RINGLET_BUILD_TESTS)
  add_test(NAME cpu_bench
    COMMAND ringlet_cpu_bench --seconds 0 fft:f32:64:3 irfft:f64:8x6:1 dct:f32:10:1)
endif()

# What jobs.py loads.
add_library(ringlet_cpu_jobs MODULE jobs.cpp)
set_target_properties(ringlet_cpu_jobs PROPERTIES OUTPUT_NAME ringlet-cpu-jobs)
target_link_libraries(ringlet_cpu_jobs PRIVATE ringlet)
ringlet_set_warnings(ringlet_cpu_jobs)
