file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hone_frontend STATIC ${sources})
target_link_libraries(hone_frontend PUBLIC hone_ir)
