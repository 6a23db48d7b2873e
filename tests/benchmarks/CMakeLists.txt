# The only program that links the rival's optimizer.
if(TARGET SPIRV-Tools-opt AND TARGET benchmark::benchmark)
  add_executable(hone-bench EXCLUDE_FROM_ALL bench.cpp parts.cpp)
  target_link_libraries(hone-bench PRIVATE
    hone_driver hone_frontend hone_passes hone_backend SPIRV-Tools-opt
    benchmark::benchmark)
endif()
