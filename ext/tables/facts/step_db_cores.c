#include "facts/step_db/step_db.h"
#include "tables/adapter/table.h"

#define ACTIVITY_COLUMN(name, activity, doc) COLUMN_AS(name, CoreStep, activity_ps[activity], doc)

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("group_id", CoreStep, group, "The step's group."),
    COLUMN(CoreStep, core_id, "The core, as in xprof_fact_tpu_cores."),
    COLUMN(CoreStep, is_sparse, "1 for a SparseCore, 0 for a TensorCore."),
    COLUMN(CoreStep, start_ps, "The step's start; a SparseCore has its own."),
    COLUMN(CoreStep, duration_ps, "The step's duration; a SparseCore has its own."),
    COLUMN(CoreStep, busy_ps, "How long a SparseCore is busy in it. NULL on a TensorCore."),
    ACTIVITY_COLUMN("compute_ps", CORE_COMPUTE, "Ops of every category not named below."),
    ACTIVITY_COLUMN("all_reduce_ps", CORE_ALL_REDUCE, "All-reduce and all-to-all ops."),
    ACTIVITY_COLUMN("send_recv_ps", CORE_SEND_RECV, "Sends and receives between devices."),
    ACTIVITY_COLUMN("stall_ps", CORE_STALL, "Waits for asynchronous ops, and megacore fusions."),
    ACTIVITY_COLUMN("infeed_ps", CORE_INFEED,
                    "Infeed ops. In a program with none: idle time put down to the host's input."),
    ACTIVITY_COLUMN("outfeed_ps", CORE_OUTFEED, "Outfeed ops."),
    ACTIVITY_COLUMN("host_send_ps", CORE_HOST_SEND, "Sends to the host."),
    ACTIVITY_COLUMN("host_recv_ps", CORE_HOST_RECV, "Receives from the host."),
    ACTIVITY_COLUMN("v0_infeed_ps", CORE_V0_INFEED, "Waits for a SparseCoreV0."),
    ACTIVITY_COLUMN("v0_transform_ps", CORE_V0_TRANSFORM, "Transforms of a SparseCoreV0's data."),
    ACTIVITY_COLUMN("v0_outfeed_ps", CORE_V0_OUTFEED, "Outfeeds to a SparseCoreV0."),
    ACTIVITY_COLUMN("idle_ps", CORE_IDLE, "The rest of the step."),
    COLUMN(CoreStep, shown_compute_ps,
           "What XProf's step table calls compute; 0 if that outlasts the step. NULL on a "
           "SparseCore."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const StepDb *db = step_db_of(profile, err);
  if (db) *out = ROWS_OF(db->cores);
  return db;
}

const Table step_db_cores_table = {
    .name = "xprof_fact_step_db_cores",
    .doc = "One row per step of xprof_fact_step_db and TPU core, with its ops' self time by kind.",
    COLUMNS(columns),
    .rows = rows,
};
