#include "export/file.h"

#include "base/os_file.h"
#include "suggest.h"

enum { APPLICATION_ID_OFFSET = 68, BUSY_TIMEOUT_MS = 60000 };

typedef enum Contents { NOTHING, AN_EXPORT, ANOTHER_DATABASE, SOMETHING_ELSE } Contents;

// Reads the header without SQLite, which may write to a database merely to open it.
static Contents contents_of(const char *path) {
  static const char signature[] = "SQLite format 3";
  FileInfo info;
  File file;
  Error ignored;  // Whoever opens the path next reports it.
  if (!path_info(path, &info, &ignored)) return NOTHING;
  if (info.kind != FILE_REGULAR || !file_open(path, &file, &ignored)) return SOMETHING_ELSE;
  uint8_t header[APPLICATION_ID_OFFSET + sizeof(uint32_t)] = {0};
  (void)file_read_at(file, 0, header, &(size_t){sizeof header}, &ignored);
  file_close(file);

  if (!info.size) return NOTHING;
  if (memcmp(header, signature, sizeof signature) != 0) return SOMETHING_ELSE;
  uint32_t id = 0;
  for (size_t i = APPLICATION_ID_OFFSET; i < sizeof header; i++) id = id << 8 | header[i];
  return id == EXPORT_APPLICATION_ID ? AN_EXPORT : ANOTHER_DATABASE;
}

// By its absolute path, so that SQLite takes no name for a URI or for ":memory:".
static bool connect_to_file(const char *file, int flags, sqlite3 **db, Error *err) {
  char *path = path_absolute(file, err);
  const bool ok =
      path && (sqlite3_open_v2(path, db, flags, NULL) == SQLITE_OK || sql_fail(*db, err));
  if (ok) sqlite3_busy_timeout(*db, BUSY_TIMEOUT_MS);
  free(path);
  return ok;
}

static bool check_version(sqlite3 *db, Error *err) {
  int64_t version = 0;
  if (!sql_integer(db, &version, err, "PRAGMA user_version")) return false;
  if (version <= EXPORT_VERSION) return true;
  error_set(err, ERROR_USAGE, "the export has format %lld, and this program knows up to %d",
            (long long)version, EXPORT_VERSION);
  error_advise(err, "Install a newer xprof-sql, or query the file with sqlite3.");
  return false;
}

// A writer that was killed leaves a journal, which only another writer can roll back.
static bool open_to_read(const char *file, sqlite3 **db, Error *err) {
  if (!connect_to_file(file, SQLITE_OPEN_READONLY, db, err)) return false;
  if (check_version(*db, err)) return true;
  if (sqlite3_extended_errcode(*db) != SQLITE_READONLY_ROLLBACK) return false;
  error_clear(err);
  sqlite3 *writer = NULL;
  const bool ok =
      connect_to_file(file, SQLITE_OPEN_READWRITE, &writer, err) && check_version(writer, err);
  sqlite3_close(writer);
  return ok;
}

// A path that exists is never split; a run's name may hold a '#' too.
static Contents split_path(ExportSource *source, const char *path) {
  Contents contents = contents_of(source->file);
  for (const char *mark = path; contents == NOTHING && (mark = strchr(mark, '#')); mark++) {
    char *end = source->file + (mark - path);
    *end = '\0';
    if (contents_of(source->file) == AN_EXPORT) {
      source->run = mark + 1;
      return AN_EXPORT;
    }
    *end = '#';
  }
  return contents;
}

bool export_source_open(ExportSource *source, const char *path, Error *err) {
  *source = (ExportSource){.file = text_duplicate(text_from(path))};
  if (!source->file) return fail_no_memory(err);
  const Contents contents = split_path(source, path);
  if (contents == ANOTHER_DATABASE) {
    error_set(err, ERROR_NOT_XSPACE, "%s: a SQLite database, but not an export", path);
    error_advise(err, "Name a profile, or a file that `xprof-sql export` wrote.");
    return false;
  }
  if (contents != AN_EXPORT || open_to_read(source->file, &source->db, err)) return true;
  error_locate(err, "%s", source->file);
  return false;
}

void export_source_close(ExportSource *source) {
  sqlite3_close(source->db);
  free(source->file);
  *source = (ExportSource){0};
}

static bool add_named_run(const ExportSource *source, const Names *all, Names *runs, Error *err) {
  Suggestion suggestion = {.typed = text_from(source->run)};
  for (size_t i = 0; i < all->count; i++) {
    if (strcmp(all->items[i], source->run) == 0) return names_add(runs, suggestion.typed, err);
    suggestion_offer(&suggestion, text_from(all->items[i]));
  }
  error_set(err, ERROR_NOT_FOUND, "the export has no run called '%s'", source->run);
  if (!suggestion_advise(&suggestion, "", err))
    error_advise(err, "`xprof-sql runs %s` lists them.", source->file);
  return false;
}

// Runs that do not say when they started go by the order in which they were exported.
static bool list_runs(sqlite3 *db, Names *all, Error *err) {
  sqlite3_stmt *rows = export_has_table(db, "xprof_runs")
                           ? sql_prepare(db, err,
                                         "SELECT run FROM xprof_runs ORDER BY"
                                         " iif((SELECT min(start_unix_ns NOTNULL) FROM "
                                         "xprof_runs), start_unix_ns, 0), rowid")
                           : NULL;
  while (rows && sql_step(rows, err) && names_add(all, sql_text(rows, 0), err)) continue;
  return sql_finish(rows, err) &&
         (all->count || fail(err, ERROR_NO_PROFILES, "the export has no runs"));
}

bool export_source_runs(const ExportSource *source, RunChoice choice, Names *runs, Error *err) {
  Names all = {0};
  bool ok = list_runs(source->db, &all, err);
  if (ok && source->run) {
    ok = add_named_run(source, &all, runs, err);
  } else {
    for (size_t i = choice == NEWEST_RUN ? all.count - 1 : 0; ok && i < all.count; i++)
      ok = names_add(runs, text_from(all.items[i]), err);
  }
  names_free(&all);
  if (!ok) error_locate(err, "%s", source->file);
  return ok;
}

bool export_open_to_write(const char *file, sqlite3 **db, Error *err) {
  const Contents contents = contents_of(file);
  if (contents == ANOTHER_DATABASE || contents == SOMETHING_ELSE) {
    error_set(err, ERROR_USAGE, "%s exists and is not an export, so it was left alone", file);
    error_advise(err, "Choose another name for the export.");
    return false;
  }
  // A new file is marked at once, so that it is known for ours however the rest may end.
  const bool ok = connect_to_file(file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, db, err) &&
                  check_version(*db, err) &&
                  (contents == AN_EXPORT ||
                   sql_execute(*db, err, "PRAGMA application_id = %d", EXPORT_APPLICATION_ID));
  if (!ok) error_locate(err, "cannot write %s", file);
  return ok;
}

bool export_has_table(sqlite3 *db, const char *table) {
  return sqlite3_table_column_metadata(db, "main", table, NULL, NULL, NULL, NULL, NULL, NULL) ==
         SQLITE_OK;
}
