#include "facts/timeline/derived.h"

#include "facts/framework_op.h"

enum { PS_PER_NS = 1000 };

static uint32_t add_type(Deriver *deriver, DerivedType type) {
  PlaneTracks *out = deriver->out;
  if (arena_keep(&out->arena, &type.name) && arena_keep(&out->arena, &type.display_name) &&
      array_push(&out->types, type)) {
    return (uint32_t)out->types.count - 1;
  }
  deriver->failed = true;
  return 0;
}

// NO_INDEX on failure.
static uint32_t number_name(Deriver *deriver, Text name) {
  const uint32_t number = deriver->failed ? NO_INDEX : interner_add(&deriver->names, name);
  if (number == deriver->type_by_name.count) {
    const uint32_t type = add_type(deriver, (DerivedType){name.data ? name : TEXT_OF(""), NO_TEXT});
    deriver->failed |= !array_push(&deriver->type_by_name, type) ||
                       !array_push(&deriver->ops_by_name, (OpPath){{0, 0}, {0, 0}});
  }
  deriver->failed |= number == NO_INDEX;
  return deriver->failed ? NO_INDEX : number;
}

uint32_t derive_type(Deriver *deriver, Text name, Text display_name) {
  const uint32_t number = number_name(deriver, name);
  if (number == NO_INDEX) return 0;
  const uint32_t type = deriver->type_by_name.items[number];
  Text *shown = &deriver->out->types.items[type].display_name;
  if (!shown->data && display_name.size > 0) {
    deriver->failed |= !arena_keep(&deriver->out->arena, &display_name);
    if (!deriver->failed) *shown = display_name;
  }
  return type;
}

uint32_t derive_unnamed_type(Deriver *deriver, Text display_name) {
  return add_type(deriver, (DerivedType){TEXT_OF(""), display_name});
}

void path_extend(Deriver *deriver, Path *path, uint32_t type) {
  if (path->count == MOST_DERIVED_LEVELS) return;
  if (path->count == 0) path->first = (uint32_t)deriver->paths.count;
  deriver->failed |= !array_push(&deriver->paths, type);
  if (!deriver->failed) path->count++;
}

Path derive_path(Deriver *deriver, Text name) {
  Path path = {0, 0};
  path_extend(deriver, &path, derive_type(deriver, name, NO_TEXT));
  return path;
}

static Text without_trailing_space(Text text) {
  while (text.size > 0 && text.data[text.size - 1] &&
         strchr(" \t\n\v\f\r", text.data[text.size - 1])) {
    text.size--;
  }
  return text;
}

// Ops of one type are shown alike, so that they get one colour.
static uint32_t derive_op_type(Deriver *deriver, Text full_name, FrameworkOp op) {
  if (op.kind == FRAMEWORK_UNKNOWN) {
    return derive_type(deriver, full_name, without_trailing_space(op.name));
  }
  if (op.kind != FRAMEWORK_DATASET) return derive_type(deriver, full_name, op.type);
  Buffer shown = {0};
  buffer_add_string(&shown, "Iterator::");
  buffer_add(&shown, text_after_last(op.name, "::"));
  const uint32_t type = derive_type(deriver, full_name, buffer_text(&shown));
  deriver->failed |= shown.failed;
  buffer_free(&shown);
  return type;
}

OpPath derive_op_path(Deriver *deriver, Text full_name) {
  OpPath path = {{0, 0}, {0, 0}};
  const uint32_t number = full_name.size > 0 ? number_name(deriver, full_name) : NO_INDEX;
  if (number == NO_INDEX) return path;
  if (deriver->ops_by_name.items[number].op.count > 0) return deriver->ops_by_name.items[number];

  const FrameworkOp op = framework_op_split(full_name);
  path_extend(deriver, &path.op, derive_op_type(deriver, full_name, op));
  const size_t last_slash = text_find_last_char(op.name, '/');
  if ((op.kind == FRAMEWORK_TENSORFLOW || op.kind == FRAMEWORK_JAX) && last_slash != NOT_FOUND) {
    for (Text rest = text_head(op.name, last_slash), scope; text_split(&rest, '/', &scope);) {
      path_extend(deriver, &path.scopes, derive_type(deriver, scope, NO_TEXT));
    }
  }
  return deriver->ops_by_name.items[number] = path;
}

static bool repeats_numbers(const ShownStat *a, const ShownStat *b, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (!stat_is_integer(&a[i].value) || a[i].value.kind != b[i].value.kind ||
        a[i].value.integer != b[i].value.integer || !text_equal(a[i].name, b[i].name)) {
      return false;
    }
  }
  return true;
}

uint32_t derive_detail(Deriver *deriver, int64_t group, const ShownStat *stats, uint32_t count) {
  PlaneTracks *out = deriver->out;
  // Lines take turns, so the one to repeat may be the last but one.
  for (size_t i = out->details.count; i > 0 && i + 2 > out->details.count; i--) {
    const Detail *known = &out->details.items[i - 1];
    if (known->group == group && known->stat_count == count &&
        (count == 0 || repeats_numbers(stats, out->stats.items + known->first_stat, count))) {
      return (uint32_t)i - 1;
    }
  }
  const Detail detail = {group, (uint32_t)out->stats.count, count};
  for (uint32_t i = 0; i < count; i++) deriver->failed |= !array_push(&out->stats, stats[i]);
  deriver->failed |= !array_push(&out->details, detail);
  return deriver->failed ? 0 : (uint32_t)out->details.count - 1;
}

void derive_event(Deriver *deriver, DerivedEvents *events, DerivedEvent event) {
  deriver->failed = deriver->failed || !derived_events_add(events, event);
}

// A viewer cannot tell how to stack equal spans, so each is made 1 ns shorter than the one above,
// for as long as the innermost keeps 1 ns.
static void separate_equal_spans(DerivedLine *line, size_t level) {
  DerivedEvent *events = line->events.loose.items;
  const int64_t most_ns = events[line->open[line->open_count - 1]].duration_ps / PS_PER_NS - 1;
  DerivedEvent above = events[line->open[level]];
  int64_t cut_ns = 0;
  for (size_t i = level + 1; i < line->open_count; i++) {
    DerivedEvent *event = &events[line->open[i]];
    const bool equal = event->start_ps == above.start_ps && event->duration_ps == above.duration_ps;
    if (equal && cut_ns < most_ns) cut_ns++;
    above = *event;
    event->duration_ps -= cut_ns * PS_PER_NS;
  }
}

static void close_levels(DerivedLine *line, size_t level) {
  if (level >= line->open_count) return;
  separate_equal_spans(line, level);
  line->open_count = level;
}

void line_close(DerivedLine *line, size_t level) {
  close_levels(line, level);
  for (size_t i = 0; level == 0 && i < COUNT_OF(line->dependents) && line->dependents[i]; i++) {
    DerivedLine *dependent = line->dependents[i];
    close_levels(dependent, 0);
    if (dependent->dependents[0]) close_levels(dependent->dependents[0], 0);
  }
}

static bool continues(const Deriver *deriver, const DerivedEvent *open, uint32_t type,
                      const Origin *origin) {
  if (open->type != type || deriver->out->details.items[open->detail].group != origin->group) {
    return false;
  }
  // On a TPU, work outside any step is not joined over a long pause.
  return deriver->out->plane->kind == PLANE_GPU || origin->group != NO_GROUP ||
         open->start_ps + 3 * open->duration_ps >= origin->start_ps;
}

static void draw_level(Deriver *deriver, DerivedLine *line, size_t level, uint32_t type,
                       const Origin *origin, int64_t range_id) {
  if (level < line->open_count) {
    const int64_t open_range_id = line->range_ids[level];
    DerivedEvent *event = &line->events.loose.items[line->open[level]];
    const bool same_range =
        range_id == NO_INT || open_range_id == NO_INT || open_range_id == range_id;
    if (same_range && continues(deriver, event, type, origin)) {
      const int64_t end_ps = origin->start_ps + origin->duration_ps;
      event->duration_ps = max_int(event->duration_ps, end_ps - event->start_ps);
      return;
    }
  }
  line_close(line, level);
  const uint32_t detail = derive_detail(deriver, origin->group, NULL, 0);
  derive_event(deriver, &line->events,
               (DerivedEvent){origin->start_ps, origin->duration_ps, type, detail});
  if (deriver->failed) return;
  line->open[level] = line->events.loose.count - 1;
  line->range_ids[level] = range_id;
  line->open_count = level + 1;
  deriver->failed = !derived_events_pack(&line->events, line->open, line->open_count);
}

void line_draw(Deriver *deriver, DerivedLine *line, Path path, const Origin *origin,
               const int64_t *range_ids) {
  if (path.count == 0) return;
  for (size_t level = 0; level < path.count && !deriver->failed; level++) {
    draw_level(deriver, line, level, deriver->paths.items[path.first + level], origin,
               range_ids ? range_ids[level] : NO_INT);
  }
  line_close(line, path.count);
}

void derive_track(Deriver *deriver, Text name, uint32_t tid, DerivedEvents *events) {
  PlaneTracks *out = deriver->out;
  if (events->count > 0 && derived_events_seal(events) && arena_keep(&out->arena, &name) &&
      array_push(&out->tracks, (Track){NULL, name, name, tid, *events, NULL, 0})) {
    *events = (DerivedEvents){0};
  }
  deriver->failed |= events->count > 0;
  derived_events_free(events);
}

void deriver_free(Deriver *deriver) {
  interner_free(&deriver->names);
  array_free(&deriver->type_by_name);
  array_free(&deriver->ops_by_name);
  array_free(&deriver->paths);
  buffer_free(&deriver->text);
}
