#include "hlo/window.h"

#include "base/number.h"

// When both the kernel and the output are longer than this, evenly spaced positions stand for all.
enum { MAX_POSITIONS = 512, MAX_SPATIAL_DIMENSIONS = 16 };

// The positions 0, step, 2 * step... below count * step.
typedef struct Progression {
  int64_t count;
  int64_t step;
} Progression;

static int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }
static int64_t modulo(int64_t a, int64_t b) { return a - floor_divide(a, b) * b; }

// Euclid's algorithm: gcd(a, b), and a factor with a * factor = gcd (mod b).
static int64_t gcd_and_factor(int64_t a, int64_t b, int64_t *factor) {
  int64_t next_factor = 0;
  for (*factor = 1; b != 0;) {
    const int64_t remainder = a % b;
    const int64_t following_factor = *factor - a / b * next_factor;
    a = b;
    b = remainder;
    *factor = next_factor;
    next_factor = following_factor;
  }
  return a;
}

// How many of `start` + a position are among the input's elements.
static int64_t count_hits(int64_t start, Progression positions, Progression input) {
  int64_t factor = 0;
  const int64_t divisor = gcd_and_factor(positions.step, input.step, &factor);
  if (start % divisor != 0) return 0;
  const int64_t period = input.step / divisor;
  const int64_t phase = modulo(modulo(-start / divisor, period) * factor, period);
  const int64_t end = (input.count - 1) * input.step;
  const int64_t first = max_int(-floor_divide(start, positions.step), 0);
  const int64_t last = min_int(floor_divide(end - start, positions.step), positions.count - 1);
  if (first > last) return 0;
  return floor_divide(last - phase, period) - floor_divide(first - 1 - phase, period);
}

static bool is_countable(Progression p) {
  return p.count >= 1 && p.count <= INT32_MAX && p.step >= 1 && p.step <= INT32_MAX;
}

static double count_products(const HloAxis *axis, const Hlo__Window__Dimension *window) {
  const Progression input = {axis->input, window->base_dilation};
  const Progression kernel = {axis->kernel, window->window_dilation};
  const Progression output = {axis->output, window->stride};
  if (!is_countable(input) || !is_countable(kernel) || !is_countable(output) ||
      window->padding_low < INT32_MIN || window->padding_low > INT32_MAX) {
    return 0;
  }
  const Progression few = kernel.count < output.count ? kernel : output;
  const Progression many = kernel.count < output.count ? output : kernel;
  const int64_t samples = min_int(few.count, MAX_POSITIONS);
  double hits = 0;
  for (int64_t i = 0; i < samples; i++) {
    const int64_t position = (2 * i + 1) * few.count / (2 * samples);
    hits += (double)count_hits(position * few.step - window->padding_low, many, input);
  }
  return hits * (double)few.count / (double)samples;
}

bool hlo_convolution(const HloInstruction *instruction, HloConvolution *out) {
  const Hlo__ConvolutionDimensions *dimensions = instruction->proto->convolution_dimension_numbers;
  const Hlo__Window *window = instruction->proto->window;
  const size_t count = window ? window->n_dimensions : 0;
  *out = (HloConvolution){.input = hlo_operand(instruction, 0)->shape,
                          .kernel = hlo_operand(instruction, 1)->shape,
                          .output = hlo_first_result(instruction->shape),
                          .dimensions = dimensions,
                          .window = window,
                          .spatial_count = count};
  return dimensions && hlo_is_array(out->kernel) && count <= MAX_SPATIAL_DIMENSIONS &&
         count <= dimensions->n_input_spatial_dimensions &&
         count <= dimensions->n_kernel_spatial_dimensions &&
         count <= dimensions->n_output_spatial_dimensions;
}

HloAxis hlo_convolution_axis(const HloConvolution *convolution, size_t index) {
  const Hlo__ConvolutionDimensions *dimensions = convolution->dimensions;
  HloAxis axis = {
      .input = hlo_dimension(convolution->input, dimensions->input_spatial_dimensions[index]),
      .kernel = hlo_dimension(convolution->kernel, dimensions->kernel_spatial_dimensions[index]),
      .output = hlo_dimension(convolution->output, dimensions->output_spatial_dimensions[index])};
  axis.products = count_products(&axis, convolution->window->dimensions[index]);
  return axis;
}

static double window_elements(const Hlo__Window *window) {
  double elements = 1;
  for (size_t i = 0; window && i < window->n_dimensions; i++) {
    elements *= (double)window->dimensions[i]->size;
  }
  return elements;
}

// The length of the dimension that a reduce-window reduces whole and broadcasts back, or 0.
static int64_t whole_reduction_length(const HloInstruction *instruction) {
  const Hlo__Window *window = instruction->proto->window;
  size_t windowed = 0;
  size_t padded = 0;
  int64_t length = 0;
  for (size_t i = 0; window && i < window->n_dimensions; i++) {
    const Hlo__Window__Dimension *d = window->dimensions[i];
    const int64_t size = hlo_dimension(instruction->shape, (int64_t)i);
    windowed += d->size != 1;
    padded += d->padding_low != 0 || d->padding_high != 0;
    if (size > 1 && d->size == 2 * size - 1 && d->padding_low == size - 1 &&
        d->padding_high == size - 1) {
      length = size;
    }
  }
  return windowed == 1 && padded == 1 ? length : 0;
}

double hlo_applications(const HloInstruction *instruction, size_t callee) {
  const Hlo__Window *window = instruction->proto->window;
  const double results = hlo_element_count(hlo_first_result(instruction->shape));
  switch (instruction->opcode) {
    case HLO_MAP:
      return results;
    case HLO_REDUCE:
      return hlo_operand(instruction, 0)->elements - results;
    case HLO_REDUCE_WINDOW: {
      const double length = (double)whole_reduction_length(instruction);
      return length > 0 ? results / length + length - 1 : (window_elements(window) - 1) * results;
    }
    case HLO_SCATTER:
      return hlo_operand(instruction, instruction->operand_count / 2 + 1)->elements;
    case HLO_SELECT_AND_SCATTER:
      return hlo_operand(instruction, 1)->elements * (callee ? 1 : window_elements(window) - 1);
    default:
      return 0;
  }
}
