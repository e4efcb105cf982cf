#include "hlo/shape.h"

#include "base/number.h"

const HloShape hlo_no_shape = HLO__SHAPE__INIT;

static const struct ElementType {
  const char *name;
  int bits;
} element_types[] = {
    [HLO__TYPE__PRIMITIVE_TYPE_INVALID] = {"invalid", 0},
    [HLO__TYPE__PRED] = {"pred", 1},
    [HLO__TYPE__S1] = {"s1", 1},
    [HLO__TYPE__S2] = {"s2", 2},
    [HLO__TYPE__S4] = {"s4", 4},
    [HLO__TYPE__S8] = {"s8", 8},
    [HLO__TYPE__S16] = {"s16", 16},
    [HLO__TYPE__S32] = {"s32", 32},
    [HLO__TYPE__S64] = {"s64", 64},
    [HLO__TYPE__U1] = {"u1", 1},
    [HLO__TYPE__U2] = {"u2", 2},
    [HLO__TYPE__U4] = {"u4", 4},
    [HLO__TYPE__U8] = {"u8", 8},
    [HLO__TYPE__U16] = {"u16", 16},
    [HLO__TYPE__U32] = {"u32", 32},
    [HLO__TYPE__U64] = {"u64", 64},
    [HLO__TYPE__F4E2M1FN] = {"f4e2m1fn", 4},
    [HLO__TYPE__F6E2M3FN] = {"f6e2m3fn", 6},
    [HLO__TYPE__F6E3M2FN] = {"f6e3m2fn", 6},
    [HLO__TYPE__F8E3M4] = {"f8e3m4", 8},
    [HLO__TYPE__F8E4M3] = {"f8e4m3", 8},
    [HLO__TYPE__F8E4M3B11FNUZ] = {"f8e4m3b11fnuz", 8},
    [HLO__TYPE__F8E4M3FN] = {"f8e4m3fn", 8},
    [HLO__TYPE__F8E4M3FNUZ] = {"f8e4m3fnuz", 8},
    [HLO__TYPE__F8E5M2] = {"f8e5m2", 8},
    [HLO__TYPE__F8E5M2FNUZ] = {"f8e5m2fnuz", 8},
    [HLO__TYPE__F8E8M0FNU] = {"f8e8m0fnu", 8},
    [HLO__TYPE__F16] = {"f16", 16},
    [HLO__TYPE__BF16] = {"bf16", 16},
    [HLO__TYPE__F32] = {"f32", 32},
    [HLO__TYPE__F64] = {"f64", 64},
    [HLO__TYPE__C64] = {"c64", 64},
    [HLO__TYPE__C128] = {"c128", 128},
    [HLO__TYPE__TUPLE] = {"tuple", 0},
    [HLO__TYPE__TOKEN] = {"token", 0},
    [HLO__TYPE__BUFFER] = {"buffer", 0},
    [HLO__TYPE__OPAQUE_TYPE] = {"opaque", 0},
};

static const struct ElementType *element_type(Hlo__Type type) {
  return &element_types[(size_t)type < COUNT_OF(element_types) ? type : 0];
}

const char *hlo_type_name(Hlo__Type type) { return element_type(type)->name; }
int hlo_type_bits(Hlo__Type type) { return element_type(type)->bits; }

const HloShape *hlo_tuple_element(const HloShape *shape, int64_t index) {
  return (uint64_t)index < shape->n_tuple_shapes ? shape->tuple_shapes[index] : &hlo_no_shape;
}

const HloShape *hlo_first_result(const HloShape *shape) {
  return hlo_is_tuple(shape) ? hlo_tuple_element(shape, 0) : shape;
}

int64_t hlo_dimension(const HloShape *shape, int64_t index) {
  return (uint64_t)index < shape->n_dimensions ? max_int(shape->dimensions[index], 0) : 1;
}

double hlo_dimensions_product(const HloShape *shape, HloInts indexes) {
  double product = 1;
  for (size_t i = 0; i < indexes.count; i++) {
    product *= (double)hlo_dimension(shape, indexes.items[i]);
  }
  return product;
}

int64_t hlo_memory_space(const HloShape *shape) {
  return shape->layout ? shape->layout->memory_space : 0;
}

static bool same_ints(HloInts a, HloInts b) {
  return a.count == b.count && (!a.count || !memcmp(a.items, b.items, a.count * sizeof *a.items));
}

static HloInts minor_to_major(const HloShape *shape) {
  return shape->layout ? HLO_INTS(shape->layout, minor_to_major) : (HloInts){0};
}

bool hlo_same_but_for_type(const HloShape *a, const HloShape *b) {
  return same_ints(HLO_INTS(a, dimensions), HLO_INTS(b, dimensions)) &&
         same_ints(minor_to_major(a), minor_to_major(b));
}

// Recursion over shapes is as deep as the proto's nesting, which unpack.c limits.
double hlo_element_count(const HloShape *shape) {
  double count = hlo_is_array(shape);
  if (hlo_is_array(shape)) {
    for (size_t i = 0; i < shape->n_dimensions; i++) {
      count *= (double)hlo_dimension(shape, (int64_t)i);
    }
  } else {
    for (size_t i = 0; i < shape->n_tuple_shapes; i++) {
      count += hlo_element_count(shape->tuple_shapes[i]);
    }
  }
  return count;
}

double hlo_shape_bytes(const HloShape *shape) {
  if (hlo_is_array(shape)) {
    const int64_t packed_bits = shape->layout ? shape->layout->element_size_in_bits : 0;
    const int64_t bits =
        packed_bits > 0 ? packed_bits : max_int(hlo_type_bits(shape->element_type), 8);
    return ceil(hlo_element_count(shape) * (double)bits / 8);
  }
  double bytes = 0;
  for (size_t i = 0; i < shape->n_tuple_shapes; i++)
    bytes += hlo_shape_bytes(shape->tuple_shapes[i]);
  return bytes;
}

void hlo_print_ints(Buffer *out, HloInts numbers, const char *separator) {
  for (size_t i = 0; i < numbers.count; i++) {
    if (i) buffer_add_string(out, separator);
    buffer_add_int(out, numbers.items[i]);
  }
}

void hlo_print_index_comment(Buffer *out, size_t index) {
  if (index == 0 || index % 5 != 0) return;
  buffer_add_string(out, "/*index=");
  buffer_add_uint(out, index);
  buffer_add_string(out, "*/");
}

static void print_tiles(Buffer *out, const Hlo__Layout *layout) {
  if (layout->n_tiles) buffer_add_char(out, 'T');
  for (size_t t = 0; t < layout->n_tiles; t++) {
    const HloInts sizes = HLO_INTS(layout->tiles[t], dimensions);
    buffer_add_char(out, '(');
    for (size_t i = 0; i < sizes.count; i++) {
      if (i) buffer_add_char(out, ',');
      if (sizes.items[i] == INT64_MIN) {
        buffer_add_char(out, '*');  // Combined with the next dimension.
      } else {
        buffer_add_int(out, sizes.items[i]);
      }
    }
    buffer_add_char(out, ')');
  }
}

static void print_splits(Buffer *out, const Hlo__Layout *layout) {
  if (layout->n_split_configs) buffer_add_string(out, "SC");
  for (size_t i = 0; i < layout->n_split_configs; i++) {
    buffer_add_char(out, '(');
    buffer_add_int(out, layout->split_configs[i]->dimension);
    buffer_add_char(out, ':');
    hlo_print_ints(out, HLO_INTS(layout->split_configs[i], split_indices), ",");
    buffer_add_char(out, ')');
  }
}

static void print_above(Buffer *out, const char *opening, int64_t value, int64_t usual) {
  if (value <= usual) return;
  buffer_add_string(out, opening);
  buffer_add_int(out, value);
  buffer_add_char(out, ')');
}

static bool has_details(const Hlo__Layout *layout) {
  return layout->n_tiles || layout->tail_padding_alignment_in_elements > 1 ||
         layout->index_primitive_type || layout->pointer_primitive_type ||
         layout->element_size_in_bits > 0 || layout->memory_space > 0 || layout->n_split_configs ||
         layout->physical_shape || layout->dynamic_shape_metadata_prefix_bytes > 0;
}

static void print_details(Buffer *out, const Hlo__Layout *layout) {
  buffer_add_char(out, ':');
  print_tiles(out, layout);
  print_above(out, "L(", layout->tail_padding_alignment_in_elements, 1);
  if (layout->index_primitive_type) {
    buffer_printf(out, "#(%s)", hlo_type_name(layout->index_primitive_type));
  }
  if (layout->pointer_primitive_type) {
    buffer_printf(out, "*(%s)", hlo_type_name(layout->pointer_primitive_type));
  }
  print_above(out, "E(", layout->element_size_in_bits, 0);
  print_above(out, "S(", layout->memory_space, 0);
  print_splits(out, layout);
  if (layout->physical_shape) {
    buffer_add_string(out, "P(");
    hlo_print_shape(out, layout->physical_shape, true);
    buffer_add_char(out, ')');
  }
  print_above(out, "M(", layout->dynamic_shape_metadata_prefix_bytes, 0);
}

static void print_dimensions(Buffer *out, const HloShape *shape) {
  buffer_add_char(out, '[');
  for (size_t i = 0; i < shape->n_dimensions; i++) {
    if (i) buffer_add_char(out, ',');
    const bool dynamic = i < shape->n_is_dynamic_dimension && shape->is_dynamic_dimension[i];
    if (dynamic && shape->dimensions[i] == INT64_MIN) {
      buffer_add_char(out, '?');
    } else {
      if (dynamic) buffer_add_string(out, "<=");
      buffer_add_int(out, shape->dimensions[i]);
    }
  }
  buffer_add_char(out, ']');
}

void hlo_print_shape(Buffer *out, const HloShape *shape, bool with_layout) {
  if (hlo_is_tuple(shape) || shape->element_type == HLO__TYPE__BUFFER) {
    buffer_add_string(out, hlo_is_tuple(shape) ? "(" : "b(");
    for (size_t i = 0; i < shape->n_tuple_shapes; i++) {
      if (i) buffer_add_string(out, ", ");
      hlo_print_index_comment(out, i);
      hlo_print_shape(out, shape->tuple_shapes[i], with_layout);
    }
    buffer_add_char(out, ')');
    return;
  }
  buffer_add_string(out, hlo_type_name(shape->element_type));
  print_dimensions(out, shape);
  const Hlo__Layout *layout = with_layout && hlo_is_array(shape) ? shape->layout : NULL;
  if (!layout || (shape->n_dimensions == 0 && !has_details(layout))) return;
  buffer_add_char(out, '{');
  hlo_print_ints(out, HLO_INTS(layout, minor_to_major), ",");
  if (has_details(layout)) print_details(out, layout);
  buffer_add_char(out, '}');
}
