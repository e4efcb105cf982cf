#include "base/buffer.h"
#include "base/interrupt.h"
#include "facts/serving/sightings.h"
#include "xspace/fact.h"

typedef struct Boundary {
  int64_t time_ps;
  RequestPhase phase;
  int change;
} Boundary;

typedef struct Builder {
  Serving *out;
  const Groups *groups;
  Sightings seen;
  ARRAY(const Sighting *) family;  // The current request, then its children by id.
  ARRAY(Boundary) boundaries;
  IntMap batch_index;
  IntMap batches_with_requests;
  Buffer text;
  Interner kept;  // Of the texts in `out`, so that each is there once.
} Builder;

static bool keep(Builder *builder, Text *text) {
  if (!text->data) return true;
  uint32_t index = interner_find(&builder->kept, *text);
  if (index == NO_INDEX && arena_keep(&builder->out->arena, text)) {
    index = interner_borrow(&builder->kept, *text);
  }
  if (index != NO_INDEX) *text = builder->kept.keys.items[index];
  return index != NO_INDEX;
}

static int compare_texts(const void *left, const void *right) {
  return text_compare(*(const Text *)left, *(const Text *)right);
}

static bool describe_tensors(Builder *builder, Sighting *seen, TensorUse *use) {
  *use = (TensorUse){NO_TEXT, NO_INT};
  if (seen->tensors.count == 0 || seen->has_unknown_tensor) return true;
  array_sort(&seen->tensors, compare_texts);
  buffer_clear(&builder->text);
  for (size_t i = 0; i < seen->tensors.count; i++) {
    if (i > 0) buffer_add_char(&builder->text, '\n');
    buffer_add(&builder->text, seen->tensors.items[i]);
  }
  *use = (TensorUse){buffer_text(&builder->text), seen->tensors_ps};
  return !builder->text.failed && keep(builder, &use->pattern);
}

// A span that would end before it starts is empty.
static bool add_span(Builder *builder, RequestPhase phase, int64_t start_ps, int64_t end_ps) {
  return array_push(&builder->boundaries, (Boundary){start_ps, phase, 1}) &&
         array_push(&builder->boundaries, (Boundary){max_int(start_ps, end_ps), phase, -1});
}

static bool add_spans(Builder *builder, const PhaseSpans *spans) {
  for (size_t i = 0; i < spans->count; i++) {
    const PhaseSpan *span = &spans->items[i];
    if (!add_span(builder, span->phase, span->start_ps, span->end_ps)) return false;
  }
  return true;
}

static int compare_boundaries(const void *left, const void *right) {
  return COMPARE(((const Boundary *)left)->time_ps, ((const Boundary *)right)->time_ps);
}

// Gives each instant between the first span and the last to one phase, and forgets the spans.
static void divide_time(Builder *builder, int64_t *phase_ps) {
  array_sort(&builder->boundaries, compare_boundaries);
  const Boundary *boundaries = builder->boundaries.items;
  int64_t open[PHASE_COUNT] = {0};
  for (size_t i = 0; i + 1 < builder->boundaries.count; i++) {
    open[boundaries[i].phase] += boundaries[i].change;
    int phase = PHASE_COUNT - 1;
    while (phase > PHASE_IDLE && open[phase] <= 0) phase--;
    phase_ps[phase] += boundaries[i + 1].time_ps - boundaries[i].time_ps;
  }
  builder->boundaries.count = 0;
}

static void take_earlier(int64_t *known_ps, Ranked time) {
  if (time.rank && (*known_ps == NO_INT || time.value < *known_ps)) *known_ps = time.value;
}

// The host's phases lie between moments that the request's events, or its batches', mark.
static bool add_request_spans(Builder *builder, const Request *request) {
  int64_t schedule_ps = NO_INT;
  int64_t concat_ps = NO_INT;
  int64_t execute_ps = NO_INT;
  int64_t complete_ps = NO_INT;
  int64_t device_end_ps = NO_INT;
  bool ok = true;
  for (size_t i = 0; ok && i < builder->family.count; i++) {
    const Sighting *seen = builder->family.items[i];
    take_earlier(&schedule_ps, seen->schedule_ps);
    take_earlier(&concat_ps, seen->concat_ps);
    take_earlier(&execute_ps, seen->execute_ps);
    if (seen->complete_ps.rank) complete_ps = max_int(complete_ps, seen->complete_ps.value);
    for (size_t n = 0; n < seen->spans.count; n++) {
      const PhaseSpan *span = &seen->spans.items[n];
      if (span->phase == PHASE_DEVICE) device_end_ps = max_int(device_end_ps, span->end_ps);
    }
    ok = add_spans(builder, &seen->spans) &&
         (!seen->execute_ps.rank || !seen->enqueue_ps.rank ||
          add_span(builder, PHASE_RUNTIME, seen->execute_ps.value, seen->enqueue_ps.value));
  }
  if (complete_ps == NO_INT) complete_ps = device_end_ps;
  const int64_t end_ps = request->start_ps + request->duration_ps;
  return ok &&
         (execute_ps == NO_INT ||
          add_span(builder, PHASE_PREPROCESS, request->start_ps, execute_ps)) &&
         (complete_ps == NO_INT || add_span(builder, PHASE_POSTPROCESS, complete_ps, end_ps)) &&
         (schedule_ps == NO_INT || concat_ps == NO_INT ||
          add_span(builder, PHASE_BATCH_FORMATION, schedule_ps, concat_ps));
}

static bool add_programs(Serving *out, const Sighting *seen) {
  IntMap known = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < seen->programs.count; i++) {
    const uint64_t id = seen->programs.items[i];
    if (int_map_get(&known, id) != NO_INDEX) continue;
    ok =
        array_push(&out->programs, (BatchProgram){seen->group, (int64_t)known.count, {id, true}}) &&
        int_map_put(&known, id, 0);
  }
  int_map_free(&known);
  return ok;
}

static bool add_batch(Builder *builder, Sighting *seen) {
  int64_t phase_ps[PHASE_COUNT] = {0};
  if (!add_spans(builder, &seen->spans)) return false;
  divide_time(builder, phase_ps);
  Batch batch = {
      .id = seen->group,
      .start_ps = seen->batch_start_ps.value,
      .duration_ps = seen->batch_end_ps - seen->batch_start_ps.value,
      .padding = seen->padding.value,
      .padded_size = seen->padded_size,
      .device_ps = phase_ps[PHASE_DEVICE],
  };
  Serving *out = builder->out;
  return describe_tensors(builder, seen, &batch.tensors) && add_programs(out, seen) &&
         int_map_put(&builder->batch_index, (uint64_t)batch.id, (uint32_t)out->batches.count) &&
         array_push(&out->batches, batch);
}

static bool is_kind(const Sighting *seen, RequestKind kind) {
  return !seen->batch_start_ps.rank && (seen->request_kinds & 1U << kind);
}

// A request that names no model may have that of its batches. Absent if it is unknown.
static Text find_model(const Builder *builder) {
  const Sighting *const *family = builder->family.items;
  const RequestKind kind = builder->seen.request_kind;
  const bool is_usual = is_kind(family[0], kind);
  if (is_usual ? kind != REQUEST_BATCHING : family[0]->model_rank > 0) return family[0]->model;
  Text model = NO_TEXT;
  for (size_t i = 1; i < builder->family.count; i++) {
    if (!model.data) {
      model = family[i]->model;
    } else if (!is_usual && !text_equal(model, family[i]->model)) {
      return NO_TEXT;
    }
  }
  return model;
}

// The batch with the lowest id sets the request's delay, and the request with the lowest id the
// batch's model.
static bool join_batches(Builder *builder, Request *request) {
  bool is_first = true;
  for (size_t i = 1; i < builder->family.count; i++) {
    const uint64_t id = (uint64_t)builder->family.items[i]->group;
    const uint32_t index = int_map_get(&builder->batch_index, id);
    if (index == NO_INDEX) continue;
    Batch *batch = &builder->out->batches.items[index];
    const int64_t delay_ps = batch->start_ps - request->start_ps;
    if (is_first) {
      request->delay_ps = delay_ps;
      request->duration_ps = max_int(request->duration_ps, delay_ps + batch->duration_ps);
      is_first = false;
    }
    const bool is_new = int_map_get(&builder->batches_with_requests, id) == NO_INDEX;
    batch->delay_ps = is_new ? delay_ps : max_int(batch->delay_ps, delay_ps);
    if (is_new) batch->model = request->model;
    if (!int_map_put(&builder->batches_with_requests, id, 0) ||
        !array_push(&builder->out->members, (BatchMember){batch->id, request->id})) {
      return false;
    }
  }
  return true;
}

static bool add_request(Builder *builder, Sighting *seen) {
  Request request = {
      .id = seen->group,
      .model = find_model(builder),
      .start_ps = seen->start_ps,
      .duration_ps = seen->end_ps - seen->start_ps,
      .size = seen->size.value,
  };
  if (!keep(builder, &request.model) || !join_batches(builder, &request)) return false;
  if (request.duration_ps == 0) return true;
  if (!add_request_spans(builder, &request)) return false;
  divide_time(builder, request.phase_ps);
  return describe_tensors(builder, seen, &request.tensors) &&
         array_push(&builder->out->requests, request);
}

// `link` is where to go on from in the groups' links.
static bool gather_family(Builder *builder, const Sighting *request, size_t *link) {
  const Groups *groups = builder->groups;
  builder->family.count = 0;
  bool ok = array_push(&builder->family, request);
  for (; ok && *link < groups->links.count && groups->links.items[*link].parent <= request->group;
       ++*link) {
    const GroupLink *next = &groups->links.items[*link];
    const Sighting *child = sighting_of(&builder->seen, next->child);
    if (next->parent == request->group && child) ok = array_push(&builder->family, child);
  }
  return ok;
}

static int compare_sightings(const void *left, const void *right) {
  return COMPARE((*(Sighting *const *)left)->group, (*(Sighting *const *)right)->group);
}

static bool add_all(Builder *builder, Sighting **by_id, size_t count, Error *err) {
  // Without links between groups, as in a file that was grouped already, XProf finds no batch.
  for (size_t i = 0; builder->groups->computed && i < count; i++) {
    if (by_id[i]->batch_start_ps.rank && !add_batch(builder, by_id[i])) return fail_no_memory(err);
  }
  for (size_t i = 0, link = 0; i < count; i++) {
    if (!is_kind(by_id[i], builder->seen.request_kind) && !is_kind(by_id[i], REQUEST_BY_USER))
      continue;
    if (!interrupt_check(err)) return false;
    if (!gather_family(builder, by_id[i], &link) || !add_request(builder, by_id[i])) {
      return fail_no_memory(err);
    }
  }
  return true;
}

static bool add_in_order(Builder *builder, Error *err) {
  const size_t count = builder->seen.list.count;
  Sighting **by_id = alloc_zeroed(count, sizeof(Sighting *));
  if (!by_id) return fail_no_memory(err);
  for (size_t i = 0; i < count; i++) by_id[i] = &builder->seen.list.items[i];
  qsort((void *)by_id, count, sizeof(Sighting *), compare_sightings);
  const bool ok = add_all(builder, by_id, count, err);
  free((void *)by_id);
  return ok;
}

static bool build(Profile *profile, void *fact, Error *err) {
  Builder builder = {.out = fact, .groups = groups_of(profile, err)};
  const bool ok = builder.groups && sightings_read(&builder.seen, builder.groups, err) &&
                  add_in_order(&builder, err);
  sightings_free(&builder.seen);
  array_free(&builder.family);
  array_free(&builder.boundaries);
  int_map_free(&builder.batch_index);
  int_map_free(&builder.batches_with_requests);
  buffer_free(&builder.text);
  interner_free(&builder.kept);
  return ok;
}

static void destroy(void *fact) {
  Serving *serving = fact;
  array_free(&serving->requests);
  array_free(&serving->batches);
  array_free(&serving->members);
  array_free(&serving->programs);
  arena_free(&serving->arena);
}

const Serving *serving_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(Serving), build, destroy};
  return fact_get(profile, &kind, err);
}
