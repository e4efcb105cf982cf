# Tests are found by name: unit/*.c, faults/*.c, and every folder that holds a test_*.py.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(sql-host support/sql_host.c)
target_link_libraries(sql-host PRIVATE SQLite::SQLite3)

# protobuf-c's reading of a profile, which the extension's own must equal.
xprof_compile_protos(xplane_sources proto/xplane.proto)
set_property(SOURCE ${xplane_sources} PROPERTY COMPILE_OPTIONS -w)
add_library(xplane_proto STATIC ${xplane_sources} support/xplane_lookup.c)
target_include_directories(xplane_proto PUBLIC .)
target_include_directories(xplane_proto SYSTEM PUBLIC ${CMAKE_BINARY_DIR}/generated)
target_link_libraries(xplane_proto PUBLIC xprof_dependencies)

add_executable(xplane-totals support/xplane_totals.c)
target_link_libraries(xplane-totals PRIVATE xplane_proto)

# From an archive, a test takes only the code that it uses.
add_library(xprof_archive STATIC)
target_link_libraries(xprof_archive PUBLIC xprof_objects)

add_library(unit_runner OBJECT support/unit.c)
target_include_directories(unit_runner PUBLIC . ${PROJECT_SOURCE_DIR}/ext)

file(GLOB unit_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*.c)
file(GLOB unit_support CONFIGURE_DEPENDS support/unit_*.c)
add_executable(unit-tests ${unit_sources} ${unit_support})
target_link_libraries(unit-tests PRIVATE unit_runner xprof_archive xplane_proto SQLite::SQLite3)
foreach(source IN LISTS unit_sources)
  add_test(NAME ${source} COMMAND unit-tests ${source})
  set_tests_properties(${source} PROPERTIES LABELS unit)
endforeach()

add_test(NAME unit/scanner.c/portable COMMAND unit-tests unit/scanner.c)
set_tests_properties(unit/scanner.c/portable PROPERTIES LABELS unit ENVIRONMENT XPROF_PORTABLE=1)

add_subdirectory(fuzz)

find_program(XPROF_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin
  DOC "A Python that has pytest")
file(GLOB pytest_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(file IN LISTS pytest_files)
  get_filename_component(folder ${file} DIRECTORY)
  set(launcher "")
  if(file STREQUAL "python/test_capture.py")
    set(launcher ${XPROF_PYTHON} -m support.loopback_only)
  endif()
  add_test(NAME ${file} COMMAND ${launcher} ${XPROF_PYTHON} -m pytest -q -p no:cacheprovider ${file}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${file} PROPERTIES LABELS ${folder} ENVIRONMENT XPROF_BUILD=${CMAKE_BINARY_DIR})
endforeach()

add_subdirectory(faults)
