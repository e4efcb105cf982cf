// Transfers between TPU slices over the data-centre network, as the first TPU of a host saw them.
#pragma once

#include "xspace/profile.h"

// From a `send` to the `recv-done` of the same rendezvous.
typedef struct DcnTransfer {
  int64_t position;
  Text rendezvous;
  Text type;
  Text send_op;
  Text recv_op;
  int64_t start_ps;
  int64_t end_ps;
  int64_t send_ps;  // How long each of the four ops took.
  int64_t send_done_ps;
  int64_t recv_ps;
  int64_t recv_done_ps;
  int64_t stall_ns;    // The ops of this rendezvous, each cut to whole nanoseconds.
  int64_t overlap_ns;  // Likewise those of any rendezvous, up to the `recv-done`.
  int64_t buffer_bytes;
  int64_t group_size;
} DcnTransfer;

typedef ARRAY(DcnTransfer) DcnTransfers;

const DcnTransfers *dcn_transfers_of(Profile *profile, Error *err);
