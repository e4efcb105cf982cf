if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64)
# Times and sizes come from files, so their sums may overflow: they wrap.
# Contracted arithmetic would make results depend on the processor.
add_compile_options(-fwrapv -ffp-contract=off)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla -Wformat=2 -Wstrict-prototypes
  -Wmissing-prototypes -Wno-missing-field-initializers -Wno-overlength-strings)
if(XPROF_WERROR)
  add_compile_options(-Werror)
endif()
if(XPROF_SANITIZE)
  add_compile_options(-fsanitize=${XPROF_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${XPROF_SANITIZE})
endif()

# Drops the *_posix.c or the *_windows.c files from a list.
function(xprof_keep_this_platform sources)
  if(WIN32)
    list(FILTER ${sources} EXCLUDE REGEX "_posix\\.c$")
  else()
    list(FILTER ${sources} EXCLUDE REGEX "_windows\\.c$")
  endif()
  set(${sources} ${${sources}} PARENT_SCOPE)
endfunction()

# A statically linked protobuf-c or zlib must not replace the host's own.
function(xprof_hide_linked_symbols target)
  if(APPLE)
    # There each symbol is bound to the library that it was linked from, so none can be replaced.
    set_target_properties(${target} PROPERTIES SUFFIX .dylib)
  elseif(NOT WIN32)
    target_link_options(${target} PRIVATE "LINKER:--exclude-libs,ALL")
  endif()
endfunction()
