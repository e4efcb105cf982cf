# Turns sql/**/*.sql into the C array `sql_files` of ext/tables/views/catalog.h.
# Included, it defines the build step; run as a script, it is that step.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(xprof_embed_sql source)
    set(output ${CMAKE_BINARY_DIR}/generated/sql_files.c)
    set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedSql.cmake)
    file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sql/*.sql)
    # Rewritten when a file comes or goes, which no timestamp would show.
    file(GENERATE OUTPUT ${output}.inputs CONTENT "${inputs}")
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${output} -P ${script}
      DEPENDS ${inputs} ${output}.inputs ${script}
      VERBATIM)
    set(${source} ${output} PARENT_SCOPE)
  endfunction()
  return()
endif()

file(READ ${OUTPUT}.inputs inputs)
set(code "#include \"tables/views/catalog.h\"\nconst SqlFile sql_files[] = {\n")
foreach(input IN LISTS inputs)
  file(RELATIVE_PATH path ${ROOT} ${input})
  file(READ ${input} text)
  string(REGEX MATCHALL "CREATE TEMP VIEW [a-z0-9_]+" views "${text}")
  foreach(view IN LISTS views)
    string(REPLACE "CREATE TEMP VIEW " "" name "${view}")
    if(DEFINED file_of_${name})
      message(FATAL_ERROR "${name} is defined in both ${file_of_${name}} and ${path}")
    endif()
    set(file_of_${name} ${path})
  endforeach()
  string(REPLACE "\r" "" text "${text}")
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(REPLACE "?" "\\?" text "${text}")  # Two in a row could start a trigraph.
  string(REPLACE "\n" "\\n\"\n\"" text "${text}")
  string(APPEND code "{\"${path}\",\n\"${text}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}{NULL, NULL}};\n")
