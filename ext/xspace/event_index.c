#include "base/number.h"
#include "base/parallel.h"
#include "xspace/line_indexes.h"
#include "xspace/spans.h"

struct LineIndexes *line_indexes_new(void) {
  return calloc(1, sizeof(struct LineIndexes));
}

void line_indexes_free(struct LineIndexes *indexes) {
  if (!indexes) return;
  free(indexes->offsets);
  free(indexes->times);
  nesting_free(&indexes->nesting);
  free(indexes->children.starts);
  free(indexes->children.events);
  free(indexes);
}

static bool visit_pieces(const Line *line, Task visit, Error *err) {
  Pieces pieces = {0};
  const bool ok =
      line_split(line, &pieces, err) && parallel_for(pieces.count, visit, pieces.items, err);
  array_free(&pieces);
  return ok;
}

static bool note_offsets(void *pieces, size_t index, Error *err) {
  const Piece piece = ((const Piece *)pieces)[index];
  const Line *line = piece.line;
  Scan scan = {0};
  for (uint32_t chunk = piece.first_chunk; !scan.failed && chunk < piece.end_chunk; chunk++) {
    for (scan_piece(&scan, (Piece){line, chunk, chunk + 1}, NULL, err); scan_next(&scan);) {
      line->indexes->offsets[scan.event.index] =
          (uint16_t)(scan.event.offset - line->chunks[chunk].offset);
    }
  }
  return scan_finish(&scan);
}

static bool build_offsets(void *context, Error *err) {
  const Line *line = context;
  struct LineIndexes *indexes = line->indexes;
  if (!indexes->offsets) indexes->offsets = alloc_zeroed(line->event_count, sizeof(uint16_t));
  return indexes->offsets ? visit_pieces(line, note_offsets, err) : fail_no_memory(err);
}

static const uint16_t *offsets_of(const Line *line, Error *err) {
  struct LineIndexes *indexes = line->indexes;
  return lazy_run(&indexes->offsets_built, build_offsets, (void *)line, err) ? indexes->offsets
                                                                             : NULL;
}

// The last chunk that starts at or before both the offset and the event index.
static const Chunk *find_chunk(const Line *line, uint64_t offset, uint32_t index) {
  uint32_t low = 0;
  for (uint32_t high = line->chunk_count; high - low > 1;) {
    const uint32_t middle = low + (high - low) / 2;
    const Chunk *chunk = &line->chunks[middle];
    *(chunk->offset <= offset && chunk->first_event <= index ? &low : &high) = middle;
  }
  return &line->chunks[low];
}

bool line_event_offset(const Line *line, uint32_t index, uint64_t *offset, Error *err) {
  const uint16_t *offsets = offsets_of(line, err);
  if (offsets) *offset = find_chunk(line, UINT64_MAX, index)->offset + offsets[index];
  return offsets;
}

bool line_event_index(const Line *line, uint64_t offset, uint32_t *index, Error *err) {
  *index = NO_INDEX;
  if (line->chunk_count == 0) return true;
  const uint16_t *offsets = offsets_of(line, err);
  if (!offsets) return false;
  const Chunk *chunk = find_chunk(line, offset, UINT32_MAX);
  uint32_t low = chunk->first_event;
  for (uint32_t high = chunk[1].first_event; high - low > 1;) {
    const uint32_t middle = low + (high - low) / 2;
    *(chunk->offset + offsets[middle] <= offset ? &low : &high) = middle;
  }
  if (chunk->offset + offsets[low] == offset) *index = low;
  return true;
}

bool scan_event_at(Scan *scan, uint32_t index) {
  if (index != scan->next_index || scan->rest.start >= scan->rest.end) {
    uint64_t offset = 0;
    if (!line_event_offset(scan->line, index, &offset, scan->err)) {
      scan->failed = true;
      return false;
    }
    scan_seek(scan, offset, index);
  }
  return scan_next(scan);
}

static ChunkTimes times_of(Scan *scan, Spans *spans) {
  ChunkTimes times = {INT64_MAX, INT64_MIN, INT64_MAX, INT64_MIN};
  while (spans_next(spans, scan)) {
    for (const Brief *event = spans->items; event < spans->items + spans->count; event++) {
      times.first_start_ps = min_int(times.first_start_ps, event->start_ps);
      times.last_start_ps = max_int(times.last_start_ps, event->start_ps);
      times.first_end_ps = min_int(times.first_end_ps, event->start_ps + event->duration_ps);
      times.last_end_ps = max_int(times.last_end_ps, event->start_ps + event->duration_ps);
    }
  }
  return times;
}

static bool note_times(void *pieces, size_t index, Error *err) {
  const Piece piece = ((const Piece *)pieces)[index];
  Spans *spans = spans_new();
  if (!spans) return fail_no_memory(err);
  Scan scan = {0};
  for (uint32_t chunk = piece.first_chunk; !scan.failed && chunk < piece.end_chunk; chunk++) {
    scan_piece(&scan, (Piece){piece.line, chunk, chunk + 1}, NULL, err);
    piece.line->indexes->times[chunk] = times_of(&scan, spans);
  }
  spans_free(spans);
  return scan_finish(&scan);
}

static bool build_times(void *context, Error *err) {
  const Line *line = context;
  struct LineIndexes *indexes = line->indexes;
  if (!indexes->times) indexes->times = alloc_zeroed(line->chunk_count, sizeof(ChunkTimes));
  return indexes->times ? visit_pieces(line, note_times, err) : fail_no_memory(err);
}

const ChunkTimes *line_chunk_times(const Line *line, Error *err) {
  struct LineIndexes *indexes = line->indexes;
  return lazy_run(&indexes->times_built, build_times, (void *)line, err) ? indexes->times : NULL;
}
