#include "facts/op_details.h"

#include "base/interrupt.h"
#include "base/number.h"
#include "facts/name_stack.h"
#include "facts/op_metrics/tpu_types.h"
#include "hlo/describe.h"
#include "hlo/work.h"
#include "xspace/fact.h"

enum { FLOPS, BYTES, SOURCE, SOURCE_STACK, STAT_COUNT };
static const char *const stat_names[] = {
    [FLOPS] = "flops",
    [BYTES] = "bytes_accessed",
    [SOURCE] = "source",
    [SOURCE_STACK] = "source_stack",
};

typedef struct Builder {
  Profile *profile;
  Arena *arena;
  StatPicker picker;  // These two for the plane of the latest TPU op.
  StatPicker record_picker;
  Buffer scratch;
  Error *err;
} Builder;

static bool keep_scratch(Builder *builder, Text *out) {
  *out = builder->scratch.size ? buffer_text(&builder->scratch) : NO_TEXT;
  return (!builder->scratch.failed && arena_keep(builder->arena, out)) ||
         fail_no_memory(builder->err);
}

static bool take_number(Text *text, int64_t *number) {
  const size_t colon = text_find_last_char(*text, ':');
  if (colon == NOT_FOUND || !text_to_int(text_skip(*text, colon + 1), number)) return false;
  text->size = colon;
  return true;
}

// From "file:line" or "file:line:column". A Windows path has a colon of its own.
static HloSource parse_frame(Text frame) {
  int64_t line = -1;
  if (!take_number(&frame, &line)) return (HloSource){NO_TEXT, -1};
  int64_t earlier = 0;
  if (take_number(&frame, &earlier)) line = earlier;
  return (HloSource){frame.size ? frame : NO_TEXT, (int32_t)line};
}

static bool is_user_frame(HloSource frame) {
  return frame.file.size && !hlo_is_library_file(frame.file);
}

// Runtimes differ in which end of the stack is the innermost. It is the one that `source` names.
static HloSource tpu_user_source(Text source, Text stack) {
  const HloSource innermost = parse_frame(source);
  if (is_user_frame(innermost)) return innermost;
  HloSource first = {NO_TEXT, -1};
  HloSource last = first;
  HloSource first_user = first;
  HloSource last_user = first;
  for (Text rest = stack, line; text_split(&rest, '\n', &line);) {
    const HloSource frame = parse_frame(line);
    if (!frame.file.size) continue;
    last = frame;
    if (!first.file.size) first = frame;
    if (is_user_frame(frame)) last_user = frame;
    if (!first_user.file.size) first_user = last_user;
  }
  const bool innermost_last = text_equal(last.file, innermost.file) && last.line == innermost.line;
  if (first_user.file.size) return innermost_last ? last_user : first_user;
  return innermost.file.size ? innermost : first;
}

static void set_source(OpDetails *details, HloSource source) {
  details->file = source.file.size ? source.file : NO_TEXT;
  details->line = source.file.size && source.line >= 0 ? source.line : NO_INT;
}

// The result shape in "%name = shape opcode(...)", less its layouts and comments.
static void print_shape_of_text(Buffer *out, Text text) {
  const size_t equals = text_find(text, " = ");
  if (equals == NOT_FOUND) return;
  size_t tuples = 0;
  char skipping_to = 0;
  for (size_t i = equals + strlen(" = "); i < text.size; i++) {
    const char c = text.data[i];
    if (skipping_to) {
      if (c == skipping_to) skipping_to = 0;
    } else if (c == '{' || c == '/') {
      skipping_to = c == '{' ? '}' : '/';
    } else if (c == ' ' && !tuples) {
      return;
    } else {
      tuples += c == '(';
      tuples -= c == ')' && tuples;
      buffer_add_char(out, c);
    }
  }
}

static double known_figure(const Stat *stat, double figure) {
  return stat_is_integer(stat) && stat->integer >= 0 ? figure : NO_REAL;
}

static void set_tpu_work(OpDetails *details, const OpRecord *record, const Stat *stats) {
  // The runtime gives these the cost of the ops inside, which have rows of their own.
  if (op_record_is_container(record)) return;
  const OpCost *cost = &record->cost;
  details->flops = known_figure(&stats[FLOPS], cost->model_flops);
  details->bytes = known_figure(&stats[BYTES], cost->bytes);
  if (text_is(record->category, "custom-call")) {  // Zero means that the kernel gave no estimate.
    if (details->flops == 0) details->flops = NO_REAL;
    if (details->bytes == 0) details->bytes = NO_REAL;
  }
  details->main_memory_bytes = cost->has_breakdown ? cost->hbm_bytes : details->bytes;
}

static void free_pickers(Builder *builder) {
  stat_picker_free(&builder->picker);
  stat_picker_free(&builder->record_picker);
}

static bool describe_from_events(Builder *builder, const Op *op, OpDetails *details) {
  if (builder->picker.plane != op->plane) {
    free_pickers(builder);
    if (!stat_picker_init(&builder->picker, op->plane, stat_names, STAT_COUNT, builder->err) ||
        !tpu_type_picker_init(&builder->record_picker, op->plane, builder->err)) {
      return false;
    }
  }
  Stat stats[STAT_COUNT];
  stat_pick(&builder->picker, op->type->stats, stats);
  const uint32_t type = (uint32_t)(op->type - op->plane->types);
  const TpuOpType described = tpu_type_describe(&builder->record_picker, type);
  set_tpu_work(details, &described.record, stats);
  set_source(details, tpu_user_source(stat_text(&stats[SOURCE]), stat_text(&stats[SOURCE_STACK])));
  if (!details->file.size && op->name_stack.size) {
    const HloInstruction *instruction = NULL;
    if (!op_instruction(builder->profile, op, &instruction, builder->err)) return false;
    if (instruction) set_source(details, hlo_user_source(instruction));
  }
  buffer_clear(&builder->scratch);
  print_shape_of_text(&builder->scratch, op->type->name);
  return keep_scratch(builder, &details->shape);
}

static bool names_a_primitive(const HloInstruction *instruction) {
  return strchr(instruction->metadata->op_name, '/');
}

// NULL unless it is a fusion, or runs something asynchronously.
static const HloComputation *body_of(const HloInstruction *instruction) {
  const HloComputation *body = hlo_callee(instruction, 0);
  const bool wraps = instruction->opcode == HLO_FUSION || instruction->opcode == HLO_ASYNC_START;
  return wraps && body && body->caller == instruction ? body : NULL;
}

// XLA names a fusion after its last step, or not at all. If matrix products are nearly all of its
// work, the largest speaks for it better. Also sums those products.
static bool look_inside(const HloComputation *body, OpDetails *details,
                        const HloInstruction **named, Error *err) {
  const bool has_own_name = names_a_primitive(*named);
  const HloInstruction *largest = NULL;
  double largest_flops = 0;
  details->product_flops = 0;
  for (const HloInstruction *part = body->instructions;
       part < body->instructions + body->instruction_count; part++) {
    if (!has_own_name && names_a_primitive(part)) *named = part;
    HloWork work;
    if (!hlo_work(part, &work, err)) return false;
    if (!work.gemm.kind) continue;
    details->product_flops += work.gemm.flops;
    if (work.gemm.flops > largest_flops && names_a_primitive(part)) {
      largest = part;
      largest_flops = work.gemm.flops;
    }
  }
  if (largest && details->product_flops >= 0.9 * details->flops) *named = largest;
  return true;
}

// What XLA adds to a loop or a branch, such as copies, has no name. It takes that of the loop.
static const HloInstruction *named_whole(const HloInstruction *instruction) {
  enum { MAX_DEPTH = 16 };
  const HloInstruction *whole = instruction;
  for (int depth = 0; whole && depth < MAX_DEPTH; depth++) {
    if (*whole->metadata->op_name) return whole;
    whole = whole->computation->caller;
  }
  return instruction;
}

static bool describe_from_hlo(Builder *builder, OpDetails *details) {
  const HloInstruction *instruction = NULL;
  if (!op_instruction(builder->profile, &details->op, &instruction, builder->err)) return false;
  if (!instruction) return true;
  HloWork work;
  if (!hlo_work(instruction, &work, builder->err)) return false;
  details->dtype = work.gemm.kind ? work.gemm.dtype : NULL;
  details->flops = work.flops;
  details->product_flops = work.gemm.flops;
  details->bytes = details->main_memory_bytes = work.bytes;

  const HloInstruction *named = instruction;
  const HloComputation *body = body_of(instruction);
  if (body && !look_inside(body, details, &named, builder->err)) return false;
  named = named_whole(named);
  if (*named->metadata->op_name) details->op.name_stack = text_from(named->metadata->op_name);
  set_source(details, hlo_user_source(named));
  if (!details->file.size) set_source(details, hlo_user_source(instruction));

  buffer_clear(&builder->scratch);
  hlo_print_shape(&builder->scratch, instruction->shape, false);
  return keep_scratch(builder, &details->shape);
}

static bool describe(Builder *builder, const Op *op, OpDetails *details) {
  *details = (OpDetails){*op, .line = NO_INT, .flops = NO_REAL, .bytes = NO_REAL,
                         .main_memory_bytes = NO_REAL};
  if (!(op->plane ? describe_from_events(builder, op, details)
                  : describe_from_hlo(builder, details))) {
    return false;
  }
  const Text name_stack = text_head(details->op.name_stack, MAX_NAME_STACK);
  details->op.name_stack = name_stack.size ? name_stack : NO_TEXT;
  const NameStack parsed = name_stack_parse(details->op.name_stack, &builder->scratch);
  details->primitive = parsed.primitive;
  // XLA's own rematerialisation shows in the instruction's name only.
  details->phase = text_contains(op->name, ".remat") ? "recompute" : parsed.phase;
  return keep_scratch(builder, &details->scope);
}

static bool build(Profile *profile, void *fact, Error *err) {
  AllOpDetails *all = fact;
  const Activity *activity = activity_of(profile, err);
  if (!activity) return false;
  Builder builder = {profile, &all->arena, .err = err};
  bool ok = array_reserve(&all->list, activity->ops.count) || fail_no_memory(err);
  for (size_t i = 0; ok && i < activity->ops.count; i++) {
    ok = (i % 1024 || interrupt_check(err)) &&
         describe(&builder, &activity->ops.items[i], &all->list.items[all->list.count++]);
  }
  free_pickers(&builder);
  buffer_free(&builder.scratch);
  return ok;
}

static void destroy(void *fact) {
  AllOpDetails *all = fact;
  array_free(&all->list);
  arena_free(&all->arena);
}

static const FactKind op_details_fact = {sizeof(AllOpDetails), build, destroy};

const AllOpDetails *op_details_of(Profile *profile, Error *err) {
  return fact_get(profile, &op_details_fact, err);
}
