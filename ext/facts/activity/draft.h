// One device's activity while it is being read. Each draft numbers its own ops, so that devices
// can be read in parallel; activity.c then merges them.
#pragma once

#include "base/buffer.h"
#include "facts/activity.h"

// A zeroed one is ready to use.
typedef struct OpSet {
  Ops list;
  Interner keys;
  Buffer key;
  Arena texts;
} OpSet;

// The index of the op with this identity. If there is none, adds a copy with no totals.
// NO_INDEX when out of memory.
uint32_t op_set_add(OpSet *set, const Op *op);
void op_set_free(OpSet *set);

// Remembers which op a combination of stats stands for. A zeroed one is ready to use.
typedef struct OpCache {
  Interner keys;
  ARRAY(uint32_t) ops;
  Buffer key;
} OpCache;

// The place of the op for this event type and these stats, which holds NO_INDEX at first.
// NULL when out of memory.
uint32_t *op_cache_slot(OpCache *cache, uint32_t type, const Stat *stats, size_t count);
void op_cache_free(OpCache *cache);

// The op that the stats of a GPU or CPU event name.
Op op_from_hlo_stats(Text name, const Stat *module, const Stat *program_id);

typedef struct Draft {
  ActiveDevice device;
  OpSet ops;
} Draft;

typedef ARRAY(Draft) Drafts;

// Adds an event to the totals of its op and to the device's extent.
void draft_count(Draft *draft, const DeviceEvent *event);
void draft_count_kept_events(Draft *draft);

bool device_events_sort(DeviceEvents *events, Error *err);

// Sorts the events of one line, and gives each its self time.
bool device_events_nest(DeviceEvents *events, Error *err);

// Both fill a draft that has only its name and its loaded plane.
bool tpu_read(Draft *draft, Error *err);
bool gpu_read(Draft *draft, Error *err);

// Adds a draft for each CPU that ran ops on this loaded host plane.
bool cpu_read(const Plane *plane, Drafts *drafts, Arena *names, Error *err);

// Steps of gpu_read, on sorted events. The first moves kernels from command buffers to their ops.
bool command_buffers_attribute(Draft *draft, Error *err);

// Sets `launch_ps` and `starts_execution` on all GPUs of a host.
bool gpu_find_executions(Profile *profile, Drafts *drafts, Error *err);

// A TPU's line of ops, which is read again for each walk.
typedef struct OpLine OpLine;
void op_line_renumber(OpLine *line, const uint32_t *new_index);
void op_line_start(DeviceWalk *walk);
bool op_line_next(DeviceWalk *walk);
void op_line_free(OpLine *line);
