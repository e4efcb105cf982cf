// The columns of a row's OpCost, which several tables have.
#pragma once

#include "facts/op_metrics/op_metrics.h"
#include "tables/adapter/table.h"

// clang-format off
#define OP_COST_COLUMNS(Row) \
    COLUMN_AS("flops", Row, cost.flops, "FLOPs, scaled to the device's 16-bit rate."), \
    COLUMN_AS("model_flops", Row, cost.model_flops, "FLOPs, not scaled."), \
    COLUMN_AS("bytes", Row, cost.bytes, "Bytes accessed."), \
    COLUMN_AS("has_breakdown", Row, cost.has_breakdown, \
              "1 if the next five are known. If not, XProf takes `bytes` for HBM traffic."), \
    COLUMN_AS("hbm_bytes", Row, cost.hbm_bytes, "Bytes read from or written to main memory."), \
    COLUMN_AS("cmem_read_bytes", Row, cost.cmem_read_bytes, "Bytes read from a TPU's CMEM."), \
    COLUMN_AS("cmem_write_bytes", Row, cost.cmem_write_bytes, "Bytes written to it."), \
    COLUMN_AS("vmem_read_bytes", Row, cost.vmem_read_bytes, "Bytes read from a TPU's VMEM."), \
    COLUMN_AS("vmem_write_bytes", Row, cost.vmem_write_bytes, "Bytes written to it.")
// clang-format on
