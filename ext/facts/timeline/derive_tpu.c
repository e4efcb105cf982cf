// The framework's view of a TensorCore's ops, and its transfers to and from host memory.

#include "facts/timeline/derived.h"
#include "facts/timeline/plane_scan.h"

enum { TF_OP, SOURCE, GROUP_ID, IS_ASYNC, RAW_BYTES, SHAPE, STAT_COUNT };

static const char *const stat_names[STAT_COUNT] = {
    [TF_OP] = "tf_op",
    [SOURCE] = "source",
    [GROUP_ID] = "group_id",
    [IS_ASYNC] = "_a",
    [RAW_BYTES] = "raw_bytes_accessed",
    [SHAPE] = "shape_with_layout",
};

enum { OFFLOAD_ROWS = LAST_OFFLOAD_LINE - FIRST_OFFLOAD_LINE + 1 };

// What the events of a type have in common.
typedef struct TypeFacts {
  bool known;
  bool is_async;
  bool starts_offload;
  uint32_t offload;  // Indexes `offloads`, or NO_INDEX.
  int64_t group;
  OpPath op;
  Path source;
} TypeFacts;

typedef struct OffloadStart {
  int64_t start_ps;
  uint32_t type;
} OffloadStart;

// The transfers of one name; those from `next` on are under way.
typedef struct Offload {
  uint32_t type;
  size_t next;
  ARRAY(OffloadStart) starts;
} Offload;

typedef struct Core {
  Deriver *deriver;
  const Plane *plane;
  StatPicker picker;
  TypeFacts *types;
  GroupCursor *cursors;  // By line.
  DerivedLine scopes;
  DerivedLine ops;
  DerivedLine sources;
  Interner offload_names;
  ARRAY(Offload) offloads;
  DerivedEvents rows[OFFLOAD_ROWS];
  int64_t row_ends_ps[OFFLOAD_ROWS];
  size_t row_count;
} Core;

// Memory space 5 is the host's.
static bool is_offload(const EventType *type) {
  static const char *const opcodes[] = {
      "copy-start",
      "copy-done",
      "dynamic-slice-start",
      "dynamic-slice-done",
      "dynamic-update-slice-start",
      "dynamic-update-slice-done",
  };
  for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
    if (text_contains(type->display_name, opcodes[i])) return text_contains(type->name, "S(5)");
  }
  return false;
}

// "copy-start.3" and "copy-done.3" are both "offload-copy.3".
static uint32_t find_offload(Core *core, Text op, bool is_start) {
  Deriver *deriver = core->deriver;
  Buffer *name = &deriver->text;
  buffer_clear(name);
  buffer_add_string(name, "offload-");
  buffer_add(name, text_head(op, text_find(op, is_start ? "-start" : "-done")));
  buffer_add_char(name, '.');
  buffer_add(name, text_contains(op, ".") ? text_after_last(op, ".") : TEXT_OF("0"));
  const uint32_t index =
      name->failed ? NO_INDEX : interner_add(&core->offload_names, buffer_text(name));
  if (index == core->offloads.count) {
    const Offload offload = {.type = derive_unnamed_type(deriver, buffer_text(name))};
    deriver->failed |= !array_push(&core->offloads, offload);
  }
  deriver->failed |= index == NO_INDEX;
  return deriver->failed ? NO_INDEX : index;
}

static Path source_path(Deriver *deriver, const Stat *source) {
  return stat_text(source).size > 0 ? derive_path(deriver, source->text) : (Path){0, 0};
}

static const TypeFacts *type_facts(Core *core, uint32_t index) {
  TypeFacts *facts = &core->types[index];
  if (facts->known) return facts;
  const EventType *type = &core->plane->types[index];
  Stat stats[STAT_COUNT];
  stat_pick(&core->picker, type->stats, stats);
  *facts = (TypeFacts){
      .known = true,
      .is_async = stat_integer(&stats[IS_ASYNC]) != 0,
      .starts_offload = text_contains(type->display_name, "-start"),
      .offload = NO_INDEX,
      .group = stats[GROUP_ID].kind == STAT_ABSENT ? NO_GROUP : stat_integer(&stats[GROUP_ID]),
  };
  facts->op = derive_op_path(core->deriver, stat_text(&stats[TF_OP]));
  facts->source = source_path(core->deriver, &stats[SOURCE]);
  if (is_offload(type)) {
    facts->offload = find_offload(core, type->display_name, facts->starts_offload);
  }
  return facts;
}

// The row that has been free for longest; else a new one; else the last.
static size_t choose_row(Core *core, int64_t start_ps, int64_t end_ps) {
  size_t row = NOT_FOUND;
  for (size_t i = 0; i < core->row_count; i++) {
    if (core->row_ends_ps[i] <= (row == NOT_FOUND ? start_ps : core->row_ends_ps[row])) row = i;
  }
  if (row == NOT_FOUND) {
    if (core->row_count < OFFLOAD_ROWS) core->row_ends_ps[core->row_count++] = end_ps;
    row = core->row_count - 1;
  }
  core->row_ends_ps[row] = max_int(core->row_ends_ps[row], end_ps);
  return row;
}

static uint32_t offload_detail(Core *core, uint32_t start_type, uint32_t done_type) {
  Stat start[STAT_COUNT];
  Stat done[STAT_COUNT];
  stat_pick(&core->picker, core->plane->types[start_type].stats, start);
  stat_pick(&core->picker, core->plane->types[done_type].stats, done);
  ShownStat stats[3] = {shown_number("_a", STAT_INT, 1)};
  uint32_t count = 1;
  if (done[RAW_BYTES].kind != STAT_ABSENT) {
    stats[count++] = shown_number(stat_names[RAW_BYTES], STAT_INT, stat_signed(&done[RAW_BYTES]));
  }
  if (start[SHAPE].kind == STAT_TEXT) {
    stats[count++] = (ShownStat){text_from(stat_names[SHAPE]), start[SHAPE]};
  }
  return derive_detail(core->deriver, NO_GROUP, stats, count);
}

static void follow_offload(Core *core, const TypeFacts *facts, const Event *event) {
  Offload *offload = &core->offloads.items[facts->offload];
  if (facts->starts_offload) {
    core->deriver->failed |=
        !array_push(&offload->starts, (OffloadStart){event->start_ps, event->type});
    return;
  }
  if (offload->next == offload->starts.count) return;  // It began before the capture.
  const OffloadStart start = offload->starts.items[offload->next++];
  if (offload->next == offload->starts.count) offload->next = offload->starts.count = 0;
  const int64_t end_ps = event->start_ps + event->duration_ps;
  const DerivedEvent transfer = {start.start_ps, end_ps - start.start_ps, offload->type,
                                 offload_detail(core, start.type, event->type)};
  derive_event(core->deriver, &core->rows[choose_row(core, start.start_ps, end_ps)], transfer);
}

// An event's own stats go before its type's.
static void draw_event(Core *core, const Scan *scan) {
  Deriver *deriver = core->deriver;
  const Event *event = &scan->event;
  const Stat *own = scan->stats;
  const TypeFacts *facts = type_facts(core, event->type);
  if (own[IS_ASYNC].kind == STAT_ABSENT ? facts->is_async : stat_integer(&own[IS_ASYNC])) return;

  GroupCursor *cursor = &core->cursors[scan->line - core->plane->lines];
  Origin origin = {event->start_ps, event->duration_ps, event_assigned_group(cursor, event)};
  if (origin.group == NO_GROUP) {
    origin.group = own[GROUP_ID].kind == STAT_ABSENT ? facts->group : stat_integer(&own[GROUP_ID]);
  }
  const OpPath op =
      own[TF_OP].kind == STAT_ABSENT ? facts->op : derive_op_path(deriver, stat_text(&own[TF_OP]));
  const Path source =
      own[SOURCE].kind == STAT_ABSENT ? facts->source : source_path(deriver, &own[SOURCE]);
  line_draw(deriver, &core->scopes, op.scopes, &origin, NULL);
  line_draw(deriver, &core->ops, op.op, &origin, NULL);
  line_draw(deriver, &core->sources, source, &origin, NULL);
  if (facts->offload != NO_INDEX) follow_offload(core, facts, event);
}

static bool draw_events(Core *core, Error *err) {
  const Plane *plane = core->plane;
  for (size_t i = 0; i < plane->line_count; i++) {
    core->cursors[i] = group_cursor(core->deriver->groups, &plane->lines[i]);
  }
  PlaneScan events;
  const bool ok =
      plane_scan_start(&events, plane->lines, plane->line_count, true, &core->picker, err);
  for (const Scan *scan; ok && !core->deriver->failed && (scan = plane_scan_next(&events));) {
    draw_event(core, scan);
  }
  line_close(&core->scopes, 0);
  return plane_scan_finish(&events) && ok;
}

static void add_tracks(Core *core) {
  Deriver *deriver = core->deriver;
  derive_track(deriver, TEXT_OF("Framework Ops"), FIRST_DERIVED_LINE + FRAMEWORK_OPS_LINE,
               &core->ops.events);
  derive_track(deriver, TEXT_OF("Framework Name Scope"), FIRST_DERIVED_LINE + NAME_SCOPE_LINE,
               &core->scopes.events);
  derive_track(deriver, TEXT_OF("Source code"), FIRST_DERIVED_LINE + SOURCE_LINE,
               &core->sources.events);
  for (uint32_t row = 0; row < core->row_count; row++) {
    buffer_clear(&deriver->text);
    buffer_printf(&deriver->text, "Host Offload Ops row %u", row);
    derive_track(deriver, deriver_text(deriver), FIRST_DERIVED_LINE + FIRST_OFFLOAD_LINE + row,
                 &core->rows[row]);
  }
}

bool derive_tpu_lines(Deriver *deriver, Error *err) {
  const Plane *plane = deriver->out->plane;
  Core core = {
      .deriver = deriver,
      .plane = plane,
      .types = alloc_zeroed(plane->type_count, sizeof *core.types),
      .cursors = alloc_zeroed(plane->line_count, sizeof *core.cursors),
      .scopes.dependents = {&core.ops},
  };
  const bool ok = ((core.types && core.cursors) || fail_no_memory(err)) &&
                  stat_picker_init(&core.picker, plane, stat_names, STAT_COUNT, err) &&
                  draw_events(&core, err);
  add_tracks(&core);
  for (size_t i = 0; i < core.offloads.count; i++) array_free(&core.offloads.items[i].starts);
  array_free(&core.offloads);
  interner_free(&core.offload_names);
  stat_picker_free(&core.picker);
  free(core.cursors);
  free(core.types);
  return ok;
}
