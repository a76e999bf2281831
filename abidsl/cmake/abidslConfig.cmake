# abidsl_generate(<name>
#                 [SPECS <file or folder>...] [TARGETS <target>...] [PACKAGE <name>]
#                 [OUTPUTS <value of --only>...] [SECTIONS <section>...]
#                 [STYLE <file>] [TEMPLATES <folder>] [OUTPUT_DIR <folder>])
#
# Makes <name> an INTERFACE library of headers that are generated during the build.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(abidsl_FOUND FALSE)
  set(abidsl_NOT_FOUND_MESSAGE "abidsl needs CMake 3.20 or later")
  return()
endif()
cmake_policy(VERSION 3.20...3.25)

include("${CMAKE_CURRENT_LIST_DIR}/abidslCommand.cmake")
if(NOT ABIDSL_EXECUTABLE)
  set(abidsl_FOUND FALSE)
  set(abidsl_NOT_FOUND_MESSAGE "put the abidsl command on PATH, or set ABIDSL_EXECUTABLE")
  return()
endif()

# Lists the files under a folder, and reruns CMake when the list changes.
function(_abidsl_glob result folder)
  string(REGEX REPLACE "[][*]" "?" folder "${folder}") # A glob has no escape for these.
  list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${patterns})
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

function(abidsl_generate name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PACKAGE;STYLE;TEMPLATES;OUTPUT_DIR"
                        "SPECS;TARGETS;OUTPUTS;SECTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "abidsl_generate: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "abidsl_generate: no value for ${arg_KEYWORDS_MISSING_VALUES}")
  endif()

  set(work "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.abidsl")
  if(NOT DEFINED arg_OUTPUT_DIR)
    set(arg_OUTPUT_DIR "${name}")
  endif()
  get_filename_component(folder "${arg_OUTPUT_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  set(command "${ABIDSL_EXECUTABLE}" generate -o "${folder}")
  set(includes "")

  # A new spec or template brings new outputs, which CMake has to know.
  set(inputs "")
  foreach(spec IN LISTS arg_SPECS)
    get_filename_component(spec "${spec}" ABSOLUTE)
    list(APPEND command "${spec}")
    if(IS_DIRECTORY "${spec}")
      _abidsl_glob(spec "${spec}" "*.[yY][aA][mM][lL]" "*.[yY][mM][lL]")
    endif()
    list(APPEND inputs ${spec})
  endforeach()
  if(NOT DEFINED arg_TARGETS)
    # The names of the outputs then come from inside the specs.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
    if(NOT DEFINED arg_SPECS)
      list(APPEND command --shipped)
    endif()
  endif()
  if(DEFINED arg_TEMPLATES)
    get_filename_component(templates "${arg_TEMPLATES}" ABSOLUTE)
    _abidsl_glob(found "${templates}" "*.[jJ]2")
    list(APPEND inputs ${found})
    list(APPEND command --templates "${templates}")
    list(APPEND includes "${folder}")
  endif()
  if(DEFINED arg_STYLE)
    get_filename_component(style "${arg_STYLE}" ABSOLUTE)
    list(APPEND command --style "${style}")
  endif()
  if(DEFINED arg_PACKAGE)
    list(APPEND command --package "${arg_PACKAGE}")
  endif()
  if(NOT DEFINED arg_OUTPUTS OR ("llvm" IN_LIST arg_OUTPUTS AND NOT "python" IN_LIST arg_OUTPUTS))
    list(APPEND arg_OUTPUTS cpp)
  endif()
  # Each language has a folder of its name.
  set(languages ${arg_OUTPUTS})
  list(REMOVE_ITEM languages llvm templates)
  list(TRANSFORM languages PREPEND "${folder}/")
  list(PREPEND includes ${languages})
  list(TRANSFORM arg_TARGETS PREPEND --target=)
  list(TRANSFORM arg_OUTPUTS PREPEND --only=)
  list(TRANSFORM arg_SECTIONS PREPEND --section=)
  list(APPEND command ${arg_TARGETS} ${arg_OUTPUTS} ${arg_SECTIONS})

  # It runs in a folder of its own, since it would read any `specs` folder that it found.
  file(MAKE_DIRECTORY "${work}")
  execute_process(COMMAND ${command} --list-outputs WORKING_DIRECTORY "${work}"
                  OUTPUT_VARIABLE outputs OUTPUT_STRIP_TRAILING_WHITESPACE ENCODING UTF8
                  RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "abidsl_generate(${name}): `abidsl generate` failed (${status})")
  endif()
  string(REPLACE "\n" ";" outputs "${outputs}")
  # Rewritten only when it differs, which tells Make of a new input that has an old date.
  set(request "${command};${inputs};${outputs}")
  file(CONFIGURE OUTPUT "${work}/request" CONTENT "@request@" @ONLY)

  # CMake reads the depfile itself, and some versions keep only the last rule for a target.
  list(APPEND command --depfile inputs.d --depfile-format ninja --depfile-target "${work}/stamp")
  set(for_make "")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    # Make would not miss a byproduct that was deleted, so the stamp depends on them too.
    list(APPEND command --depfile-outputs)
    # CMake only ever adds to its copy of a depfile, so a deleted spec would rerun every build.
    set(copy "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}_generate.dir/compiler_depend.internal")
    set(for_make COMMAND "${CMAKE_COMMAND}" -E rm -f "${copy}")
  endif()

  # The headers are byproducts of a stamp, so one that does not change recompiles nothing.
  add_custom_command(
    OUTPUT "${work}/stamp"
    BYPRODUCTS ${outputs}
    COMMAND ${command}
    ${for_make}
    COMMAND "${CMAKE_COMMAND}" -E touch "${work}/stamp"
    DEPENDS "${work}/request"
    DEPFILE "${work}/inputs.d"
    WORKING_DIRECTORY "${work}"
    COMMENT "Generating ${name} with abidsl"
    VERBATIM)
  add_custom_target(${name}_generate ALL DEPENDS "${work}/stamp")

  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}_generate)
  if("--only=cpp" IN_LIST arg_OUTPUTS
     OR ("--only=templates" IN_LIST arg_OUTPUTS AND NOT "--only=c" IN_LIST arg_OUTPUTS))
    target_compile_features(${name} INTERFACE cxx_std_17)
  endif()
  # A project in C++ alone can use the C headers, but cannot ask for a C standard.
  get_property(enabled GLOBAL PROPERTY ENABLED_LANGUAGES)
  if("--only=c" IN_LIST arg_OUTPUTS AND "C" IN_LIST enabled)
    target_compile_features(${name} INTERFACE c_std_11)
  endif()
  foreach(include IN LISTS includes)
    target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${include}>")
  endforeach()
endfunction()
