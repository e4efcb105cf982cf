#include "messages.h"

#include <stdarg.h>

#include "base/os_thread.h"
#include "formats/escape.h"
#include "formats/width.h"
#include "os.h"

enum { LONGEST_NOTE = 4096, FIRST_PROGRESS_US = 300000, PROGRESS_INTERVAL_US = 100000 };

#define CLEAR_LINE "\r\x1b[K"

static bool is_showing_progress;

static void write_and_free(Buffer *text) {
  (void)fputs(text->failed ? "xprof-sql: out of memory\n" : buffer_text(text).data, stderr);
  buffer_free(text);
}

static void print_lines(const char *message, const char *advice) {
  progress_clear();
  Buffer text = {0};
  buffer_add_string(&text, "xprof-sql: ");
  add_printable(&text, text_from(message));
  buffer_add_char(&text, '\n');
  for (Text rest = text_from(advice), line; *advice && text_split(&rest, '\n', &line);) {
    add_printable(&text, line);
    buffer_add_char(&text, '\n');
  }
  write_and_free(&text);
}

void print_error(const Error *err) { print_lines(err->message, err->advice); }

void print_note(const char *format, ...) {
  char note[LONGEST_NOTE];
  va_list args;
  va_start(args, format);
  (void)vsnprintf(note, sizeof note, format, args);
  va_end(args);
  print_lines(note, "");
}

static bool is_time_for_progress(void) {
  static int64_t next_us;
  const int64_t now_us = os_now_us();
  if (!next_us) next_us = now_us + FIRST_PROGRESS_US;
  if (now_us < next_us) return false;
  next_us = now_us + PROGRESS_INTERVAL_US;
  return true;
}

void progress_show(const char *format, ...) {
  const size_t width = is_time_for_progress() ? os_terminal_width(stderr) : 0;
  if (!width) return;
  char line[LONGEST_NOTE];
  va_list args;
  va_start(args, format);
  (void)vsnprintf(line, sizeof line, format, args);
  va_end(args);

  Buffer printable = {0};
  Buffer text = {0};
  add_printable(&printable, text_from(line));
  buffer_add_string(&text, CLEAR_LINE);
  add_cut_to_width(&text, buffer_text(&printable), width - 1);
  write_and_free(&text);
  buffer_free(&printable);
  is_showing_progress = true;
}

void progress_clear(void) {
  if (is_showing_progress) (void)fputs(CLEAR_LINE, stderr);
  is_showing_progress = false;
}
