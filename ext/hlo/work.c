#include "hlo/work.h"

#include "base/number.h"
#include "hlo/collective.h"
#include "hlo/fusion.h"
#include "hlo/window.h"

typedef struct Analysis {
  const HloUse *uses;
  HloWork *instructions;
  HloWork *computations;  // Their FLOPs and their largest GEMM.
} Analysis;

static const HloWork *callee_work(const Analysis *analysis, const HloInstruction *op,
                                  size_t index) {
  static const HloWork nothing;
  const HloComputation *callee = hlo_callee(op, index);
  return callee ? &analysis->computations[callee->index] : &nothing;
}

// The customary count: 5 N log2 N for complex data, and half of that for real data.
static double fft_flops(const HloInstruction *fft) {
  double stages = 0;
  for (size_t i = 0; i < fft->proto->n_fft_length; i++) {
    stages += log2((double)max_int(fft->proto->fft_length[i], 1));
  }
  const bool is_real =
      fft->proto->fft_type == HLO__FFT_TYPE__RFFT || fft->proto->fft_type == HLO__FFT_TYPE__IRFFT;
  return (is_real ? 2.5 : 5) * fmax(fft->elements, hlo_operand(fft, 0)->elements) * stages;
}

static double flops_of(const Analysis *analysis, const HloInstruction *op) {
  const HloShape *matrix = hlo_operand(op, 0)->shape;
  const double order = (double)hlo_dimension(matrix, (int64_t)matrix->n_dimensions - 1);
  switch (op->opcode) {
    case HLO_ELEMENTWISE:
    case HLO_COMPARE:
    case HLO_REDUCE_PRECISION:
      return op->elements;
    case HLO_ALL_REDUCE:
    case HLO_REDUCE_SCATTER:
      return op->elements * callee_work(analysis, op, 0)->flops;
    case HLO_FFT:
      return fft_flops(op);
    case HLO_CHOLESKY:
      return floor(op->elements * order / 3);
    case HLO_TRIANGULAR_SOLVE:
      return op->elements * order;
    case HLO_FUSION:
      return callee_work(analysis, op, 0)->flops;
    case HLO_BATCH_NORM:
    case HLO_RNG:
    case HLO_RNG_BIT_GENERATOR:
    case HLO_SORT:
    case HLO_TOPK:
      return NO_REAL;  // It depends on the algorithm that the backend picks.
    default:
      return callee_work(analysis, op, 0)->flops * hlo_applications(op, 0) +
             callee_work(analysis, op, 1)->flops * hlo_applications(op, 1);
  }
}

static double operand_bytes(const HloInstruction *op, size_t first) {
  double bytes = 0;
  for (size_t i = first; i < op->operand_count; i++) bytes += op->operands[i]->bytes;
  return bytes;
}

// A fusion that scatters into one of its operands reads and writes only the places that it hits.
static double bytes_spared_by_scatter(const HloInstruction *fusion) {
  const HloComputation *body = hlo_callee(fusion, 0);
  const HloInstruction *scatter = body ? hlo_before_bitcasts(body->root) : NULL;
  if (!scatter || scatter->opcode != HLO_SCATTER || scatter->operand_count != 3) return 0;
  const HloInstruction *target = hlo_before_bitcasts(scatter->operands[0]);
  if (target->opcode != HLO_PARAMETER) return 0;
  const double missed = fmax(scatter->bytes - scatter->operands[2]->bytes, 0);
  return target->user_count == 1 ? 2 * missed : missed;
}

static double fusion_bytes(const Analysis *analysis, const HloInstruction *fusion) {
  double bytes = 0;
  for (size_t i = 0; i < fusion->operand_count; i++) {
    bytes += hlo_fusion_read(analysis->uses, fusion, i, HLO_AS_DATA);
  }
  for (size_t i = 0; i < hlo_result_count(fusion); i++) bytes += hlo_fusion_written(fusion, i);
  return fmax(bytes - bytes_spared_by_scatter(fusion), 0);
}

// A library call's last result is its workspace, an array of bytes that it need not touch.
static double call_result_bytes(const HloInstruction *call) {
  const size_t count = hlo_result_count(call);
  if (count < 2) return call->bytes;
  const HloShape *last = hlo_result(call, count - 1);
  const bool is_workspace = hlo_type_bits(last->element_type) == 8 && last->n_dimensions <= 1;
  return call->bytes - (is_workspace ? hlo_shape_bytes(last) : 0);
}

// The result of a -start also holds its operands, as element 0, and some context.
static double result_bytes(const HloInstruction *op) {
  if (op->opcode == HLO_CUSTOM_CALL) return call_result_bytes(op);
  if (op->opcode == HLO_COPY_START) return hlo_shape_bytes(hlo_first_result(op->shape));
  const bool repeats_operands =
      op->opcode != HLO_ALL_REDUCE && text_ends_with(op->opcode_name, "-start");
  return repeats_operands ? hlo_shape_bytes(hlo_tuple_element(op->shape, 1)) : op->bytes;
}

static double bytes_of(const Analysis *analysis, const HloInstruction *op) {
  switch (op->opcode) {
    case HLO_ASYNC_DONE:
    case HLO_ASYNC_UPDATE:
    case HLO_BITCAST:
    case HLO_CONSTANT:
    case HLO_DOMAIN:
    case HLO_DONE:
    case HLO_GET_TUPLE_ELEMENT:
    case HLO_ORDERING:
    case HLO_PARAMETER:
    case HLO_PLAIN:
    case HLO_TUPLE:
      return 0;
    case HLO_SLICE:
    case HLO_DYNAMIC_SLICE:
    case HLO_GATHER:
      return 2 * op->bytes + operand_bytes(op, 1);
    case HLO_DYNAMIC_UPDATE_SLICE:
      return hlo_operand(op, 1)->bytes + operand_bytes(op, 1);
    case HLO_SCATTER: {
      const size_t indices = op->operand_count / 2;
      return hlo_operand(op, indices)->bytes + 3 * operand_bytes(op, indices + 1);
    }
    case HLO_FUSION:
      return fusion_bytes(analysis, op);
    default:
      return operand_bytes(op, 0) + result_bytes(op);
  }
}

static HloWork work_of(const Analysis *analysis, const HloInstruction *op) {
  const HloGemm gemm = hlo_gemm(op);
  if (gemm.kind) return (HloWork){gemm.flops, bytes_of(analysis, op), gemm};
  switch (op->opcode) {
    case HLO_ASYNC_START:
      return analysis->instructions[hlo_async_payload(op)->index];
    case HLO_CALL:
    case HLO_CONDITIONAL:
    case HLO_CONVOLUTION:
    case HLO_CUSTOM_CALL:
    case HLO_RAGGED_DOT:
    case HLO_SCAN:
    case HLO_UNKNOWN:
    case HLO_WHILE:
      return (HloWork){.flops = NO_REAL, .bytes = NO_REAL};
    default:
      return (HloWork){flops_of(analysis, op), bytes_of(analysis, op),
                       op->opcode == HLO_FUSION ? callee_work(analysis, op, 0)->gemm : gemm};
  }
}

static void *analyze(const HloModule *module, Arena *arena, Error *err) {
  const Analysis analysis = {
      .uses = hlo_fusion_uses(module, err),
      .instructions = arena_zeroed(arena, module->instruction_count, sizeof(HloWork)),
      .computations = arena_zeroed(arena, module->computation_count, sizeof(HloWork))};
  bool ok =
      analysis.uses && ((analysis.instructions && analysis.computations) || fail_no_memory(err));
  for (size_t i = 0; ok && i < module->instruction_count; i++) {
    const HloInstruction *op = &module->instructions[i];
    const HloWork work = analysis.instructions[i] = work_of(&analysis, op);
    HloWork *total = &analysis.computations[op->computation->index];
    total->flops += work.flops;
    if (work.gemm.kind && (!total->gemm.kind || work.gemm.flops > total->gemm.flops)) {
      total->gemm = work.gemm;
    }
    ok = hlo_keep_going(op, err);
  }
  return ok ? analysis.instructions : NULL;
}

bool hlo_work(const HloInstruction *instruction, HloWork *out, Error *err) {
  const HloWork *all =
      hlo_analysis(instruction->computation->module, HLO_ANALYSIS_WORK, analyze, err);
  if (all) *out = all[instruction->index];
  return all;
}
