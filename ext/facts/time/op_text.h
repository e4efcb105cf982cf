// Reads the HLO text that names a TPU op, for profiles that lack the module itself:
//   %all-reduce = f32[8]{0} all-reduce(f32[8]{0} %x), replica_groups=[4,2]<=[8], to_apply=%add
#pragma once

#include "base/text.h"

// What the text does not have is empty.
typedef struct OpText {
  Text opcode;
  Text operands;
  Text attributes;
} OpText;

OpText op_text_split(Text text);

// The name of the first operand, without its "%".
Text op_text_first_operand(const OpText *text);

// The summed size of the operands. NO_INT if the text gives no shapes.
int64_t op_text_operand_bytes(const OpText *text);

// Each is 0 where the text does not tell.
typedef struct ReplicaGroups {
  int64_t group_size;
  int64_t device_count;
} ReplicaGroups;

ReplicaGroups op_text_replica_groups(const OpText *text);
