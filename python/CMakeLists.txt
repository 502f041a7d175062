# The Python package. Built with the library, it is importable from <build>/python. As a project of
# its own, it takes a library that is installed already.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(ringlet_python LANGUAGES CXX)
  find_package(ringlet REQUIRED COMPONENTS static)
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "nanobind is missing. Run: ${Python_EXECUTABLE} -m pip install nanobind")
endif()
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
# From Python 3.12 on, one wheel serves every later version too.
nanobind_add_module(ringlet_python STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(ringlet_python PRIVATE ringlet::static ${CMAKE_DL_LIBS})
target_link_options(ringlet_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set(package ${CMAKE_CURRENT_BINARY_DIR}/ringlet)
set_target_properties(ringlet_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
# nanobind optimises for size, which suits all but the path of a cached call.
set_source_files_properties(src/arrays.cpp src/call_cache.cpp src/handles.cpp PROPERTIES
  COMPILE_OPTIONS $<$<AND:$<NOT:$<CONFIG:Debug>>,$<CXX_COMPILER_ID:GNU,Clang,AppleClang>>:-O2>)
if(COMMAND ringlet_set_warnings)
  ringlet_set_warnings(ringlet_python)
endif()

if(SKBUILD)
  install(TARGETS ringlet_python LIBRARY DESTINATION ringlet COMPONENT python)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION ${SKBUILD_METADATA_DIR}/licenses
      COMPONENT python OPTIONAL)
    find_program(PATCHELF patchelf REQUIRED)
    install(CODE "
      set(patchelf \"${PATCHELF}\")
      set(module \"$<TARGET_FILE_NAME:ringlet_python>\")
      include(\"${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake\")" COMPONENT python)
  endif()
else()
  file(MAKE_DIRECTORY ${package})
  file(GLOB members CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ringlet ringlet/*)
  list(REMOVE_ITEM members __pycache__)
  foreach(member IN LISTS members)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ringlet/${member} ${package}/${member} SYMBOLIC)
  endforeach()
endif()

if(RINGLET_BUILD_TESTS)
  set(pytest ${Python_EXECUTABLE} -m pytest)
  add_test(NAME python COMMAND ${pytest} -k "not wheel_test")
  add_test(NAME python_wheel COMMAND ${pytest} tests/python/wheel_test.py)
  set_tests_properties(python python_wheel PROPERTIES
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COST 90
    ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};RINGLET_BUILD_DIR=${PROJECT_BINARY_DIR}")
endif()
