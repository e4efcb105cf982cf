#include "python.h"

#include <errno.h>

#include "base/number.h"
#include "os.h"

#define PACKAGE "sqlite_xprof"

const Command *const python_commands[] = {
    &(const Command){.name = "report", .summary = "write an HTML report with charts"},
    &(const Command){.name = "serve", .summary = "browse runs in Datasette"},
    &(const Command){.name = "capture", .summary = "record a profile from running jobs"},
    &(const Command){.name = "ingest", .summary = "export many hosts in parallel, with Dask"},
    NULL,
};

static bool has_package(const char *python) {
  // The current folder is left out of the search, as it is when the package is run.
  const char *probe =
      "import importlib.util, sys; sys.path[:] = filter(None, sys.path); "
      "sys.exit(not importlib.util.find_spec('" PACKAGE "'))";
  return os_run((const char *[]){python, "-c", probe, NULL}) == 0;
}

// pip puts this program beside the interpreter that it installs for, which need not be on PATH.
static bool find_python(Buffer *python) {
  static const char *const names[] = {"python3", "python"};
  char *folder = os_program_folder();
  bool found = false;
  for (size_t i = folder ? 0 : COUNT_OF(names); !found && i < 2 * COUNT_OF(names); i++) {
    buffer_clear(python);
    if (i < COUNT_OF(names)) buffer_printf(python, "%s/", folder);
    buffer_add_string(python, names[i % COUNT_OF(names)]);
    found = !python->failed && has_package(python->data);
  }
  free(folder);
  return found;
}

static void become_python(const char *python, char *const *words, Error *err) {
  // As `-m`, but a folder of profiles cannot supply modules by being the current one.
  const char *start =
      "import runpy, sys; sys.path[:] = filter(None, sys.path); "
      "runpy.run_module('" PACKAGE "', run_name='__main__', alter_sys=True)";
  ARRAY(const char *) command = {0};
  bool ok =
      array_push(&command, python) && array_push(&command, "-c") && array_push(&command, start);
  while (ok && *words) ok = array_push(&command, *words++);
  if (ok && array_push(&command, NULL)) os_become(command.items);
  error_set(err, ERROR_UNREADABLE, "cannot run %s: %s", python, strerror(errno));
  array_free(&command);
}

bool run_in_python(char *const *words, Error *err) {
  Buffer python = {0};
  if (find_python(&python)) {
    become_python(python.data, words, err);
  } else {
    error_set(err, ERROR_USAGE, "%s needs the Python package " PACKAGE ", which is not installed",
              words[0]);
    error_advise(err, "In the project's folder, run: pip install \".[all]\"");
  }
  buffer_free(&python);
  return false;
}
