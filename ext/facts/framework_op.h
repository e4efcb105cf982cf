// Framework op strings, "name:type", split as XProf splits them.
#pragma once

#include "base/text.h"

typedef enum FrameworkKind {
  FRAMEWORK_UNKNOWN,
  FRAMEWORK_TENSORFLOW,
  FRAMEWORK_JAX,
  FRAMEWORK_DATASET,  // tf.data
  FRAMEWORK_MEMCPY,   // The type is "MemcpyHToD", "MemcpyDToH", "MemcpyDToD" or "MemcpyHToH".
} FrameworkKind;

typedef struct FrameworkOp {
  FrameworkKind kind;
  Text name;  // Both point into the string, or to constants; neither is absent.
  Text type;
} FrameworkOp;

FrameworkOp framework_op_split(Text string);

bool is_tensorflow_op_name(Text name);
bool is_tensorflow_op_type(Text type);
bool is_jax_op_type(Text type);
