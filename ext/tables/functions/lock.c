#include "tables/adapter/table.h"

static bool lock(const Call *call, Error *err) {
  (void)err;
  call->connection->locked = true;
  result_value(call->context, integer_value(1));
  return true;
}

const Function lock_function = {
    .name = "xprof_lock",
    .signature = "xprof_lock()",
    .doc =
        "For servers: fixes the runs of this connection, which can then reach no further file. "
        "`xprof_open`, `xprof_close`, `xprof_discover` and `xprof_doctor` fail from then on. "
        "There is no way back. Returns 1.",
    .direct_only = true,
    .call = lock,
};
