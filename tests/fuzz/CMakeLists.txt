# One libFuzzer program for each file of targets/. ./dev fuzz builds them, with clang.
file(GLOB targets CONFIGURE_DEPENDS targets/*.c)
add_library(fuzz_support OBJECT driver.c mutator.c ${targets})
target_include_directories(fuzz_support PUBLIC . ${PROJECT_SOURCE_DIR}/ext)
target_link_libraries(fuzz_support PUBLIC xprof_dependencies)
if(NOT XPROF_FUZZ)
  return() # Every build of the tests compiles them, so that they keep up and get linted.
endif()

set_target_properties(fuzz_support PROPERTIES EXCLUDE_FROM_ALL ON)
add_custom_target(fuzzers)
foreach(source IN LISTS targets)
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz-${name} ${source} driver.c mutator.c)
  target_include_directories(fuzz-${name} PRIVATE .)
  target_link_libraries(fuzz-${name} PRIVATE xprof_objects SQLite::SQLite3)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz-${name})
endforeach()
