#include "formats/prose.h"

#include "formats/escape.h"
#include "formats/width.h"

// A name from a profile can be of any length.
enum { MOST_LINES = 4 };

static void add_lines(Buffer *out, size_t indent, Text text, size_t room) {
  size_t used = 0;
  size_t lines = 1;
  for (Text rest = text, word; text_split(&rest, ' ', &word);) {
    if (used > 0 && used + 1 + text_width(word) > room) {
      buffer_add_char(out, '\n');
      add_spaces(out, indent);
      used = 0;
      if (++lines == MOST_LINES) {
        add_cut_to_width(out, text_skip(text, (size_t)(word.data - text.data)), room);
        return;
      }
    }
    if (used > 0) buffer_add_char(out, ' ');
    used += (used > 0) + add_cut_to_width(out, word, room);
  }
}

void add_paragraph(Buffer *out, Text label, size_t indent, Text text, size_t width) {
  Buffer printable = {0};
  add_printable(&printable, text);
  add_spaces(out, indent - add_cut_to_width(out, label, indent));
  add_lines(out, indent, buffer_text(&printable), width - indent);
  buffer_add_char(out, '\n');
  out->failed |= printable.failed;
  buffer_free(&printable);
}
