#include "facts/serving/signs.h"

#include "base/number.h"

static const Sign signs[] = {
    {"ModelServerRequest_", MEANS_SERVER_REQUEST},  // Alone among these, a prefix.
    {"SessionRun", MEANS_REQUEST, REQUEST_SESSION, 1},
    {"RunGraph", MEANS_REQUEST, REQUEST_SESSION},
    {"TfrtModelRun", MEANS_REQUEST, REQUEST_TFRT, 2},
    {"ServingModelRun", MEANS_REQUEST, REQUEST_SERVING, 3},
    {"BatchingSessionRun", MEANS_REQUEST, REQUEST_BATCHING},
    {"ProcessBatch", MEANS_BATCH, 1},
    {"OrbaxServing::ProcessBatch", MEANS_BATCH, 2},
    {"ScheduleWithSplit", MEANS_SCHEDULE, 1},
    {"ScheduleWithoutSplit", MEANS_SCHEDULE, 2},
    {"ScheduleWithEagerSplit", MEANS_SCHEDULE, 3},
    {"ASBSQueue::Schedule", MEANS_SCHEDULE, 4},
    {"ConcatInputTensors", MEANS_CONCAT, 1},
    {"OrbaxServing::ConcatInputBuffers", MEANS_CONCAT, 2},
    {"MergeInputTensors", MEANS_CONCAT, 3},
    {"BrainSessionRun", MEANS_CONCAT, 4},
    {"TPUPartitionedCallOp-ExecuteLocal", MEANS_EXECUTE, 1},
    {"TPUPartitionedCallOp-ExecuteRemote", MEANS_EXECUTE, 2},
    {"TPUPartitionedCallOp-InitializeVarOnTPU", MEANS_EXECUTE, 3},
    {"tpu::System::Execute", MEANS_EXECUTE, 4},
    {"DoEnqueueProgram", MEANS_ENQUEUE, 1},
    {"DoEnqueueContinuationProgram", MEANS_ENQUEUE, 1},
    {"CompleteCallbacks", MEANS_COMPLETE, 1},
    {"WriteHbm", MEANS_TRANSFER, PHASE_TO_DEVICE},
    {"TransferH2DRequest", MEANS_TRANSFER, PHASE_TO_DEVICE},
    {"TransferPreprocessedH2DRequest", MEANS_TRANSFER, PHASE_TO_DEVICE},
    {"ReadHbm", MEANS_TRANSFER, PHASE_FROM_DEVICE},
    {"TransferD2HRequest", MEANS_TRANSFER, PHASE_FROM_DEVICE},
    {"tpu::System::TransferToDevice=>IssueEvent", MEANS_TRANSFER_START, PHASE_TO_DEVICE},
    {"tpu::System::TransferToDevice=>IssueEvent=>Done", MEANS_TRANSFER_END, PHASE_TO_DEVICE},
    {"tpu::System::TransferFromDevice=>IssueEvent", MEANS_TRANSFER_START, PHASE_FROM_DEVICE},
    {"tpu::System::TransferFromDevice=>IssueEvent=>Done", MEANS_TRANSFER_END, PHASE_FROM_DEVICE},
    {"Linearize", MEANS_TENSOR},
    {"Delinearize", MEANS_TENSOR},
    {"TransferBufferFromDevice-FastPath", MEANS_TENSOR},
};

static const Sign *find_sign(Text name) {
  static const Sign nothing = {"", MEANS_NOTHING};
  for (size_t i = 0; i < COUNT_OF(signs) && name.size > 0; i++) {
    const Sign *sign = &signs[i];
    if (name.data[0] != sign->name[0]) continue;
    const bool is_prefix = sign->meaning == MEANS_SERVER_REQUEST;
    if (is_prefix ? text_starts_with(name, sign->name) : text_is(name, sign->name)) return sign;
  }
  return &nothing;
}

bool find_signs(const Plane *host, const Sign **by_type) {
  bool serves = false;
  for (size_t type = 0; type < host->type_count; type++) {
    by_type[type] = find_sign(host->types[type].name);
    const Meaning meaning = by_type[type]->meaning;
    serves |= meaning == MEANS_REQUEST || meaning == MEANS_SERVER_REQUEST || meaning == MEANS_BATCH;
  }
  return serves;
}
