#include "facts/timeline/roles.h"

#include "base/number.h"
#include "facts/framework_op.h"

static const struct {
  EventRole role;
  const char *names;  // Separated by spaces.
} known_names[] = {
    {ROLE_LOOP_OP, "WhileOp-EvalCond WhileOp-StartBody ForOp ParallelForOp ForeverOp"},
    {ROLE_IMPLICIT_ROOT, "FunctionRun SessionRun RunGraph"},
    {ROLE_EXECUTOR, "ExecutorState::Process"},
    {ROLE_TRACE_CONTEXT, "TraceContext"},
    {ROLE_SESSION_BATCH, "BatchingSessionRun"},
    {ROLE_PROCESS_BATCH, "ProcessBatch OrbaxServing::ProcessBatch"},
    {ROLE_EAGER_EXECUTE, "EagerExecute"},
    {ROLE_DATASET_FUNCTION,
     "InstantiatedCapturedFunction::Run InstantiatedCapturedFunction::RunAsync "
     "InstantiatedCapturedFunction::RunInstantiated "
     "InstantiatedCapturedFunction::RunWithBorrowedArgs"},
    {ROLE_GET_NEXT, "IteratorGetNextOp::DoCompute IteratorGetNextAsOptionalOp::DoCompute"},
    {ROLE_TPU_EXECUTE, "TpuExecuteOp"},
    {ROLE_ENQUEUE_REQUEST, "EnqueueRequestLocked"},
    {ROLE_REQUEST,
     "RunProgramRequest HostCallbackRequest TransferH2DRequest TransferPreprocessedH2DRequest "
     "TransferD2HRequest OnDeviceSendRequest OnDeviceRecvRequest OnDeviceSendRequestMulti "
     "OnDeviceRecvRequestMulti OnDeviceSendRecvLocalRequest CustomWait PjrtAsyncWait"},
    {ROLE_ENQUEUE_PROGRAM, "DoEnqueueProgram"},
    {ROLE_ENQUEUE_CONTINUATION, "DoEnqueueContinuationProgram"},
    {ROLE_COMPLETE_CALLBACKS, "CompleteCallbacks"},
    {ROLE_START_REGION, "ThreadpoolListener::StartRegion"},
    {ROLE_STOP_REGION, "ThreadpoolListener::StopRegion"},
    {ROLE_HIDDEN,
     "MemoryAllocation MemoryDeallocation PrefetchProduce PrefetchConsume "
     "ParallelInterleaveProduce ParallelInterleaveConsume ParallelInterleaveInitializeInput "
     "ParallelMapProduce ParallelMapConsume MapAndBatchProduce MapAndBatchConsume "
     "ParseExampleProduce ParseExampleConsume"},
    {ROLE_RUNTIME,
     "RunGraphDone ExecutorDoneCallback RemotePerfCounter Iterator ParallelBatchProduce "
     "ParallelBatchConsume BrainSessionRun ConcatInputTensors MergeInputTensors "
     "ScheduleWithoutSplit ScheduleWithSplit ScheduleWithEagerSplit ASBSQueue::Schedule "
     "OrbaxServing::ConcatInputBuffers TfrtModelRun ServingModelRun WriteHbm ReadHbm "
     "Linearize Delinearize TransferBufferFromDevice-FastPath tpu::System::Execute"},
};

enum { LONGEST_KNOWN_NAME = 64, MOST_KNOWN_NAMES = 128 };

typedef struct Dictionary {
  Interner names;
  uint8_t roles[MOST_KNOWN_NAMES];
} Dictionary;

static bool fill_dictionary(Dictionary *dictionary) {
  for (size_t i = 0; i < COUNT_OF(known_names); i++) {
    for (Text rest = text_from(known_names[i].names), name; text_split(&rest, ' ', &name);) {
      const uint32_t number = interner_borrow(&dictionary->names, name);
      if (number >= MOST_KNOWN_NAMES) return false;
      dictionary->roles[number] = (uint8_t)known_names[i].role;
    }
  }
  return true;
}

static EventRole role_of(const Dictionary *dictionary, Text name) {
  if (name.size <= LONGEST_KNOWN_NAME) {
    const uint32_t number = interner_find(&dictionary->names, name);
    if (number != NO_INDEX) return dictionary->roles[number];
  }
  // The many long names of a TPU plane are HLO text.
  if (text_starts_with(name, "%") && !text_ends_with(name, ":")) return ROLE_NONE;
  const FrameworkKind kind = framework_op_split(name).kind;
  if (kind == FRAMEWORK_TENSORFLOW) return ROLE_TF_OP;
  return kind == FRAMEWORK_DATASET ? ROLE_RUNTIME : ROLE_NONE;
}

bool roles_init(EventRoles *roles, const Plane *plane, Error *err) {
  Dictionary dictionary = {0};
  *roles = (EventRoles){alloc_zeroed(plane->type_count, 1), 0};
  const bool ok = roles->by_type && fill_dictionary(&dictionary);
  for (size_t i = 0; ok && i < plane->type_count; i++) {
    roles->by_type[i] = (uint8_t)role_of(&dictionary, plane->types[i].name);
    roles->present |= ROLE_BIT(roles->by_type[i]);
  }
  interner_free(&dictionary.names);
  return ok || fail_no_memory(err);
}
