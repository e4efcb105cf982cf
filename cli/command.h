// How a file declares a command: commands/NAME.c defines `const Command NAME_command`.
//
//   static bool run(Invocation *call, Error *err) {
//     RowStyle style;
//     return row_style_read(&style, &call->arguments, &call->out, err) &&
//            open_operands(call, ALL_RUNS, err) &&
//            print_query(&call->database, "SELECT * FROM xprof_runs", &style, &call->out, err);
//   }
//
//   const Command runs_command = {.name = "runs", .usage = "PATH...", .summary = "list the runs",
//       .options = OPTIONS(ROW_OPTIONS, OPEN_OPTIONS), .min_operands = 1, .run = run};
//
// main() parses the arguments, answers --help, opens the output, and afterwards closes the output
// and the database and reports a failure. A command goes before a view of the same name.
#pragma once

#include "arguments.h"
#include "database.h"
#include "formats/rows.h"
#include "messages.h"
#include "output.h"

typedef enum ExitStatus {
  EXIT_DONE = 0,
  EXIT_CHECK_FAILED = 1,
  EXIT_ERROR = 2,  // Bad usage, unreadable input or a failed write.
} ExitStatus;

typedef struct Invocation {
  const char *name;  // Of the command or view.
  Arguments arguments;
  Output out;         // Standard output, or the file of --output, kept only if `run` succeeds.
  Database database;  // Closed until `run` opens it.
  int status;         // To exit with if `run` succeeds.
} Invocation;

typedef struct Command {
  const char *name;
  const char *usage;        // What follows the name: "PATH -o FILE".
  const char *summary;      // For the list of commands: lower case, at most 50 characters.
  const char *description;  // For --help: lines of at most 80 characters. May be NULL.
  const char *examples;     // Likewise, one command on each line.
  const Option *options;
  size_t min_operands;
  size_t max_operands;        // 0 for any number.
  bool takes_column_options;  // Accepts every --NAME VALUE, for run_view.
  bool writes_output_itself;  // `out` is standard output even with --output.
  bool (*run)(Invocation *call, Error *err);
} Command;

extern const Command *const all_commands[];  // Ends with NULL.

// Opens every operand as a path, with OPEN_OPTIONS and HOST_OPTION if the command has them.
bool open_operands(Invocation *call, RunChoice choice, Error *err);

// Does what `xprof-sql VIEW PATH...` does, for a command that adds to a view.
// It needs VIEW_OPTIONS and `takes_column_options`.
bool run_view(Invocation *call, const char *view, Error *err);

// Says on stderr why a view has no rows: the diagnostics that bear on it.
void explain_no_rows(Database *database, const char *view);

// The same for the first view that a query reads.
void explain_no_rows_of_query(Database *database, const char *sql);

// clang-format off
#define VIEW_OPTIONS ROW_OPTIONS, \
    {"columns", "A,B,...", "print these columns, or 'all'"}, \
    {"where", "SQL", "keep the rows for which a condition holds"}, \
    {"order-by", "SQL", "sort the rows, as by 'occurrences desc'"}, \
    HOST_OPTION, OPEN_OPTIONS
// clang-format on
