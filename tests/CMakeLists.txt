find_package(GTest REQUIRED)
find_package(Vulkan QUIET)
find_package(SPIRV-Tools-opt CONFIG QUIET)
find_package(benchmark CONFIG QUIET)
if(NOT TARGET hone_glsl)
  message(FATAL_ERROR "The tests need the glslang library; -DHONE_BUILD_TESTS=OFF leaves them out")
endif()
find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)
find_program(SPIRV_OPT spirv-opt REQUIRED)
find_file(LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATH_SUFFIXES share/vulkan/icd.d PATHS /usr)
set(HONE_VULKAN_DRIVER ${LAVAPIPE} CACHE FILEPATH "The Vulkan driver's manifest, for the tests that run shaders")

add_subdirectory(benchmarks)
if(NOT MSVC)
  add_compile_options(-O0)  # the time goes into the product and the driver, and this builds much sooner
endif()

add_library(hone_test_tools STATIC support/tools.cpp)
target_link_libraries(hone_test_tools PUBLIC hone_driver hone_frontend hone_passes hone_backend hone_glsl)
target_compile_definitions(hone_test_tools PUBLIC
  HONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HONE_PROGRAM="$<TARGET_FILE:spirv-hone>" HONE_GLSLANG="${GLSLANG}"
  HONE_SPIRV_OPT="${SPIRV_OPT}")
add_library(hone_test_support STATIC support/shader_case.cpp)
target_link_libraries(hone_test_support PUBLIC hone_test_tools GTest::gtest_main nlohmann_json::nlohmann_json)

function(hone_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE hone_test_support)
  add_dependencies(${name} spirv-hone)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

function(hone_device_test name)
  hone_test(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE hone_test_device)
  # Drivers keep memory until the process ends.
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endfunction()

hone_test(pass-tests pass_test.cpp)
hone_test(unit-tests
  bad_input_test.cpp debug_info_test.cpp evaluate_test.cpp ir_test.cpp module_test.cpp trap_test.cpp)
hone_test(library-tests library_test.cpp)
hone_test(cli-tests cli_test.cpp sources_test.cpp spirv_opt_flags_test.cpp)
if(Vulkan_FOUND)
  add_library(hone_test_device STATIC support/device.cpp support/device_drawing.cpp support/kernel_text.cpp)
  target_link_libraries(hone_test_device PUBLIC hone_test_tools Vulkan::Vulkan)
  if(HONE_VULKAN_DRIVER)
    target_compile_definitions(hone_test_device PRIVATE HONE_VULKAN_DRIVER="${HONE_VULKAN_DRIVER}")
  endif()
  hone_device_test(execution-tests
    algebra_test.cpp execution_test.cpp folding_test.cpp legalize_test.cpp link_test.cpp specialize_test.cpp)
  hone_device_test(random-tests random_test.cpp)
  target_link_libraries(random-tests PRIVATE hone_trial)

  # The examples are projects of their own, which package-tests builds. This shows them to the linter.
  add_library(hone_examples OBJECT EXCLUDE_FROM_ALL ../examples/library/from_cxx.cpp ../examples/triangle/main.cpp)
  target_link_libraries(hone_examples PRIVATE hone_driver Vulkan::Vulkan)
  spirv_hone_add_shaders(hone_examples
    SOURCES ../examples/triangle/shaders/triangle.vert ../examples/triangle/shaders/triangle.frag
    DEFINES BRIGHTNESS=1 OPTIONS --format=c OUTPUT_DIRECTORY example-shaders)
else()
  message(WARNING "No Vulkan loader and headers: the tests that run shaders are left out")
endif()
add_subdirectory(fuzz)

# These build whole projects, with flags of their own that a sanitized library would not link under.
if(HONE_INSTALL AND NOT HONE_SANITIZE)
  hone_test(package-tests package_test.cpp)
  add_dependencies(package-tests hone_shared)
  target_compile_definitions(package-tests PRIVATE
    HONE_CMAKE="${CMAKE_COMMAND}" HONE_CPACK="${CMAKE_CPACK_COMMAND}" HONE_BUILD_DIR="${PROJECT_BINARY_DIR}"
    HONE_DEPENDENCIES="$<TARGET_FILE_DIR:${HONE_SPIRV_TOOLS}>/.." HONE_HEADERS_PACKAGE="${SPIRV-Headers_DIR}"
    $<$<AND:$<BOOL:${Vulkan_FOUND}>,$<BOOL:${HONE_VULKAN_DRIVER}>>:HONE_VULKAN_DRIVER="${HONE_VULKAN_DRIVER}">)
  set_property(TEST package-tests PROPERTY COST 100)  # the longest, so it starts first
endif()
