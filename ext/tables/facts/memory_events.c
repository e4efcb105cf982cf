#include "facts/memory/log.h"
#include "tables/adapter/table.h"

#define EVENT_COLUMN(member, doc) COLUMN_AS(#member, LoggedEvent, event.member, doc)
#define USAGE_COLUMN(member, doc) COLUMN_AS(#member, LoggedEvent, event.usage.member, doc)
#define OWNER_COLUMN(member, doc) COLUMN_AS(#member, LoggedEvent, event.owner.member, doc)

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(LoggedEvent, seq, "Numbers the host's rows from 0, by allocator and then by time.",
           .is_position = true),
    EVENT_COLUMN(allocator, "The allocator."),
    EVENT_COLUMN(start_ps, "When it happened."),
    EVENT_COLUMN(is_allocation, "1 for an allocation, 0 for a release."),
    COLUMN(LoggedEvent, partner_seq,
           "The block's release or allocation. NULL if that lies outside the capture."),
    COLUMN(LoggedEvent, held_at_peak, "1 for an allocation still in use at the allocator's peak."),
    EVENT_COLUMN(address, "The block's address."),
    EVENT_COLUMN(requested_bytes, "The size that was asked for. 0 on a TPU's releases."),
    EVENT_COLUMN(allocation_bytes, "The block's size. 0 on a TPU's releases."),
    USAGE_COLUMN(stack_bytes, "Reserved for programs' temporaries, after the event."),
    USAGE_COLUMN(heap_bytes, "Allocated, after the event."),
    USAGE_COLUMN(free_bytes, "Free, after the event."),
    USAGE_COLUMN(lifetime_peak_bytes, "The most heap in use since the program started."),
    USAGE_COLUMN(fragmentation,
                 "The share of the free bytes outside the largest free block. NULL if the "
                 "allocator's pool has none."),
    OWNER_COLUMN(op, "The framework op, as recorded. NULL if there is none."),
    OWNER_COLUMN(region, "The kind of tensor, such as 'output' or 'temp'. NULL if not recorded."),
    OWNER_COLUMN(data_type, "The element type. 'INVALID' or NULL if not recorded."),
    OWNER_COLUMN(shape, "The tensor's shape. NULL if not recorded."),
    OWNER_COLUMN(caller, "The JAX call, or else the outermost host event, around it. May be NULL."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const MemoryLog *log = memory_log_of(profile, err);
  if (log) *out = ROWS_OF(log->events);
  return log;
}

const Table memory_events_table = {
    .name = "xprof_fact_memory_events",
    .doc = "One row per allocation or release, with the allocator's state after it.",
    COLUMNS(columns),
    .rows = rows,
};
