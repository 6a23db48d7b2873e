# Finds what is installed. `./dev` installs the versions in conda.txt or debian.txt beforehand.
# A project that has these as targets of its own, as shaderc and DXC do, keeps them.
if(NOT TARGET SPIRV-Headers::SPIRV-Headers)
  find_package(SPIRV-Headers CONFIG REQUIRED)
endif()
if(NOT TARGET SPIRV-Tools-static AND NOT TARGET SPIRV-Tools)
  find_package(SPIRV-Tools CONFIG REQUIRED)
endif()
find_package(Threads REQUIRED)

# Packages name the library in either of two ways.
if(TARGET SPIRV-Tools-static)
  set(HONE_SPIRV_TOOLS SPIRV-Tools-static)
else()
  set(HONE_SPIRV_TOOLS SPIRV-Tools)
endif()

# The rest is for the program alone, which a project that only wants the library can do without.
if(NOT TARGET nlohmann_json::nlohmann_json)
  if(PROJECT_IS_TOP_LEVEL)
    find_package(nlohmann_json CONFIG REQUIRED)
  else()
    find_package(nlohmann_json CONFIG QUIET)
  endif()
endif()
if(NOT TARGET glslang::glslang)
  find_package(SPIRV-Tools-opt CONFIG QUIET)  # older glslang packages need it, and do not look for it
  find_package(glslang CONFIG QUIET)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT TARGET glslang::glslang)
  message(WARNING "The glslang library was not found, so spirv-hone will not compile GLSL")
endif()
# Sanitizers bring their own allocator. Before version 3, mimalloc cannot always tell its memory from the C library's.
if(NOT HONE_SANITIZE AND NOT TARGET mimalloc)
  find_package(mimalloc CONFIG QUIET)
  if(TARGET mimalloc AND mimalloc_VERSION VERSION_GREATER_EQUAL 3)
    set(HONE_USES_MIMALLOC ON)
  endif()
endif()
