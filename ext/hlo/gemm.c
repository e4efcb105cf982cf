#include "hlo/gemm.h"

#include "base/number.h"
#include "hlo/attention.h"
#include "hlo/json.h"
#include "hlo/library.h"
#include "hlo/window.h"

typedef struct Sizes {
  double m;
  double n;
  double k;
  double batch;
} Sizes;

static HloGemm gemm_of(const HloInstruction *op, const char *kind, Sizes sizes) {
  const Hlo__Type left = hlo_operand(op, 0)->shape->element_type;
  const Hlo__Type right = hlo_operand(op, 1)->shape->element_type;
  const Hlo__Type wider = hlo_type_bits(right) > hlo_type_bits(left) ? right : left;
  const double flops = 2 * sizes.batch * sizes.m * sizes.n * sizes.k;
  return (HloGemm){.kind = kind,
                   .m = saturate_to_int(sizes.m),
                   .n = saturate_to_int(sizes.n),
                   .k = saturate_to_int(sizes.k),
                   .batch = saturate_to_int(sizes.batch),
                   .dtype = hlo_type_name(wider),
                   .dtype_bits = hlo_type_bits(wider),
                   .flops = isnan(flops) ? 0 : flops};
}

// In a ragged product each row meets just one of the `groups` matrices on the right.
static HloGemm matmul(const HloInstruction *op, double batch, double k, double groups) {
  const Sizes sizes = {.m = hlo_operand(op, 0)->elements / (batch * k),
                       .n = hlo_operand(op, 1)->elements / (batch * k * groups),
                       .k = k,
                       .batch = batch};
  return gemm_of(op, "matmul", sizes);
}

static HloGemm dot(const HloInstruction *op, const Hlo__DotDimensions *dimensions, double groups) {
  if (!dimensions) return matmul(op, 1, 1, groups);
  const HloShape *left = hlo_operand(op, 0)->shape;
  return matmul(op, hlo_dimensions_product(left, HLO_INTS(dimensions, lhs_batch_dimensions)),
                hlo_dimensions_product(left, HLO_INTS(dimensions, lhs_contracting_dimensions)),
                groups);
}

static HloGemm ragged_dot(const HloInstruction *op) {
  const Hlo__RaggedDotDimensions *ragged = op->proto->ragged_dot_dimension_numbers;
  if (!ragged) return (HloGemm){0};
  const HloInts groups = HLO_INTS(ragged, rhs_group_dimensions);
  return dot(op, ragged->dot_dimension_numbers,
             hlo_dimensions_product(hlo_operand(op, 1)->shape, groups));
}

static HloGemm cublas_matmul(const HloInstruction *call) {
  const Text grouped = json_member(hlo_library_config(call), "grouped_gemm_backend_config");
  const Text ragged = json_member(grouped, "ragged_dot_dimension_numbers");
  // Older writers have no "gemm_backend_config" around the dimensions.
  Text dimensions = json_member(hlo_library_config(call), "dot_dimension_numbers");
  if (!dimensions.data) {
    const Text config =
        ragged.data ? ragged : json_member(hlo_library_config(call), "gemm_backend_config");
    dimensions = json_member(config, "dot_dimension_numbers");
  }
  if (!dimensions.data) return (HloGemm){0};
  const HloShape *left = hlo_operand(call, 0)->shape;
  const HloShape *right = hlo_operand(call, 1)->shape;
  return matmul(call, hlo_listed_product(left, json_member(dimensions, "lhs_batch_dimensions")),
                hlo_listed_product(left, json_member(dimensions, "lhs_contracting_dimensions")),
                hlo_listed_product(right, json_member(ragged, "rhs_group_dimensions")));
}

// The last two dimensions of each array are the matrices.
static HloGemm onednn_matmul(const HloInstruction *call) {
  const Text config = json_member(hlo_library_config(call), "onednn_matmul_config");
  const bool is_transposed = text_is(json_member(config, "transpose_a"), "true");
  const HloShape *left = hlo_operand(call, 0)->shape;
  const int64_t last = (int64_t)left->n_dimensions - 1;
  Sizes sizes = {.m = (double)hlo_dimension(left, is_transposed ? last : last - 1),
                 .k = (double)hlo_dimension(left, is_transposed ? last - 1 : last)};
  sizes.batch = hlo_operand(call, 0)->elements / (sizes.m * sizes.k);
  sizes.n = hlo_element_count(hlo_first_result(call->shape)) / (sizes.batch * sizes.m);
  return gemm_of(call, "matmul", sizes);
}

// The call has no window, so its padding counts as work.
static HloGemm onednn_convolution(const HloInstruction *call) {
  const Text config = json_member(hlo_library_config(call), "onednn_conv_config");
  const Text layout = json_member(json_member(config, "output"), "data");
  if (!layout.data) return (HloGemm){0};
  const HloShape *output = hlo_first_result(call->shape);
  const double features =
      (double)hlo_dimension(output, json_int(json_member(layout, "feature_dim")));
  const double groups = (double)max_int(json_int(json_member(config, "feature_groups")), 1);
  const Sizes sizes = {.m = hlo_element_count(output) / features,
                       .n = features / groups,
                       .k = hlo_operand(call, 1)->elements / features,
                       .batch = groups};
  return gemm_of(call, "convolution", sizes);
}

// TPUs run a dot as a convolution, with a spatial dimension for each further dimension of the dot.
// Returns whether the axis is of that sort; one that really slides adds to both m and k.
static bool add_axis(Sizes *sizes, HloAxis axis) {
  const bool is_diagonal = axis.kernel == axis.output && axis.products == (double)axis.output;
  if (is_diagonal && (axis.input == axis.output || axis.input == 1)) {
    *(axis.input == 1 ? &sizes->n : &sizes->batch) *= (double)axis.output;
    return true;
  }
  sizes->m *= (double)axis.output;
  sizes->k *= (double)axis.kernel;
  return axis.kernel == 1 || axis.output == 1;
}

static bool was_written_as_convolution(const HloInstruction *op) {
  const Text primitive = text_after_last(text_from(op->metadata->op_name), "/");
  const Text type = text_from(op->metadata->op_type);
  return op->opcode != HLO_CONVOLUTION || text_contains(primitive, "conv") ||
         text_contains(type, "conv") || text_contains(type, "Conv");
}

static HloGemm convolution(const HloInstruction *op, HloLibraryCall call) {
  HloConvolution conv;
  if (!hlo_convolution(op, &conv)) return (HloGemm){0};
  const HloConvolution given = conv;
  const char *kind = "convolution";
  if (call == HLO_CUDNN_BACKWARD_INPUT) {
    kind = "convolution_backward_input";
    conv.input = given.output;
    conv.output = given.input;
  } else if (call == HLO_CUDNN_BACKWARD_FILTER) {
    kind = "convolution_backward_filter";
    conv.kernel = given.output;
    conv.output = given.kernel;
  }
  const double groups = (double)max_int(op->proto->feature_group_count, 1) *
                        (double)max_int(op->proto->batch_group_count, 1);
  const double outputs =
      (double)hlo_dimension(conv.kernel, conv.dimensions->kernel_output_feature_dimension);
  const double taps =
      hlo_dimensions_product(conv.kernel, HLO_INTS(conv.dimensions, kernel_spatial_dimensions));
  // Dividing the whole kernel also counts cuDNN's extra dimension of vectorised features.
  Sizes sizes = {.m = (double)hlo_dimension(conv.output, conv.dimensions->output_batch_dimension),
                 .n = outputs / groups,
                 .k = hlo_element_count(conv.kernel) / (outputs * taps),
                 .batch = groups};
  double flops = gemm_of(op, kind, sizes).flops;
  bool is_dot = !was_written_as_convolution(op);
  for (size_t i = 0; i < conv.spatial_count; i++) {
    const HloAxis axis = hlo_convolution_axis(&conv, i);
    is_dot &= add_axis(&sizes, axis);
    flops *= axis.products;
  }
  HloGemm gemm = gemm_of(op, is_dot ? "matmul" : kind, sizes);
  gemm.flops = flops;
  return gemm;
}

HloGemm hlo_gemm(const HloInstruction *instruction) {
  if (instruction->opcode == HLO_DOT) {
    return dot(instruction, instruction->proto->dot_dimension_numbers, 1);
  }
  if (instruction->opcode == HLO_RAGGED_DOT) return ragged_dot(instruction);
  const HloLibraryCall call = hlo_library_call(instruction);
  switch (call) {
    case HLO_CUBLAS_GEMM:
    case HLO_CUBLASLT_MATMUL:
      return cublas_matmul(instruction);
    case HLO_ONEDNN_MATMUL:
      return onednn_matmul(instruction);
    case HLO_ONEDNN_CONVOLUTION:
      return onednn_convolution(instruction);
    case HLO_OPAQUE_CALL:
      if (instruction->opcode == HLO_CUSTOM_CALL) return hlo_attention(instruction);
      return instruction->opcode == HLO_CONVOLUTION ? convolution(instruction, call) : (HloGemm){0};
    default:
      return convolution(instruction, call);
  }
}
