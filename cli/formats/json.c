// JSON: an array of objects, one on each line.
#include "base/map.h"
#include "formats/escape.h"
#include "formats/printer.h"

// Numbers the keys as the columns are, each as `"name":`. A reader would keep only one of two
// columns of the same name, so the later one gets its position: "name:3".
static bool make_keys(const Printer *printer, Interner *keys) {
  Buffer name = {0};
  Buffer key = {0};
  bool ok = true;
  for (int column = 0; ok && column < printer->column_count; column++) {
    buffer_clear(&name);
    buffer_add(&name, printer_column_name(printer, column));
    while (ok && keys->keys.count == (size_t)column) {
      buffer_clear(&key);
      add_json_string(&key, buffer_text(&name));
      buffer_add_char(&key, ':');
      ok = !name.failed && !key.failed && interner_add(keys, buffer_text(&key)) != NO_INDEX;
      buffer_printf(&name, ":%d", column + 1);
    }
  }
  buffer_free(&name);
  buffer_free(&key);
  return ok || fail_no_memory(printer->err);
}

// A cell may hold a whole document, so it is written piece by piece rather than copied.
static void add_text(Printer *printer, Text text) {
  enum { PIECE_SIZE = 1 << 16 };
  Buffer *out = &printer->out->text;
  buffer_add_char(out, '"');
  while (text.size > PIECE_SIZE && !printer->is_done) {
    size_t size = PIECE_SIZE;  // And the rest of a character.
    while (size < text.size && ((uint8_t)text.data[size] & 0xc0) == 0x80) size++;
    add_json_characters(out, text_head(text, size));
    text = text_skip(text, size);
    printer->is_done = !output_drain(printer->out, printer->err);
  }
  if (!printer->is_done) add_json_characters(out, text);
  buffer_add_char(out, '"');
}

static void add_value(Printer *printer, int column) {
  Buffer *out = &printer->out->text;
  sqlite3_stmt *row = printer->statement;
  const int type = sqlite3_column_type(row, column);
  if (type == SQLITE_NULL) {
    buffer_add_string(out, "null");
  } else if (type == SQLITE_TEXT) {
    add_text(printer, sql_text(row, column));
  } else {
    if (type == SQLITE_BLOB) buffer_add_char(out, '"');
    add_exact_value(out, row, column);
    if (type == SQLITE_BLOB) buffer_add_char(out, '"');
  }
}

void print_json(Printer *printer) {
  Buffer *out = &printer->out->text;
  Interner keys = {0};
  if (make_keys(printer, &keys)) {
    buffer_add_char(out, '[');
    while (printer_next(printer)) {
      buffer_add_string(out, printer->count.printed > 1 ? ",\n{" : "{");
      for (size_t column = 0; column < keys.keys.count; column++) {
        if (column) buffer_add_char(out, ',');
        buffer_add(out, keys.keys.items[column]);
        add_value(printer, (int)column);
      }
      buffer_add_char(out, '}');
    }
    buffer_add_string(out, "]\n");
  }
  interner_free(&keys);
}
