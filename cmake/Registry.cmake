# Lists the tables and functions that ext/tables defines, so that adding one is adding one file.
# Included, it defines the build step; run as a script, it is that step.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(xprof_generate_registry source)
    set(output ${CMAKE_BINARY_DIR}/generated/registry.c)
    set(script ${PROJECT_SOURCE_DIR}/cmake/Registry.cmake)
    file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/ext/tables/*.c)
    # Rewritten when a file comes or goes, which no timestamp would show.
    file(GENERATE OUTPUT ${output}.inputs CONTENT "${inputs}")
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -P ${script}
      DEPENDS ${inputs} ${output}.inputs ${script}
      VERBATIM)
    set(${source} ${output} PARENT_SCOPE)
  endfunction()
  return()
endif()

file(READ ${OUTPUT}.inputs inputs)
set(code "#include \"tables/adapter/table.h\"\n")
foreach(type Table Function)
  set(entries "")
  foreach(input IN LISTS inputs)
    file(READ ${input} text)
    string(REGEX MATCHALL "\nconst ${type} [a-z0-9_]+" definitions "${text}")
    foreach(definition IN LISTS definitions)
      string(REPLACE "\nconst ${type} " "" name "${definition}")
      string(APPEND code "extern const ${type} ${name};\n")
      string(APPEND entries "&${name}, ")
    endforeach()
  endforeach()
  string(TOLOWER ${type} lower)
  string(APPEND code "const ${type} *const all_${lower}s[] = {${entries}NULL};\n")
endforeach()
file(WRITE ${OUTPUT} "${code}")
