// What a framework's name for an op says about its place in the model.
//
//   jit(train_step)/transpose(jvp(block_1))/mlp/transpose
//
// is the primitive "transpose" in the backward pass of the scope "block_1/mlp".
#pragma once

#include "base/buffer.h"

typedef struct NameStack {
  Text primitive;     // Points into the stack. Absent if that ends in a wrapper.
  const char *phase;  // "forward", "backward", "recompute" or "other".
} NameStack;

// Replaces the contents of `scope`, which stays empty for an op outside any.
NameStack name_stack_parse(Text stack, Buffer *scope);
