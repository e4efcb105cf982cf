// A module's proto, printed by walking protobuf-c's descriptors.
#include <math.h>

#include "hlo/text/parts.h"

// The values of one field that is set: several if it is repeated.
typedef struct Values {
  const ProtobufCFieldDescriptor *field;
  const char *first;
  size_t count;
} Values;

static size_t value_size(ProtobufCType type) {
  switch (type) {
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_DOUBLE:
      return sizeof(int64_t);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
      return sizeof(void *);
    case PROTOBUF_C_TYPE_BYTES:
      return sizeof(ProtobufCBinaryData);
    default:
      return sizeof(int32_t);
  }
}

static Text text_at(const void *value, ProtobufCType type) {
  return type == PROTOBUF_C_TYPE_STRING ? text_from(*(const char *const *)value)
                                        : hlo_bytes_text(*(const ProtobufCBinaryData *)value);
}

static bool is_default(const void *value, ProtobufCType type) {
  static const char zeros[sizeof(int64_t)];
  if (type == PROTOBUF_C_TYPE_STRING || type == PROTOBUF_C_TYPE_BYTES) {
    return text_at(value, type).size == 0;
  }
  return memcmp(value, zeros, value_size(type)) == 0;
}

static Values values_of(const ProtobufCMessage *message, size_t index) {
  const ProtobufCFieldDescriptor *field = &message->descriptor->fields[index];
  const void *member = (const char *)message + field->offset;
  const void *quantifier = (const char *)message + field->quantifier_offset;
  if (field->label == PROTOBUF_C_LABEL_REPEATED) {
    return (Values){field, *(const char *const *)member, *(const size_t *)quantifier};
  }
  const bool is_set = field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF
                          ? *(const uint32_t *)quantifier == field->id
                          : !is_default(member, field->type);
  return (Values){field, member, is_set};
}

static const void *value_at(Values values, size_t index) {
  return values.first + index * value_size(values.field->type);
}

static void print_base64(Buffer *out, Text bytes) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
  buffer_add_char(out, '"');
  for (; bytes.size; bytes = text_skip(bytes, 3)) {
    uint32_t group = 0;
    for (size_t i = 0; i < 3; i++)
      group = group << 8 | (i < bytes.size ? (uint8_t)bytes.data[i] : 0);
    for (size_t i = 0; i < 4; i++) {
      buffer_add_char(out, digits[i > bytes.size ? 64 : group >> (18 - 6 * i) & 63]);
    }
  }
  buffer_add_char(out, '"');
}

static void print_real(Buffer *out, double value, bool is_json) {
  if (isnan(value)) {
    buffer_add_string(out, is_json ? "\"NaN\"" : "nan");
  } else if (isinf(value) && is_json) {
    buffer_add_string(out, value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
  } else {
    buffer_add_real(out, value, 0);
  }
}

static void print_scalar(Buffer *out, const ProtobufCFieldDescriptor *field, const void *value,
                         bool is_json) {
  const char *quote = is_json ? "\"" : "";
  switch (field->type) {
    case PROTOBUF_C_TYPE_STRING:
      (is_json ? buffer_add_json : hlo_print_quoted)(out, text_at(value, field->type));
      break;
    case PROTOBUF_C_TYPE_BYTES:
      (is_json ? print_base64 : hlo_print_quoted)(out, text_at(value, field->type));
      break;
    case PROTOBUF_C_TYPE_BOOL:
      buffer_add_string(out, *(const protobuf_c_boolean *)value ? "true" : "false");
      break;
    case PROTOBUF_C_TYPE_FLOAT:
      print_real(out, *(const float *)value, is_json);
      break;
    case PROTOBUF_C_TYPE_DOUBLE:
      print_real(out, *(const double *)value, is_json);
      break;
    case PROTOBUF_C_TYPE_INT64:
      buffer_printf(out, "%s%lld%s", quote, (long long)*(const int64_t *)value, quote);
      break;
    case PROTOBUF_C_TYPE_UINT64:
      buffer_printf(out, "%s%llu%s", quote, (unsigned long long)*(const uint64_t *)value, quote);
      break;
    case PROTOBUF_C_TYPE_UINT32:
      buffer_add_uint(out, *(const uint32_t *)value);
      break;
    default: {
      const int32_t number = *(const int32_t *)value;
      const bool is_enum = field->type == PROTOBUF_C_TYPE_ENUM;
      const char *name = is_enum ? hlo_enum_name(field->descriptor, number) : "";
      if (*name) {
        buffer_printf(out, "%s%s%s", quote, name, quote);
      } else {
        buffer_add_int(out, number);
      }
    }
  }
}

static const ProtobufCMessage *message_at(const void *value) {
  return *(const ProtobufCMessage *const *)value;
}

static void indent(Buffer *out, size_t depth) {
  for (size_t i = 0; i < depth; i++) buffer_add_string(out, "  ");
}

// Here and in print_json, recursion is as deep as the proto's nesting, which unpack.c limits.
static void print_text(Buffer *out, const ProtobufCMessage *message, size_t depth) {
  for (size_t f = 0; f < message->descriptor->n_fields; f++) {
    const Values values = values_of(message, f);
    for (size_t i = 0; i < values.count; i++) {
      indent(out, depth);
      buffer_add_string(out, values.field->name);
      if (values.field->type == PROTOBUF_C_TYPE_MESSAGE) {
        buffer_add_string(out, " {\n");
        print_text(out, message_at(value_at(values, i)), depth + 1);
        indent(out, depth);
        buffer_add_char(out, '}');
      } else {
        buffer_add_string(out, ": ");
        print_scalar(out, values.field, value_at(values, i), false);
      }
      buffer_add_char(out, '\n');
    }
  }
}

static void print_json(Buffer *out, const ProtobufCMessage *message);

static void print_json_value(Buffer *out, const ProtobufCFieldDescriptor *field,
                             const void *value) {
  if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
    print_json(out, message_at(value));
  } else {
    print_scalar(out, field, value, true);
  }
}

// hlo.proto spells out XLA's two maps as lists of entries. In JSON they are objects.
static bool is_map(const ProtobufCFieldDescriptor *field) {
  return field->descriptor == &hlo__attributes__entry__descriptor ||
         field->descriptor == &hlo__schedule__entry__descriptor;
}

static void print_json_entry(Buffer *out, const ProtobufCMessage *entry) {
  const Values key = values_of(entry, 0);
  const Values value = values_of(entry, 1);
  print_json_value(out, key.field, key.first);
  buffer_add_char(out, ':');
  if (value.count || value.field->type != PROTOBUF_C_TYPE_MESSAGE) {
    print_json_value(out, value.field, value.first);
  } else {
    buffer_add_string(out, "{}");
  }
}

static void print_json_member(Buffer *out, Values values) {
  buffer_add_char(out, '"');
  for (const char *c = values.field->name; *c; c++) {
    buffer_add_char(out, (char)(*c == '_' ? *++c - 'a' + 'A' : *c));
  }
  buffer_add_string(out, "\":");
  const char *brackets = is_map(values.field) ? "{}" : "[]";
  const bool is_repeated = values.field->label == PROTOBUF_C_LABEL_REPEATED;
  if (is_repeated) buffer_add_char(out, brackets[0]);
  for (size_t i = 0; i < values.count; i++) {
    if (i) buffer_add_char(out, ',');
    if (is_map(values.field)) {
      print_json_entry(out, message_at(value_at(values, i)));
    } else {
      print_json_value(out, values.field, value_at(values, i));
    }
  }
  if (is_repeated) buffer_add_char(out, brackets[1]);
}

static void print_json(Buffer *out, const ProtobufCMessage *message) {
  size_t printed = 0;
  buffer_add_char(out, '{');
  for (size_t f = 0; f < message->descriptor->n_fields; f++) {
    const Values values = values_of(message, f);
    if (values.count == 0) continue;
    if (printed++) buffer_add_char(out, ',');
    print_json_member(out, values);
  }
  buffer_add_char(out, '}');
}

void hlo_print_proto_text(Buffer *out, const HloModule *module) {
  print_text(out, &module->proto->base, 0);
}

void hlo_print_proto_json(Buffer *out, const HloModule *module) {
  print_json(out, &module->proto->base);
}
