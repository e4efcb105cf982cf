// What the name of a host event means to a server.
#pragma once

#include "facts/serving/serving.h"

// The kinds of event that mark a request. Only the last that the file has at all counts.
typedef enum RequestKind {
  REQUEST_SESSION,
  REQUEST_SERVING,
  REQUEST_TFRT,
  REQUEST_BATCHING,
  REQUEST_BY_USER,  // This one counts beside the others.
} RequestKind;

typedef enum Meaning {
  MEANS_NOTHING,
  MEANS_REQUEST,  // Its rank is a RequestKind.
  MEANS_SERVER_REQUEST,
  MEANS_BATCH,
  MEANS_SCHEDULE,
  MEANS_CONCAT,
  MEANS_EXECUTE,
  MEANS_ENQUEUE,
  MEANS_COMPLETE,
  MEANS_TRANSFER,  // The rank of these three is a RequestPhase.
  MEANS_TRANSFER_START,
  MEANS_TRANSFER_END,
  MEANS_TENSOR,
} Meaning;

typedef struct Sign {
  const char *name;
  Meaning meaning;
  int rank;
  int model_rank;  // 0 if its `model_id` does not count.
} Sign;

enum { USER_MODEL_RANK = 4 };

// Fills `by_type`, and says whether any name is that of a request or a batch.
bool find_signs(const Plane *host, const Sign **by_type);
