file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ringlet_program ${sources})
set_target_properties(ringlet_program PROPERTIES OUTPUT_NAME ringlet)
target_include_directories(ringlet_program PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(ringlet_program PRIVATE
  ringlet ringlet_conformance CLI11::CLI11 PNG::PNG nlohmann_json::nlohmann_json SndFile::sndfile
  Threads::Threads)
ringlet_set_warnings(ringlet_program)
ringlet_limit_optimization(ringlet_program 1)
