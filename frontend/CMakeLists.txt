file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hone_frontend STATIC ${sources})
target_link_libraries(hone_frontend PUBLIC hone_ir)

if(TARGET glslang::glslang)
  add_library(hone_glsl STATIC glsl/compiler.cpp)
  target_include_directories(hone_glsl PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(hone_glsl PRIVATE glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)
endif()
if(TARGET hone_glsl AND HONE_SANITIZE)
  target_compile_options(hone_glsl PRIVATE -fno-sanitize=vptr)  # glslang is built without type information
endif()
