# These tests load the real extension file, and put their own functions in front of glibc's.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ features.h XPROF_HAS_GLIBC)
if(NOT XPROF_HAS_GLIBC)
  return()
endif()

set(profiles ${CMAKE_CURRENT_BINARY_DIR}/profiles)
add_test(NAME faults/profiles COMMAND ${XPROF_PYTHON} -m support.fault_profiles ${profiles}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
set_tests_properties(faults/profiles PROPERTIES LABELS faults FIXTURES_SETUP fault_profiles)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_executable(fault-tests ${sources} ${support})
add_dependencies(fault-tests xprof)
target_include_directories(fault-tests PRIVATE .. ${PROJECT_SOURCE_DIR}/ext)
target_compile_definitions(fault-tests PRIVATE EXTENSION="$<TARGET_FILE:xprof>")
target_link_libraries(fault-tests PRIVATE unit_runner xprof_dependencies SQLite::SQLite3)
set_target_properties(fault-tests PROPERTIES ENABLE_EXPORTS ON)
# A sanitizer calls malloc before it is ready to run instrumented code. It also knows the
# dynamic linker's memory by malloc's caller, so the call must be passed on as a tail call.
set_property(SOURCE support/inject.c PROPERTY COMPILE_OPTIONS -fno-sanitize=all -fno-builtin -O2)

file(MAKE_DIRECTORY ${profiles})
foreach(source IN LISTS sources)
  add_test(NAME faults/${source} COMMAND fault-tests faults/${source} WORKING_DIRECTORY ${profiles})
  set_tests_properties(faults/${source} PROPERTIES LABELS faults FIXTURES_REQUIRED fault_profiles)
endforeach()
