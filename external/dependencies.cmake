# Finds what is installed. `./dev` installs the versions in conda.txt or debian.txt beforehand.
find_package(SPIRV-Headers CONFIG REQUIRED)
find_package(SPIRV-Tools CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Packages name the library in either of two ways.
if(TARGET SPIRV-Tools-static)
  set(HONE_SPIRV_TOOLS SPIRV-Tools-static)
else()
  set(HONE_SPIRV_TOOLS SPIRV-Tools)
endif()

# Optional: most of a run is the validator allocating. Sanitizers bring their own allocator.
if(NOT HONE_SANITIZE)
  find_package(mimalloc CONFIG QUIET)
endif()
