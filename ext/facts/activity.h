// What a host's devices really did, in the same terms on TPU, GPU and CPU.
//
//   const Activity *activity = activity_of(profile, err);
//   DeviceWalk walk;
//   device_walk_start(&walk, &activity->devices.items[i], err);  // One per thread is fine.
//   while (device_walk_next(&walk)) use(&activity->ops.items[walk.event.op], &walk.event);
//   return device_walk_finish(&walk);
#pragma once

#include "hlo/module.h"
#include "xspace/programs.h"
#include "xspace/scan.h"

typedef enum OpOrigin {
  OP_FROM_HLO,        // An XLA instruction, whether or not the profile holds its module.
  OP_FROM_FRAMEWORK,  // A TensorFlow op, or the like.
  OP_FROM_KERNEL,     // A kernel or copy that belongs to no known op; it is named after itself.
} OpOrigin;

// Sums over all devices of the host.
typedef struct OpTotals {
  int64_t executions;
  int64_t events;
  int64_t total_ps;
  int64_t self_ps;
  int64_t min_event_ps;
  int64_t command_buffer_ps;  // Of its kernels that ran in command buffers.
} OpTotals;

// Many ops may share one name stack, so a longer one is cut.
enum { MAX_NAME_STACK = 4096 };

// Identified by its program, module and name. Every op has at least one event.
typedef struct Op {
  OpOrigin origin;
  ProgramId program;
  Text module;  // Without the program id. Absent if unknown.
  Text name;
  // XProf's category of an instruction, the type of a framework op, or "kernel", "memcpy" or
  // "memset". Absent for an instruction whose module is missing, except on TPU.
  Text category;
  // As "jit(f)/mlp/dot_general", if the events tell. An instruction's metadata is more reliable.
  Text name_stack;
  bool on_sparse_core;
  // TPU only: the event type, whose name is the HLO text and whose stats hold the runtime's costs.
  const Plane *plane;
  const EventType *type;
  OpTotals totals;
} Op;

typedef ARRAY(Op) Ops;

typedef struct DeviceEvent {
  int64_t start_ps;  // On the device's clock, which only on TPU is not the host's.
  int64_t duration_ps;
  int64_t self_ps;         // Less the ops nested in it.
  int64_t host_start_ps;   // On the host's axis.
  int64_t launch_ps;       // GPU: when the host's launch call began. NO_INT if unknown.
  int64_t run_id;          // XLA:CPU: the run of the program. GPU: the correlation id. Or NO_INT.
  uint32_t op;             // Indexes `activity->ops`.
  uint32_t type;           // Indexes `device->plane->types`, for the kernel's name.
  uint32_t line;           // Indexes `device->plane->lines`: the stream or thread.
  uint32_t index;          // Its position on that line.
  uint32_t graph_node;     // GPU: its number within a CUDA graph, or NO_INDEX.
  bool starts_execution;   // False for the second and later kernels of one execution of the op.
  bool has_children;       // Other ops are nested in it, as in a `while`.
  bool is_transfer;        // GPU: a memcpy or memset of the driver's, not a program's kernel.
  bool in_command_buffer;  // GPU: it came without its op, which was then worked out if possible.
} DeviceEvent;

typedef ARRAY(DeviceEvent) DeviceEvents;

typedef struct ActiveDevice {
  Text name;           // "TPU:0", "TPU:0 SparseCore 1", "GPU:6" or "CPU:0".
  const Plane *plane;  // Its `kind` is the device's: PLANE_HOST for a CPU.
  size_t event_count;
  int64_t first_start_ps;  // These two on the device's clock.
  int64_t last_end_ps;
  bool clocks_differ;  // For some event, by more than rounding.

  // For device_walk_*. A TPU's line is read again for each walk, so few of its events are kept.
  DeviceEvents events;
  struct OpLine *op_line;
} ActiveDevice;

typedef struct Activity {
  // Those with at least one event. CPUs count only on a host whose accelerators did nothing.
  ARRAY(ActiveDevice) devices;
  Ops ops;
  Arena arena;
} Activity;

const Activity *activity_of(Profile *profile, Error *err);

// `*instruction` is NULL if the op is none, or if the profile lacks its module.
bool op_instruction(Profile *profile, const Op *op, const HloInstruction **instruction, Error *err);

// Decodes the modules of all these ops in parallel; worth it before op_instruction on each.
bool ops_load_modules(Profile *profile, const Ops *ops, Error *err);

// The name of the op that events of this type execute on a TPU.
Text tpu_op_name(const EventType *type);

// Gives the events of all streams of a device by start, an event before those nested in it.
typedef struct DeviceWalk {
  DeviceEvent event;

  const ActiveDevice *device;
  size_t position;
  size_t next_parent;  // From here to `scan`: for a TPU.
  size_t next_straggler;
  bool has_ahead;
  DeviceEvent ahead;
  Scan scan;
  bool failed;
  Error *err;
} DeviceWalk;

void device_walk_start(DeviceWalk *walk, const ActiveDevice *device, Error *err);

// False at the end, and on failure.
bool device_walk_next(DeviceWalk *walk);

// Frees the walk's memory and returns whether all went well.
bool device_walk_finish(DeviceWalk *walk);
