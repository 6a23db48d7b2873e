file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(spirv-hone ${sources})
add_executable(spirv-hone::program ALIAS spirv-hone)
target_link_libraries(spirv-hone PRIVATE
  hone_driver ${HONE_SPIRV_TOOLS} nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS help.txt)
file(READ help.txt help)
file(CONFIGURE OUTPUT help.inc CONTENT "R\"help(@help@)help\"\n" @ONLY)
target_include_directories(spirv-hone PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Built and installed, it has the same search path. Otherwise CMake pads that with an empty entry, which makes the
# loader look in the current folder. An install that bundles the dependencies cuts off their folder.
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_BINDIR BASE_DIRECTORY /prefix OUTPUT_VARIABLE program_folder)
cmake_path(ABSOLUTE_PATH HONE_PRIVATE_LIBDIR BASE_DIRECTORY /prefix OUTPUT_VARIABLE private_folder)
cmake_path(RELATIVE_PATH private_folder BASE_DIRECTORY ${program_folder})
set_target_properties(spirv-hone PROPERTIES
  EXPORT_NAME program BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON
  INSTALL_RPATH "${HONE_ORIGIN}/${private_folder};$<TARGET_FILE_DIR:${HONE_SPIRV_TOOLS}>"
  HONE_OWN_RPATH ${HONE_ORIGIN}/${private_folder})
if(HONE_USES_MIMALLOC)
  set_property(TARGET spirv-hone APPEND PROPERTY INSTALL_RPATH $<TARGET_FILE_DIR:mimalloc>)
  set_property(SOURCE allocator.cpp PROPERTY COMPILE_DEFINITIONS HONE_MIMALLOC="$<TARGET_FILE_NAME:mimalloc>")
endif()
if(NOT PROJECT_IS_TOP_LEVEL AND NOT HONE_INSTALL)
  set_target_properties(spirv-hone PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(TARGET hone_glsl)
  add_library(spirv-hone-glsl MODULE ${PROJECT_SOURCE_DIR}/frontend/glsl/export.cpp)
  target_link_libraries(spirv-hone-glsl PRIVATE hone_glsl)
  set_target_properties(spirv-hone-glsl PROPERTIES
    EXCLUDE_FROM_ALL ON LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/${private_folder}
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON
    INSTALL_RPATH "${HONE_ORIGIN};$<TARGET_FILE_DIR:glslang::glslang>")
  set_target_properties(hone_glsl PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(spirv-hone spirv-hone-glsl)
  # A sanitizer calls dlopen itself, with a search path that is not the program's.
  target_compile_definitions(spirv-hone PRIVATE
    HONE_GLSL_MODULE="$<IF:$<BOOL:${HONE_SANITIZE}>,$<TARGET_FILE:spirv-hone-glsl>,$<TARGET_FILE_NAME:spirv-hone-glsl>>")
endif()
