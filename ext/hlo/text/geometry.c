#include "hlo/text/geometry.h"

#include "hlo/text/parts.h"

typedef enum WindowPart { SIZE, STRIDE, PAD, BASE_DILATION, DILATION, REVERSAL } WindowPart;

static int64_t part_value(const Hlo__Window__Dimension *d, WindowPart part) {
  const int64_t values[] = {d->size,          d->stride,          d->padding_low,
                            d->base_dilation, d->window_dilation, d->window_reversal != 0};
  return values[part];
}

static bool is_default(const Hlo__Window__Dimension *d, WindowPart part) {
  if (part == PAD) return d->padding_low == 0 && d->padding_high == 0;
  return part != SIZE && part_value(d, part) == (part == REVERSAL ? 0 : 1);
}

void hlo_print_window(Buffer *out, const Hlo__Window *window) {
  static const char *const names[] = {
      "{size=", " stride=", " pad=", " lhs_dilate=", " rhs_dilate=", " rhs_reversal="};
  if (!window || window->n_dimensions == 0) return;
  hlo_print_key(out, "window");
  for (WindowPart part = SIZE; part <= REVERSAL; part++) {
    bool is_shown = false;
    for (size_t i = 0; i < window->n_dimensions; i++) {
      is_shown |= !is_default(window->dimensions[i], part);
    }
    for (size_t i = 0; is_shown && i < window->n_dimensions; i++) {
      buffer_add_string(out, i ? "x" : names[part]);
      buffer_add_int(out, part_value(window->dimensions[i], part));
      if (part != PAD) continue;
      buffer_add_char(out, '_');
      buffer_add_int(out, window->dimensions[i]->padding_high);
    }
  }
  buffer_add_char(out, '}');
}

// "b01f": for each dimension its letter, its number among the spatial ones, or '?'.
static void print_labels(Buffer *out, const char letters[2], int64_t first, int64_t second,
                         HloInts spatial) {
  enum { MAX_LABELS = 12 };  // Two letters and ten digits.
  char labels[MAX_LABELS];
  memset(labels, '?', sizeof labels);
  size_t count = 0;
  for (size_t i = 0; i < spatial.count + 2 && i < MAX_LABELS; i++) {
    const uint64_t at = (uint64_t)(i == 0 ? first : i == 1 ? second : spatial.items[i - 2]);
    if (at >= MAX_LABELS) continue;
    labels[at] = (char)(i < 2 ? letters[i] : '0' + (int)i - 2);
    if (at >= count) count = at + 1;
  }
  buffer_add(out, (Text){labels, count});
}

void hlo_print_dimension_labels(Buffer *out, const Hlo__ConvolutionDimensions *dimensions) {
  if (!dimensions) return;
  hlo_print_key(out, "dim_labels");
  print_labels(out, "bf", dimensions->input_batch_dimension, dimensions->input_feature_dimension,
               HLO_INTS(dimensions, input_spatial_dimensions));
  buffer_add_char(out, '_');
  print_labels(out, "io", dimensions->kernel_input_feature_dimension,
               dimensions->kernel_output_feature_dimension,
               HLO_INTS(dimensions, kernel_spatial_dimensions));
  buffer_add_string(out, "->");
  print_labels(out, "bf", dimensions->output_batch_dimension, dimensions->output_feature_dimension,
               HLO_INTS(dimensions, output_spatial_dimensions));
}

void hlo_print_slice(Buffer *out, const Hlo__Instruction *slice) {
  bool has_strides = false;
  for (size_t i = 0; i < slice->n_slice_dimensions; i++) {
    has_strides |= slice->slice_dimensions[i]->stride != 1;
  }
  buffer_add_string(out, ", slice={");
  for (size_t i = 0; i < slice->n_slice_dimensions; i++) {
    const Hlo__Slice *range = slice->slice_dimensions[i];
    const int64_t numbers[] = {range->start, range->limit, range->stride};
    buffer_add_string(out, i ? ", [" : "[");
    hlo_print_ints(out, (HloInts){numbers, has_strides ? 3 : 2}, ":");
    buffer_add_char(out, ']');
  }
  buffer_add_char(out, '}');
}

void hlo_print_padding(Buffer *out, const Hlo__Padding *padding) {
  if (!padding) return;
  bool has_interior = false;
  for (size_t i = 0; i < padding->n_dimensions; i++) {
    has_interior |= padding->dimensions[i]->interior_padding != 0;
  }
  hlo_print_key(out, "padding");
  for (size_t i = 0; i < padding->n_dimensions; i++) {
    const Hlo__Padding__Dimension *d = padding->dimensions[i];
    const int64_t numbers[] = {d->edge_padding_low, d->edge_padding_high, d->interior_padding};
    if (i) buffer_add_char(out, 'x');
    hlo_print_ints(out, (HloInts){numbers, has_interior ? 3 : 2}, "_");
  }
}
