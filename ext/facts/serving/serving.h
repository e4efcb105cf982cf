// The requests that a model server handled, and the batches that it ran them in.
// Both are groups, and have their ids.
#pragma once

#include "xspace/programs.h"

// Where a request's time goes. Of two that overlap, the later in this list counts.
typedef enum RequestPhase {
  PHASE_IDLE,
  PHASE_PREPROCESS,
  PHASE_POSTPROCESS,
  PHASE_BATCH_FORMATION,
  PHASE_RUNTIME,
  PHASE_TO_DEVICE,
  PHASE_FROM_DEVICE,
  PHASE_DEVICE,
  PHASE_COUNT,
} RequestPhase;

typedef struct TensorUse {
  Text pattern;  // A line for each tensor that is laid out anew; absent if unknown.
  int64_t duration_ps;
} TensorUse;

typedef struct Request {
  int64_t id;
  Text model;  // Absent if unknown.
  int64_t start_ps;
  int64_t duration_ps;
  int64_t delay_ps;
  int64_t size;
  int64_t phase_ps[PHASE_COUNT];
  TensorUse tensors;
} Request;

typedef struct Batch {
  int64_t id;
  Text model;
  int64_t start_ps;
  int64_t duration_ps;
  int64_t delay_ps;
  int64_t padding;
  int64_t padded_size;
  int64_t device_ps;
  TensorUse tensors;
} Batch;

typedef struct BatchMember {
  int64_t batch;
  int64_t request;
} BatchMember;

typedef struct BatchProgram {
  int64_t batch;
  int64_t position;  // Of its first execution among the batch's.
  ProgramId program;
} BatchProgram;

typedef struct Serving {
  ARRAY(Request) requests;
  ARRAY(Batch) batches;
  ARRAY(BatchMember) members;
  ARRAY(BatchProgram) programs;
  Arena arena;
} Serving;

// It reads no event unless the host plane's dictionary suggests a server.
const Serving *serving_of(Profile *profile, Error *err);
