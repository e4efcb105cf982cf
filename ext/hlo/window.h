// How much work a sliding window makes: for convolutions, and for the ops that apply a computation.
#pragma once

#include "hlo/module.h"

// The arrays of a convolution in their forward roles.
typedef struct HloConvolution {
  const HloShape *input;
  const HloShape *kernel;
  const HloShape *output;
  const Hlo__ConvolutionDimensions *dimensions;
  const Hlo__Window *window;
  size_t spatial_count;
} HloConvolution;

// Takes the first two operands and the first result, in that order. False if the instruction
// is no well-formed convolution.
bool hlo_convolution(const HloInstruction *instruction, HloConvolution *out);

// One spatial dimension of a convolution.
typedef struct HloAxis {
  int64_t input;
  int64_t kernel;
  int64_t output;
  // The pairs of a kernel and an output position that meet an element of the input, rather than
  // padding or a hole of the dilation.
  double products;
} HloAxis;

HloAxis hlo_convolution_axis(const HloConvolution *convolution, size_t index);

// How often a map, reduce, reduce-window, scatter or select-and-scatter applies one of its callees.
// 0 for other instructions.
double hlo_applications(const HloInstruction *instruction, size_t callee);
