#include "command.h"
#include "export/writer.h"

static bool add_all_runs_under(Writer *writer, const char *folder, Error *err) {
  sqlite3 *db = NULL;
  sqlite3_stmt *runs =
      connect_to_extension(&db, err)
          ? sql_prepare(db, err, "SELECT path FROM xprof_discover(%Q) ORDER BY modified, path",
                        folder)
          : NULL;
  size_t count = 0;
  while (runs && sql_step(runs, err) && writer_add(writer, sql_string(runs, 0), err)) count++;
  const bool ok = sql_finish(runs, err);
  sqlite3_close(db);
  // Opening a folder that has no run says what it has instead.
  return ok && (count || writer_add(writer, folder, err));
}

static void report(const Writer *writer) {
  char replaced[64] = "";
  if (writer->runs.count == 1) {
    print_note("%s run %s in %s", writer->replaced_count ? "replaced" : "stored",
               writer->runs.items[0], writer->file);
    return;
  }
  if (writer->replaced_count)
    (void)snprintf(replaced, sizeof replaced, ", replacing %zu", writer->replaced_count);
  print_note("stored %zu runs in %s%s", writer->runs.count, writer->file, replaced);
}

static bool run(Invocation *call, Error *err) {
  const Arguments *arguments = &call->arguments;
  const char *file = option_value(arguments, "output");
  if (!file || !*file || strcmp(file, "-") == 0)
    return fail(err, ERROR_USAGE, "export needs a file to write: -o FILE.db");

  OpenOptions options = {.choice = ALL_RUNS};
  Writer writer = {
      .open = &options,
      .name = option_value(arguments, "name"),
      .events = option_given(arguments, "events"),
      .merges = option_given(arguments, "merge"),
      .omits_views = option_given(arguments, "no-views"),
  };
  if (writer.name && !*writer.name) return fail(err, ERROR_USAGE, "--name needs a value");
  bool (*const add)(Writer *, const char *, Error *) =
      option_given(arguments, "all") ? add_all_runs_under : writer_add;
  bool ok = open_options_read(&options, arguments, err) && writer_start(&writer, file, err);
  for (size_t i = 0; ok && i < arguments->operands.count; i++)
    ok = add(&writer, arguments->operands.items[i], err);
  ok = ok && writer_commit(&writer, err);
  if (ok) report(&writer);
  writer_close(&writer);
  array_free(&options.hosts);
  return ok;
}

const Command export_command = {
    .name = "export",
    .usage = "PATH... -o FILE.db",
    .summary = "store runs in a plain SQLite file",
    .description =
        "Stores the runs' facts and the views in a SQLite file that needs no extension.\n"
        "An export that exists is added to; a run from the same path, or with the same\n"
        "--name, is replaced. Either all of it happens or none.",
    .examples =
        "xprof-sql export logs/ -o history.db --name \"nightly-$(date +%F)\"\n"
        "xprof-sql export logs/ --all -o history.db\n"
        "xprof-sql diff history.db#nightly-2025-03-01 logs/",
    .options = OPTIONS({"output", "FILE", "the export to create or add to", 'o'},
                       {"events", NULL, "also store every event and the HLO, which is far larger"},
                       {"all", NULL, "take every run under a folder, not only the newest"},
                       {"name", "NAME", "what to call the run, in place of its folder's name"},
                       {"merge", NULL, "make one run of the hosts of all paths"},
                       {"no-views", NULL, "store only tables, for a part that will be merged"},
                       HOST_OPTION, OPEN_OPTIONS),
    .min_operands = 1,
    .writes_output_itself = true,
    .run = run,
};
