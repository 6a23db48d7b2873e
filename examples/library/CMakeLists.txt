# The library from C and from C++. Each program optimizes the module that it is given, and prints its sizes.
cmake_minimum_required(VERSION 3.21)
project(library-example LANGUAGES C CXX)

if(HONE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(spirv-hone GIT_REPOSITORY ${HONE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(spirv-hone)
else()
  find_package(spirv-hone CONFIG REQUIRED)
endif()

add_executable(from-c from_c.c)
target_link_libraries(from-c PRIVATE spirv-hone::spirv-hone)
add_executable(from-cxx from_cxx.cpp)
target_link_libraries(from-cxx PRIVATE spirv-hone::spirv-hone)
