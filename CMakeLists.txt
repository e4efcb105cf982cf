cmake_minimum_required(VERSION 3.16)
file(STRINGS VERSION XPROF_VERSION)
project(sqlite-xprof VERSION ${XPROF_VERSION} LANGUAGES C)

option(XPROF_TESTS "Build the tests" OFF)
option(XPROF_FUZZ "Link the fuzzers too; needs XPROF_TESTS and clang" OFF)
option(XPROF_WERROR "Treat warnings as errors" OFF)
set(XPROF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
if(SKBUILD)
  include(cmake/Wheel.cmake)
endif()
include(cmake/Dependencies.cmake)
include(cmake/Protos.cmake)
include(cmake/Registry.cmake)
include(cmake/EmbedSql.cmake)

# Everything under ext/, compiled once for the extension, the command line and the tests.
file(GLOB_RECURSE ext_sources CONFIGURE_DEPENDS ext/*.c)
xprof_keep_this_platform(ext_sources)
xprof_compile_protos(proto_sources proto/hlo.proto)
xprof_generate_registry(registry_source)
xprof_embed_sql(sql_source)
add_library(xprof_objects OBJECT ${ext_sources} ${proto_sources} ${registry_source} ${sql_source})
target_include_directories(xprof_objects PUBLIC ext)
target_include_directories(xprof_objects SYSTEM PUBLIC ${CMAKE_BINARY_DIR}/generated)
target_link_libraries(xprof_objects PUBLIC xprof_dependencies)
set_property(SOURCE ext/tables/functions/version.c
  PROPERTY COMPILE_DEFINITIONS XPROF_VERSION="${XPROF_VERSION}")

add_library(xprof MODULE)
target_link_libraries(xprof PRIVATE xprof_objects)
set_target_properties(xprof PROPERTIES PREFIX "")
xprof_hide_linked_symbols(xprof)

add_subdirectory(cli)
include(cmake/Install.cmake)

if(XPROF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
