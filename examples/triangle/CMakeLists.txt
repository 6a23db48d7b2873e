# Draws a triangle into a PPM file, with shaders that spirv-hone compiles, links and embeds.
cmake_minimum_required(VERSION 3.21)
project(triangle LANGUAGES CXX)

find_package(spirv-hone CONFIG REQUIRED)
find_package(Vulkan REQUIRED)

add_executable(triangle main.cpp)
target_compile_features(triangle PRIVATE cxx_std_17)
target_link_libraries(triangle PRIVATE Vulkan::Vulkan)

spirv_hone_add_shaders(triangle
  SOURCES shaders/triangle.vert shaders/triangle.frag
  DEFINES BRIGHTNESS=0.8
  OPTIONS --link --format=c --target-env=vulkan1.3)
