file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hone_passes STATIC ${sources})
target_link_libraries(hone_passes PUBLIC hone_ir)
