#include "tables/raw/stat_value.h"

Value stat_value(const Stat *stat) {
  switch (stat->kind) {
    case STAT_REAL:
      return real_value(stat->real);
    case STAT_INT:
    case STAT_UINT:
      return (Value){.type = VALUE_INTEGER, .integer = stat->integer};
    case STAT_TEXT:
      return (Value){.type = VALUE_TEXT, .text = stat->text};
    case STAT_BYTES:
      return (Value){.type = VALUE_BLOB, .text = stat->text};
    default:
      return (Value){0};
  }
}

static void add_json_real(Buffer *out, double real) {
  if (!isfinite(real)) {
    buffer_add_string(out, isnan(real) ? "\"NaN\"" : real > 0 ? "\"Infinity\"" : "\"-Infinity\"");
    return;
  }
  const size_t start = out->size;
  buffer_add_real(out, real, 0);
  // Without a point it would read back as an integer.
  if (!out->failed && !strpbrk(out->data + start, ".e")) buffer_add_string(out, ".0");
}

void add_stat_json(Buffer *out, const Stat *stat) {
  if (stat_is_integer(stat)) {
    buffer_add_int(out, stat->integer);
  } else if (stat->kind == STAT_REAL) {
    add_json_real(out, stat->real);
  } else if (stat->kind == STAT_TEXT) {
    buffer_add_json(out, stat->text);
  } else if (stat->kind == STAT_BYTES) {
    buffer_add_char(out, '"');
    buffer_add_hex(out, stat->text);
    buffer_add_char(out, '"');
  } else {
    buffer_add_string(out, "null");
  }
}

static bool merge(StatMerger *merger, const Plane *plane, StatList *list) {
  for (struct NamedStat next; stat_next(plane, list, &next.name, &next.stat);) {
    uint32_t *position = &merger->positions.items[next.name];
    if (*position) {
      merger->stats.items[*position - 1] = next;
    } else if (array_push(&merger->stats, next)) {
      *position = (uint32_t)merger->stats.count;
    } else {
      return false;
    }
  }
  return true;
}

bool event_stats_merge(Scan *scan, StatMerger *merger) {
  const Plane *plane = scan->line->plane;
  while (merger->positions.count < plane->stat_name_count) {
    if (!array_push(&merger->positions, 0)) return fail_no_memory(scan->err);
  }
  StatList inherited = plane->types[scan->event.type].stats;
  StatList own = scan->event.stats;
  merger->stats.count = 0;
  const bool merged = merge(merger, plane, &inherited) && merge(merger, plane, &own);
  for (size_t i = 0; i < merger->stats.count; i++) {
    merger->positions.items[merger->stats.items[i].name] = 0;
  }
  return merged ? scan_stats_ended(scan, own) : fail_no_memory(scan->err);
}

bool event_stats_json(Scan *scan, StatMerger *merger, Buffer *out) {
  if (!event_stats_merge(scan, merger)) return false;
  buffer_add_char(out, '{');
  for (size_t i = 0; i < merger->stats.count; i++) {
    const struct NamedStat *entry = &merger->stats.items[i];
    if (i) buffer_add_char(out, ',');
    buffer_add_json(out, scan->line->plane->stat_names[entry->name]);
    buffer_add_char(out, ':');
    add_stat_json(out, &entry->stat);
  }
  buffer_add_char(out, '}');
  return true;
}

void stat_merger_free(StatMerger *merger) {
  array_free(&merger->stats);
  array_free(&merger->positions);
}
