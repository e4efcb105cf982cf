#include "facts/step_db/tpu_cores.h"
#include "tables/adapter/table.h"

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("plane", TpuCore, name, "The name of its plane."),
    COLUMN(TpuCore, core_id, "The id that the file gives that plane."),
    COLUMN(TpuCore, is_sparse, "1 for a SparseCore, 0 for a TensorCore."),
    COLUMN(TpuCore, device_ordinal, "Its device's number. NULL if the plane has no core details."),
    COLUMN(TpuCore, chip_id, "Its chip's number on the host. NULL likewise."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const TpuCores *cores = tpu_cores_of(profile, err);
  if (cores) *out = ROWS_OF(*cores);
  return cores;
}

const Table tpu_cores_table = {
    .name = "xprof_fact_tpu_cores",
    .doc = "One row per TensorCore and SparseCore.",
    COLUMNS(columns),
    .rows = rows,
};
