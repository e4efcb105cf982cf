file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.c)
xprof_keep_this_platform(cli_sources)

# commands/NAME.c defines NAME_command, so that adding a command is adding one file.
file(GLOB command_files CONFIGURE_DEPENDS commands/*.c)
set(declarations "")
set(entries "")
foreach(command_file IN LISTS command_files)
  get_filename_component(name ${command_file} NAME_WE)
  string(APPEND declarations "extern const Command ${name}_command;\n")
  string(APPEND entries "&${name}_command, ")
endforeach()
set(command_list ${CMAKE_BINARY_DIR}/generated/commands.c)
file(GENERATE OUTPUT ${command_list} CONTENT
  "#include \"command.h\"\n${declarations}const Command *const all_commands[] = {${entries}NULL};\n")

add_executable(xprof-sql ${cli_sources} ${command_list})
target_include_directories(xprof-sql PRIVATE .)
target_link_libraries(xprof-sql PRIVATE xprof_objects SQLite::SQLite3)
# The command line calls SQLite directly, not through an extension's table of functions.
target_compile_definitions(xprof-sql PRIVATE SQLITE_CORE)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(SOURCE commands/shell.c PROPERTY COMPILE_DEFINITIONS XPROF_BIN_TO_LIB="${bin_to_lib}")
set_property(SOURCE main.c PROPERTY COMPILE_DEFINITIONS XPROF_VERSION="${XPROF_VERSION}")
