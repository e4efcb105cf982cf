// One line of HLO text.
#include "base/number.h"
#include "hlo/collective.h"
#include "hlo/describe.h"
#include "hlo/text/parts.h"

enum { MAX_SMALL_CONSTANT = 10, MAX_EXPRESSION_BYTES = 1000000, MAX_LINE_BYTES = 1 << 30 };

// A line repeats the names and shapes of other instructions, so only `limit` bounds it.
typedef struct Line {
  Buffer *out;
  HloStyle style;
  size_t limit;
} Line;

static bool has_room(const Line *line) {
  return line->out->size < line->limit && !line->out->failed;
}

const HloInstruction *hlo_sugared_payload(const HloInstruction *instruction, HloStyle style) {
  const HloInstruction *payload = hlo_async_payload(instruction);
  if (payload == instruction) return NULL;
  const HloComputation *wrapper = payload->computation;
  if (wrapper->instruction_count != wrapper->parameter_count + 1 ||
      payload->operand_count != wrapper->parameter_count) {
    return NULL;
  }
  // These have a -start of their own, which the parser would take this for.
  const bool is_ambiguous =
      payload->opcode == HLO_ALL_GATHER || payload->opcode == HLO_ALL_REDUCE ||
      payload->opcode == HLO_COLLECTIVE_PERMUTE || payload->opcode == HLO_COPY;
  return is_ambiguous && !style.is_for_xprof ? NULL : payload;
}

static void print_operands(const Line *line, const HloInstruction *instruction) {
  Buffer *out = line->out;
  if (instruction->opcode == HLO_PARAMETER)
    buffer_add_int(out, instruction->proto->parameter_number);
  if (instruction->opcode == HLO_CONSTANT) {
    const bool is_small =
        hlo_is_array(instruction->shape) && instruction->elements <= MAX_SMALL_CONSTANT;
    const bool is_shown = is_small || line->style.large_constants;
    hlo_print_literal(out, is_shown ? instruction->proto->literal : NULL, false);
  }
  for (size_t i = 0; i < instruction->operand_count && has_room(line); i++) {
    if (i) buffer_add_string(out, ", ");
    if (!line->style.is_short) hlo_print_index_comment(out, i);
    if (line->style.operand_shapes) {
      hlo_print_shape(out, instruction->operands[i]->shape, true);
      buffer_add_char(out, ' ');
    }
    hlo_print_name(out, instruction->operands[i]->name, line->style);
  }
}

static void print_callee(const Line *line, const char *key, const HloComputation *callee) {
  if (!callee) return;
  hlo_print_key(line->out, key);
  hlo_print_name(line->out, callee->name, line->style);
}

static void print_callee_list(const Line *line, const char *key, const HloInstruction *caller) {
  if (caller->callee_count == 0) return;
  hlo_print_key(line->out, key);
  for (size_t i = 0; i < caller->callee_count && has_room(line); i++) {
    buffer_add_string(line->out, i ? ", " : "{");
    hlo_print_name(line->out, caller->callees[i]->name, line->style);
  }
  buffer_add_char(line->out, '}');
}

static void print_callees(const Line *line, const HloInstruction *caller) {
  const HloComputation *first = hlo_callee(caller, 0);
  const HloComputation *second = hlo_callee(caller, 1);
  switch (caller->opcode) {
    case HLO_WHILE:
      print_callee(line, "condition", second);
      print_callee(line, "body", first);
      break;
    case HLO_SELECT_AND_SCATTER:
      print_callee(line, "select", first);
      print_callee(line, "scatter", second);
      break;
    case HLO_CONDITIONAL:
      if (hlo_operand(caller, 0)->shape->element_type == HLO__TYPE__PRED) {
        print_callee(line, "true_computation", first);
        print_callee(line, "false_computation", second);
      } else {
        print_callee_list(line, "branch_computations", caller);
      }
      break;
    case HLO_CUSTOM_CALL:
      print_callee_list(line, "called_computations", caller);
      break;
    case HLO_ASYNC_START:
    case HLO_FUSION:
      print_callee(line, "calls", first);
      break;
    case HLO_ASYNC_DONE:
    case HLO_ASYNC_UPDATE:
      break;
    default:
      print_callee(line, "to_apply", first);
      if (caller->proto->is_composite) buffer_add_string(line->out, ", is_composite=true");
  }
}

static void print_predecessors(const Line *line, const HloInstruction *instruction) {
  for (size_t i = 0; i < instruction->predecessor_count && has_room(line); i++) {
    buffer_add_string(line->out, i ? ", " : ", control-predecessors={");
    hlo_print_name(line->out, instruction->predecessors[i]->name, line->style);
  }
  if (instruction->predecessor_count) buffer_add_char(line->out, '}');
}

static void print_statistics(Buffer *out, const Hlo__Statistics *statistics) {
  if (!statistics || statistics->n_statistics == 0) return;
  buffer_add_string(out, ", statistics={visualizing_index=");
  buffer_add_int(out, statistics->stat_index_to_visualize);
  for (size_t i = 0; i < statistics->n_statistics; i++) {
    buffer_printf(out, ",%s=", statistics->statistics[i]->stat_name);
    buffer_add_real(out, statistics->statistics[i]->stat_val, 6);
  }
  buffer_add_char(out, '}');
}

static void print_accuracy(Buffer *out, const Hlo__Accuracy *accuracy) {
  if (accuracy && accuracy->tolerance) {
    buffer_add_string(out, ", result_accuracy={tolerance={atol=");
    buffer_add_real(out, accuracy->tolerance->atol, 6);
    buffer_add_string(out, ",rtol=");
    buffer_add_real(out, accuracy->tolerance->rtol, 6);
    buffer_printf(out, ",ulps=%lld}}", (long long)accuracy->tolerance->ulps);
  } else if (accuracy && accuracy->mode == HLO__ACCURACY__MODE__HIGHEST) {
    buffer_add_string(out, ", result_accuracy={mode=highest}");
  }
}

// The elements are the leaves of `shape`, in order; `next` counts those that are printed.
static void print_origins(Buffer *out, const Hlo__Origin *origin, const HloShape *shape,
                          size_t *next) {
  if (hlo_is_tuple(shape)) {
    buffer_add_char(out, '(');
    for (size_t i = 0; i < shape->n_tuple_shapes; i++) {
      if (i) buffer_add_string(out, ", ");
      print_origins(out, origin, shape->tuple_shapes[i], next);
    }
    buffer_add_char(out, ')');
    return;
  }
  const Hlo__Origin__Array *array =
      *next < origin->n_elements ? origin->elements[(*next)++]->original_array : NULL;
  buffer_add_char(out, '{');
  if (array) hlo_print_quoted(out, text_from(array->instruction_name));
  if (array && array->n_shape_index) {
    buffer_add_char(out, ' ');
    hlo_print_list(out, HLO_INTS(array, shape_index));
  }
  buffer_add_char(out, '}');
}

static void print_origin(Buffer *out, const HloInstruction *instruction) {
  const Hlo__Origin *origin = instruction->proto->original_value;
  if (!origin) return;
  size_t next = 0;
  buffer_add_string(out, ", origin={");
  if (origin->is_synthetic_call) {
    buffer_add_string(out, "[synthetic_call]");
  } else {
    print_origins(out, origin, instruction->shape, &next);
  }
  buffer_add_char(out, '}');
}

static void print_metadata(Buffer *out, const Hlo__Metadata *metadata) {
  const struct {
    const char *key;
    const char *text;
    int32_t number;
  } fields[] = {
      {"op_type", metadata->op_type},
      {"op_name", metadata->op_name},
      {"source_file", metadata->source_file},
      {"source_line", "", metadata->source_line},
      {"source_end_line", "", metadata->source_end_line},
      {"source_column", "", metadata->source_column},
      {"source_end_column", "", metadata->source_end_column},
      {"deduplicated_name", metadata->deduplicated_name},
      {"scheduling_name", metadata->scheduling_name},
      {"stack_frame_id", "", metadata->stack_frame_id},
  };
  bool is_open = false;
  for (size_t i = 0; i < COUNT_OF(fields); i++) {
    if (!*fields[i].text && !fields[i].number) continue;
    buffer_printf(out, "%s%s=", is_open ? " " : ", metadata={", fields[i].key);
    is_open = true;
    if (fields[i].number) {
      buffer_add_int(out, fields[i].number);
    } else {
      hlo_print_quoted(out, text_from(fields[i].text));
    }
  }
  if (is_open) buffer_add_char(out, '}');
}

static void print_annotations(const Line *line, const HloInstruction *instruction) {
  Buffer *out = line->out;
  const Hlo__Instruction *proto = instruction->proto;
  if (proto->sharding) {
    hlo_print_key(out, "sharding");
    hlo_print_sharding(out, proto->sharding);
  }
  hlo_print_frontend_attributes(out, proto->frontend_attributes);
  if (!line->style.is_short) print_predecessors(line, instruction);
  print_statistics(out, proto->statistics_viz);
  print_accuracy(out, proto->result_accuracy);
  print_origin(out, instruction);
  if (line->style.metadata) print_metadata(out, instruction->metadata);
  const Text config = hlo_backend_config(instruction);
  if (line->style.backend_config && config.size) {
    hlo_print_key(out, "backend_config");
    hlo_print_json_or_quoted(out, config);
  }
}

static void print_feed_config(Buffer *out, const HloInstruction *instruction) {
  const bool is_infeed = instruction->opcode == HLO_INFEED;
  const Text config = hlo_bytes_text(is_infeed ? instruction->proto->infeed_config
                                               : instruction->proto->outfeed_config);
  if (config.size == 0) return;
  hlo_print_key(out, is_infeed ? "infeed_config" : "outfeed_config");
  hlo_print_quoted(out, config);
}

static void print_line(const Line *line, const HloInstruction *instruction) {
  Buffer *out = line->out;
  const HloInstruction *payload = hlo_sugared_payload(instruction, line->style);
  hlo_print_name(out, instruction->name, line->style);
  buffer_add_string(out, " = ");
  hlo_print_shape(out, instruction->shape, true);
  buffer_add_char(out, ' ');
  if (payload) buffer_add(out, payload->opcode_name);
  buffer_add(out, text_skip(instruction->opcode_name, payload ? strlen("async") : 0));
  buffer_add_char(out, '(');
  print_operands(line, instruction);
  buffer_add_char(out, ')');
  hlo_print_attributes(out, instruction, line->style);
  if (line->style.backend_config) print_feed_config(out, instruction);
  if (!payload) {
    print_callees(line, instruction);
  } else if (instruction->opcode == HLO_ASYNC_START) {
    hlo_print_attributes(out, payload, line->style);
    print_callees(line, payload);
  }
  print_annotations(line, instruction);
}

void hlo_print_instruction(Buffer *out, const HloInstruction *instruction, HloStyle style) {
  const Line line = {out, style,
                     out->size + (style.operand_shapes ? MAX_EXPRESSION_BYTES : MAX_LINE_BYTES)};
  print_line(&line, instruction);
  if (out->size <= line.limit) return;
  out->size = line.limit;
  out->data[out->size] = '\0';
}

void hlo_print_expression(Buffer *out, const HloInstruction *instruction) {
  hlo_print_instruction(out, instruction, (HloStyle){.operand_shapes = true, .is_for_xprof = true});
}
