// What every call from SQLite into the extension needs: interrupts, and a way to report errors.
#pragma once

#include "base/interrupt.h"
#include "tables/adapter/connection.h"

typedef struct InterruptWatch {
  sqlite3 *db;
  int64_t next_poll_us;
} InterruptWatch;

bool interrupt_watch_poll(void *watch);

// Makes interrupt_check follow sqlite3_interrupt. Give the result to interrupt_swap afterwards.
static inline Interrupt interrupt_watch_begin(InterruptWatch *watch) {
  return interrupt_swap((Interrupt){interrupt_watch_poll, watch});
}

int error_status(const Error *err);

// "xprof: message [code]; advice", for sqlite3_free. NULL when out of memory.
char *error_message(const Error *err);
