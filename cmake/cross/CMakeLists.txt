# The libraries that the project needs, and SQLite's shell, built for another system from the
# sources that `./dev cross` has put in SOURCES. All are static, so the results need no other file.
cmake_minimum_required(VERSION 3.16)
project(xprof-cross-dependencies LANGUAGES C)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_options(-w)

# The patterns and the headers are relative to the folder.
function(add_static name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "PATTERNS;HEADERS")
  list(TRANSFORM arg_PATTERNS PREPEND ${SOURCES}/${folder}/)
  list(TRANSFORM arg_HEADERS PREPEND ${SOURCES}/${folder}/)
  file(GLOB sources ${arg_PATTERNS})
  add_library(${name} STATIC ${sources})
  install(TARGETS ${name})
  install(FILES ${arg_HEADERS} TYPE INCLUDE)
endfunction()

add_static(z zlib PATTERNS *.c HEADERS zlib.h zconf.h)
# Before 1.3.1, zlib takes macOS for the classic Mac OS, and would define fdopen away.
target_compile_definitions(z PRIVATE Z_HAVE_UNISTD_H $<$<PLATFORM_ID:Darwin>:fdopen=fdopen>)

add_static(protobuf-c protobuf-c PATTERNS protobuf-c/protobuf-c.c)
install(FILES ${SOURCES}/protobuf-c/protobuf-c/protobuf-c.h DESTINATION include/protobuf-c)

add_static(zstd libzstd/lib PATTERNS common/*.c decompress/*.c HEADERS zstd.h zstd_errors.h)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)

include_directories(${SOURCES}/brotli/c/include)
add_static(brotlicommon brotli PATTERNS c/common/*.c)
add_static(brotlidec brotli PATTERNS c/dec/*.c)
install(DIRECTORY ${SOURCES}/brotli/c/include/ TYPE INCLUDE)

add_static(sqlite3 sqlite3 PATTERNS sqlite3.c HEADERS sqlite3.h sqlite3ext.h)
add_executable(shell ${SOURCES}/sqlite3/shell.c)
target_link_libraries(shell PRIVATE sqlite3)
set_target_properties(shell PROPERTIES OUTPUT_NAME sqlite3)
install(TARGETS shell)
