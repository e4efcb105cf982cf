// SELECT op, m, n, k, flops FROM xprof_fact_gemms;
#include "facts/gemm_ops.h"
#include "tables/adapter/table.h"

#define GEMM_COLUMN(member, doc) COLUMN_AS(#member, GemmOp, gemm.member, doc)

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN_AS("program_id", GemmOp, details.op.program, "The XLA program."),
    COLUMN_AS("module", GemmOp, details.op.module, "The program's name; NULL if unknown."),
    COLUMN_AS("op", GemmOp, details.op.name, "The instruction's name."),
    COLUMN_AS("scope", GemmOp, details.scope, "Its place in the model, or NULL."),
    COLUMN_AS("phase", GemmOp, details.phase, "'forward', 'backward', 'recompute' or 'other'."),
    GEMM_COLUMN(kind, "'matmul' or a kind of convolution, as in gemm_stats."),
    GEMM_COLUMN(m, "Rows of the result. Like the next four, NULL without the op's HLO module."),
    GEMM_COLUMN(n, "Columns of the result."),
    GEMM_COLUMN(k, "Products summed for each element of the result."),
    GEMM_COLUMN(batch, "Independent products of that size."),
    GEMM_COLUMN(dtype, "The type of the wider operand, such as 'bf16'."),
    GEMM_COLUMN(flops, "Arithmetic operations per execution; NULL if unknown."),
    COLUMN_AS("executions", GemmOp, details.op.totals.executions, "How often it ran on this host."),
    COLUMN_AS("self_ps", GemmOp, details.op.totals.self_ps, "The time of all their kernels."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  const GemmOps *gemms = gemm_ops_of(profile, err);
  if (gemms) *out = ROWS_OF(*gemms);
  return gemms;
}

const Table gemms_table = {
    .name = "xprof_fact_gemms",
    .doc = "One row per host and op that ran a matrix product or a convolution.",
    COLUMNS(columns),
    .rows = rows,
};
