#include "facts/dcn_transfers.h"

#include "base/number.h"
#include "hlo/catalog.h"
#include "xspace/fact.h"
#include "xspace/scan.h"

enum { PS_PER_NS = 1000 };

// Fields of the stat `dcn_collective_info`, and of a group in it.
enum { ENDPOINT_GROUPS_FIELD = 2, ONE_TO_ONE_GROUPS_FIELD = 3, ENDPOINTS_FIELD = 1 };

typedef struct Rendezvous {
  DcnTransfer transfer;  // As far as it is known.
  bool has_group_size;
  int64_t ops_before_ns;  // `Tracker.ops_ns` at its send.
} Rendezvous;

typedef struct Tracker {
  DcnTransfers *out;
  Plane *plane;
  bool *is_transfer;  // By event type.
  Interner program_names;
  ARRAY(ProgramId) program_ids;  // By name.
  Scan modules;
  bool in_modules;
  Interner names;
  ARRAY(Rendezvous) rendezvous;  // By name.
  IntMap by_channel;
  int64_t ops_ns;
} Tracker;

static Text attribute(const HloInstruction *instruction, const char *key) {
  const Hlo__Attributes *attributes = instruction->proto->frontend_attributes;
  for (size_t i = attributes ? attributes->n_map : 0; i > 0; i--) {
    if (strcmp(attributes->map[i - 1]->key, key) == 0)
      return text_from(attributes->map[i - 1]->value);
  }
  return NO_TEXT;
}

static int64_t count_fields(Text message, uint32_t number, Text *first) {
  int64_t count = 0;
  Wire wire = wire_over(message);
  for (WireField field; wire_next(&wire, &field);) {
    if (field.tag == WIRE_TAG(number, WIRE_BYTES) && count++ == 0) *first = field.bytes;
  }
  return count;
}

static int64_t group_size(const Plane *plane, const EventType *send) {
  const Stat info = stat_find(plane, send->stats, "dcn_collective_info");
  Text group = NO_TEXT;
  if (count_fields(stat_bytes(&info), ONE_TO_ONE_GROUPS_FIELD, &group) > 0) return 1;
  count_fields(stat_bytes(&info), ENDPOINT_GROUPS_FIELD, &group);
  return count_fields(group, ENDPOINTS_FIELD, &group);
}

// A `-done` op has no name for its rendezvous, but shares a channel with the op that has.
static bool find_rendezvous(Tracker *tracker, const HloInstruction *instruction, Rendezvous **out) {
  const Text name = attribute(instruction, "_xla_host_transfer_rendezvous");
  const uint64_t channel = (uint64_t)instruction->proto->channel_id;
  const uint32_t index = name.data ? interner_borrow(&tracker->names, name)
                                   : int_map_get(&tracker->by_channel, channel);
  *out = NULL;
  if (index == NO_INDEX) return !name.data;
  if (index == tracker->rendezvous.count &&
      !array_push(&tracker->rendezvous, (Rendezvous){.transfer.rendezvous = name})) {
    return false;
  }
  *out = &tracker->rendezvous.items[index];
  return int_map_put(&tracker->by_channel, channel, index);
}

static void begin_transfer(const Tracker *tracker, Rendezvous *state,
                           const HloInstruction *instruction, const Event *event) {
  const EventType *type = &tracker->plane->types[event->type];
  const Text kind = attribute(instruction, "_xla_megascale_transfer_type");
  DcnTransfer *transfer = &state->transfer;
  transfer->type = kind.data ? kind : TEXT_OF("");
  transfer->send_op = type->display_name;
  transfer->start_ps = event->start_ps;
  transfer->send_ps = event->duration_ps;
  transfer->stall_ns = 0;
  if (!state->has_group_size) transfer->group_size = group_size(tracker->plane, type);
  state->has_group_size = true;
  state->ops_before_ns = tracker->ops_ns;
}

static bool end_transfer(Tracker *tracker, Rendezvous *state, const HloInstruction *instruction,
                         const Event *event) {
  DcnTransfer *transfer = &state->transfer;
  transfer->position = (int64_t)tracker->out->count;
  transfer->recv_op = tracker->plane->types[event->type].display_name;
  transfer->end_ps = event->start_ps + event->duration_ps;
  transfer->recv_done_ps = event->duration_ps;
  transfer->overlap_ns = tracker->ops_ns - state->ops_before_ns;
  transfer->buffer_bytes = saturate_to_int(instruction->bytes);
  // To XProf, a send at time 0 is none.
  const bool ok = transfer->start_ps < PS_PER_NS || array_push(tracker->out, *transfer);
  *transfer = (DcnTransfer){.rendezvous = transfer->rendezvous, .group_size = transfer->group_size};
  return ok;
}

static bool follow_op(Tracker *tracker, const HloInstruction *instruction, const Event *event) {
  Rendezvous *state = NULL;
  if (!find_rendezvous(tracker, instruction, &state)) return false;
  if (!state) return true;
  const Text opcode = instruction->opcode_name;
  if (text_is(opcode, "send")) begin_transfer(tracker, state, instruction, event);
  if (text_is(opcode, "send-done")) state->transfer.send_done_ps = event->duration_ps;
  if (text_is(opcode, "recv")) state->transfer.recv_ps = event->duration_ps;
  state->transfer.stall_ns += event->duration_ps / PS_PER_NS;
  const bool ok = !text_is(opcode, "recv-done") || end_transfer(tracker, state, instruction, event);
  tracker->ops_ns += event->duration_ps / PS_PER_NS;
  return ok;
}

// The program of the module that the op lies in, if the profile holds it.
static ProgramId program_around(Tracker *tracker, const Event *op) {
  const Event *module = &tracker->modules.event;
  while (tracker->in_modules &&
         module->start_ps + module->duration_ps < op->start_ps + op->duration_ps) {
    tracker->in_modules = scan_next(&tracker->modules);
  }
  if (!tracker->in_modules || module->start_ps > op->start_ps) return (ProgramId){0, false};
  const uint32_t index =
      interner_find(&tracker->program_names, tracker->plane->types[module->type].name);
  return index == NO_INDEX ? (ProgramId){0, false} : tracker->program_ids.items[index];
}

static bool read_ops(Tracker *tracker, const Line *modules, const Line *ops, Error *err) {
  Scan scan = {0};
  scan_line(&scan, ops, NULL, err);
  scan_line(&tracker->modules, modules, NULL, err);
  tracker->in_modules = scan_next(&tracker->modules);
  bool ok = true;
  while (ok && !tracker->modules.failed && scan_next(&scan)) {
    if (!tracker->is_transfer[scan.event.type]) continue;
    const HloModule *module = NULL;
    ok = hlo_module_of(tracker->plane->profile, program_around(tracker, &scan.event), &module, err);
    const HloInstruction *instruction =
        ok ? hlo_find(module, tracker->plane->types[scan.event.type].display_name) : NULL;
    if (instruction) ok = follow_op(tracker, instruction, &scan.event) || fail_no_memory(err);
  }
  ok = scan_finish(&scan) && ok;
  return scan_finish(&tracker->modules) && ok;
}

static bool index_programs(Tracker *tracker, Error *err) {
  const Programs *programs = programs_of(tracker->plane->profile, err);
  for (size_t i = 0; programs && i < programs->list.count; i++) {
    const uint32_t index = interner_borrow(&tracker->program_names, programs->list.items[i].name);
    if (index == NO_INDEX || (index == tracker->program_ids.count &&
                              !array_push(&tracker->program_ids, programs->list.items[i].id))) {
      return fail_no_memory(err);
    }
  }
  return programs;
}

// Says whether there is any.
static bool find_transfer_ops(const Plane *plane, bool *by_type) {
  bool found = false;
  for (size_t i = 0; i < plane->type_count; i++) {
    const Stat category = stat_find(plane, plane->types[i].stats, "hlo_category");
    by_type[i] = text_contains(stat_text(&category), "host send") ||
                 text_contains(stat_text(&category), "host recv");
    found |= by_type[i];
  }
  return found;
}

static bool build(Profile *profile, void *fact, Error *err) {
  Plane *plane = profile_plane(profile, "/device:TPU:0");
  if (plane && !plane_load(plane, err)) return false;
  const Line *modules = plane ? plane_line(plane, "XLA Modules") : NULL;
  const Line *ops = plane ? plane_line(plane, "XLA Ops") : NULL;
  if (!modules || !ops) return true;

  Tracker tracker = {fact, plane, alloc_zeroed(plane->type_count, sizeof(bool))};
  if (!tracker.is_transfer) return fail_no_memory(err);
  const bool ok = !find_transfer_ops(plane, tracker.is_transfer) ||
                  (index_programs(&tracker, err) && read_ops(&tracker, modules, ops, err));
  free(tracker.is_transfer);
  interner_free(&tracker.program_names);
  array_free(&tracker.program_ids);
  interner_free(&tracker.names);
  array_free(&tracker.rendezvous);
  int_map_free(&tracker.by_channel);
  return ok;
}

static void destroy(void *fact) { array_free((DcnTransfers *)fact); }

const DcnTransfers *dcn_transfers_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(DcnTransfers), build, destroy};
  return fact_get(profile, &kind, err);
}
