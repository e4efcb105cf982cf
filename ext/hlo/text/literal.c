// The values of constants.
#include <stdio.h>

#include "base/number.h"
#include "hlo/text/parts.h"

enum { MAX_RANK = 64, MAX_EMPTY_ROWS = 1024 };

typedef enum Specials {
  IEEE,            // The top exponent holds infinity and NaN.
  ALL_ONES_NAN,    // "fn"
  MINUS_ZERO_NAN,  // "fnuz"
  ALL_FINITE,
} Specials;

// The floats narrower than C's. `digits` are enough to tell all values apart.
static const struct SmallFloat {
  Hlo__Type type;
  int exponent_bits;
  int mantissa_bits;
  int bias;
  Specials specials;
  int digits;
} small_floats[] = {
    {HLO__TYPE__BF16, 8, 7, 127, IEEE, 4},
    {HLO__TYPE__F16, 5, 10, 15, IEEE, 5},
    {HLO__TYPE__F8E5M2, 5, 2, 15, IEEE, 2},
    {HLO__TYPE__F8E4M3, 4, 3, 7, IEEE, 3},
    {HLO__TYPE__F8E3M4, 3, 4, 3, IEEE, 3},
    {HLO__TYPE__F8E4M3FN, 4, 3, 7, ALL_ONES_NAN, 3},
    {HLO__TYPE__F8E8M0FNU, 8, 0, 127, ALL_ONES_NAN, 2},
    {HLO__TYPE__F8E4M3FNUZ, 4, 3, 8, MINUS_ZERO_NAN, 3},
    {HLO__TYPE__F8E4M3B11FNUZ, 4, 3, 11, MINUS_ZERO_NAN, 3},
    {HLO__TYPE__F8E5M2FNUZ, 5, 2, 16, MINUS_ZERO_NAN, 2},
    {HLO__TYPE__F6E3M2FN, 3, 2, 3, ALL_FINITE, 2},
    {HLO__TYPE__F6E2M3FN, 2, 3, 1, ALL_FINITE, 3},
    {HLO__TYPE__F4E2M1FN, 2, 1, 1, ALL_FINITE, 2},
};

static void print_nan(Buffer *out, bool is_negative, uint64_t payload, int payload_bits) {
  buffer_add_string(out, is_negative ? "-nan" : "nan");
  if (payload_bits && payload != UINT64_C(1) << (payload_bits - 1)) {
    buffer_printf(out, "(0x%llx)", (unsigned long long)payload);
  }
}

static void print_small_float(Buffer *out, const struct SmallFloat *format, unsigned bits) {
  const unsigned one = 1U << format->mantissa_bits;
  const unsigned top_exponent = (1U << format->exponent_bits) - 1;
  const unsigned mantissa = bits & (one - 1);
  const unsigned exponent = bits >> format->mantissa_bits & top_exponent;
  const bool is_negative = bits >> (format->mantissa_bits + format->exponent_bits) & 1;
  const bool is_top = exponent == top_exponent;
  if (format->specials == IEEE && is_top && mantissa) {
    print_nan(out, is_negative, mantissa, format->mantissa_bits);
  } else if ((format->specials == ALL_ONES_NAN && is_top && mantissa == one - 1) ||
             (format->specials == MINUS_ZERO_NAN && is_negative && !exponent && !mantissa)) {
    print_nan(out, is_negative, 0, 0);
  } else {
    const bool is_subnormal = exponent == 0 && format->mantissa_bits > 0;
    double value = ldexp(is_subnormal ? 2 * mantissa : one + mantissa,
                         (int)exponent - format->bias - format->mantissa_bits);
    if (format->specials == IEEE && is_top) value = INFINITY;
    buffer_add_real(out, is_negative ? -value : value, format->digits);
  }
}

// With the `few` digits if they read back as the same number, else with the `many`.
static void print_real(Buffer *out, double value, int few, int many, bool is_float) {
  char text[64];
  (void)snprintf(text, sizeof text, "%.*g", few, value);
  const double read_back = is_float ? strtof(text, NULL) : strtod(text, NULL);
  buffer_add_real(out, value, read_back == value ? few : many);
}

static void print_float(Buffer *out, float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  if (isnan(value)) {
    print_nan(out, bits >> 31, bits & ((1U << 23) - 1), 23);
  } else {
    print_real(out, value, 6, 9, true);
  }
}

static void print_double(Buffer *out, double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  if (isnan(value)) {
    print_nan(out, bits >> 63, bits & ((UINT64_C(1) << 52) - 1), 52);
  } else {
    print_real(out, value, 15, 17, false);
  }
}

typedef struct Array {
  const Hlo__Literal *literal;
  const HloShape *shape;
  Text raw;      // For the types of under 32 bits, except pred.
  size_t count;  // Of the elements that the proto holds.
  size_t strides[MAX_RANK];
} Array;

static void print_raw(Buffer *out, const Array *array, size_t at) {
  const Hlo__Type type = array->shape->element_type;
  const int width = hlo_type_bits(type);
  const uint8_t *raw = (const uint8_t *)array->raw.data;
  const unsigned bits = width == 16 ? raw[2 * at] | (unsigned)raw[2 * at + 1] << 8 : raw[at];
  for (size_t i = 0; i < COUNT_OF(small_floats); i++) {
    if (small_floats[i].type != type) continue;
    print_small_float(out, &small_floats[i], bits);
    return;
  }
  const int64_t range = INT64_C(1) << width;
  const int64_t value = bits & (range - 1);
  const bool is_negative = hlo_type_name(type)[0] == 's' && value >= range / 2;
  buffer_add_int(out, is_negative ? value - range : value);
}

static void print_complex(Buffer *out, const Array *array, size_t at) {
  for (size_t part = 0; part < 2; part++) {
    buffer_add_string(out, part ? ", " : "(");
    if (array->shape->element_type == HLO__TYPE__C64) {
      print_float(out, array->literal->c64s[2 * at + part]);
    } else {
      print_double(out, array->literal->c128s[2 * at + part]);
    }
  }
  buffer_add_char(out, ')');
}

static void print_element(Buffer *out, const Array *array, size_t at) {
  static const char *const truths[2][2] = {{"false", "true"}, {"0", "1"}};
  const Hlo__Literal *literal = array->literal;
  switch (array->shape->element_type) {
    case HLO__TYPE__PRED:
      buffer_add_string(out, truths[array->shape->n_dimensions > 0][literal->preds[at] != 0]);
      break;
    case HLO__TYPE__S32:
      buffer_add_int(out, literal->s32s[at]);
      break;
    case HLO__TYPE__S64:
      buffer_add_int(out, literal->s64s[at]);
      break;
    case HLO__TYPE__U32:
      buffer_add_uint(out, literal->u32s[at]);
      break;
    case HLO__TYPE__U64:
      buffer_add_uint(out, literal->u64s[at]);
      break;
    case HLO__TYPE__F32:
      print_float(out, literal->f32s[at]);
      break;
    case HLO__TYPE__F64:
      print_double(out, literal->f64s[at]);
      break;
    case HLO__TYPE__C64:
    case HLO__TYPE__C128:
      print_complex(out, array, at);
      break;
    default:
      print_raw(out, array, at);
  }
}

// Each type's elements are in the field of its name, such as "f32s".
static void find_elements(Array *array) {
  const Hlo__Type type = array->shape->element_type;
  char name[32];
  (void)snprintf(name, sizeof name, "%ss", hlo_type_name(type));
  const ProtobufCFieldDescriptor *field =
      protobuf_c_message_descriptor_get_field_by_name(&hlo__literal__descriptor, name);
  if (!field) return;
  const char *base = (const char *)array->literal;
  if (field->type == PROTOBUF_C_TYPE_BYTES) {
    ProtobufCBinaryData bytes;
    memcpy(&bytes, base + field->offset, sizeof bytes);
    array->raw = hlo_bytes_text(bytes);
    array->count = bytes.len / (hlo_type_bits(type) == 16 ? 2 : 1);
  } else {
    memcpy(&array->count, base + field->quantifier_offset, sizeof array->count);
    array->count /= type == HLO__TYPE__C64 || type == HLO__TYPE__C128 ? 2 : 1;
  }
}

// False unless the proto holds just the elements that its shape and layout call for.
static bool lay_out(Array *array) {
  const HloShape *shape = array->shape;
  const size_t rank = shape->n_dimensions;
  find_elements(array);
  if (rank > MAX_RANK || hlo_element_count(shape) != (double)array->count) return false;
  const bool has_order = shape->layout && shape->layout->n_minor_to_major == rank;
  size_t stride = 1;
  double rows = 1;
  for (size_t i = 0; i < rank; i++) {
    const uint64_t dimension =
        has_order ? (uint64_t)shape->layout->minor_to_major[i] : rank - 1 - i;
    if (dimension >= rank || array->strides[dimension]) return false;
    array->strides[dimension] = stride;
    stride *= (size_t)hlo_dimension(shape, (int64_t)dimension);
    rows *= (double)max_int(shape->dimensions[i], 1);
  }
  return array->count > 0 || rows <= MAX_EMPTY_ROWS;
}

// `index` is this slice's place in the dimension before.
static void print_slice(Buffer *out, const Array *array, size_t dimension, size_t index,
                        size_t at) {
  const size_t rank = array->shape->n_dimensions;
  if (dimension == rank) {
    print_element(out, array, at);
    return;
  }
  const size_t size = (size_t)hlo_dimension(array->shape, (int64_t)dimension);
  const bool is_row = dimension + 1 == rank;
  const bool is_labelled = rank > 3 && dimension > 0 && !is_row;
  const bool is_spaced = rank > 1 && (!is_row || size > 1);
  buffer_add_char(out, '{');
  if (is_labelled) buffer_printf(out, " /*i%zu=%zu*/", dimension - 1, index);
  if (is_spaced && (size > 0 || !is_labelled)) buffer_add_char(out, ' ');
  for (size_t i = 0; i < size; i++) {
    if (i) buffer_add_string(out, ", ");
    print_slice(out, array, dimension + 1, i, at + i * array->strides[dimension]);
  }
  buffer_add_string(out, is_spaced ? " }" : "}");
}

static void print_value(Buffer *out, const Hlo__Literal *literal, const HloShape *shape,
                        bool with_shapes) {
  if (hlo_is_tuple(shape)) {
    buffer_add_string(out, "( ");
    for (size_t i = 0; i < literal->n_tuple_literals; i++) {
      if (i) buffer_add_string(out, ", ");
      print_value(out, literal->tuple_literals[i], hlo_tuple_element(shape, (int64_t)i),
                  with_shapes);
    }
    buffer_add_string(out, " )");
    return;
  }
  if (with_shapes) {
    hlo_print_shape(out, shape, true);
    buffer_add_char(out, ' ');
  }
  Array array = {.literal = literal, .shape = shape, .raw = TEXT_OF("")};
  if (hlo_is_array(shape) && lay_out(&array)) {
    print_slice(out, &array, 0, 0, 0);
  } else {
    buffer_add_string(out, shape->element_type == HLO__TYPE__TOKEN ? "token" : "{...}");
  }
}

void hlo_print_literal(Buffer *out, const Hlo__Literal *literal, bool with_shapes) {
  if (literal && literal->shape) {
    print_value(out, literal, literal->shape, with_shapes);
  } else {
    buffer_add_string(out, "{...}");
  }
}
