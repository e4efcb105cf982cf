#include "tables/adapter/value.h"

#include "base/inlining.h"

static Value program_value(ProgramId id, Buffer *scratch) {
  if (!id.known) return (Value){0};
  buffer_add_uint(scratch, id.value);
  return text_value(buffer_text(scratch));
}

Value column_stored_value(const Column *column, const void *row, const Cell *cell) {
  const void *member = (const char *)row + column->offset;
  switch (column->storage) {
    case STORED_INT64:
      return integer_value(*(const int64_t *)member);
    case STORED_UINT64:
      return (Value){.type = VALUE_INTEGER, .integer = *(const int64_t *)member};
    case STORED_INT32:
      return integer_value(*(const int32_t *)member);
    case STORED_INDEX: {
      const uint32_t index = *(const uint32_t *)member;
      return integer_value(index == NO_INDEX ? NO_INT : index);
    }
    case STORED_BOOL:
      return integer_value(*(const bool *)member);
    case STORED_DOUBLE:
      return real_value(*(const double *)member);
    case STORED_TEXT:
      return text_value(*(const Text *)member);
    case STORED_STRING:
      return text_value(text_from(*(const char *const *)member));
    case STORED_PROGRAM:
      return program_value(*(const ProgramId *)member, cell->scratch);
    case STORED_OFFSET:
      return id_value(cell->host, *(const uint64_t *)member);
    case STORED_RUN:
      return text_value(text_from(cell->host->run->name));
    case STORED_HOST:
      return text_value(text_from(cell->host->name));
    default:
      return (Value){0};
  }
}

bool column_read(const Column *column, void *row, Cell *cell) {
  if (cell->scratch->size || cell->scratch->failed) buffer_clear(cell->scratch);
  cell->value = column_stored_value(column, row, cell);
  if (column->compute && !column->compute(row, cell)) return false;
  return !cell->scratch->failed || fail_no_memory(cell->err);
}

const char *column_type_name(const Column *column) {
  static const char *const names[] = {
      [VALUE_NULL] = "",     [VALUE_INTEGER] = "INTEGER", [VALUE_REAL] = "REAL",
      [VALUE_TEXT] = "TEXT", [VALUE_BLOB] = "BLOB",
  };
  switch (column->storage) {
    case STORED_COMPUTED:
      return names[column->type];
    case STORED_DOUBLE:
      return names[VALUE_REAL];
    case STORED_INT64:
    case STORED_UINT64:
    case STORED_INT32:
    case STORED_INDEX:
    case STORED_BOOL:
    case STORED_OFFSET:
      return names[VALUE_INTEGER];
    default:
      return names[VALUE_TEXT];
  }
}

// Always a copy: a value can outlive its cursor, and then its run may be closed.
static void result_utf8(sqlite3_context *context, Text text) {
  sqlite3_result_text64(context, text.size ? text.data : "", text.size, SQLITE_TRANSIENT,
                        SQLITE_UTF8);
}

static OUT_OF_LINE void result_repaired(sqlite3_context *context, Text text) {
  Buffer repaired = {0};
  buffer_add_utf8(&repaired, text);
  if (repaired.failed)
    sqlite3_result_error_nomem(context);
  else
    result_utf8(context, buffer_text(&repaired));
  buffer_free(&repaired);
}

void result_text(sqlite3_context *context, Text text) {
  (text_is_utf8(text) ? result_utf8 : result_repaired)(context, text);
}

void result_value(sqlite3_context *context, Value value) {
  switch (value.type) {
    case VALUE_INTEGER:
      sqlite3_result_int64(context, value.integer);
      break;
    case VALUE_REAL:
      sqlite3_result_double(context, value.real);
      break;
    case VALUE_TEXT:
      result_text(context, value.text);
      break;
    case VALUE_BLOB:
      sqlite3_result_blob64(context, value.text.size ? value.text.data : "", value.text.size,
                            SQLITE_TRANSIENT);
      break;
    case VALUE_NULL:
      sqlite3_result_null(context);
      break;
  }
}

bool value_from_sql(sqlite3_value *argument, Value *out) {
  const int type = sqlite3_value_type(argument);
  *out = (Value){0};
  if (type == SQLITE_INTEGER) {
    *out = (Value){.type = VALUE_INTEGER, .integer = sqlite3_value_int64(argument)};
  } else if (type == SQLITE_FLOAT) {
    *out = real_value(sqlite3_value_double(argument));
  } else if (type != SQLITE_NULL) {
    const bool is_text = type == SQLITE_TEXT;
    const void *data = is_text ? sqlite3_value_text(argument) : sqlite3_value_blob(argument);
    const Text text = {data ? data : "", (size_t)sqlite3_value_bytes(argument)};
    *out = (Value){.type = is_text ? VALUE_TEXT : VALUE_BLOB, .text = text};
    return data || (!is_text && text.size == 0);
  }
  return true;
}

bool value_equal(Value a, Value b) {
  if (a.type != b.type || a.type == VALUE_NULL) return a.type == b.type;
  if (a.type == VALUE_INTEGER) return a.integer == b.integer;
  return a.type == VALUE_REAL ? a.real == b.real : text_equal(a.text, b.text);
}

Value value_as_number(Value value) {
  Value number = value;
  if (value.type == VALUE_TEXT) {
    if (value.text.size == 0 || !strchr("0123456789+-.", value.text.data[0])) return value;
    number.type = text_to_int(value.text, &number.integer) ? VALUE_INTEGER : VALUE_REAL;
    if (number.type == VALUE_REAL && !text_to_real(value.text, &number.real)) return value;
  }
  if (number.type == VALUE_REAL && (double)saturate_to_int(number.real) == number.real) {
    return (Value){.type = VALUE_INTEGER, .integer = saturate_to_int(number.real)};
  }
  return number;
}

static uint64_t hash_as_shown(Text text) {
  if (text_is_utf8(text)) return hash_text(text);
  Buffer repaired = {0};
  buffer_add_utf8(&repaired, text);
  const uint64_t hash = hash_text(buffer_text(&repaired));
  buffer_free(&repaired);
  return hash;
}

uint64_t value_hash(Value value, uint64_t seed) {
  value = value_as_number(value);
  uint64_t bits = 0;
  if (value.type == VALUE_INTEGER) bits = (uint64_t)value.integer;
  if (value.type == VALUE_REAL) memcpy(&bits, &value.real, sizeof bits);
  if (value.type == VALUE_TEXT) bits = hash_as_shown(value.text);
  if (value.type == VALUE_BLOB) bits = hash_text(value.text);
  return hash_int(seed + 1) ^ bits;
}
