// The host's steps: each grouped event, on any thread, is a marker or work according to its name.
#include "facts/framework_op.h"
#include "facts/step_db/sources.h"

enum {
  GROUP_ID,
  STEP_NAME,
  STAGE_NAME,
  CONSUMER_TYPE,
  CONSUMER_ID,
  PRODUCER_TYPE,
  PRODUCER_ID,
  STAT_COUNT,
};

static const char *const stat_names[] = {
    [GROUP_ID] = "group_id", [STEP_NAME] = "step_name", [STAGE_NAME] = "_ipl_stage_name",
    [CONSUMER_TYPE] = "_ct", [CONSUMER_ID] = "_c",      [PRODUCER_TYPE] = "_pt",
    [PRODUCER_ID] = "_p",
};

// What an event's name makes of it. With neither, it only dispatches other work.
typedef struct Role {
  bool is_marker;
  StepActivity activity;
} Role;

// A running event, and whether what it contains is fed by another stage of the input pipeline.
typedef struct Enclosing {
  int64_t start_ps;
  int64_t end_ps;
  bool in_pipeline;
} Enclosing;

typedef struct Reader {
  const Groups *groups;
  Drafts *drafts;
  Arena *arena;
  Role *roles;  // By event type.
  StatPicker picker;
  bool has_stages;  // The next two are needed only then.
  Interner producers;
  ARRAY(Enclosing) stack;
} Reader;

static bool starts_with_any(Text name, const char *const *prefixes) {
  while (*prefixes && !text_starts_with(name, *prefixes)) prefixes++;
  return *prefixes;
}

static Role role_of(Text name) {
  static const char *const markers[] = {"train", "test", "TraceContext", NULL};
  static const char *const dispatchers[] = {"EagerExecute", "EagerLocalExecute",
                                            "EagerKernelExecute", "FunctionRun", NULL};
  if (starts_with_any(name, markers) && !text_contains(name, "/")) return (Role){.is_marker = true};
  if (starts_with_any(name, dispatchers)) return (Role){.activity = STEP_UNKNOWN};

  const FrameworkOp op = framework_op_split(name);
  const bool is_copy = op.kind == FRAMEWORK_MEMCPY;
  if ((op.kind == FRAMEWORK_TENSORFLOW && text_starts_with(op.type, "InfeedEnqueue")) ||
      (is_copy && text_is(op.type, "MemcpyHToD"))) {
    return (Role){.activity = STEP_HOST_TO_DEVICE};
  }
  if (is_copy && text_is(op.type, "MemcpyHToH")) return (Role){.activity = STEP_HOST_TO_HOST};
  const bool waits = text_starts_with_any_case(name, "IteratorGetNext");
  return (Role){.activity = waits ? STEP_INPUT_WAIT : STEP_HOST_COMPUTE};
}

static bool is_input(StepActivity activity) {
  return activity == STEP_INPUT_WAIT || activity == STEP_HOST_TO_DEVICE;
}

bool host_may_feed_input(const Profile *profile) {
  const Plane *plane = profile_plane(profile, "/host:CPU");
  if (!plane) return false;
  for (size_t i = 0; i < plane->type_count; i++) {
    if (is_input(role_of(plane->types[i].name).activity)) return true;
  }
  return plane_has_stat_name(plane, stat_names[STAGE_NAME]);
}

static bool find_producers(Reader *reader, const Plane *plane, Error *err) {
  Scan scan = {0};
  bool ok = true;
  for (size_t i = 0; ok && !scan.failed && i < plane->line_count; i++) {
    scan_line(&scan, &plane->lines[i], &reader->picker, err);
    while (ok && scan_next(&scan)) {
      const Stat *type = &scan.stats[PRODUCER_TYPE];
      const Stat *id = &scan.stats[PRODUCER_ID];
      if (!type->kind || !id->kind) continue;
      const int64_t link[] = {stat_integer(type), stat_integer(id)};
      ok = interner_add(&reader->producers, KEY_OF(link)) != NO_INDEX || fail_no_memory(err);
    }
  }
  return scan_finish(&scan) && ok;
}

static bool has_producer(const Reader *reader, const Stat *stats) {
  if (!stats[CONSUMER_TYPE].kind || !stats[CONSUMER_ID].kind) return false;
  const int64_t link[] = {stat_integer(&stats[CONSUMER_TYPE]), stat_integer(&stats[CONSUMER_ID])};
  return interner_find(&reader->producers, KEY_OF(link)) != NO_INDEX;
}

// Leaves the events that do not contain this span; tells whether it runs inside the pipeline.
static bool leave_ended(Reader *reader, int64_t start_ps, int64_t end_ps) {
  for (; reader->stack.count; reader->stack.count--) {
    const Enclosing *outer = array_last(&reader->stack);
    if (outer->start_ps <= start_ps && end_ps <= outer->end_ps) return outer->in_pipeline;
  }
  return false;
}

// The program waits for the last stage of its input pipeline: the one that no other has called.
static bool enter_event(Reader *reader, const Scan *scan, bool *is_last_stage) {
  const int64_t start_ps = scan->event.start_ps;
  const int64_t end_ps = start_ps + scan->event.duration_ps;
  const bool called = leave_ended(reader, start_ps, end_ps) || has_producer(reader, scan->stats);
  const bool is_stage = stat_text(&scan->stats[STAGE_NAME]).size > 0;
  *is_last_stage = is_stage && !called;
  return array_push(&reader->stack, (Enclosing){start_ps, end_ps, is_stage || called});
}

// The last name on the first line that has one.
static bool name_draft(Reader *reader, Draft *draft, const Line *line, Text name) {
  if (!name.size || (draft->named_by && draft->named_by != line)) return true;
  draft->named_by = line;
  if (text_equal(draft->name, name)) return true;
  draft->name = name;
  return arena_keep(reader->arena, &draft->name);
}

static bool add_event(Reader *reader, const Scan *scan, GroupCursor *cursor) {
  bool is_last_stage = false;
  if (reader->has_stages && !enter_event(reader, scan, &is_last_stage)) return false;
  const Event *event = &scan->event;
  const int64_t group = event_group(cursor, event, &scan->stats[GROUP_ID]);
  if (group < 0) return true;
  Draft *draft = drafts_get(reader->drafts, group);
  if (!draft) return false;

  Role role = reader->roles[event->type];
  const Text step_name = event_step_name(cursor, event, &scan->stats[STEP_NAME]);
  if (role.is_marker || step_name.size) {
    marker_offer(&draft->marker, event->start_ps, event->duration_ps);
    return name_draft(reader, draft, scan->line, step_name);
  }
  if (role.activity == STEP_UNKNOWN) return true;
  if (role.activity == STEP_HOST_COMPUTE && is_last_stage) role.activity = STEP_INPUT_WAIT;
  if (is_input(role.activity)) draft->input_ps += event->duration_ps;
  return draft_add_work(draft, role.activity, event->start_ps, event->duration_ps);
}

// The events that XProf adds around the tasks of a thread pool count as compute.
static bool add_regions(Drafts *drafts, const Regions *regions) {
  for (size_t i = 0; i < regions->count; i++) {
    const Region *region = &regions->items[i];
    if (region->group < 0) continue;
    Draft *draft = drafts_get(drafts, region->group);
    if (!draft ||
        !draft_add_work(draft, STEP_HOST_COMPUTE, region->start_ps, region->duration_ps)) {
      return false;
    }
  }
  return true;
}

static bool add_line(Reader *reader, const Line *line, Error *err) {
  GroupCursor cursor = group_cursor(reader->groups, line);
  reader->stack.count = 0;
  Scan scan = {0};
  scan_line(&scan, line, &reader->picker, err);
  bool ok = add_regions(reader->drafts, line_regions(reader->groups, line));
  while (ok && scan_next(&scan)) ok = add_event(reader, &scan, &cursor);
  return scan_finish(&scan) && (ok || fail_no_memory(err));
}

bool draft_host_steps(Profile *profile, const Groups *groups, Drafts *drafts, Arena *arena,
                      Error *err) {
  const Plane *plane = profile_plane(profile, "/host:CPU");
  if (!plane) return true;
  Reader reader = {.groups = groups,
                   .drafts = drafts,
                   .arena = arena,
                   .roles = alloc_zeroed(plane->type_count, sizeof(Role)),
                   .has_stages = plane_has_stat_name(plane, stat_names[STAGE_NAME])};
  if (!reader.roles) return fail_no_memory(err);
  for (size_t i = 0; i < plane->type_count; i++) reader.roles[i] = role_of(plane->types[i].name);

  bool ok = stat_picker_init(&reader.picker, plane, stat_names, STAT_COUNT, err) &&
            (!reader.has_stages || find_producers(&reader, plane, err));
  for (size_t i = 0; ok && i < plane->line_count; i++)
    ok = add_line(&reader, &plane->lines[i], err);

  free(reader.roles);
  stat_picker_free(&reader.picker);
  interner_free(&reader.producers);
  array_free(&reader.stack);
  return ok;
}
