// Protobuf's wire format, read from memory. Nothing here reads past `end`.
#pragma once

#include "base/text.h"

typedef enum WireType {
  WIRE_VARINT = 0,
  WIRE_FIXED64 = 1,
  WIRE_BYTES = 2,
  WIRE_FIXED32 = 5,
} WireType;

// Fields are matched by number and type together: as in protobuf, a known number with another
// type is an unknown field.
#define WIRE_TAG(number, type) ((uint32_t)(number) << 3 | (type))

enum { WIRE_MAX_HEADER = 20 };  // A tag and a varint.

typedef struct Wire {
  const uint8_t *pos;
  const uint8_t *end;
} Wire;

typedef struct WireField {
  uint32_t tag;
  uint64_t value;  // The number, or the length of a WIRE_BYTES field.
  Text bytes;      // The payload of a WIRE_BYTES field.
} WireField;

static inline Wire wire_over(Text bytes) {
  const uint8_t *start = (const uint8_t *)(bytes.data ? bytes.data : "");
  return (Wire){start, start + bytes.size};
}

static inline bool wire_at_end(const Wire *wire) { return wire->pos == wire->end; }

static inline bool wire_varint(Wire *wire, uint64_t *out) {
  const uint8_t *p = wire->pos;
  if (__builtin_expect(p != wire->end && *p < 0x80, 1)) {
    *out = *p;
    wire->pos = p + 1;
    return true;
  }
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 70 && p != wire->end; shift += 7) {
    const uint8_t byte = *p++;
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) {
      *out = value;
      wire->pos = p;
      return true;
    }
  }
  return false;
}

static inline bool wire_fixed(Wire *wire, size_t size, uint64_t *out) {
  if ((size_t)(wire->end - wire->pos) < size) return false;
  *out = 0;
  for (size_t i = 0; i < size; i++) *out |= (uint64_t)wire->pos[i] << (8 * i);
  wire->pos += size;
  return true;
}

// Reads a field up to the payload of a WIRE_BYTES field, which need not be in memory.
static inline bool wire_header(Wire *wire, WireField *field) {
  uint64_t tag = 0;
  if (!wire_varint(wire, &tag) || tag < WIRE_TAG(1, 0) || tag > UINT32_MAX) return false;
  field->tag = (uint32_t)tag;
  switch (tag & 7) {
    case WIRE_VARINT:
    case WIRE_BYTES:
      return wire_varint(wire, &field->value);
    case WIRE_FIXED64:
      return wire_fixed(wire, 8, &field->value);
    case WIRE_FIXED32:
      return wire_fixed(wire, 4, &field->value);
    default:
      return false;
  }
}

// Reads the next field. At the end, or at a malformed field, it returns false and stays put:
//   for (WireField field; wire_next(&wire, &field);) ...
//   if (!wire_at_end(&wire)) the bytes at wire.pos are bad.
static inline bool wire_next(Wire *wire, WireField *field) {
  Wire rest = *wire;
  if (!wire_header(&rest, field)) return false;
  field->bytes = NO_TEXT;
  if ((field->tag & 7) == WIRE_BYTES) {
    if (field->value > (uint64_t)(rest.end - rest.pos)) return false;
    field->bytes = (Text){(const char *)rest.pos, field->value};
    rest.pos += field->value;
  }
  wire->pos = rest.pos;
  return true;
}
