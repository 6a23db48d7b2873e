include(CMakePackageConfigHelpers)

# The installed library is a shared one, so that its users need neither SPIRV-Tools nor, from C, a C++ compiler.
hone_add_library(hone_shared SHARED)
set_target_properties(hone_shared PROPERTIES
  OUTPUT_NAME spirv-hone EXPORT_NAME spirv-hone WINDOWS_EXPORT_ALL_SYMBOLS ON
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON
  INSTALL_RPATH "${HONE_ORIGIN}/spirv-hone;$<TARGET_FILE_DIR:${HONE_SPIRV_TOOLS}>"
  PDB_NAME spirv-hone-library)

install(TARGETS hone_shared spirv-hone EXPORT spirv-hone-targets RUNTIME_DEPENDENCY_SET needed)
if(TARGET spirv-hone-glsl)
  set_target_properties(spirv-hone-glsl PROPERTIES EXCLUDE_FROM_ALL OFF)
  install(TARGETS spirv-hone-glsl RUNTIME_DEPENDENCY_SET needed LIBRARY DESTINATION ${HONE_PRIVATE_LIBDIR})
endif()
install(DIRECTORY ../include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

if(HONE_BUNDLE_DEPENDENCIES)
  install(RUNTIME_DEPENDENCY_SET needed
    PRE_EXCLUDE_REGEXES "^(api|ext)-ms-"
    POST_EXCLUDE_REGEXES "^/(usr/)?lib" "^/System/" "[Ss]ystem32"
    DIRECTORIES $<TARGET_FILE_DIR:${HONE_SPIRV_TOOLS}>
    DESTINATION ${HONE_PRIVATE_LIBDIR})
  if(HONE_USES_MIMALLOC)
    install(IMPORTED_RUNTIME_ARTIFACTS mimalloc DESTINATION ${HONE_PRIVATE_LIBDIR})
  endif()
  function(hone_cut_search_path target folder path)
    if(TARGET ${target} AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
      install(CODE "cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE file)
                    cmake_path(APPEND file [[${folder}]] [[$<TARGET_FILE_NAME:${target}>]])
                    file(RPATH_SET FILE \"\$ENV{DESTDIR}\${file}\" NEW_RPATH [[${path}]])")
    endif()
  endfunction()
  hone_cut_search_path(spirv-hone ${CMAKE_INSTALL_BINDIR} $<TARGET_PROPERTY:spirv-hone,HONE_OWN_RPATH>)
  hone_cut_search_path(hone_shared ${CMAKE_INSTALL_LIBDIR} ${HONE_ORIGIN}/spirv-hone)
  hone_cut_search_path(spirv-hone-glsl ${HONE_PRIVATE_LIBDIR} ${HONE_ORIGIN})
endif()

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/spirv-hone)
install(EXPORT spirv-hone-targets NAMESPACE spirv-hone:: DESTINATION ${cmake_folder})
write_basic_package_version_file(spirv-hone-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES spirv-hone-config.cmake add_shaders.cmake ${CMAKE_CURRENT_BINARY_DIR}/spirv-hone-config-version.cmake
        DESTINATION ${cmake_folder})

file(RELATIVE_PATH include_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(NOT WIN32)
  set(search_path " -Wl,-rpath,\${libdir}")
endif()
configure_file(spirv-hone.pc.in spirv-hone.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spirv-hone.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The manual page holds the text of --help.
file(READ ../cli/help.txt help)
string(REPLACE "-" "\\-" help "${help}")
string(REGEX MATCH "^Usage: ([^\n]*)\n *([^\n]*)\n\n(.*)\n\nExit status: (.*)\n$" help "${help}")
configure_file(spirv-hone.1.in spirv-hone.1 @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spirv-hone.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  endif()
  set(CPACK_PACKAGE_FILE_NAME spirv-hone-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  include(CPack)
endif()
