#include "hlo/model_flops.h"

#include "base/number.h"
#include "hlo/json.h"
#include "hlo/library.h"
#include "hlo/window.h"

enum { DEFAULT_LATENCY = 3, TYPE_COUNT = 13 };

static const Hlo__Type types[TYPE_COUNT] = {
    HLO__TYPE__F16, HLO__TYPE__F32, HLO__TYPE__F64, HLO__TYPE__C64, HLO__TYPE__C128,
    HLO__TYPE__S8,  HLO__TYPE__S16, HLO__TYPE__S32, HLO__TYPE__S64, HLO__TYPE__U8,
    HLO__TYPE__U16, HLO__TYPE__U32, HLO__TYPE__U64};

// XLA charges an element-wise op its latency in clock cycles, as measured on one model of GPU.
// In the order of `types`; 0 where the default applies.
static const struct {
  const char *opcode;
  int cycles[TYPE_COUNT];
} latencies[] = {
    {"add", {0, 0, 97, 0, 97}},
    {"subtract", {0, 0, 97, 0, 97}},
    {"multiply", {0, 0, 97, 0, 270}},
    {"divide", {0, 0, 2016, 687, 7941, 370, 367, 306, 918, 306, 302, 115, 838}},
    {"power", {975, 925, 5511, 3351, 18205, 392, 396, 0, 601, 388, 399, 0, 604}},
    {"atan2", {482, 486, 3747, 5353, 39027}},
    {"cbrt", {925, 867, 6339}},
    {"cosine", {691, 662, 1717, 0, 6613}},
    {"sine", {0, 662, 1789, 0, 5878}},
    {"exponential", {108, 86, 1652, 1360, 4028}},
    {"exponential-minus-one", {396, 381, 1900, 1400, 4161}},
    {"log", {266, 244, 608, 950, 7599}},
    {"log-plus-one", {284, 262, 2073, 842, 6962}},
    {"logistic", {226, 176, 2412}},
    {"rsqrt", {97, 75, 698, 2383, 11318}},
    {"sqrt", {97, 75, 986, 3193, 15606}},
    {"tanh", {212, 190, 1609, 0, 9939}},
};

static int latency(Text opcode, Hlo__Type result) {
  size_t column = 0;
  while (column < TYPE_COUNT && types[column] != result) column++;
  for (size_t row = 0; column < TYPE_COUNT && row < COUNT_OF(latencies); row++) {
    const int cycles = latencies[row].cycles[column];
    if (cycles && text_is(opcode, latencies[row].opcode)) return cycles;
  }
  return DEFAULT_LATENCY;
}

static double convolution_flops(const HloInstruction *op) {
  HloConvolution conv;
  if (!hlo_convolution(op, &conv)) return 0;
  const int64_t inputs = hlo_dimension(conv.input, conv.dimensions->input_feature_dimension) /
                         max_int(op->proto->feature_group_count, 1);
  const int64_t images = hlo_dimension(conv.input, conv.dimensions->input_batch_dimension) /
                         max_int(op->proto->batch_group_count, 1);
  const int64_t outputs = hlo_dimension(conv.output, conv.dimensions->output_feature_dimension);
  double flops = 2 * (double)inputs * (double)images * (double)outputs;
  for (size_t i = 0; i < conv.spatial_count; i++) flops *= hlo_convolution_axis(&conv, i).products;
  return flops;
}

static double dot_flops(const HloInstruction *op, const Hlo__DotDimensions *dimensions) {
  if (!dimensions) return 2 * op->elements;
  const HloInts contracted = HLO_INTS(dimensions, lhs_contracting_dimensions);
  return 2 * op->elements * hlo_dimensions_product(hlo_operand(op, 0)->shape, contracted);
}

static double ragged_dot_flops(const HloInstruction *op) {
  const Hlo__RaggedDotDimensions *ragged = op->proto->ragged_dot_dimension_numbers;
  if (!ragged) return 0;
  double flops = dot_flops(op, ragged->dot_dimension_numbers);
  for (size_t i = 0; i < ragged->n_rhs_group_dimensions; i++) {
    flops /= (double)max_int(hlo_dimension(op->shape, (int64_t)i), 1);
  }
  return flops;
}

static double cublaslt_flops(const HloInstruction *call) {
  const Text config = json_member(hlo_library_config(call), "gemm_backend_config");
  const Text dimensions = json_member(config, "dot_dimension_numbers");
  return 2 * hlo_element_count(hlo_first_result(call->shape)) *
         hlo_listed_product(hlo_operand(call, 0)->shape,
                            json_member(dimensions, "lhs_contracting_dimensions"));
}

bool hlo_is_modelled_call(const HloInstruction *call) {
  const HloLibraryCall kind = hlo_library_call(call);
  return kind == HLO_CUBLASLT_MATMUL || kind == HLO_CUDNN_FORWARD ||
         kind == HLO_CUDNN_BACKWARD_INPUT || kind == HLO_CUDNN_BACKWARD_FILTER;
}

static double fft_flops(const HloInstruction *op) {
  double flops = 8 * hlo_operand(op, 0)->elements;
  for (size_t i = 0; i < op->proto->n_fft_length; i++) {
    flops *= floor(log2((double)op->proto->fft_length[i]));
  }
  return flops;
}

static double concatenate_flops(const HloInstruction *op) {
  const int64_t axis = op->proto->n_dimensions ? op->proto->dimensions[0] : 0;
  const bool splits_warps = axis > 0 && hlo_dimension(hlo_operand(op, 0)->shape, axis) % 32 != 0;
  return op->elements * (splits_warps ? 400 : 6);
}

static double elementwise_flops(const HloInstruction *op, Text opcode) {
  return op->elements * latency(opcode, op->shape->element_type);
}

static double last_dimension(const HloShape *shape) {
  return (double)hlo_dimension(shape, (int64_t)shape->n_dimensions - 1);
}

double hlo_model_flops(const HloInstruction *op, const double callee_flops[2]) {
  const HloInstruction *first = hlo_operand(op, 0);
  switch (op->opcode) {
    case HLO_ELEMENTWISE:
    case HLO_BITCAST_CONVERT:
    case HLO_COMPARE:
    case HLO_REDUCE_PRECISION:
      return elementwise_flops(op, op->opcode_name);
    case HLO_ALL_REDUCE:
    case HLO_REDUCE_SCATTER:
      return op->callee_count ? elementwise_flops(op, op->callees[0]->root->opcode_name) : 0;
    case HLO_CONCATENATE:
      return concatenate_flops(op);
    case HLO_DOT:
      return dot_flops(op, op->proto->dot_dimension_numbers);
    case HLO_RAGGED_DOT:
      return ragged_dot_flops(op);
    case HLO_CONVOLUTION:
      return convolution_flops(op);
    case HLO_CUSTOM_CALL:
      if (!hlo_is_modelled_call(op)) return HLO_UNKNOWN_COST;
      return hlo_library_call(op) == HLO_CUBLASLT_MATMUL ? cublaslt_flops(op)
                                                         : convolution_flops(op);
    case HLO_SORT:
      return first->elements > 1 ? first->elements * ceil(log2(first->elements)) : 0;
    case HLO_FFT:
      return fft_flops(op);
    case HLO_CHOLESKY:
      return floor(first->elements * last_dimension(first->shape) / 3);
    case HLO_TRIANGULAR_SOLVE:
      return 2 * hlo_operand(op, 1)->elements * last_dimension(first->shape);
    default:
      return callee_flops[0] * hlo_applications(op, 0) + callee_flops[1] * hlo_applications(op, 1);
  }
}
