#include "facts/memory/reader.h"

#include "base/buffer.h"
#include "base/number.h"
#include "xspace/scan.h"

enum {
  ALLOCATOR_NAME,
  DEVICE_ORDINAL,
  INDEX_ON_HOST,
  BYTES_RESERVED,
  BYTES_ALLOCATED,
  BYTES_AVAILABLE,
  PEAK_BYTES_IN_USE,
  FRAGMENTATION,
  REQUESTED_BYTES,
  ALLOCATION_BYTES,
  ADDRESS,
  TF_OP,
  REGION_TYPE,
  DATA_TYPE,
  SHAPE,
  GROUP_ID,
  STAT_COUNT,
};

static const char *const stat_names[] = {
    [ALLOCATOR_NAME] = "allocator_name",
    [DEVICE_ORDINAL] = "device_ordinal",
    [INDEX_ON_HOST] = "index_on_host",
    [BYTES_RESERVED] = "bytes_reserved",
    [BYTES_ALLOCATED] = "bytes_allocated",
    [BYTES_AVAILABLE] = "bytes_available",
    [PEAK_BYTES_IN_USE] = "peak_bytes_in_use",
    [FRAGMENTATION] = "fragmentation",
    [REQUESTED_BYTES] = "requested_bytes",
    [ALLOCATION_BYTES] = "allocation_bytes",
    [ADDRESS] = "addr",
    [TF_OP] = "tf_op",
    [REGION_TYPE] = "region_type",
    [DATA_TYPE] = "data_type",
    [SHAPE] = "shape",
    [GROUP_ID] = "group_id",
};

// TensorFlow's DataType enum. A number above REFERENCE_TYPES is a reference to one of these.
static const char *const data_types[] = {
    "INVALID",
    "float",
    "double",
    "int32",
    "uint8",
    "int16",
    "int8",
    "string",
    "complex64",
    "int64",
    "bool",
    "qint8",
    "quint8",
    "qint32",
    "bfloat16",
    "qint16",
    "quint16",
    "uint16",
    "complex128",
    "half",
    "resource",
    "variant",
    "uint32",
    "uint64",
    "float8_e5m2",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e4m3b11fnuz",
    "float8_e5m2fnuz",
    "int4",
    "uint4",
};
enum { REFERENCE_TYPES = 100 };

typedef enum Role { OTHER, ALLOCATION, RELEASE, JAX_CALL, PYTHON_FRAME } Role;

// A host event that is still running, and the caller that it gives to what it contains.
typedef struct Enclosing {
  int64_t start_ps;
  int64_t end_ps;
  Text caller;
} Enclosing;

typedef struct Reader {
  MemoryVisitor visit;
  void *context;
  uint8_t *roles;  // By event type.
  StatPicker picker;
  ARRAY(Enclosing) stack;
  Buffer allocator;
  Buffer data_type;
} Reader;

static Role role_of(Text name) {
  if (text_is(name, "MemoryAllocation")) return ALLOCATION;
  if (text_is(name, "MemoryDeallocation")) return RELEASE;
  if (text_starts_with(name, "PjitFunction(")) return JAX_CALL;
  return text_starts_with(name, "$") ? PYTHON_FRAME : OTHER;
}

// GPU allocators have names; a TPU's is known by the device's number.
static Text allocator_name(const Stat *stats, Buffer *scratch) {
  if (stats[ALLOCATOR_NAME].kind == STAT_TEXT) return stats[ALLOCATOR_NAME].text;
  const Stat *number = &stats[stats[DEVICE_ORDINAL].kind ? DEVICE_ORDINAL : INDEX_ON_HOST];
  buffer_clear(scratch);
  if (number->kind) buffer_add_int(scratch, stat_integer(number));
  return buffer_text(scratch);
}

static Text data_type_name(const Stat *stat, Buffer *scratch) {
  if (stat->kind == STAT_ABSENT) return NO_TEXT;
  const bool is_reference = stat_integer(stat) > REFERENCE_TYPES;
  const int64_t type = stat_integer(stat) - (is_reference ? REFERENCE_TYPES : 0);
  buffer_clear(scratch);
  if ((uint64_t)type < COUNT_OF(data_types)) {
    buffer_add_string(scratch, data_types[type]);
  } else {
    buffer_printf(scratch, "unknown dtype enum (%lld)", (long long)type);
  }
  if (is_reference) buffer_add_string(scratch, "_ref");
  return buffer_text(scratch);
}

static bool visit_event(Reader *reader, const Scan *scan, Text caller, Error *err) {
  Stat stats[STAT_COUNT];
  stat_pick(&reader->picker, scan->event.stats, stats);
  // An allocator with no free block reports 0 / 0.
  const Stat *fragmentation = &stats[FRAGMENTATION];
  const bool is_undefined = fragmentation->kind == STAT_REAL && !isfinite(fragmentation->real);
  const MemoryEvent event = {
      .allocator = allocator_name(stats, &reader->allocator),
      .line = scan->line,
      .offset = scan->event.offset,
      .index = scan->event.index,
      .start_ps = scan->event.start_ps,
      .is_allocation = reader->roles[scan->event.type] == ALLOCATION,
      .stored_group = stats[GROUP_ID].kind ? stat_signed(&stats[GROUP_ID]) : NO_INT,
      .address = stat_integer(&stats[ADDRESS]),
      .requested_bytes = stat_integer(&stats[REQUESTED_BYTES]),
      .allocation_bytes = stat_integer(&stats[ALLOCATION_BYTES]),
      .usage = {.stack_bytes = stat_integer(&stats[BYTES_RESERVED]),
                .heap_bytes = stat_integer(&stats[BYTES_ALLOCATED]),
                .free_bytes = stat_integer(&stats[BYTES_AVAILABLE]),
                .lifetime_peak_bytes = stat_integer(&stats[PEAK_BYTES_IN_USE]),
                .fragmentation = is_undefined ? NO_REAL : stat_real(fragmentation)},
      .owner = {.op = stat_text(&stats[TF_OP]),
                .region = stat_text(&stats[REGION_TYPE]),
                .data_type = data_type_name(&stats[DATA_TYPE], &reader->data_type),
                .shape = stat_text(&stats[SHAPE]),
                .caller = caller},
  };
  if (reader->allocator.failed || reader->data_type.failed) return fail_no_memory(err);
  return reader->visit(reader->context, &event, err);
}

// Leaves the events that do not contain `inner`, and returns the caller of what remains.
static Text enclosing_caller(Reader *reader, Enclosing inner) {
  for (; reader->stack.count; reader->stack.count--) {
    const Enclosing *outer = array_last(&reader->stack);
    if (outer->start_ps <= inner.start_ps && inner.end_ps <= outer->end_ps) return outer->caller;
  }
  return NO_TEXT;
}

static bool take_event(Reader *reader, const Scan *scan, Error *err) {
  const Event *event = &scan->event;
  const Role role = reader->roles[event->type];
  if (role == PYTHON_FRAME) return true;
  Enclosing span = {.start_ps = event->start_ps, .end_ps = event->start_ps + event->duration_ps};
  span.caller = enclosing_caller(reader, span);
  if (role == ALLOCATION || role == RELEASE) return visit_event(reader, scan, span.caller, err);
  if (role == JAX_CALL || !span.caller.size)
    span.caller = scan->line->plane->types[event->type].name;
  return array_push(&reader->stack, span) || fail_no_memory(err);
}

static bool read_lines(Reader *reader, const Plane *plane, Error *err) {
  Scan scan = {0};
  bool ok = stat_picker_init(&reader->picker, plane, stat_names, STAT_COUNT, err);
  for (size_t i = 0; ok && !scan.failed && i < plane->line_count; i++) {
    reader->stack.count = 0;
    scan_line(&scan, &plane->lines[i], NULL, err);
    while (ok && scan_next(&scan)) ok = take_event(reader, &scan, err);
  }
  return scan_finish(&scan) && ok;
}

bool memory_events_read(Profile *profile, MemoryVisitor visit, void *context, Error *err) {
  Plane *plane = profile_plane(profile, "/host:CPU");
  if (!plane) return true;
  if (!plane_load(plane, err)) return false;

  Reader reader = {.visit = visit, .context = context, .roles = alloc_zeroed(plane->type_count, 1)};
  if (!reader.roles) return fail_no_memory(err);
  bool any = false;
  for (size_t type = 0; type < plane->type_count; type++) {
    const Role role = role_of(plane->types[type].name);
    reader.roles[type] = (uint8_t)role;
    any |= role == ALLOCATION || role == RELEASE;
  }
  const bool ok = !any || read_lines(&reader, plane, err);

  free(reader.roles);
  stat_picker_free(&reader.picker);
  array_free(&reader.stack);
  buffer_free(&reader.allocator);
  buffer_free(&reader.data_type);
  return ok;
}
