// The events are those of xprof_trace_events. That view spends most of its time in SQLite's json
// functions, so here the same text is put together from the columns of xprof_trace_slices.
#include "trace/trace_writer.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/number.h"
#include "base/parallel.h"
#include "export/file.h"
#include "formats/escape.h"
#include "messages.h"

enum { LONGEST_HEAD = 160 };
enum { BATCH_BYTES = 1 << 20, PS_PER_NS = 1000, PS_PER_US = 1000000 };

// The columns of the query.
enum { PID, TID, START, DURATION, NAME, ARGS, LAUNCH, PLANE };

typedef struct Writer {
  const TraceOptions *options;
  Database *database;
  Output *out;
  Buffer batch;
  bool is_first;
  int64_t count;

  sqlite3_stmt *slices;  // Of one host.
  bool host_is_done;
  int64_t clock_offset_ps;

  // With a resolution, time is cut into stretches from `first_ps` on.
  int64_t first_ps;
  int64_t stretch_ps;
  Interner filled;  // The stretches of each thread that have their one short event.
} Writer;

static void begin_event(Writer *writer) {
  buffer_add(&writer->batch, writer->is_first ? TEXT_OF("\n") : TEXT_OF(",\n"));
  writer->is_first = false;
}

// These write backwards from `at`, which is how digits come, and return the new start.
static char *put_text(char *at, Text text) { return memcpy(at - text.size, text.data, text.size); }

static char *put_digits(char *at, uint64_t number) {
  do {
    *--at = (char)('0' + number % 10);
    number /= 10;
  } while (number > 0);
  return at;
}

// Every digit but the trailing zeros.
static char *put_microseconds(char *at, int64_t ps) {
  const uint64_t size = ps < 0 ? -(uint64_t)ps : (uint64_t)ps;
  uint32_t fraction = PS_PER_US + size % PS_PER_US;  // The leading 1 keeps a place for the point.
  if (fraction % PS_PER_NS == 0) fraction /= PS_PER_NS;
  while (fraction % 10 == 0 && fraction >= 100) fraction /= 10;
  at = put_digits(at, fraction);
  *at = '.';
  at = put_digits(at, size / PS_PER_US);
  return ps < 0 ? put_text(at, TEXT_OF("-")) : at;
}

// All of an event up to its name.
static void add_head(Buffer *out, sqlite3_stmt *slice, int64_t start_ps, int64_t duration_ps) {
  char head[LONGEST_HEAD];
  char *end = head + sizeof head;
  char *at = put_text(end, TEXT_OF(",\"name\":"));
  if (duration_ps) {
    at = put_text(put_microseconds(at, duration_ps), TEXT_OF(",\"dur\":"));
  } else {
    at = put_text(at, TEXT_OF(",\"s\":\"t\""));
  }
  at = put_text(put_microseconds(at, start_ps), TEXT_OF(",\"ts\":"));
  at = put_text(put_digits(at, (uint64_t)sqlite3_column_int64(slice, TID)), TEXT_OF(",\"tid\":"));
  at = put_text(put_digits(at, (uint64_t)sqlite3_column_int64(slice, PID)), TEXT_OF("\",\"pid\":"));
  *--at = duration_ps ? 'X' : 'i';
  at = put_text(at, TEXT_OF("{\"ph\":\""));
  buffer_add(out, (Text){at, (size_t)(end - at)});
}

static void add_flow(Buffer *out, sqlite3_stmt *slice) {
  if (sqlite3_column_type(slice, LAUNCH) == SQLITE_NULL) return;
  const bool is_launch = text_starts_with(sql_text(slice, PLANE), "/host:");
  buffer_printf(out, ",\"cat\":\"launch\",\"bind_id\":\"0x%" PRIx64 "\",\"flow_%s\":true",
                (uint64_t)sqlite3_column_int64(slice, LAUNCH), is_launch ? "out" : "in");
}

static void add_slice(Writer *writer, int64_t start_ps, int64_t duration_ps) {
  sqlite3_stmt *slice = writer->slices;
  Buffer *out = &writer->batch;
  begin_event(writer);
  add_head(out, slice, start_ps, duration_ps);
  add_json_string(out, sql_text(slice, NAME));
  const Text args = sql_text(slice, ARGS);
  if (args.data) {
    buffer_add(out, TEXT_OF(",\"args\":"));
    add_json_document(out, args);
  }
  if (writer->options->with_flows) add_flow(out, slice);
  buffer_add_char(out, '}');
  writer->count++;
}

// An event too short to see is kept only if it is the first to start in its stretch.
static bool is_visible(Writer *writer, int64_t start_ps, int64_t duration_ps) {
  if (writer->stretch_ps == 0 || duration_ps >= writer->stretch_ps) return true;
  const int64_t place[] = {sqlite3_column_int64(writer->slices, PID),
                           sqlite3_column_int64(writer->slices, TID),
                           (start_ps - writer->first_ps) / writer->stretch_ps};
  const size_t known = writer->filled.keys.count;
  const uint32_t number = interner_add(&writer->filled, KEY_OF(place));
  writer->batch.failed |= number == NO_INDEX;
  return number == known;
}

// Perfetto rounds a start and a duration apart, and drops an event that then overlaps the one
// before it. With both ends rounded beforehand, neighbours stay neighbours.
static int64_t rounded(const Writer *writer, int64_t ps) {
  return writer->options->in_whole_ns ? ps - ps % PS_PER_NS : ps;
}

static bool fill_batch(Writer *writer, Error *err) {
  sqlite3_stmt *slice = writer->slices;
  while (writer->batch.size < BATCH_BYTES && !writer->batch.failed) {
    if (!sql_step(slice, err)) {
      writer->host_is_done = true;
      break;
    }
    const int64_t exact_ps = sqlite3_column_int64(slice, START) + writer->clock_offset_ps;
    const int64_t start_ps = rounded(writer, exact_ps);
    const int64_t duration_ps =
        rounded(writer, exact_ps + sqlite3_column_int64(slice, DURATION)) - start_ps;
    if (is_visible(writer, start_ps, duration_ps)) add_slice(writer, start_ps, duration_ps);
  }
  return err->code == ERROR_NONE && (!writer->batch.failed || fail_no_memory(err));
}

// One batch is compressed and written while the next is made.
static bool fill_or_flush(void *context, size_t index, Error *err) {
  Writer *writer = context;
  return index == 0 ? fill_batch(writer, err) : output_flush(writer->out, err);
}

static bool hand_over_batch(Writer *writer, Error *err) {
  if (!output_flush(writer->out, err)) return false;
  const Buffer empty = writer->out->text;
  writer->out->text = writer->batch;
  writer->batch = empty;
  return true;
}

// Moves a bound of the window onto a host's axis, short of overflow.
static int64_t on_host_axis(int64_t bound_ps, int64_t offset_ps) {
  int64_t moved = 0;
  const bool is_open = bound_ps == INT64_MIN || bound_ps == INT64_MAX;
  return is_open || __builtin_sub_overflow(bound_ps, offset_ps, &moved) ? bound_ps : moved;
}

static bool write_host(Writer *writer, const char *host, bool is_only_host, Error *err) {
  const TraceOptions *options = writer->options;
  Buffer sql = {0};
  sql_add(&sql, "SELECT pid, tid, start_ps, duration_ps, name, args%s FROM xprof_trace_slices",
          options->with_flows ? ", launch_id, plane" : "");
  sql_add(&sql, " WHERE %s", options->as_xprof ? "in_xprof" : "1");
  if (!is_only_host) sql_add(&sql, " AND host = %Q", host);
  if (options->start_ps != INT64_MIN || options->end_ps != INT64_MAX) {
    sql_add(&sql, " AND end_ps >= %lld AND start_ps <= %lld",
            (long long)on_host_axis(options->start_ps, writer->clock_offset_ps),
            (long long)on_host_axis(options->end_ps, writer->clock_offset_ps));
  }
  writer->slices = sql.failed ? NULL : sql_prepare(writer->database->db, err, "%s", sql.data);
  if (sql.failed) (void)fail_no_memory(err);
  buffer_free(&sql);

  writer->host_is_done = !writer->slices;
  while (!writer->host_is_done && parallel_for(2, fill_or_flush, writer, err) &&
         hand_over_batch(writer, err)) {
    progress_show("%s: %" PRId64 " events written", host, writer->count);
  }
  interner_free(&writer->filled);
  return sql_finish(writer->slices, err);
}

static bool write_slices(Writer *writer, Error *err) {
  sqlite3_stmt *hosts =
      sql_prepare(writer->database->db, err,
                  "SELECT host, clock_offset_ps, count(*) OVER () = 1 FROM xprof_hosts");
  while (hosts && sql_step(hosts, err)) {
    writer->clock_offset_ps = sqlite3_column_int64(hosts, 1);
    if (!write_host(writer, sql_string(hosts, 0), sqlite3_column_int(hosts, 2), err)) break;
  }
  return sql_finish(hosts, err);
}

static bool write_headings(Writer *writer, Error *err) {
  progress_show("reading the profile");
  sqlite3_stmt *rows =
      database_prepare(writer->database, err, "SELECT json FROM xprof__trace_headings%s",
                       writer->options->as_xprof ? " WHERE in_xprof" : "");
  while (rows && sql_step(rows, err)) {
    begin_event(writer);
    add_json_document(&writer->batch, sql_text(rows, 0));
  }
  return sql_finish(rows, err);
}

// Divides the part of the window that has events into as many stretches as the resolution.
static bool find_stretches(Writer *writer, Error *err) {
  const TraceOptions *options = writer->options;
  if (options->resolution == 0) return true;
  sqlite3_stmt *extent =
      sql_prepare(writer->database->db, err,
                  "SELECT min(start_ps + coalesce(clock_offset_ps, 0)), max(end_ps + "
                  "coalesce(clock_offset_ps, 0))"
                  " FROM xprof_hosts CROSS JOIN xprof_trace_slices USING (run, host)");
  if (extent && sql_step(extent, err)) {
    writer->first_ps = max_int(options->start_ps, sqlite3_column_int64(extent, 0));
    const int64_t last_ps = min_int(options->end_ps, sqlite3_column_int64(extent, 1));
    writer->stretch_ps = max_int(0, (last_ps - writer->first_ps) / options->resolution);
  }
  return sql_finish(extent, err);
}

bool write_trace(Database *database, const TraceOptions *options, Output *out, int64_t *count,
                 Error *err) {
  if (database->is_export && !export_has_table(database->db, "xprof_trace_slices")) {
    error_set(err, ERROR_USAGE, "this export holds no events");
    error_advise(err, "Give the profile itself, or export it again with --events.");
    return false;
  }
  Writer writer = {.options = options, .database = database, .out = out, .is_first = true};
  buffer_add_string(&writer.batch,
                    "{\"displayTimeUnit\":\"ns\",\"metadata\":{\"highres-ticks\":true},\n"
                    "\"traceEvents\":[");
  bool ok =
      write_headings(&writer, err) && find_stretches(&writer, err) && write_slices(&writer, err);
  if (options->as_xprof) {
    begin_event(&writer);
    buffer_add_string(&writer.batch, "{}");
  }
  buffer_add_string(&writer.batch, "]}\n");
  ok = ok && hand_over_batch(&writer, err);
  buffer_free(&writer.batch);
  *count = writer.count;
  return ok;
}
