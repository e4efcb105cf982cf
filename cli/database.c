#include "database.h"

#include "export/writer.h"
#include "relation.h"
#include "tables/views/views.h"

// What the paths are, as far as it decides how to open them.
typedef struct Survey {
  size_t exports;
  bool has_events;
} Survey;

static bool survey_path(Survey *survey, const char *path, Error *err) {
  ExportSource source;
  const bool ok = export_source_open(&source, path, err);
  survey->exports += source.db != NULL;
  survey->has_events |= source.db && export_has_table(source.db, "xprof_events");
  export_source_close(&source);
  return ok;
}

// Leaves the database closed if only part of the export is wanted.
static bool use_whole_export(Database *database, const char *path, const OpenOptions *options,
                             Error *err) {
  ExportSource source;
  bool ok = export_source_open(&source, path, err);
  if (ok && source.db && !source.run && !options->hosts.count) {
    ok = export_source_runs(&source, ALL_RUNS, &database->runs, err);
    if (ok && (options->choice == ALL_RUNS || database->runs.count == 1)) {
      database->db = source.db;
      source.db = NULL;
    } else {
      names_free(&database->runs);
    }
  }
  export_source_close(&source);
  return ok;
}

// Stored tables and virtual ones cannot share a connection, so all runs go into one temporary
// export.
static bool gather(Database *database, const char *const *paths, size_t count,
                   const OpenOptions *options, bool events, Error *err) {
  Writer writer = {.open = options, .events = events, .keeps_both = true};
  bool ok = writer_start(&writer, NULL, err);
  for (size_t i = 0; ok && i < count; i++) ok = writer_add(&writer, paths[i], err);
  ok = ok && writer_commit(&writer, err);
  if (ok) {
    database->db = writer.db;
    database->runs = writer.runs;
    writer = (Writer){0};
  }
  writer_close(&writer);
  return ok;
}

bool database_open(Database *database, const char *const *paths, size_t count,
                   const OpenOptions *options, Error *err) {
  Survey survey = {0};
  for (size_t i = 0; i < count; i++)
    if (!survey_path(&survey, paths[i], err)) return false;

  // The code that creates views reaches SQLite through the extension, even on an export.
  if (!connect_to_extension(&database->db, err)) return false;
  if (!survey.exports) {
    for (size_t i = 0; i < count; i++)
      if (!open_profile(database->db, paths[i], options, &database->runs, err)) return false;
    return true;
  }
  sqlite3_close(database->db);
  *database = (Database){.is_export = true};
  if (count == 1 && !use_whole_export(database, paths[0], options, err)) return false;
  return database->db || gather(database, paths, count, options, survey.has_events, err);
}

void database_close(Database *database) {
  sqlite3_close(database->db);
  names_free(&database->runs);
  *database = (Database){0};
}

sqlite3_stmt *database_prepare_next(Database *database, const char **sql, Error *err) {
  if (**sql && !views_create_needed(database->db, *sql, err)) return NULL;
  const char *start = *sql;
  sqlite3_stmt *statement = NULL;
  while (**sql && !statement) {
    if (sqlite3_prepare_v2(database->db, *sql, -1, &statement, sql) == SQLITE_OK) continue;
    sql_fail(database->db, err);
    advise_on_unknown_name(start, database->is_export, err);
    return NULL;
  }
  return statement;
}

sqlite3_stmt *database_prepare(Database *database, Error *err, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *sql = sqlite3_vmprintf(format, args);
  va_end(args);
  if (!sql) (void)fail_no_memory(err);
  sqlite3_stmt *statement = sql ? database_prepare_next(database, &(const char *){sql}, err) : NULL;
  sqlite3_free(sql);
  return statement;
}
