add_library(hone_driver STATIC optimizer.cpp spirv_validator.cpp)
add_library(spirv-hone::spirv-hone ALIAS hone_driver)
target_include_directories(hone_driver PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_features(hone_driver PUBLIC cxx_std_20)
target_compile_definitions(hone_driver PRIVATE HONE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hone_driver PRIVATE hone_frontend hone_passes hone_backend)

add_executable(spirv-hone cli/arguments.cpp cli/files.cpp cli/jobs.cpp cli/main.cpp)
if(TARGET mimalloc)
  target_sources(spirv-hone PRIVATE cli/allocator.cpp)
  target_link_libraries(spirv-hone PRIVATE mimalloc)
endif()
target_link_libraries(spirv-hone PRIVATE hone_driver Threads::Threads)
# Built and installed, it has the same search path. Otherwise CMake pads that with an empty entry, which makes the
# loader look in the current folder.
set_target_properties(spirv-hone PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON INSTALL_RPATH $<TARGET_FILE_DIR:${HONE_SPIRV_TOOLS}>)
install(TARGETS spirv-hone)
