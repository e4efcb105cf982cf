#include "base/number.h"
#include "base/parallel.h"
#include "xspace/line_indexes.h"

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

typedef struct ChunkPass {
  Pieces pieces;
  void (*visit)(Scan *scan, uint32_t chunk);
} ChunkPass;

static bool visit_piece(void *context, size_t index, Error *err) {
  const ChunkPass *pass = context;
  const Piece piece = pass->pieces.items[index];
  Scan scan = {0};
  for (uint32_t chunk = piece.first_chunk; !scan.failed && chunk < piece.end_chunk; chunk++) {
    scan_piece(&scan, (Piece){piece.line, chunk, chunk + 1}, NULL, err);
    pass->visit(&scan, chunk);
  }
  return scan_finish(&scan);
}

static bool visit_chunks(const Line *line, void (*visit)(Scan *, uint32_t), Error *err) {
  ChunkPass pass = {.visit = visit};
  const bool ok = line_split(line, &pass.pieces, err) &&
                  parallel_for(pass.pieces.count, visit_piece, &pass, err);
  array_free(&pass.pieces);
  return ok;
}

static void note_offsets(Scan *scan, uint32_t chunk) {
  const Line *line = scan->line;
  while (scan_next(scan)) {
    line->indexes->offsets[scan->event.index] =
        (uint16_t)(scan->event.offset - line->chunks[chunk].offset);
  }
}

static bool build_offsets(void *context, Error *err) {
  const Line *line = context;
  struct LineIndexes *indexes = line->indexes;
  if (!indexes->offsets) indexes->offsets = alloc_zeroed(line->event_count, sizeof(uint16_t));
  return indexes->offsets ? visit_chunks(line, note_offsets, err) : fail_no_memory(err);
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

static void note_times(Scan *scan, uint32_t chunk) {
  ChunkTimes times = {INT64_MAX, INT64_MIN, INT64_MAX, INT64_MIN};
  while (scan_next(scan)) {
    const Event *event = &scan->event;
    times.first_start_ps = min_int(times.first_start_ps, event->start_ps);
    times.last_start_ps = max_int(times.last_start_ps, event->start_ps);
    times.first_end_ps = min_int(times.first_end_ps, event->start_ps + event->duration_ps);
    times.last_end_ps = max_int(times.last_end_ps, event->start_ps + event->duration_ps);
  }
  scan->line->indexes->times[chunk] = times;
}

static bool build_times(void *context, Error *err) {
  const Line *line = context;
  struct LineIndexes *indexes = line->indexes;
  if (!indexes->times) indexes->times = alloc_zeroed(line->chunk_count, sizeof(ChunkTimes));
  return indexes->times ? visit_chunks(line, note_times, err) : fail_no_memory(err);
}

const ChunkTimes *line_chunk_times(const Line *line, Error *err) {
  struct LineIndexes *indexes = line->indexes;
  return lazy_run(&indexes->times_built, build_times, (void *)line, err) ? indexes->times : NULL;
}
