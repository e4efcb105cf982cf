// Element types and shapes. Counts and sizes are doubles: a file's dimensions can overflow
// anything.
#pragma once

#include "base/buffer.h"
#include "proto/hlo.pb-c.h"

typedef Hlo__Shape HloShape;

// Numbers in a proto: dimensions, a shape index...
typedef struct HloInts {
  const int64_t *items;
  size_t count;
} HloInts;

#define HLO_INTS(message, field) ((HloInts){(message)->field, (message)->n_##field})

// Stands in for a shape that the file lacks: no type and no elements.
extern const HloShape hlo_no_shape;

// "bf16", or "invalid".
const char *hlo_type_name(Hlo__Type type);

// 0 unless it is the type of an array's elements. A pred has 1.
int hlo_type_bits(Hlo__Type type);

static inline bool hlo_is_tuple(const HloShape *shape) {
  return shape->element_type == HLO__TYPE__TUPLE;
}

static inline bool hlo_is_array(const HloShape *shape) {
  return hlo_type_bits(shape->element_type) > 0;
}

// Element `index` of a tuple, or hlo_no_shape.
const HloShape *hlo_tuple_element(const HloShape *shape, int64_t index);

// Element 0 of a tuple, else the shape itself: a library call returns (result, workspace).
const HloShape *hlo_first_result(const HloShape *shape);

// 1 for a dimension that the shape lacks.
int64_t hlo_dimension(const HloShape *shape, int64_t index);

// The product of these dimensions.
double hlo_dimensions_product(const HloShape *shape, HloInts indexes);

// 0 is the device's main memory.
int64_t hlo_memory_space(const HloShape *shape);

// Whether two arrays have the same dimensions, in the same order in memory.
bool hlo_same_but_for_type(const HloShape *a, const HloShape *b);

// Both sum over the arrays of a tuple. Bytes are without the padding of tiles, and an element
// takes whole bytes unless the layout packs it.
double hlo_element_count(const HloShape *shape);
double hlo_shape_bytes(const HloShape *shape);

// As XLA prints it: "f32[8,128]{1,0}", or "f32[8,128]" without layout.
void hlo_print_shape(Buffer *out, const HloShape *shape, bool with_layout);

// The numbers with `separator` between them.
void hlo_print_ints(Buffer *out, HloInts numbers, const char *separator);

// "/*index=5*/" before every fifth item of a long list, else nothing.
void hlo_print_index_comment(Buffer *out, size_t index);

// Never absent.
static inline Text hlo_bytes_text(ProtobufCBinaryData bytes) {
  return (Text){bytes.len ? (const char *)bytes.data : "", bytes.len};
}
