#include "hlo/memory.h"

#include "base/number.h"
#include "hlo/describe.h"
#include "hlo/json.h"

enum { POINTER_BYTES = 8, VMEM = 1 };

// A buffer during a replay. Those that share storage have one root, which keeps the count.
typedef struct Tenant {
  uint32_t root;
  uint32_t shown;  // Of a root: the buffer whose span is open.
  int64_t count;
  int64_t held_until;  // The step that frees its storage, which may outlast its span.
} Tenant;

typedef struct Candidate {
  const Hlo__HeapTrace *trace;
  HloAllocation *allocation;
} Candidate;

typedef struct Builder {
  const HloModule *module;
  const Hlo__BufferAssignment *assignment;
  HloMemory *memory;
  IntMap declared;  // From a buffer's id to its place in the assignment.
  IntMap known;     // From a buffer's id to its place in `memory`.
  Tenant *tenants;
  ARRAY(Candidate) chosen;  // One for each memory space.
  IntMap by_space;          // Into `chosen`.
} Builder;

static const char *category_of(const Hlo__Allocation *allocation) {
  if (allocation->is_entry_computation_parameter) return "Parameter";
  if (allocation->maybe_live_out) return "Output";
  if (allocation->is_thread_local) return "Thread-local";
  return allocation->is_constant ? "Constant" : "Temporary";
}

static int64_t unpadded_size(const HloShape *shape, bool packs_bits) {
  if (!hlo_is_array(shape)) return (int64_t)shape->n_tuple_shapes * POINTER_BYTES;
  const double bits = (double)max_int(hlo_type_bits(shape->element_type), 8);
  return saturate_to_int(packs_bits ? hlo_shape_bytes(shape) : hlo_element_count(shape) * bits / 8);
}

// XProf applies only the last number of the index, and to the outermost tuple.
static const HloShape *shape_as_xprof_sizes_it(const HloShape *whole, HloInts index) {
  const HloShape *element =
      index.count ? hlo_tuple_element(whole, index.items[index.count - 1]) : whole;
  return element == &hlo_no_shape ? whole : element;
}

static const HloInstruction *definer_of(const HloModule *module, const Hlo__LogicalBuffer *buffer) {
  const Hlo__LogicalBuffer__Location *at = buffer->defined_at;
  if (!at) return NULL;
  if (*at->instruction_name) return hlo_find(module, text_from(at->instruction_name));
  const uint32_t index = int_map_get(&module->by_id, (uint64_t)at->instruction_id);
  return index == NO_INDEX ? NULL : &module->instructions[index];
}

static bool add_buffer(Builder *builder, HloAllocation *allocation,
                       const Hlo__Allocation__Assigned *place) {
  const uint64_t id = (uint64_t)place->logical_buffer_id;
  const uint32_t declared = int_map_get(&builder->declared, id);
  if (declared == NO_INDEX || int_map_get(&builder->known, id) != NO_INDEX) return true;
  const Hlo__LogicalBuffer *proto = builder->assignment->logical_buffers[declared];
  const HloInstruction *instruction = definer_of(builder->module, proto);
  if (!instruction) return true;
  const HloInts index = HLO_INTS(proto->defined_at, shape_index);
  const HloShape *shape = instruction->shape;
  for (size_t i = 0; i < index.count; i++) shape = hlo_tuple_element(shape, index.items[i]);

  const uint32_t at = (uint32_t)builder->memory->buffer_count++;
  builder->memory->buffers[at] =
      (HloBuffer){.proto = proto,
                  .place = place,
                  .allocation = allocation,
                  .instruction = instruction,
                  .shape = shape,
                  .unpadded_bytes = unpadded_size(shape, true),
                  .xprof_unpadded_bytes =
                      unpadded_size(shape_as_xprof_sizes_it(instruction->shape, index), false),
                  .first_step = NO_INT,
                  .last_step = NO_INT};
  if (proto->size > (allocation->largest ? allocation->largest->proto->size : 0)) {
    allocation->largest = &builder->memory->buffers[at];
  }
  builder->tenants[at] = (Tenant){.root = at, .shown = at};
  return int_map_put(&builder->known, id, at);
}

static bool add_allocations(Builder *builder) {
  const Hlo__BufferAssignment *assignment = builder->assignment;
  for (uint32_t i = 0; i < assignment->n_logical_buffers; i++) {
    if (!int_map_put(&builder->declared, (uint64_t)assignment->logical_buffers[i]->id, i))
      return false;
  }
  for (size_t i = 0; i < assignment->n_buffer_allocations; i++) {
    const Hlo__Allocation *proto = assignment->buffer_allocations[i];
    HloAllocation *allocation = &builder->memory->allocations[builder->memory->allocation_count++];
    const char *category = category_of(proto);
    *allocation =
        (HloAllocation){proto, category, strcmp(category, "Temporary") == 0, NULL, NO_INT};
    for (size_t j = 0; j < proto->n_assigned; j++) {
      if (!add_buffer(builder, allocation, proto->assigned[j])) return false;
    }
  }
  return true;
}

static uint32_t known_buffer(const Builder *builder, int64_t id) {
  return int_map_get(&builder->known, (uint64_t)id);
}

static HloAllocation *allocation_of(const Builder *builder, const Hlo__HeapTrace *trace) {
  HloMemory *memory = builder->memory;
  for (size_t i = 0; i < trace->n_events; i++) {
    const uint32_t buffer = known_buffer(builder, trace->events[i]->buffer_id);
    if (buffer == NO_INDEX) continue;
    return &memory->allocations[memory->buffers[buffer].allocation - memory->allocations];
  }
  return NULL;
}

// Like XProf, we replay one trace for each memory space. Where it picks any temporary allocation's,
// we pick the largest one's.
static bool is_better(Candidate next, Candidate best) {
  if (next.allocation->is_temporary != best.allocation->is_temporary)
    return next.allocation->is_temporary;
  if (!next.allocation->is_temporary) return next.trace->n_events > best.trace->n_events;
  return next.allocation == best.allocation ||
         next.allocation->proto->size > best.allocation->proto->size;
}

static bool consider(Builder *builder, const Hlo__HeapTrace *trace) {
  const Candidate candidate = {trace, allocation_of(builder, trace)};
  if (!candidate.allocation) return true;
  candidate.allocation->trace_steps = (int64_t)trace->n_events;
  const uint64_t space = (uint64_t)candidate.allocation->proto->color;
  const uint32_t rival = int_map_get(&builder->by_space, space);
  if (rival == NO_INDEX) {
    return int_map_put(&builder->by_space, space, (uint32_t)builder->chosen.count) &&
           array_push(&builder->chosen, candidate);
  }
  if (is_better(candidate, builder->chosen.items[rival])) builder->chosen.items[rival] = candidate;
  return true;
}

// Moves `now` past its event. A buffer that reuses storage is counted with its root's size.
static void apply_event(const Builder *builder, HloHeapStep *now, int64_t last_step) {
  HloBuffer *buffers = builder->memory->buffers;
  Tenant *tenants = builder->tenants;
  const uint32_t buffer = known_buffer(builder, now->event->buffer_id);
  if (buffer == NO_INDEX) return;
  if (now->event->kind == HLO__HEAP_TRACE__KIND__SHARE_WITH) {
    const uint32_t other = known_buffer(builder, now->event->share_with_canonical_id);
    if (other == NO_INDEX) return;
    tenants[buffer].root = tenants[other].root;
  }
  Tenant *root = &tenants[tenants[buffer].root];
  int64_t change = 0;
  if (now->event->kind == HLO__HEAP_TRACE__KIND__FREE) {
    if (root->count == 0) return;
    // A buffer that reused storage ends with its own release, the first owner with the last one.
    const bool is_reused = root->shown != tenants[buffer].root;
    const bool is_last = --root->count == 0;
    if (is_reused ? buffer == root->shown : is_last) buffers[root->shown].last_step = now->step;
    if (!is_last) return;
    tenants[root->shown].held_until = now->step;
    change = -1;
  } else {
    if (++root->count > 1) return;
    root->shown = buffer;
    buffers[buffer].first_step = now->step;
    buffers[buffer].last_step = tenants[buffer].held_until = last_step;
    change = 1;
  }
  now->bytes += change * buffers[tenants[buffer].root].proto->size;
  now->unpadded_bytes += change * buffers[tenants[buffer].root].xprof_unpadded_bytes;
}

static void mark_peak(const Builder *builder, const Hlo__HeapTrace *trace, HloHeapStep *peak) {
  peak->is_peak = true;
  for (int64_t step = 0; step <= peak->step; step++) {
    const uint32_t known = known_buffer(builder, trace->events[step]->buffer_id);
    if (known == NO_INDEX) continue;
    HloBuffer *buffer = &builder->memory->buffers[known];
    buffer->is_live_at_peak |=
        buffer->first_step == step && builder->tenants[known].held_until >= peak->step;
  }
}

static void replay(const Builder *builder, Candidate chosen) {
  HloMemory *memory = builder->memory;
  const int64_t step_count = (int64_t)chosen.trace->n_events;
  HloHeapStep *peak = NULL;
  for (HloHeapStep now = {.memory_space = chosen.allocation->proto->color}; now.step < step_count;
       now.step++) {
    now.event = chosen.trace->events[now.step];
    apply_event(builder, &now, step_count - 1);
    if (now.bytes > (peak ? peak->bytes : 0)) peak = &memory->steps[memory->step_count];
    memory->steps[memory->step_count++] = now;
  }
  if (peak) mark_peak(builder, chosen.trace, peak);
}

static bool replay_traces(Builder *builder, Arena *arena) {
  HloMemory *memory = builder->memory;
  for (size_t i = 0; i < builder->assignment->n_heap_simulator_traces; i++) {
    if (!consider(builder, builder->assignment->heap_simulator_traces[i])) return false;
  }
  size_t total = 0;
  for (size_t i = 0; i < builder->chosen.count; i++)
    total += builder->chosen.items[i].trace->n_events;
  if (!(memory->steps = arena_zeroed(arena, total, sizeof *memory->steps))) return false;
  for (size_t i = 0; i < builder->chosen.count; i++) replay(builder, builder->chosen.items[i]);
  return true;
}

static bool read_assignment(const HloModule *module, HloMemory *memory, Arena *arena) {
  const Hlo__BufferAssignment *assignment = module->proto->buffer_assignment;
  if (!assignment) return true;
  Builder builder = {.module = module, .assignment = assignment, .memory = memory};
  builder.tenants = alloc_zeroed(assignment->n_logical_buffers, sizeof *builder.tenants);
  memory->buffers = arena_zeroed(arena, assignment->n_logical_buffers, sizeof *memory->buffers);
  memory->allocations =
      arena_zeroed(arena, assignment->n_buffer_allocations, sizeof *memory->allocations);
  const bool ok = builder.tenants && memory->buffers && memory->allocations &&
                  add_allocations(&builder) && replay_traces(&builder, arena);
  free(builder.tenants);
  int_map_free(&builder.declared);
  int_map_free(&builder.known);
  int_map_free(&builder.by_space);
  array_free(&builder.chosen);
  return ok;
}

static int64_t scoped_vmem_bytes(Text config) {
  int64_t largest = 0;
  for (Text rest = json_items(json_member(config, "used_scoped_memory_configs")), item;
       json_next_item(&rest, &item);) {
    if (json_int(json_member(item, "memory_space")) != VMEM) continue;
    largest = max_int(largest, json_int(json_member(item, "size")));
  }
  return largest;
}

static bool find_scoped_vmem(const HloModule *module, HloMemory *memory, Error *err) {
  IntMap scanned = {0};  // Instructions can share a config, and it can be megabytes long.
  bool ok = true;
  for (size_t i = 0; ok && i < module->instruction_count; i++) {
    const HloInstruction *instruction = &module->instructions[i];
    const Text config = hlo_backend_config(instruction);
    if (config.size == 0 || int_map_get(&scanned, (uintptr_t)config.data) != NO_INDEX) continue;
    const int64_t bytes = scoped_vmem_bytes(config);
    if (bytes > memory->scoped_vmem_bytes) {
      memory->scoped_vmem_bytes = bytes;
      memory->scoped_vmem_user = instruction;
    }
    ok = (int_map_put(&scanned, (uintptr_t)config.data, 0) || fail_no_memory(err)) &&
         hlo_keep_going(instruction, err);
  }
  int_map_free(&scanned);
  return ok;
}

static void *analyze(const HloModule *module, Arena *arena, Error *err) {
  HloMemory *memory = arena_zeroed(arena, 1, sizeof *memory);
  const bool ok = ((memory && read_assignment(module, memory, arena)) || fail_no_memory(err)) &&
                  find_scoped_vmem(module, memory, err);
  return ok ? memory : NULL;
}

const HloMemory *hlo_memory(const HloModule *module, Error *err) {
  return hlo_analysis(module, HLO_ANALYSIS_MEMORY, analyze, err);
}
