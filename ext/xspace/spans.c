#include "xspace/spans.h"

// Briefs pay only in a run. Where there is none, so many events are scanned before the next try.
enum { SHORTEST_RUN = 2, EVENTS_BETWEEN_TRIES = 16 };

Spans *spans_new(void) {
  Spans *spans = malloc(sizeof *spans);
  if (!spans) return NULL;
  spans->layouts = layouts_new(NULL);
  if (spans->layouts) return spans;
  free(spans);
  return NULL;
}

void spans_free(Spans *spans) {
  if (spans) free(spans->layouts);
  free(spans);
}

bool spans_next(Spans *spans, Scan *scan) {
  spans->count = scan_briefs(scan, spans->layouts, spans->items);
  if (spans->count >= SHORTEST_RUN) return true;
  while (spans->count < EVENTS_BETWEEN_TRIES && scan_next(scan)) {
    const Event *event = &scan->event;
    Brief *span = &spans->items[spans->count++];
    span->start_ps = event->start_ps;
    span->duration_ps = event->duration_ps;
    span->type = event->type;
    span->present = event->occurrences != NO_INT;
    span->stats[0] = event->occurrences;
  }
  return spans->count > 0 && !scan->failed;
}
