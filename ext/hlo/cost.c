#include "hlo/cost.h"

#include "base/number.h"
#include "hlo/collective.h"
#include "hlo/fusion.h"
#include "hlo/library.h"
#include "hlo/model_flops.h"
#include "hlo/xprof_limits.h"

enum {
  POINTER_BYTES = 8,
  MAX_IMMEDIATE_ELEMENTS = 8,  // Of a constant that costs no memory access.
  TRACKED = 64,                // Operands and results whose traffic reaches a caller.
};

typedef struct Cost {
  double flops;
  double bytes;
  double read;
  double written;
} Cost;

// A while, call or conditional is charged, for its Nth operand, the traffic of the Nth operand of
// every instruction that it runs; likewise for results.
typedef struct Traffic {
  double operands[TRACKED];
  double result;
  double tuple_results[TRACKED];
} Traffic;

// The sums over one computation.
typedef struct Summary {
  double flops;
  double bytes;
  Traffic *traffic;  // If control flow calls it.
  double fused_flops;
  double constant_bytes;
  const HloInstruction *gather_or_scatter;  // The first one.
} Summary;

typedef struct Model {
  const HloUse *uses;
  Cost *costs;
  Summary *summaries;
  const HloInstruction *op;  // The instruction being costed.
  Cost *cost;                // Its cost.
  Traffic *traffic;          // Its computation's, or NULL.
} Model;

static double shape_size(const HloShape *shape) {
  if (hlo_is_tuple(shape)) return (double)shape->n_tuple_shapes * POINTER_BYTES;
  return shape->layout && hlo_is_array(shape) ? hlo_shape_bytes(shape) : 0;
}

static double operand_size(const HloInstruction *op, size_t index) {
  return shape_size(hlo_operand(op, index)->shape);
}

static double operands_size(const HloInstruction *op) {
  double size = 0;
  for (size_t i = 0; i < op->operand_count; i++) size += operand_size(op, i);
  return size;
}

static bool is_main_memory_array(const HloShape *shape) {
  return hlo_is_array(shape) && shape->layout && hlo_memory_space(shape) == 0;
}

static const Summary *callee_summary(const Model *model, size_t index) {
  static const Summary nothing;
  const HloComputation *callee = hlo_callee(model->op, index);
  return callee ? &model->summaries[callee->index] : &nothing;
}

static void reads(Model *model, size_t operand, double bytes) {
  const HloShape *shape = hlo_operand(model->op, operand)->shape;
  const bool is_unpacked = model->op->opcode == HLO_FUSION && hlo_is_tuple(shape);
  if (is_unpacked || is_main_memory_array(shape)) model->cost->read += bytes;
  if (model->traffic && operand < TRACKED) model->traffic->operands[operand] += bytes;
}

static void reads_whole(Model *model, size_t first, size_t end) {
  for (size_t i = first; i < end; i++) reads(model, i, operand_size(model->op, i));
}

static void writes(Model *model, double bytes) {
  if (is_main_memory_array(model->op->shape)) model->cost->written += bytes;
  if (model->traffic) model->traffic->result += bytes;
}

static void writes_element(Model *model, size_t index, double bytes) {
  if (is_main_memory_array(hlo_result(model->op, index))) model->cost->written += bytes;
  if (model->traffic && index < TRACKED) model->traffic->tuple_results[index] += bytes;
}

// Each function below records the traffic of `model->op` and returns its bytes accessed.

static double plain_bytes(Model *model) {
  const HloInstruction *op = model->op;
  reads_whole(model, 0, op->operand_count);
  const double result = hlo_is_tuple(op->shape) ? op->bytes : shape_size(op->shape);
  writes(model, result);
  return result + operands_size(op);
}

static double slice_bytes(Model *model) {
  const double size = shape_size(model->op->shape);
  reads(model, 0, size);
  reads_whole(model, 1, model->op->operand_count);
  writes(model, size);
  return 2 * size + operand_size(model->op, 1);
}

static double update_bytes(Model *model) {
  const double size = operand_size(model->op, 1);
  reads_whole(model, 1, model->op->operand_count);
  writes(model, size);
  return 2 * size + operand_size(model->op, 2);
}

static double scatter_bytes(Model *model) {
  const size_t arrays = model->op->operand_count / 2;
  double updates = 0;
  for (size_t i = 0; i < arrays; i++) {
    const double size = operand_size(model->op, arrays + 1 + i);
    reads(model, i, size);
    updates += size;
  }
  reads_whole(model, arrays, model->op->operand_count);
  writes(model, updates);
  return 3 * updates + operand_size(model->op, arrays);
}

static double reduce_bytes(Model *model) {
  const HloInstruction *op = model->op;
  const double results = hlo_element_count(hlo_first_result(op->shape));
  double bytes = op->bytes;
  for (size_t i = 0; i < op->operand_count; i++) {
    const double size = operand_size(op, i) * (i < op->operand_count / 2 ? 1 : results);
    reads(model, i, size);
    bytes += size;
  }
  writes(model, op->bytes);
  return bytes;
}

static double cholesky_bytes(Model *model) {
  const double triangle = operand_size(model->op, 0) / 2;
  reads(model, 0, triangle);
  writes(model, triangle);
  return 2 * triangle;
}

static double triangular_solve_bytes(Model *model) {
  const HloInstruction *op = model->op;
  reads(model, 0, operand_size(op, 1));
  reads(model, 1, operand_size(op, 1));
  writes(model, shape_size(op->shape));
  return shape_size(op->shape) + operand_size(op, 0) / 2 + operand_size(op, 1);
}

static double ring_bytes(const HloInstruction *collective, double whole) {
  const double devices = (double)max_int(hlo_largest_group(hlo_groups_in_xprof(collective)), 1);
  return floor(whole / devices) * (3 * devices - 1);
}

static double collective_bytes(Model *model) {
  const HloInstruction *op = model->op;
  const bool is_start = text_ends_with(op->opcode_name, "-start");
  const double plain = plain_bytes(model);
  if (op->opcode == HLO_ALL_REDUCE) return is_start ? op->bytes : plain;
  if (op->opcode == HLO_REDUCE_SCATTER) return ring_bytes(op, operands_size(op));
  return ring_bytes(op, is_start ? hlo_shape_bytes(hlo_tuple_element(op->shape, 1)) : op->bytes);
}

static double custom_call_bytes(Model *model) {
  const HloInstruction *call = model->op;
  if (hlo_is_modelled_call(call)) {
    const double result = shape_size(hlo_first_result(call->shape));
    reads_whole(model, 0, call->operand_count);
    writes(model, result);
    return result + operands_size(call);
  }
  for (size_t i = 0; i < call->operand_count; i++) reads(model, i, HLO_UNKNOWN_COST);
  writes(model, HLO_UNKNOWN_COST);
  return HLO_UNKNOWN_COST;
}

static double fusion_bytes(Model *model) {
  const HloInstruction *fusion = model->op;
  double bytes = 0;
  for (size_t i = 0; i < hlo_result_count(fusion); i++) {
    const double size = hlo_fusion_written(fusion, i);
    if (hlo_is_tuple(fusion->shape)) writes_element(model, i, size);
    bytes += size;
  }
  writes(model, bytes);
  for (size_t i = 0; i < fusion->operand_count; i++) {
    const double size = hlo_fusion_read(model->uses, fusion, i, HLO_AS_XLA);
    reads(model, i, size);
    bytes += size;
  }
  return bytes + callee_summary(model, 0)->constant_bytes;
}

static bool is_transpose_free(const HloInstruction *op) {
  const Hlo__Layout *from = hlo_operand(op, 0)->shape->layout;
  const Hlo__Layout *to = op->shape->layout;
  const size_t rank = op->proto->n_dimensions;
  if (!from || !to || from->n_minor_to_major != rank || to->n_minor_to_major != rank) return false;
  for (size_t i = 0; i < rank; i++) {
    const uint64_t dimension = (uint64_t)to->minor_to_major[i];
    if (dimension >= rank || op->proto->dimensions[dimension] != from->minor_to_major[i]) {
      return false;
    }
  }
  return true;
}

static double bytes_of(Model *model) {
  switch (model->op->opcode) {
    case HLO_BITCAST:
    case HLO_CONSTANT:
    case HLO_DOMAIN:
    case HLO_GET_TUPLE_ELEMENT:
    case HLO_ORDERING:
    case HLO_PARAMETER:
      return 0;
    case HLO_TRANSPOSE:
      return is_transpose_free(model->op) ? 0 : plain_bytes(model);
    case HLO_TUPLE:
      writes(model, shape_size(model->op->shape));
      return shape_size(model->op->shape);
    case HLO_SLICE:
    case HLO_DYNAMIC_SLICE:
    case HLO_GATHER:
      return slice_bytes(model);
    case HLO_DYNAMIC_UPDATE_SLICE:
      return update_bytes(model);
    case HLO_SCATTER:
      return scatter_bytes(model);
    case HLO_REDUCE:
      return reduce_bytes(model);
    case HLO_CHOLESKY:
      return cholesky_bytes(model);
    case HLO_TRIANGULAR_SOLVE:
      return triangular_solve_bytes(model);
    case HLO_ALL_GATHER:
    case HLO_ALL_REDUCE:
    case HLO_REDUCE_SCATTER:
      return collective_bytes(model);
    case HLO_OUTFEED:
      reads(model, 0, hlo_operand(model->op, 0)->bytes);
      return hlo_operand(model->op, 0)->bytes;
    case HLO_CUSTOM_CALL:
      return custom_call_bytes(model);
    default:
      return plain_bytes(model);
  }
}

// Instructions that take their cost from others

static bool is_control_flow(const HloInstruction *op) {
  return op->opcode == HLO_CALL || op->opcode == HLO_WHILE || op->opcode == HLO_CONDITIONAL;
}

static void combine(double *into, double value, bool take_larger) {
  *into = take_larger ? fmax(*into, value) : *into + value;
}

static void cost_control_flow(Model *model) {
  Traffic total = {0};
  for (size_t c = 0; c < model->op->callee_count; c++) {
    const Summary *callee = callee_summary(model, c);
    const bool is_branch = model->op->opcode == HLO_CONDITIONAL && c > 0;
    combine(&model->cost->flops, callee->flops, is_branch);
    combine(&model->cost->bytes, callee->bytes, is_branch);
    if (!callee->traffic) continue;
    combine(&total.result, callee->traffic->result, is_branch);
    for (size_t i = 0; i < TRACKED; i++) {
      combine(&total.operands[i], callee->traffic->operands[i], is_branch);
      combine(&total.tuple_results[i], callee->traffic->tuple_results[i], is_branch);
    }
  }
  writes(model, total.result);
  for (size_t i = 0; i < TRACKED; i++) {
    reads(model, i, total.operands[i]);
    if (hlo_is_tuple(model->op->shape)) writes_element(model, i, total.tuple_results[i]);
  }
}

static void cost_async_start(Model *model) {
  const HloInstruction *payload = hlo_async_payload(model->op);
  if (payload->opcode != HLO_REDUCE_SCATTER) return;
  model->cost->flops = model->costs[payload->index].flops;
  model->cost->bytes = model->costs[payload->index].bytes;
}

static const HloInstruction *stand_in(const Model *model) {
  const HloInstruction *op = model->op;
  const bool is_custom = op->opcode == HLO_FUSION && strcmp(op->proto->fusion_kind, "kCustom") == 0;
  return is_custom ? callee_summary(model, 0)->gather_or_scatter : NULL;
}

static void cost_instruction(Model *model, const HloInstruction *op) {
  model->op = op;
  model->cost = &model->costs[op->index];
  const HloInstruction *other = stand_in(model);
  if (other) {
    *model->cost = model->costs[other->index];
  } else if (is_control_flow(op)) {
    cost_control_flow(model);
  } else if (op->opcode == HLO_ASYNC_START) {
    cost_async_start(model);
  } else if (op->opcode == HLO_FUSION) {
    model->cost->flops = callee_summary(model, 0)->fused_flops;
    model->cost->bytes = fusion_bytes(model);
  } else {
    const double callee_flops[] = {callee_summary(model, 0)->flops,
                                   callee_summary(model, 1)->flops};
    model->cost->flops = hlo_model_flops(op, callee_flops);
    model->cost->bytes = bytes_of(model);
  }
}

static void summarize(const Model *model, Summary *summary) {
  const HloInstruction *op = model->op;
  const HloUse *use = &model->uses[op->index];
  summary->flops += model->cost->flops;
  summary->bytes += model->cost->bytes;
  summary->fused_flops += model->cost->flops * use->share[HLO_AS_XLA];
  if (op->opcode == HLO_CONSTANT && op->elements > MAX_IMMEDIATE_ELEMENTS) {
    summary->constant_bytes += use->bytes[HLO_AS_XLA];
  }
  if (!summary->gather_or_scatter && (op->opcode == HLO_GATHER || op->opcode == HLO_SCATTER)) {
    summary->gather_or_scatter = op;
  }
}

static bool cost_computation(Model *model, const HloComputation *computation, Arena *scratch,
                             Error *err) {
  Summary *summary = &model->summaries[computation->index];
  if (computation->caller && is_control_flow(computation->caller) &&
      !(summary->traffic = arena_zeroed(scratch, 1, sizeof(Traffic)))) {
    return fail_no_memory(err);
  }
  model->traffic = summary->traffic;
  for (size_t i = 0; i < computation->instruction_count; i++) {
    cost_instruction(model, &computation->instructions[i]);
    summarize(model, summary);
    if (!hlo_keep_going(model->op, err)) return false;
  }
  return true;
}

static void *analyze(const HloModule *module, Arena *arena, Error *err) {
  Arena scratch = {0};
  Model model = {.uses = hlo_fusion_uses(module, err),
                 .costs = arena_zeroed(arena, module->instruction_count, sizeof(Cost)),
                 .summaries = arena_zeroed(&scratch, module->computation_count, sizeof(Summary))};
  bool ok = model.uses && ((model.costs && model.summaries) || fail_no_memory(err));
  const size_t count = hlo_why_uncosted(module) ? 0 : module->computation_count;
  for (size_t i = 0; ok && i < count; i++) {
    ok = cost_computation(&model, &module->computations[i], &scratch, err);
  }
  arena_free(&scratch);
  return ok ? model.costs : NULL;
}

static double speedup_of(const HloInstruction *op, HloSpeedups speedups) {
  size_t operands = op->operand_count;
  if (op->opcode == HLO_CUSTOM_CALL) operands = hlo_library_call(op) == HLO_CUBLASLT_MATMUL;
  int64_t bits = 0;
  for (size_t i = 0; i < operands; i++) {
    bits = max_int(bits, hlo_type_bits(hlo_operand(op, i)->shape->element_type));
  }
  const double speedup = bits == 8 ? speedups.bits8 : bits == 4 ? speedups.bits4 : 1;
  return speedup > 0 ? speedup : 1;
}

static int64_t whole(double value) { return max_int(saturate_to_int(value), 0); }

bool hlo_cost(const HloInstruction *instruction, HloSpeedups speedups, HloCost *out, Error *err) {
  const Cost *costs =
      hlo_analysis(instruction->computation->module, HLO_ANALYSIS_COSTS, analyze, err);
  if (!costs) return false;
  const Cost *cost = &costs[instruction->index];
  const int64_t flops = whole(cost->flops);
  const double saved = (double)flops - (double)flops / speedup_of(instruction, speedups);
  *out = (HloCost){.model_flops = flops,
                   .device_flops = flops - saturate_to_int(saved),
                   .bytes = whole(cost->bytes),
                   .bytes_read = whole(cost->read),
                   .bytes_written = whole(cost->written)};
  return true;
}
