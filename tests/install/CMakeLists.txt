# A user's project. `check` copies it out of the checkout, and builds it for one LANGUAGE at a time.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES ${LANGUAGE})

find_package(ringlet 0.1 REQUIRED)

set(source user.c)
if(LANGUAGE STREQUAL "CXX")
  set(source user.cpp)
endif()
add_executable(shared ${source})
target_link_libraries(shared PRIVATE ringlet::ringlet)
add_executable(static ${source})
target_link_libraries(static PRIVATE ringlet::static)
