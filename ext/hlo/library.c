#include "hlo/library.h"

#include "base/number.h"
#include "hlo/describe.h"
#include "hlo/json.h"

// Real ones have under a kilobyte. Any number of calls can share one, and each would scan it.
enum { MAX_CONFIG_BYTES = 8192 };

static const struct {
  const char *target;
  HloLibraryCall call;
} targets[] = {
    {"__cublas$gemm", HLO_CUBLAS_GEMM},
    {"__cublas$lt$matmul", HLO_CUBLASLT_MATMUL},
    {"__cublas$lt$matmul$f8", HLO_CUBLASLT_MATMUL},
    {"__cublas$lt$matmul$mx", HLO_CUBLASLT_MATMUL},
    {"__cublas$lt$groupedMatmul", HLO_CUBLASLT_MATMUL},
    {"__cudnn$convForward", HLO_CUDNN_FORWARD},
    {"__cudnn$convForwardGraph", HLO_CUDNN_FORWARD},
    {"__cudnn$convBiasActivationForward", HLO_CUDNN_FORWARD},
    {"__cudnn$convBackwardInput", HLO_CUDNN_BACKWARD_INPUT},
    {"__cudnn$convBackwardFilter", HLO_CUDNN_BACKWARD_FILTER},
    {"__onednn$matmul", HLO_ONEDNN_MATMUL},
    {"__onednn$convolution", HLO_ONEDNN_CONVOLUTION},
};

HloLibraryCall hlo_library_call(const HloInstruction *instruction) {
  for (size_t i = 0; instruction->opcode == HLO_CUSTOM_CALL && i < COUNT_OF(targets); i++) {
    if (strcmp(instruction->proto->custom_call_target, targets[i].target) == 0) {
      return targets[i].call;
    }
  }
  return HLO_OPAQUE_CALL;
}

Text hlo_library_config(const HloInstruction *call) {
  return text_head(hlo_backend_config(call), MAX_CONFIG_BYTES);
}

double hlo_listed_product(const HloShape *shape, Text json_array) {
  double product = 1;
  for (Text rest = json_items(json_array), item; json_next_item(&rest, &item);) {
    product *= (double)hlo_dimension(shape, json_int(item));
  }
  return product;
}
