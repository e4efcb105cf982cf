find_program(PROTOC NAMES protoc-c protoc)
if(NOT PROTOC)
  message(FATAL_ERROR "the protobuf-c compiler is missing; ./dev build installs it")
endif()

# Sets `sources` to the C files of the given .proto files. Include them as "proto/NAME.pb-c.h".
function(xprof_compile_protos sources)
  set(folder ${CMAKE_BINARY_DIR}/generated/proto)
  file(MAKE_DIRECTORY ${folder})
  set(outputs)
  foreach(proto IN LISTS ARGN)
    get_filename_component(name ${proto} NAME_WE)
    set(proto ${PROJECT_SOURCE_DIR}/${proto})
    add_custom_command(
      OUTPUT ${folder}/${name}.pb-c.c ${folder}/${name}.pb-c.h
      COMMAND ${PROTOC} --c_out=${folder} -I${PROJECT_SOURCE_DIR}/proto ${proto}
      DEPENDS ${proto}
      VERBATIM)
    list(APPEND outputs ${folder}/${name}.pb-c.c)
  endforeach()
  set_source_files_properties(${outputs} PROPERTIES COMPILE_OPTIONS -Wno-missing-braces)
  set(${sources} ${outputs} PARENT_SCOPE)
endfunction()
