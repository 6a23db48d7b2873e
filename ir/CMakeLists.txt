file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hone_ir STATIC ${sources})
target_include_directories(hone_ir PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(hone_ir PUBLIC SPIRV-Headers::SPIRV-Headers ${HONE_SPIRV_TOOLS})
