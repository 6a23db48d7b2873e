file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hone_backend STATIC ${sources})
target_link_libraries(hone_backend PUBLIC hone_ir)
