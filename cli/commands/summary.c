// The first screen. Every figure on it comes from SQL; this file only words and arranges them.
#include "base/number.h"
#include "command.h"
#include "formats/prose.h"
#include "formats/units.h"

enum { NARROWEST = 60, USUAL_WIDTH = 100, WIDEST = 120, LABEL_WIDTH = 9 };

// In each query, ?1 is the run.
static const char title_sql[] =
    "SELECT printf('%s: %s%s on %d host%s%s', run, nullif(active, 0) || ' x ',"
    "  coalesce((SELECT max(model) FROM xprof_fact_hardware WHERE run = ?1), device_type, 'CPU'),"
    "  hosts, iif(hosts > 1, 's', ''), ', ' || duration(nullif(duration_ps, 0) / 1e6))"
    " FROM xprof_runs, (SELECT count(*) AS active FROM xprof__main_time WHERE run = ?1)"
    " WHERE run = ?1";

// The parts of a table of time splits, summed over its rows.
#define SPLIT_OF(table)                                                                     \
  "SELECT idle / whole AS idle, printf('compute %s, communication %s, copies %s, idle %s'," \
  "  share(compute, whole), share(comm, whole), share(copies, whole),"                      \
  "  share(idle, whole)) AS split"                                                          \
  " FROM (SELECT total(compute_ps) AS compute, total(exposed_comm_ps) AS comm,"             \
  "  total(exposed_memcpy_ps) AS copies, total(idle_ps) AS idle,"                           \
  "  total(compute_ps + exposed_comm_ps + exposed_memcpy_ps + idle_ps) AS whole"            \
  "  FROM " table " WHERE run = ?1 AND NOT instr(device, 'SparseCore'))"

static const char split_sql[] =
    "WITH overall AS (" SPLIT_OF("xprof_fact_device_time") "),"
    " steps AS (" SPLIT_OF("xprof_fact_step_time") "),"
    " splits AS (SELECT overall.split AS overall, steps.split AS steps,"
    "  abs(steps.idle - overall.idle) >= 0.05 AS differ"
    "  FROM overall, steps WHERE overall.idle IS NOT NULL)"
    " SELECT overall || iif(differ, ' overall', '') FROM splits"
    " UNION ALL SELECT steps || ' within steps' FROM splits WHERE differ"
    " UNION ALL SELECT 'none spent any time on an op' WHERE NOT EXISTS (SELECT 1 FROM splits)";

static const struct {
  const char *label;
  const char *sql;
} headlines[] = {
    {"Step",
     "SELECT duration(median_us) || iif(steps > 1, ' median', '')"
     "  || iif(duration(min_us) = duration(max_us), '',"
     "         printf(' (%s to %s)', duration(min_us), duration(max_us)))"
     "  || printf(', %d %s step%s', steps, iif(origin = 'marker', 'marked', origin),"
     "            iif(steps > 1, 's', ''))"
     "  || iif(pause_us > 0.05 * median_us, ', ' || duration(pause_us) || ' apart on average', '')"
     " FROM xprof_step_summary WHERE run = ?1"},
    {"Devices", split_sql},
    {"Why idle",
     "SELECT group_concat(cause || ' ' || share(percent, 100), ', ')"
     " FROM (SELECT cause, percent FROM xprof_idle_causes WHERE run = ?1 AND percent >= 1"
     "  ORDER BY percent DESC, cause LIMIT 5)"
     " WHERE (SELECT max(idle_ps > 0.01 * (compute_ps + exposed_comm_ps + exposed_memcpy_ps))"
     "  FROM xprof__main_time WHERE run = ?1)"},
    {"Memory",
     "SELECT printf('peak %s%s in allocator %s', size(peak_bytes),"
     "  ' of ' || size(nullif(capacity_bytes, 0)) || ' (' || share(peak_percent, 100) || ')',"
     "  allocator)"
     " FROM xprof_memory_peaks WHERE run = ?1"
     // Pinned host memory is listed too, but is rarely what runs out.
     " ORDER BY allocator LIKE '%host%' OR allocator LIKE '%cpu%', peak_bytes DESC LIMIT 1"},
    {"Warning",
     "SELECT min(message) || iif(count(*) > 1, printf(' (and %d more like it)', count(*) - 1), '')"
     " FROM xprof_diagnostics WHERE run = ?1 AND severity IN ('error', 'warning')"
     " GROUP BY code ORDER BY min(severity), code LIMIT 3"},
};

// A scope that is little more than one of its children says nothing new.
static const char scopes_sql[] =
    "WITH top AS MATERIALIZED (SELECT scope, per_step_us, total_us, total_percent"
    "  FROM xprof_scope_stats WHERE run = ?1 AND scope IS NOT NULL"
    "  ORDER BY total_us DESC, scope LIMIT 100)"
    " SELECT total_percent AS percent, ifnull(per_step_us, total_us) AS time_us, scope FROM top"
    " WHERE NOT EXISTS (SELECT 1 FROM top AS child WHERE child.total_us > 0.9 * top.total_us"
    "  AND instr(child.scope, top.scope || '/') = 1) ORDER BY total_us DESC, scope LIMIT 4";

static const char ops_sql[] =
    "SELECT self_percent AS percent, ifnull(per_step_us, self_us) AS time_us, category,"
    "  op || iif(count(*) OVER (PARTITION BY op) > 1, ifnull(' #' || program_id, ''), '') AS op,"
    "  trim(ifnull(base_name(file) || ':' || line, '')"
    "    || iif(origin = 'hlo', ifnull(' in ' || scope, ''), '')) AS source"
    " FROM (SELECT * FROM xprof_op_stats WHERE run = ?1 ORDER BY self_us DESC, op LIMIT 5)"
    " ORDER BY self_us DESC, op";

// In place of those two, if no device did anything.
static const char events_sql[] =
    "SELECT 100 * total(self_us) / total(total(self_us)) OVER () AS percent,"
    "  total(self_us) AS time_us, name AS event"
    " FROM xprof_event_stats WHERE run = ?1 GROUP BY name ORDER BY time_us DESC, name LIMIT 8";

static const char contents_sql[] =
    "SELECT count(*), count(ifnull(file, scope)) FILTER (WHERE origin = 'hlo'),"
    "  (SELECT count(device) FROM xprof_fact_device_steps WHERE run = ?1)"
    " FROM xprof_fact_executed_ops WHERE run = ?1";

// That the profile lacks some devices is among the warnings already.
static const char findings_sql[] =
    "SELECT ifnull(share(percent, 100), '-'), finding || ' ' || advice, query FROM xprof_findings"
    " WHERE run = ?1 AND (rank <= 3 OR percent IS NULL) AND code <> 'partial_collectives'";

typedef struct Screen {
  Database *database;
  const char *run;
  Output *out;
  size_t width;
} Screen;

// Binding to a fresh statement, without a copy, cannot fail.
static sqlite3_stmt *for_run(const Screen *screen, sqlite3_stmt *rows) {
  if (rows) sqlite3_bind_text(rows, 1, screen->run, -1, SQLITE_STATIC);
  return rows;
}

static sqlite3_stmt *query(const Screen *screen, const char *sql, Error *err) {
  return for_run(screen, database_prepare(screen->database, err, "%s", sql));
}

// A paragraph for each row that has a text; the label stands before the first.
static bool print_paragraphs(const Screen *screen, const char *label, const char *sql, Error *err) {
  const size_t indent = *label ? LABEL_WIDTH : 0;
  sqlite3_stmt *rows = query(screen, sql, err);
  for (; rows && sql_step(rows, err); label = "") {
    const Text text = sql_text(rows, 0);
    if (text.size == 0) continue;
    add_paragraph(&screen->out->text, text_from(label), indent, text, screen->width);
  }
  return sql_finish(rows, err);
}

static bool print_ranking(const Screen *screen, const char *sql, const char *time_heading,
                          const char *columns, Error *err) {
  const RowStyle style = {.format = FORMAT_TABLE, .limit = NO_LIMIT, .width = screen->width};
  sqlite3_stmt *rows = database_prepare(screen->database, err,
                                        "SELECT printf('%%5s', share(percent, 100)) AS share,"
                                        " printf('%%8s', duration(time_us)) AS %Q, %s FROM (%s)",
                                        time_heading, columns, sql);
  RowCount count = {0};
  if (for_run(screen, rows) && print_rows(rows, &style, screen->out, &count, err) &&
      count.printed > 0) {
    buffer_add_char(&screen->out->text, '\n');
  }
  return sql_finish(rows, err);
}

static bool print_rankings(const Screen *screen, Error *err) {
  sqlite3_stmt *contents = query(screen, contents_sql, err);
  const bool has_ops = contents && sql_step(contents, err) && sqlite3_column_int64(contents, 0);
  const bool has_sources = has_ops && sqlite3_column_int64(contents, 1);
  const char *heading = has_ops && sqlite3_column_int64(contents, 2) ? "per step" : "   total";
  if (!sql_finish(contents, err)) return false;
  if (!has_ops) return print_ranking(screen, events_sql, heading, "event", err);
  return print_ranking(screen, scopes_sql, heading, "scope", err) &&
         print_ranking(screen, ops_sql, heading,
                       has_sources ? "op, category, source" : "op, category", err);
}

// A long query breaks before its condition, and so not within a quoted value.
static void add_query(Buffer *out, Text sql, size_t width) {
  const size_t cut = LABEL_WIDTH + sql.size > width ? text_find(sql, " WHERE ") : NOT_FOUND;
  add_paragraph(out, NO_TEXT, LABEL_WIDTH, text_head(sql, cut), width);
  if (cut != NOT_FOUND) add_paragraph(out, NO_TEXT, LABEL_WIDTH, text_skip(sql, cut + 1), width);
}

static bool print_findings(const Screen *screen, Error *err) {
  Buffer *out = &screen->out->text;
  sqlite3_stmt *rows = query(screen, findings_sql, err);
  size_t count = 0;
  for (; rows && sql_step(rows, err); count++) {
    if (count == 0) buffer_add_string(out, "Findings, by the share of device time at stake:\n");
    add_paragraph(out, sql_text(rows, 0), LABEL_WIDTH, sql_text(rows, 1), screen->width);
    add_query(out, sql_text(rows, 2), screen->width);
  }
  buffer_add_string(
      out, count > 0 ? "\nRun a query with xprof-sql query PATH \"SQL\"." : "No findings.");
  buffer_add_string(out, " For more: xprof-sql views\n");
  return sql_finish(rows, err);
}

static bool print_screen(const Screen *screen, Error *err) {
  bool ok = print_paragraphs(screen, "", title_sql, err);
  buffer_add_char(&screen->out->text, '\n');
  for (size_t i = 0; ok && i < COUNT_OF(headlines); i++) {
    ok = print_paragraphs(screen, headlines[i].label, headlines[i].sql, err);
  }
  buffer_add_char(&screen->out->text, '\n');
  return ok && print_rankings(screen, err) && print_findings(screen, err);
}

static bool run(Invocation *call, Error *err) {
  RowStyle style;
  if (!row_style_read(&style, &call->arguments, &call->out, err) ||
      !open_operands(call, NEWEST_RUN, err) || !units_register(call->database.db, err)) {
    return false;
  }
  Screen screen = {.database = &call->database, .out = &call->out, .width = USUAL_WIDTH};
  if (style.width > 0)
    screen.width = (size_t)max_int(NARROWEST, min_int((int64_t)style.width, WIDEST));
  for (size_t i = 0; i < call->database.runs.count; i++) {
    if (i > 0) buffer_add_char(&call->out.text, '\n');
    screen.run = call->database.runs.items[i];
    if (!print_screen(&screen, err)) return false;
  }
  return true;
}

const Command summary_command = {
    .name = "summary",
    .usage = "PATH...",
    .summary = "one screen: steps, top ops, findings",
    .description =
        "Shows a run's devices, step time, where device time goes, peak memory, warnings,\n"
        "the top scopes and ops, and findings ranked by the time at stake. This is what\n"
        "xprof-sql PATH does. Scripts should read the views behind it: step_summary,\n"
        "device_breakdown, idle_causes, memory_peaks, scope_stats, op_stats and findings.",
    .examples = "xprof-sql logs/\nxprof-sql findings logs/ --format json",
    .options = OPTIONS({"width", "N", "fit the screen into N columns, 60 to 120"}, OUTPUT_OPTION,
                       HOST_OPTION, OPEN_OPTIONS),
    .min_operands = 1,
    .run = run,
};
