#include "tables/adapter/guard.h"

#include "base/buffer.h"
#include "base/os_thread.h"

enum { POLL_INTERVAL_US = 5000 };

// sqlite3_is_interrupted is too new for our oldest host. The tokenizer looks at the same flag, and
// blank SQL reaches neither the authorizer nor a trace callback.
bool interrupt_watch_poll(void *context) {
  InterruptWatch *watch = context;
  const int64_t now = os_now_us();
  if (now < watch->next_poll_us) return false;
  sqlite3_stmt *none = NULL;
  if (sqlite3_prepare_v2(watch->db, " ", -1, &none, NULL) == SQLITE_INTERRUPT) return true;
  watch->next_poll_us = now + POLL_INTERVAL_US;
  return false;
}

int error_status(const Error *err) {
  if (err->code == ERROR_NO_MEMORY) return SQLITE_NOMEM;
  return err->code == ERROR_INTERRUPTED ? SQLITE_INTERRUPT : SQLITE_ERROR;
}

// Messages quote names from files, and hosts print messages as they are.
static void add_printable(Buffer *out, const char *string) {
  const size_t start = out->size;
  buffer_add_utf8(out, text_from(string));
  for (size_t i = start; !out->failed && i < out->size; i++) {
    const uint8_t c = (uint8_t)out->data[i];
    const bool is_c1_control = c == 0xc2 && (uint8_t)out->data[i + 1] < 0xa0;
    if (is_c1_control) out->data[i + 1] = '?';
    if (is_c1_control || c < ' ' || c == 0x7f) out->data[i] = '?';
  }
}

char *error_message(const Error *err) {
  Buffer text = {0};
  add_printable(&text, err->message);
  if (err->code > ERROR_USAGE) buffer_printf(&text, " [%s]", error_code_name(err->code));
  if (err->advice[0]) buffer_add_string(&text, "; ");
  add_printable(&text, err->advice);
  char *message = text.failed ? NULL : sqlite3_mprintf("xprof: %s", text.data);
  buffer_free(&text);
  return message;
}
