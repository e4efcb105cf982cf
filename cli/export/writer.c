#include "export/writer.h"

#include "base/progress.h"
#include "export/batches.h"
#include "export/copy.h"
#include "export/diagnostics.h"
#include "export/hosts.h"
#include "export/schema.h"
#include "export/stored_views.h"
#include "os.h"
#include "paths.h"

// With room for a run's pages, the file stays open to readers until the commit.
enum { CACHE_KIB = 65536 };

// Where runs come from: a profile on a connection of its own, or an export.
typedef struct Origin {
  sqlite3 *db;
  const char *export_file;  // NULL for a profile.
  Names tables;
  int64_t id_shift;
  char stage[64];  // For the progress line; may be empty.
} Origin;

// Says that the trouble is with the export, if it is, and that nothing was lost.
static bool fail_to_export(const Writer *writer, Error *err) {
  if (err->code != ERROR_UNREADABLE) return false;
  error_locate(err, "cannot write %s", writer->file ? writer->file : "a temporary file");
  if (writer->file && !writer->is_new_file) error_advise(err, "It was left as it was.");
  return false;
}

static bool connect_to_target(Writer *writer, Error *err) {
  if (!writer->file) return sqlite3_open("", &writer->db) == SQLITE_OK || sql_fail(writer->db, err);
  writer->is_new_file = !path_exists(writer->file);
  copy_stop_on_request();
  return export_open_to_write(writer->file, &writer->db, err);
}

bool writer_start(Writer *writer, const char *file, Error *err) {
  writer->file = file;
  if (!connect_to_target(writer, err)) return false;
  // Reading the schema afresh shows what another writer did while this one waited.
  return (sql_execute(writer->db, err,
                      "PRAGMA cache_size = -%d; BEGIN IMMEDIATE; PRAGMA user_version = %d;"
                      "SELECT 1 FROM sqlite_master",
                      CACHE_KIB, EXPORT_VERSION) &&
          export_create_tables(writer->db, writer->events, err) &&
          sql_integer(writer->db, &writer->last_id, err, "SELECT max(last_id) FROM " EXPORT_LOG)) ||
         fail_to_export(writer, err);
}

static bool delete_run(Writer *writer, const char *name, Error *err) {
  int64_t exists = 0;
  if (!sql_integer(writer->db, &exists, err, "SELECT 1 FROM xprof_runs WHERE run = %Q", name))
    return false;
  if (!exists) return true;
  writer->replaced_count++;
  Names tables = {0};
  bool ok = export_list_stored_tables(writer->db, &tables, err);
  for (size_t i = 0; ok && i < tables.count; i++)
    ok = sql_execute(writer->db, err, "DELETE FROM \"%w\" WHERE run = %Q", tables.items[i], name);
  names_free(&tables);
  return ok;
}

// The first of RUN, RUN~2, RUN~3... that is free or holds the same path's run.
static bool choose_name(Writer *writer, const Origin *origin, const char *run, Buffer *name,
                        Error *err) {
  sqlite3_stmt *path =
      sql_prepare(origin->db, err, "SELECT nullif(path, '-') FROM xprof_runs WHERE run = %Q", run);
  int64_t is_taken = path && sql_step(path, err);
  for (int number = 1; is_taken; number++) {
    buffer_clear(name);
    buffer_add_string(name, run);
    if (number > 1) buffer_printf(name, "~%d", number);
    const char *same_path = writer->keeps_both ? NULL : sql_text(path, 0).data;
    sql_integer(writer->db, &is_taken, err,
                "SELECT 1 FROM xprof_runs WHERE run = %Q AND (path = %Q) IS NOT 1",
                buffer_text(name).data, same_path);
  }
  return sql_finish(path, err);
}

// Finds the name that a run gets, and clears it for the run.
static bool make_room(Writer *writer, const Origin *origin, const char *run, Error *err) {
  if (writer->merges && writer->runs.count) return true;
  if (writer->name && writer->runs.count) {
    error_set(err, ERROR_USAGE, "--name is for one run, and there are several");
    error_advise(err, "Export them one at a time, or add --merge if they are hosts of one run.");
    return false;
  }
  Buffer name = {0};
  buffer_add_string(&name, writer->name);
  const bool ok = (writer->name || choose_name(writer, origin, run, &name, err)) &&
                  (!name.failed || fail_no_memory(err)) &&
                  delete_run(writer, buffer_text(&name).data, err) &&
                  names_add(&writer->runs, buffer_text(&name), err);
  buffer_free(&name);
  return ok;
}

// A run that is copied from an export keeps the version that computed it.
static bool log_run(const Writer *writer, const Origin *origin, const RunCopy *copy, Error *err) {
  sqlite3_stmt *version =
      origin->export_file
          ? sql_prepare(origin->db, err, "SELECT max(version) FROM " EXPORT_LOG " WHERE run = %Q",
                        copy->run)
          : sql_prepare(origin->db, err, "SELECT xprof_version()");
  if (version && sql_step(version, err))
    sql_execute(writer->db, err,
                "REPLACE INTO " EXPORT_LOG
                "(run, exported_unix_s, version, last_id) VALUES (%Q, strftime('%%s'), %Q, %lld)",
                copy->name, sql_text(version, 0).data, (long long)writer->last_id);
  return sql_finish(version, err);
}

// Adds to the run that room was last made for.
static bool copy_run(Writer *writer, const Origin *origin, const char *run, Error *err) {
  RunCopy copy = {
      .from = origin->db,
      .from_label = origin->export_file,
      .run = run,
      .stage = origin->stage,
      .hosts = origin->export_file && writer->open->hosts.count ? writer->open : NULL,
      .to = writer->db,
      .name = *array_last(&writer->runs),
      .id_shift = origin->id_shift,
      .last_id = writer->last_id,
  };
  for (size_t i = 0; i < origin->tables.count; i++)
    if (!copy_table(&copy, origin->tables.items[i], err)) return false;
  writer->last_id = copy.last_id;
  return log_run(writer, origin, &copy, err) &&
         (!copy.hosts || (export_check_hosts(writer->db, copy.name, copy.hosts, err) &&
                          export_recount_hosts(writer->db, copy.name, copy.hosts, err)));
}

static bool add_export(Writer *writer, const ExportSource *source, Error *err) {
  if (writer->file && is_same_file(writer->file, source->file))
    return fail(err, ERROR_USAGE, "%s cannot be exported into itself", source->file);
  Origin origin = {.db = source->db, .export_file = source->file, .id_shift = writer->last_id};
  Names runs = {0};
  // In one transaction, it cannot change between one table and the next.
  bool ok = sql_execute(origin.db, err, "BEGIN") &&
            export_source_runs(source, writer->open->choice, &runs, err) &&
            export_list_stored_tables(origin.db, &origin.tables, err);
  for (size_t i = 0; ok && i < runs.count; i++) {
    ok = (make_room(writer, &origin, runs.items[i], err) &&
          copy_run(writer, &origin, runs.items[i], err)) ||
         fail_to_export(writer, err);
  }
  names_free(&runs);
  names_free(&origin.tables);
  return ok;
}

static bool copy_batches(Writer *writer, Batches *batches, Origin *origin, Error *err) {
  for (bool is_first = true; batches_next(batches, err); is_first = false) {
    const char *run = batches->runs.items[0];
    if (batches->is_split)
      (void)snprintf(origin->stage, sizeof origin->stage, "%zu of %zu hosts, ",
                     batches->hosts_before, batches->host_count);
    if ((is_first && !make_room(writer, origin, run, err)) || !copy_run(writer, origin, run, err))
      return fail_to_export(writer, err);
  }
  if (err->code || !batches->is_split) return !err->code;
  const char *name = *array_last(&writer->runs);
  return (export_add_diagnostics(writer->db, name, &batches->unlisted, err) &&
          (writer->merges || export_recount_hosts(writer->db, name, writer->open, err))) ||
         fail_to_export(writer, err);
}

static bool add_profile(Writer *writer, const char *path, Error *err) {
  const ProgressWatcher watcher = progress_swap(NULL);  // It would count the hosts of one batch.
  Batches batches;
  bool ok = batches_start(&batches, path, writer->open, err);
  Origin origin = {.db = batches.db, .id_shift = writer->last_id};
  ok = ok && export_list_live_tables(writer->events, &origin.tables, err) &&
       copy_batches(writer, &batches, &origin, err);
  names_free(&origin.tables);
  batches_close(&batches);
  progress_swap(watcher);
  return ok;
}

bool writer_add(Writer *writer, const char *path, Error *err) {
  ExportSource source;
  const bool ok = export_source_open(&source, path, err) &&
                  (source.db ? add_export(writer, &source, err) : add_profile(writer, path, err));
  export_source_close(&source);
  return ok;
}

bool writer_commit(Writer *writer, Error *err) {
  sqlite3 *db = writer->db;
  const bool ok =
      (!writer->merges || export_recount_hosts(db, writer->runs.items[0], writer->open, err)) &&
      (writer->omits_views || export_store_views(db, err)) && sql_execute(db, err, "COMMIT");
  if (ok) writer->is_new_file = false;
  return ok || fail_to_export(writer, err);
}

void writer_close(Writer *writer) {
  if (writer->db) sqlite3_exec(writer->db, "ROLLBACK", NULL, NULL, NULL);
  // Reading finishes a rollback that a failed write left undone. If another program has meanwhile
  // filled the file that we created, it stays.
  int64_t objects = 0;
  Error unreadable = {0};
  const bool is_empty =
      writer->db &&
      sql_integer(writer->db, &objects, &unreadable, "SELECT count(*) FROM sqlite_master") &&
      !objects;
  sqlite3_close(writer->db);
  if (writer->is_new_file && is_empty) os_remove(writer->file);
  names_free(&writer->runs);
  *writer = (Writer){0};
}
