if(SKBUILD)
  install(TARGETS xprof LIBRARY DESTINATION sqlite_xprof)
  install(TARGETS xprof-sql RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
  # For `xprof-sql shell`, which cannot know where pip put the package.
  install(TARGETS xprof LIBRARY DESTINATION ${SKBUILD_DATA_DIR}/${CMAKE_INSTALL_LIBDIR})
  return()
endif()

install(TARGETS xprof LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS xprof-sql RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})

# A bare `.load xprof` asks the dynamic loader for xprof.so. glibc finds /usr/local/lib only through
# its cache, and ldconfig looks only at files named lib*, but it lists those under their soname. So
# the file is installed as libxprof.so with the soname xprof.so, and xprof.so is a link to it.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(xprof PRIVATE "LINKER:-soname,xprof.so")
  configure_file(cmake/RegisterExtension.cmake.in RegisterExtension.cmake @ONLY)
  install(SCRIPT ${CMAKE_BINARY_DIR}/RegisterExtension.cmake)
endif()
