// `xplane-totals FILE` prints a profile's counts and sums as JSON, using none of the extension.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/xplane_lookup.h"

typedef struct StatTotals {
  int64_t count, name_bytes, low_bits, value_bytes;
  double reals;
} StatTotals;

typedef struct Totals {
  int64_t lines, timestamp_ns, events, name_bytes, start_low_bits, duration_ps;
  StatTotals own, inherited, of_planes;
} Totals;

// Ids and times are too large to add up whole.
static int64_t low_bits(int64_t value) { return value & INT32_MAX; }

static void add_stats(StatTotals *totals, const Xplane__Plane *plane, Xplane__Stat *const *stats,
                      size_t count) {
  for (size_t i = 0; i < count; i++) {
    const Xplane__Stat *stat = stats[i];
    const char *string = xplane_stat_string(plane, stat);
    totals->count++;
    totals->name_bytes += strlen(xplane_stat_name(plane, stat->metadata_id));
    if (string)
      totals->value_bytes += strlen(string);
    else if (stat->value_case == XPLANE__STAT__VALUE_BYTES_VALUE)
      totals->value_bytes += stat->bytes_value.len;
    else if (stat->value_case == XPLANE__STAT__VALUE_DOUBLE_VALUE)
      totals->reals += stat->double_value;
    else
      totals->low_bits += low_bits(stat->int64_value);
  }
}

static void add_line(Totals *totals, const Xplane__Plane *plane, const Xplane__Line *line) {
  totals->lines++;
  totals->timestamp_ns += line->timestamp_ns;
  for (size_t i = 0; i < line->n_events; i++) {
    const Xplane__Event *event = line->events[i];
    const Xplane__EventMetadata *type = xplane_event_type(plane, event->metadata_id);
    const int64_t offset = event->data_case == XPLANE__EVENT__DATA_OFFSET_PS ? event->offset_ps : 0;
    totals->events++;
    totals->name_bytes += strlen(type->name);
    totals->start_low_bits += low_bits(line->timestamp_ns * 1000 + offset);
    totals->duration_ps += event->duration_ps;
    add_stats(&totals->own, plane, event->stats, event->n_stats);
    add_stats(&totals->inherited, plane, type->stats, type->n_stats);
  }
}

static void print_stats(const char *origin, StatTotals totals) {
  printf(", \"%s\": [%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ", %.17g]", origin,
         totals.count, totals.name_bytes, totals.low_bits, totals.value_bytes, totals.reals);
}

static void print_totals(const Xplane__Space *space) {
  Totals totals = {0};
  for (size_t i = 0; i < space->n_planes; i++) {
    const Xplane__Plane *plane = space->planes[i];
    add_stats(&totals.of_planes, plane, plane->stats, plane->n_stats);
    for (size_t j = 0; j < plane->n_lines; j++) add_line(&totals, plane, plane->lines[j]);
  }
  printf("{\"planes\": %zu, \"lines\": [%" PRId64 ", %" PRId64 "]", space->n_planes, totals.lines,
         totals.timestamp_ns);
  printf(", \"events\": [%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "]", totals.events,
         totals.name_bytes, totals.start_low_bits, totals.duration_ps);
  print_stats("event", totals.own);
  print_stats("metadata", totals.inherited);
  print_stats("plane", totals.of_planes);
  puts("}");
}

static Xplane__Space *read_space(FILE *file) {
  const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
  uint8_t *bytes = size > 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc(size) : NULL;
  Xplane__Space *space = NULL;
  if (bytes && fread(bytes, size, 1, file) == 1) space = xplane__space__unpack(NULL, size, bytes);
  free(bytes);
  return space;
}

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file) return EXIT_FAILURE;
  Xplane__Space *space = read_space(file);
  (void)fclose(file);
  if (!space) return EXIT_FAILURE;
  print_totals(space);
  xplane__space__free_unpacked(space, NULL);
  return EXIT_SUCCESS;
}
