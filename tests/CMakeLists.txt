find_package(GTest REQUIRED)
find_package(Vulkan QUIET)
find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)
find_file(LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATH_SUFFIXES share/vulkan/icd.d PATHS /usr)

add_library(hone_test_support STATIC support/tools.cpp)
target_link_libraries(hone_test_support PUBLIC hone_driver hone_frontend hone_passes hone_backend GTest::gtest_main)
target_compile_definitions(hone_test_support PUBLIC
  HONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HONE_GLSLANG="${GLSLANG}" HONE_PROGRAM="$<TARGET_FILE:spirv-hone>")

function(hone_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE hone_test_support)
  add_dependencies(${name} spirv-hone)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

hone_test(pass-tests pass_test.cpp)
hone_test(unit-tests algebra_test.cpp cli_test.cpp evaluate_test.cpp ir_test.cpp module_test.cpp)
if(Vulkan_FOUND)
  hone_test(execution-tests execution_test.cpp support/device.cpp fuzz/random_shader.cpp)
  target_link_libraries(execution-tests PRIVATE Vulkan::Vulkan)
  # Drivers keep memory until the process ends.
  set_property(TEST execution-tests APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
  if(LAVAPIPE)
    set_property(TEST execution-tests APPEND PROPERTY ENVIRONMENT VK_ICD_FILENAMES=${LAVAPIPE})
  endif()
else()
  message(STATUS "No Vulkan loader and headers: the execution tests are left out")
endif()

# The only program that links the rival's optimizer.
find_package(SPIRV-Tools-opt CONFIG QUIET)
if(TARGET SPIRV-Tools-opt)
  add_executable(hone-bench EXCLUDE_FROM_ALL benchmarks/bench.cpp)
  target_link_libraries(hone-bench PRIVATE $<TARGET_NAME_IF_EXISTS:mimalloc> hone_driver SPIRV-Tools-opt)
endif()
