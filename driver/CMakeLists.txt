file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hone_driver_objects OBJECT ${sources})
target_include_directories(hone_driver_objects PRIVATE include)
target_compile_definitions(hone_driver_objects PRIVATE HONE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hone_driver_objects PRIVATE hone_ir)

function(hone_add_library name kind)
  add_library(${name} ${kind} $<TARGET_OBJECTS:hone_driver_objects>)
  target_link_libraries(${name} PRIVATE hone_frontend hone_passes hone_backend)
  target_include_directories(${name} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/driver/include;${PROJECT_SOURCE_DIR}>"
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

hone_add_library(hone_driver STATIC)
target_compile_features(hone_driver PUBLIC cxx_std_20)
add_library(spirv-hone::spirv-hone ALIAS hone_driver)

# The program finds its GLSL module, and once installed all that is bundled, in a folder of their own.
set(HONE_PRIVATE_LIBDIR ${CMAKE_INSTALL_LIBDIR}/spirv-hone)
set(HONE_ORIGIN $ORIGIN)
if(APPLE)
  set(HONE_ORIGIN @loader_path)
elseif(WIN32)
  set(HONE_PRIVATE_LIBDIR ${CMAKE_INSTALL_BINDIR})
endif()

if(TARGET nlohmann_json::nlohmann_json)
  add_subdirectory(cli)
  include(package/add_shaders.cmake)
endif()
if(HONE_INSTALL)
  add_subdirectory(package)
endif()
