# xprof_dependencies: what ext/ needs. Of SQLite that is only the headers: the host is SQLite.
find_package(SQLite3 3.37 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(PROTOBUF_C_INCLUDE_DIR protobuf-c/protobuf-c.h)
find_library(PROTOBUF_C_LIBRARY protobuf-c)
if(NOT PROTOBUF_C_INCLUDE_DIR OR NOT PROTOBUF_C_LIBRARY)
  message(FATAL_ERROR "protobuf-c is missing; ./dev build installs it")
endif()

add_library(xprof_dependencies INTERFACE)
target_include_directories(xprof_dependencies SYSTEM INTERFACE
  ${SQLite3_INCLUDE_DIRS} ${PROTOBUF_C_INCLUDE_DIR})
target_link_libraries(xprof_dependencies INTERFACE
  ${PROTOBUF_C_LIBRARY} ZLIB::ZLIB Threads::Threads m)
