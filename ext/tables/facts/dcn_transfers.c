// SELECT rendezvous, max(end_ps - start_ps) FROM xprof_fact_dcn_transfers GROUP BY rendezvous;
#include "facts/dcn_transfers.h"

#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  const DcnTransfers *transfers = dcn_transfers_of(profile, err);
  if (transfers) *out = ROWS_OF(*transfers);
  return transfers;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(DcnTransfer, position, "Its place among the host's transfers by their end, from 0."),
    COLUMN(DcnTransfer, rendezvous, "The name that the two sides meet under."),
    COLUMN(DcnTransfer, type, "Such as 'ALL_REDUCE'; may be empty."),
    COLUMN(DcnTransfer, send_op, "The name of the `send`."),
    COLUMN(DcnTransfer, recv_op, "The name of the `recv-done`."),
    COLUMN(DcnTransfer, start_ps, "When the `send` began, on the host's axis."),
    COLUMN(DcnTransfer, end_ps, "When the `recv-done` ended."),
    COLUMN(DcnTransfer, send_ps, "How long the `send` took."),
    COLUMN(DcnTransfer, send_done_ps, "How long the `send-done` took; 0 if there was none."),
    COLUMN(DcnTransfer, recv_ps, "How long the `recv` took; 0 if there was none."),
    COLUMN(DcnTransfer, recv_done_ps, "How long the `recv-done` took."),
    COLUMN(DcnTransfer, stall_ns,
           "The time in the rendezvous's ops from the `send` on, each cut to whole nanoseconds."),
    COLUMN(DcnTransfer, overlap_ns,
           "Likewise for the ops of any rendezvous, up to the `recv-done`."),
    COLUMN(DcnTransfer, buffer_bytes, "The size of what is received."),
    COLUMN(DcnTransfer, group_size, "How many endpoints take part; 1 between two, 0 if unknown."),
};

const Table dcn_transfers_table = {
    .name = "xprof_fact_dcn_transfers",
    .doc =
        "One row per transfer between TPU slices that a host's TPU:0 took part in: from a `send` "
        "to the `recv-done` of the same rendezvous.",
    COLUMNS(columns),
    .rows = rows,
};
