include(${CMAKE_CURRENT_LIST_DIR}/spirv-hone-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/add_shaders.cmake)

# Only the C++ header needs it, and a project that has only C cannot ask.
if(CMAKE_CXX_COMPILER_LOADED)
  set_property(TARGET spirv-hone::spirv-hone PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_20)
endif()
