#include "facts/serving/sightings.h"

#include "base/buffer.h"

enum {
  GROUP_ID,
  ROOT_LEVEL,
  MODEL_ID,
  TASK_SIZE,
  PADDING,
  PADDED_SIZE,
  CONSUMER_ID,
  SHAPE,
  DIMENSIONS,
  ELEMENT_TYPE,
  LAYOUT,
  PROGRAM_ID,
  STAT_COUNT,
};

static const char *const stat_names[STAT_COUNT] = {
    [GROUP_ID] = "group_id",      [ROOT_LEVEL] = "_r",
    [MODEL_ID] = "model_id",      [TASK_SIZE] = "batching_input_task_size",
    [PADDING] = "padding_amount", [PADDED_SIZE] = "batch_size_after_padding",
    [CONSUMER_ID] = "_c",         [SHAPE] = "shape",
    [DIMENSIONS] = "dims",        [ELEMENT_TYPE] = "type",
    [LAYOUT] = "layout",          [PROGRAM_ID] = "program_id",
};

// The start or the end of a transfer that the runtime records as two events.
typedef struct TransferEnd {
  PhaseSpan span;
  int64_t id;
  int64_t group;
  bool is_start;
  size_t order;
} TransferEnd;

typedef struct Reader {
  Sightings *out;
  const Groups *groups;
  const Sign **signs;  // By event type.
  ARRAY(TransferEnd) transfer_ends;
  Buffer text;
} Reader;

Sighting *sighting_of(const Sightings *sightings, int64_t group) {
  const uint32_t index = int_map_get(&sightings->by_group, (uint64_t)group);
  return index == NO_INDEX ? NULL : &sightings->list.items[index];
}

static Sighting *add_sighting(Sightings *sightings, int64_t group) {
  Sighting *known = sighting_of(sightings, group);
  if (known) return known;
  const bool added =
      array_reserve(&sightings->list, 1) &&
      int_map_put(&sightings->by_group, (uint64_t)group, (uint32_t)sightings->list.count) &&
      array_push(&sightings->list, (Sighting){.group = group});
  return added ? array_last(&sightings->list) : NULL;
}

static bool offer(Ranked *known, int rank, int64_t value) {
  if (rank < known->rank) return false;
  *known = (Ranked){value, rank};
  return true;
}

// Keeps one copy of what `reader->text` holds. Absent when out of memory.
static Text keep_text(Reader *reader) {
  Interner *texts = &reader->out->texts;
  const uint32_t index =
      reader->text.failed ? NO_INDEX : interner_add(texts, buffer_text(&reader->text));
  return index == NO_INDEX ? NO_TEXT : texts->keys.items[index];
}

static bool note_model(Reader *reader, Sighting *seen, int rank, const Stat *model) {
  if (rank == 0 || rank < seen->model_rank || model->kind == STAT_ABSENT) return true;
  buffer_clear(&reader->text);
  if (stat_is_integer(model)) buffer_add_int(&reader->text, model->integer);
  buffer_add(&reader->text, stat_text(model));
  seen->model_rank = rank;
  seen->model = reader->text.size > 0 ? keep_text(reader) : NO_TEXT;
  return seen->model.data || (reader->text.size == 0 && !reader->text.failed);
}

// "Linearize f32[8,128] {1,0}"
static bool note_tensor(Reader *reader, Sighting *seen, const Scan *scan) {
  const Stat *stats = scan->stats;
  Buffer *text = &reader->text;
  buffer_clear(text);
  buffer_add(text, scan->line->plane->types[scan->event.type].name);
  buffer_add_char(text, ' ');
  const size_t before_shape = text->size;
  if (stats[SHAPE].kind != STAT_ABSENT) {
    buffer_add(text, stat_text(&stats[SHAPE]));
  } else if (stats[DIMENSIONS].kind != STAT_ABSENT) {
    const Text type = stat_text(&stats[ELEMENT_TYPE]);
    for (size_t i = 0; i < type.size; i++) {
      const char c = type.data[i];
      buffer_add_char(text, (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c));
    }
    buffer_add(text, stat_text(&stats[DIMENSIONS]));
  }
  seen->has_unknown_tensor |= text->size == before_shape || stats[LAYOUT].kind == STAT_ABSENT;
  seen->tensors_ps += scan->event.duration_ps;
  buffer_add_char(text, ' ');
  buffer_add(text, stat_text(&stats[LAYOUT]));
  const Text kept = keep_text(reader);
  return kept.data && array_push(&seen->tensors, kept);
}

static void note_batching(Sighting *seen, const Sign *sign, const Scan *scan) {
  const Stat *stats = scan->stats;
  const int64_t start_ps = scan->event.start_ps;
  if (sign->meaning == MEANS_BATCH) {
    if (offer(&seen->batch_start_ps, sign->rank, start_ps)) {
      seen->batch_end_ps = start_ps + scan->event.duration_ps;
    }
  } else if (sign->meaning == MEANS_SCHEDULE) {
    offer(&seen->schedule_ps, sign->rank, start_ps);
    if (stats[TASK_SIZE].kind != STAT_ABSENT) {
      offer(&seen->size, sign->rank, stat_signed(&stats[TASK_SIZE]));
    }
  } else {
    offer(&seen->concat_ps, sign->rank, start_ps);
    if (stats[PADDING].kind != STAT_ABSENT && stats[PADDED_SIZE].kind != STAT_ABSENT &&
        offer(&seen->padding, sign->rank, stat_signed(&stats[PADDING]))) {
      seen->padded_size = stat_signed(&stats[PADDED_SIZE]);
    }
  }
}

static bool note_sign(Reader *reader, Sighting *seen, const Sign *sign, const Scan *scan) {
  const int64_t start_ps = scan->event.start_ps;
  const PhaseSpan span = {start_ps, start_ps + scan->event.duration_ps, (RequestPhase)sign->rank};
  switch (sign->meaning) {
    case MEANS_REQUEST:
      seen->request_kinds |= 1U << sign->rank;
      return note_model(reader, seen, sign->model_rank, &scan->stats[MODEL_ID]);
    case MEANS_BATCH:
    case MEANS_SCHEDULE:
    case MEANS_CONCAT:
      note_batching(seen, sign, scan);
      return true;
    case MEANS_EXECUTE:
      offer(&seen->execute_ps, sign->rank, start_ps);
      return true;
    case MEANS_ENQUEUE:
      offer(&seen->enqueue_ps, sign->rank,
            seen->enqueue_ps.rank ? min_int(seen->enqueue_ps.value, start_ps) : start_ps);
      return true;
    case MEANS_COMPLETE:
      offer(&seen->complete_ps, sign->rank, start_ps);
      return true;
    case MEANS_TRANSFER:
      return array_push(&seen->spans, span);
    case MEANS_TRANSFER_START:
    case MEANS_TRANSFER_END:
      return scan->stats[CONSUMER_ID].kind == STAT_ABSENT ||
             array_push(
                 &reader->transfer_ends,
                 (TransferEnd){span, stat_signed(&scan->stats[CONSUMER_ID]), seen->group,
                               sign->meaning == MEANS_TRANSFER_START, reader->transfer_ends.count});
    case MEANS_TENSOR:
      return note_tensor(reader, seen, scan);
    default:
      return true;
  }
}

static bool note_host_event(Reader *reader, const Scan *scan, int64_t group) {
  const Event *event = &scan->event;
  const Sign *sign = reader->signs[event->type];
  if (sign->meaning == MEANS_REQUEST && sign->rank > (int)reader->out->request_kind) {
    reader->out->request_kind = (RequestKind)sign->rank;
  }
  if (group == NO_GROUP) return true;
  Sighting *seen = add_sighting(reader->out, group);
  if (!seen) return false;
  seen->start_ps = seen->start_ps ? min_int(seen->start_ps, event->start_ps) : event->start_ps;
  seen->end_ps = max_int(seen->end_ps, event->start_ps + event->duration_ps);

  // The level that preprocessing gives a batch replaces any other.
  const int64_t level = sign->meaning == MEANS_BATCH ? 0 : stat_signed(&scan->stats[ROOT_LEVEL]);
  if (level == -1 || (level == 1 && sign->meaning == MEANS_SERVER_REQUEST)) {
    seen->request_kinds |= 1U << REQUEST_BY_USER;
    if (!note_model(reader, seen, USER_MODEL_RANK, &scan->stats[MODEL_ID])) return false;
  }
  return note_sign(reader, seen, sign, scan);
}

static bool note_module(Reader *reader, const Scan *scan, int64_t group) {
  Sighting *seen = group == NO_GROUP ? NULL : sighting_of(reader->out, group);
  if (!seen) return true;
  const Event *event = &scan->event;
  const EventType *type = &scan->line->plane->types[event->type];
  Stat stat = scan->stats[PROGRAM_ID];
  if (stat.kind == STAT_ABSENT) stat = stat_find(scan->line->plane, type->stats, "program_id");
  uint64_t program = (uint64_t)stat_integer(&stat);
  const bool has_program = stat.kind != STAT_ABSENT || program_id_in_name(type->name, &program);
  const PhaseSpan span = {event->start_ps, event->start_ps + event->duration_ps, PHASE_DEVICE};
  return array_push(&seen->spans, span) && (!has_program || array_push(&seen->programs, program));
}

// Reads the lines with that name, or all if it is NULL.
static bool read_lines(Reader *reader, const Plane *plane, const char *name,
                       bool (*note)(Reader *, const Scan *, int64_t group), Error *err) {
  StatPicker picker = {0};
  Scan scan = {0};
  bool ok = stat_picker_init(&picker, plane, stat_names, STAT_COUNT, err);
  for (size_t i = 0; ok && !scan.failed && i < plane->line_count; i++) {
    if (name && !text_is(plane->lines[i].name, name)) continue;
    GroupCursor cursor = group_cursor(reader->groups, &plane->lines[i]);
    scan_line(&scan, &plane->lines[i], &picker, err);
    while (ok && scan_next(&scan)) {
      ok = note(reader, &scan, event_group(&cursor, &scan.event, &scan.stats[GROUP_ID])) ||
           fail_no_memory(err);
    }
  }
  stat_picker_free(&picker);
  return scan_finish(&scan) && ok;
}

static int compare_transfer_ends(const void *left, const void *right) {
  const TransferEnd *a = left;
  const TransferEnd *b = right;
  if (a->span.phase != b->span.phase) return COMPARE(a->span.phase, b->span.phase);
  if (a->id != b->id) return COMPARE(a->id, b->id);
  return a->is_start != b->is_start ? COMPARE(b->is_start, a->is_start)
                                    : COMPARE(a->order, b->order);
}

// The last start with an id pairs with the last end that comes after it.
static bool pair_transfers(Reader *reader) {
  array_sort(&reader->transfer_ends, compare_transfer_ends);
  const TransferEnd *ends = reader->transfer_ends.items;
  const size_t count = reader->transfer_ends.count;
  for (size_t first = 0, next = 0; first < count; first = next) {
    const TransferEnd *start = NULL;
    const TransferEnd *end = NULL;
    for (; next < count && ends[next].id == ends[first].id &&
           ends[next].span.phase == ends[first].span.phase;
         next++) {
      if (ends[next].is_start) {
        start = &ends[next];
      } else if (start && start->span.start_ps < ends[next].span.start_ps) {
        end = &ends[next];
      }
    }
    Sighting *seen = end ? sighting_of(reader->out, start->group) : NULL;
    if (seen && !array_push(&seen->spans,
                            (PhaseSpan){start->span.start_ps, end->span.end_ps, end->span.phase})) {
      return false;
    }
  }
  return true;
}

static bool read_planes(Reader *reader, const Plane *host, Error *err) {
  const Profile *profile = reader->groups->profile;
  bool ok = read_lines(reader, host, NULL, note_host_event, err) &&
            (pair_transfers(reader) || fail_no_memory(err));
  for (size_t i = 0; ok && i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    ok = plane->kind != PLANE_TPU || read_lines(reader, plane, "XLA Modules", note_module, err);
  }
  return ok;
}

bool sightings_read(Sightings *sightings, const Groups *groups, Error *err) {
  const Plane *host = profile_plane(groups->profile, "/host:CPU");
  if (!host || !groups->any) return true;
  Reader reader = {sightings, groups, alloc_zeroed(host->type_count, sizeof(Sign *))};
  if (!reader.signs) return fail_no_memory(err);
  const bool may_have_user_roots =
      groups->computed ? groups->has_user_roots : plane_has_stat_name(host, "_r");
  const bool may_serve = find_signs(host, reader.signs) || may_have_user_roots;
  const bool ok = !may_serve || read_planes(&reader, host, err);
  free((void *)reader.signs);
  array_free(&reader.transfer_ends);
  buffer_free(&reader.text);
  return ok;
}

void sightings_free(Sightings *sightings) {
  for (size_t i = 0; i < sightings->list.count; i++) {
    array_free(&sightings->list.items[i].spans);
    array_free(&sightings->list.items[i].tensors);
    array_free(&sightings->list.items[i].programs);
  }
  array_free(&sightings->list);
  int_map_free(&sightings->by_group);
  interner_free(&sightings->texts);
}
