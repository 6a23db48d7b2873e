# spirv_hone_add_shaders(<target> SOURCES <file>... [INCLUDE_DIRECTORIES <folder>...] [DEFINES <NAME[=VALUE]>...]
#                        [OPTIONS <flag>...] [DEPENDS <file or target>...] [OUTPUT_DIRECTORY <folder>])
#
# docs/build-step.md describes it. One process builds all the shaders, and it is the process that knows which of them
# are out of date: the build tool only learns, from one depfile, when to start it.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# The name that the program gives the output for `source`.
function(_spirv_hone_output_name source options is_header result)
  cmake_path(GET source FILENAME name)
  set(extensions "glsl|spvasm|vert|tesc|tese|geom|frag|comp|task|mesh|rgen|rint|rahit|rchit|rmiss|rcall")
  if(name MATCHES "\\.(${extensions})$" OR (options MATCHES "-fshader-stage" AND NOT name MATCHES "\\.(spv|SPV)$"))
    string(REGEX REPLACE "\\.(glsl|spvasm)$" "" name "${name}")
    string(APPEND name .spv)
  endif()
  if(is_header)
    string(APPEND name .h)
  endif()
  set(${result} "${name}" PARENT_SCOPE)
endfunction()

# Two steps that write one file would take turns to overwrite it, which Make does not notice.
function(_spirv_hone_claim output source target)
  get_property(owner GLOBAL PROPERTY "_spirv_hone_owner ${output}")
  if(owner)
    message(FATAL_ERROR "spirv_hone_add_shaders: ${source} of ${target} and ${owner} would both be written to "
                        "${output}. Build them in separate calls, each with an OUTPUT_DIRECTORY of its own.")
  endif()
  set_property(GLOBAL PROPERTY "_spirv_hone_owner ${output}" "${source} of ${target}")
endfunction()

# Each item of a list as a flag. The list goes through a property, where its generator expressions and commas are safe.
function(_spirv_hone_flags step property flag result)
  set(items "$<FILTER:$<TARGET_GENEX_EVAL:${step},$<TARGET_PROPERTY:${step},${property}>>,EXCLUDE,^$>")
  set(${result} "$<$<NOT:$<STREQUAL:${items},>>:${flag}$<JOIN:${items},$<SEMICOLON>${flag}>>" PARENT_SCOPE)
endfunction()

function(spirv_hone_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" OUTPUT_DIRECTORY "SOURCES;INCLUDE_DIRECTORIES;DEFINES;OPTIONS;DEPENDS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "spirv_hone_add_shaders(${target}) takes SOURCES, and then any of INCLUDE_DIRECTORIES, "
                        "DEFINES, OPTIONS, DEPENDS and OUTPUT_DIRECTORY. Not understood: '${arg_UNPARSED_ARGUMENTS}'")
  endif()
  if(NOT arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  string(REGEX REPLACE "(.)/$" "\\1" folder "${arg_OUTPUT_DIRECTORY}")

  set(step ${target})
  set(number 0)
  while(TARGET ${step})
    math(EXPR number "${number} + 1")
    set(step ${target}-shaders-${number})
  endwhile()
  set(work "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${step}.spirv-hone")
  set(state "${work}/state")
  if(folder MATCHES "\\$<")
    string(APPEND state "-$<CONFIG>")  # configurations that do not share outputs need not disturb one another
  endif()

  set(is_header OFF)
  if(arg_OPTIONS MATCHES "--format[=;][a-z]*[>,]|[:,]--format")
    message(FATAL_ERROR "spirv_hone_add_shaders(${target}): --format names the outputs, so it cannot be conditional")
  elseif("${arg_OPTIONS};" MATCHES "--format[=;]c;")
    set(is_header ON)
  endif()
  set(includes "")
  foreach(include IN LISTS arg_INCLUDE_DIRECTORIES)
    if(NOT include MATCHES "[<>]")
      cmake_path(ABSOLUTE_PATH include NORMALIZE)
    endif()
    list(APPEND includes "${include}")
  endforeach()
  _spirv_hone_flags(${step} SPIRV_HONE_INCLUDE_DIRECTORIES -I include_flags)
  _spirv_hone_flags(${step} SPIRV_HONE_DEFINES -D define_flags)

  set(sources "")
  set(outputs "")
  set(listing "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE OUTPUT_VARIABLE generated)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    if(NOT EXISTS "${source}")
      get_source_file_property(is_generated "${generated}" GENERATED)
      if(is_generated OR EXISTS "${generated}")
        set(source "${generated}")
      endif()
    endif()
    _spirv_hone_output_name("${source}" "${arg_OPTIONS}" ${is_header} name)
    _spirv_hone_claim("${folder}/${name}" "${source}" ${target})
    list(APPEND sources "${source}")
    list(APPEND outputs "${folder}/${name}")
    string(REPLACE "\"" "\\\"" source "${source}")
    string(APPEND listing "\"${source}\"\n")
  endforeach()
  # Thousands of sources would not fit a command line. The file is rewritten only when the list changes.
  file(CONFIGURE OUTPUT "${work}/sources" CONTENT "@listing@" @ONLY)

  # An output that is missing must start the step, and one that did not change must keep its time. For Ninja that is a
  # byproduct. Make has no such thing, but takes a missing file whose rule does nothing as just changed.
  set(byproducts BYPRODUCTS ${outputs})
  set(watched "")
  set(forget_old_includes "")
  if(CMAKE_GENERATOR MATCHES "Make")
    set(byproducts "")
    set(watched ${outputs})
    # CMake adds each new depfile to what it has gathered, so a deleted include would start the step for ever.
    set(forget_old_includes COMMAND "${CMAKE_COMMAND}" -E rm -f "CMakeFiles/${step}.dir/compiler_depend.internal")
    foreach(output IN LISTS outputs)
      add_custom_command(OUTPUT "${output}" COMMAND "" COMMENT "")
    endforeach()
  endif()
  add_custom_command(
    OUTPUT "${state}.stamp" ${byproducts}
    COMMAND spirv-hone::program "${arg_OPTIONS}" "${include_flags}" "${define_flags}" "@${work}/sources"
            --out-dir "${folder}" --incremental "${state}.record" -MF "${state}.d" -MT "${state}.stamp"
    ${forget_old_includes}
    COMMAND "${CMAKE_COMMAND}" -E touch "${state}.stamp"
    DEPENDS spirv-hone::program "${work}/sources" ${sources} ${watched} ${arg_DEPENDS}
    DEPFILE "${state}.d"
    COMMENT "Building the shaders of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${step} ALL DEPENDS "${state}.stamp")
  set_target_properties(${step} PROPERTIES SPIRV_HONE_INCLUDE_DIRECTORIES "${includes}" SPIRV_HONE_DEFINES "${arg_DEFINES}")

  if(NOT step STREQUAL target)
    add_dependencies(${target} ${step})
    get_target_property(type ${target} TYPE)
    if(is_header AND type STREQUAL "INTERFACE_LIBRARY")
      target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${folder}>")
    elseif(is_header AND NOT type STREQUAL "UTILITY")
      target_include_directories(${target} PRIVATE "${folder}")
    endif()
  endif()
  set_property(TARGET ${target} APPEND PROPERTY SPIRV_HONE_OUTPUTS ${outputs})
endfunction()

cmake_policy(POP)
