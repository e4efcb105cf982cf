# Chooses the libraries of a build that pip started. Dependencies.cmake then finds them chosen.
include(CheckCSourceCompiles)

set(debian_packages
  protobuf-c-compiler libprotobuf-c-dev libsqlite3-dev zlib1g-dev libzstd-dev libbrotli-dev)

function(xprof_list_missing missing)
  find_program(PROTOC_PLUGIN NAMES protoc-c protoc-gen-c)
  set(names)
  if(NOT PROTOC_PLUGIN)
    list(APPEND names protoc-gen-c)
  endif()
  foreach(header IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER ${header}_FOLDER folder)
    find_path(${folder} ${header})
    if(NOT ${folder})
      list(APPEND names ${header})
    endif()
  endforeach()
  set(${missing} ${names} PARENT_SCOPE)
endfunction()

# pip cannot install system packages, but apt can unpack them into the build folder without root.
set(required_headers protobuf-c/protobuf-c.h sqlite3ext.h zlib.h)
xprof_list_missing(missing ${required_headers} zstd.h brotli/decode.h)
find_program(APT_GET apt-get)
if(missing AND APT_GET)
  set(unpacked ${CMAKE_BINARY_DIR}/debian)
  message(STATUS "Unpacking Debian's packages of ${missing} into ${unpacked}")
  execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/cmake/unpack_debs.sh ${unpacked} ${debian_packages})
  list(PREPEND CMAKE_PREFIX_PATH ${unpacked} ${unpacked}/usr)
endif()

xprof_list_missing(missing ${required_headers})
if(missing)
  list(JOIN missing ", " missing)
  list(JOIN debian_packages " " debian_packages)
  message(FATAL_ERROR "Building sqlite-xprof needs ${missing}. Run one of these, then pip again:\n"
    " sudo apt-get install ${debian_packages}\n"
    " sudo dnf install protobuf-c-compiler protobuf-c-devel sqlite-devel zlib-devel libzstd-devel brotli-devel\n"
    " brew install protobuf-c sqlite zstd brotli\n")
endif()

# Sets `variable` to the archive of a library, if there is one and the SYMBOLS that we call can go
# from it into a shared object. Otherwise the system's shared library serves, as it may for a wheel
# that stays on this machine. `./dev wheel` accepts no such wheel.
function(xprof_prefer_archive variable name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" NOTICE SYMBOLS)
  find_library(${name}_ARCHIVE lib${name}.a)
  if(NOT ${name}_ARCHIVE)
    return()
  endif()
  if(arg_SYMBOLS AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    list(TRANSFORM arg_SYMBOLS PREPEND -Wl,--undefined=)
    set(CMAKE_REQUIRED_LINK_OPTIONS -shared -Wl,--exclude-libs,ALL ${arg_SYMBOLS})
    set(CMAKE_REQUIRED_LIBRARIES ${${name}_ARCHIVE})
    string(MAKE_C_IDENTIFIER ${name}_IS_POSITION_INDEPENDENT fits)
    check_c_source_compiles("int main(void) { return 0; }" ${fits})
    if(NOT ${fits})
      return()
    endif()
  endif()
  set(${variable} ${${name}_ARCHIVE} CACHE FILEPATH "")
  if(arg_NOTICE)
    find_file(${name}_NOTICE copyright PATHS /usr/share/doc/${arg_NOTICE}
      ${unpacked}/usr/share/doc/${arg_NOTICE} NO_DEFAULT_PATH)
  endif()
  if(${name}_NOTICE)
    install(FILES ${${name}_NOTICE} DESTINATION ${SKBUILD_METADATA_DIR}/licenses RENAME ${name}.txt)
  endif()
endfunction()

xprof_prefer_archive(SQLite3_LIBRARY sqlite3)
xprof_prefer_archive(ZLIB_LIBRARY z SYMBOLS inflate deflate NOTICE zlib1g-dev)
xprof_prefer_archive(PROTOBUF_C_LIBRARY protobuf-c
  SYMBOLS protobuf_c_message_unpack NOTICE libprotobuf-c-dev)
xprof_prefer_archive(ZSTD_LIBRARY zstd SYMBOLS ZSTD_decompressStream NOTICE libzstd-dev)
xprof_prefer_archive(BROTLIDEC_LIBRARY brotlidec
  SYMBOLS BrotliDecoderDecompressStream NOTICE libbrotli-dev)
xprof_prefer_archive(BROTLICOMMON_LIBRARY brotlicommon SYMBOLS BrotliGetDictionary)

# What SQLite's archive needs where glibc is older than 2.34.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  string(APPEND CMAKE_C_STANDARD_LIBRARIES " -ldl -lpthread -lm")
endif()
