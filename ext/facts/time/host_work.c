#include "facts/time/host_work.h"

#include "base/number.h"
#include "facts/time/name_rules.h"

// The names come from JAX, TensorFlow, PyTorch/XLA, PJRT, CUDA and HIP, and from what people call
// their own annotations and functions.
static const NameRule rules[] = {
    {"ThreadpoolListener::", AT_START, CAUSE_UNKNOWN},
    {"ThunkExecutor::", AT_START, CAUSE_UNKNOWN},
    {"Execute=>Done", ANYWHERE, CAUSE_UNKNOWN},
    {"end: ", AT_START, CAUSE_UNKNOWN},

    {"compiled", ANYWHERE, CAUSE_HOST},
    {"compile", ANYWHERE, CAUSE_COMPILE},
    {"compilation", ANYWHERE, CAUSE_COMPILE},
    {"XLA::TPU ", AT_START, CAUSE_COMPILE},
    {"lower_sharding_computation", ANYWHERE, CAUSE_COMPILE},
    {"lower_jaxpr_to_module", ANYWHERE, CAUSE_COMPILE},
    {"trace_to_jaxpr", ANYWHERE, CAUSE_COMPILE},
    {"autotun", ANYWHERE, CAUSE_COMPILE},

    {"IteratorGetNext", ANYWHERE, CAUSE_INPUT},
    {"Iterator::", AT_START, CAUSE_INPUT},
    {"InfeedEnqueue", ANYWHERE, CAUSE_INPUT},
    {"dataloader", ANYWHERE, CAUSE_INPUT},
    {"data_load", ANYWHERE, CAUSE_INPUT},
    {"loader.next", ANYWHERE, CAUSE_INPUT},
    {"input_pipeline", ANYWHERE, CAUSE_INPUT},
    {"next_batch", ANYWHERE, CAUSE_INPUT},
    {"get_batch", ANYWHERE, CAUSE_INPUT},
    {"load_batch", ANYWHERE, CAUSE_INPUT},
    {"load_data", ANYWHERE, CAUSE_INPUT},
    {" __next__", ANYWHERE, CAUSE_INPUT},

    // A copy within the device is queued like a kernel.
    {"MemcpyD2D", AT_START, CAUSE_LAUNCH},
    {"MemcpyDtoD", ANYWHERE, CAUSE_LAUNCH},
    {"memcpy", ANYWHERE, CAUSE_TRANSFER},
    {"TransferTo", ANYWHERE, CAUSE_TRANSFER},
    {"TransferFrom", ANYWHERE, CAUSE_TRANSFER},
    {"H2D", ANYWHERE, CAUSE_TRANSFER},
    {"D2H", ANYWHERE, CAUSE_TRANSFER},
    {"BufferFromHost", ANYWHERE, CAUSE_TRANSFER},
    {"CopyToDevice", ANYWHERE, CAUSE_TRANSFER},
    {"copy_to_host", ANYWHERE, CAUSE_TRANSFER},
    {"DevicePut", ANYWHERE, CAUSE_TRANSFER},
    {"device_put", ANYWHERE, CAUSE_TRANSFER},
    {"shard_arg", ANYWHERE, CAUSE_TRANSFER},
    {"MapDmaBuffer", AT_START, CAUSE_TRANSFER},

    {"synchronize", ANYWHERE, CAUSE_SYNC},
    {"block_until_ready", ANYWHERE, CAUSE_SYNC},
    {"BlockUntilReady", ANYWHERE, CAUSE_SYNC},
    {"BlockHostUntil", ANYWHERE, CAUSE_SYNC},
    {"::Await", ANYWHERE, CAUSE_SYNC},
    {"_Await", ANYWHERE, CAUSE_SYNC},
    {"np.asarray(jax.Array)", AT_START, CAUSE_SYNC},
    {"device_get", ANYWHERE, CAUSE_SYNC},
    {"ToLiteral", ANYWHERE, CAUSE_SYNC},
    {"WaitDeviceOps", ANYWHERE, CAUSE_SYNC},
    {"WaitReady", ANYWHERE, CAUSE_SYNC},

    {"$", AT_START, CAUSE_HOST},  // A Python frame.
    {"Callback", ANYWHERE, CAUSE_HOST},
    {"Launch", ANYWHERE, CAUSE_LAUNCH},
    {"Execute", ANYWHERE, CAUSE_LAUNCH},
    {"Enqueue", ANYWHERE, CAUSE_LAUNCH},
    {"PjitFunction", AT_START, CAUSE_LAUNCH},
    {"ExecutorState::Process", AT_START, CAUSE_LAUNCH},
    {"XlaModule", AT_START, CAUSE_LAUNCH},
    {":XLA GPU module", ANYWHERE, CAUSE_LAUNCH},
};

const char *cause_name(Cause cause) {
  static const char *const names[] = {
      [CAUSE_COMPILE] = "compile", [CAUSE_INPUT] = "input",   [CAUSE_TRANSFER] = "transfer",
      [CAUSE_SYNC] = "sync",       [CAUSE_LAUNCH] = "launch", [CAUSE_HOST] = "host",
      [CAUSE_UNKNOWN] = "unknown"};
  return names[cause];
}

Cause cause_of_host_event(Text name) {
  if (name.size == 0) return CAUSE_UNKNOWN;
  const Cause cause = name_rules_apply(rules, COUNT_OF(rules), name, CAUSE_HOST);
  if (cause != CAUSE_COMPILE || !text_starts_with(name, "$")) return cause;
  // Of "$file:line function" only the function tells: a whole run may be in train_compile.py.
  const Cause of_function =
      name_rules_apply(rules, COUNT_OF(rules), text_after_last(name, " "), CAUSE_HOST);
  return of_function == CAUSE_COMPILE ? CAUSE_COMPILE : CAUSE_HOST;
}

bool is_program_launch(Text name) { return text_ends_with(name, ":XLA GPU module"); }

Cause cause_within_launch(Text name) {
  return name_rules_apply(rules, COUNT_OF(rules), name, CAUSE_LAUNCH) == CAUSE_LAUNCH ? CAUSE_LAUNCH
                                                                                      : CAUSE_HOST;
}

bool is_background_thread(const Line *line) {
  return text_starts_with(line->name, "tf_data_") && !text_contains(line->name, "get_next");
}
