// A decoded HLO module: computations and instructions that point to each other. Immutable.
//
// Operands precede their users and callees their callers, in `instructions` too, so one pass in
// that order visits everything bottom-up. A module that breaks the rule does not decode.
#pragma once

#include "base/interrupt.h"
#include "base/map.h"
#include "hlo/opcode.h"
#include "hlo/shape.h"

typedef struct HloModule HloModule;
typedef struct HloComputation HloComputation;
typedef struct HloInstruction HloInstruction;

// An instruction as the operand of another.
typedef struct HloUser {
  const HloInstruction *instruction;
  size_t position;  // Among that one's operands.
} HloUser;

// No Text here is absent; those that the file does not set are empty.
struct HloInstruction {
  Text name;
  Text opcode_name;
  HloOpcode opcode;
  uint32_t index;  // In the module's `instructions`.
  const HloComputation *computation;
  const HloShape *shape;          // Never NULL.
  const Hlo__Metadata *metadata;  // Never NULL: op_name, op_type, deduplicated_name...
  const Hlo__Instruction *proto;  // The attributes.
  const HloInstruction **operands;
  const HloInstruction **predecessors;  // Control dependencies.
  const HloComputation **callees;       // Of a while: the body, then the condition.
  HloUser *users;                       // In the module's order.
  const HloInstruction *producer;       // Itself, or what a bitcast or get-tuple-element passes on.
  uint32_t operand_count;
  uint32_t predecessor_count;
  uint32_t callee_count;
  uint32_t user_count;
  uint32_t position;   // In its computation's schedule, or NO_INDEX.
  int64_t group_size;  // See collective.h.
  double elements;     // hlo_element_count and hlo_shape_bytes of `shape`.
  double bytes;
};

struct HloComputation {
  Text name;
  uint32_t index;              // In the module's `computations`.
  uint32_t instruction_count;  // At least 1.
  const HloModule *module;
  const HloInstruction *instructions;  // A slice of the module's.
  const HloInstruction *root;
  const HloInstruction *caller;  // The first instruction that calls it, or NULL.
  // The outermost fusion or async-start that it is part of, and whose time it shares; or NULL.
  const HloInstruction *owner;
  const HloInstruction *collective;   // The first collective in it, or NULL.
  const HloInstruction **parameters;  // By number.
  uint32_t parameter_count;
  // Its instructions in the order of execution; NULL if the module does not tell.
  const HloInstruction **schedule;
  uint32_t schedule_count;
  const Hlo__Computation *proto;
};

// One call in a Python stack.
typedef struct HloFrame {
  Text file;
  Text function;
  int32_t line;
  int32_t column;
  const struct HloFrame *caller;
  // This frame or the nearest caller that lies outside installed packages, or NULL.
  const struct HloFrame *user;
} HloFrame;

struct HloModule {
  Text name;   // Without the program id.
  Text bytes;  // The serialized HloProto.
  const Hlo__Proto *proto;
  HloComputation *computations;
  size_t computation_count;
  const HloComputation *entry;
  HloInstruction *instructions;  // Of all computations.
  size_t instruction_count;
  HloFrame *frames;  // The frame with id N is at N - 1.
  size_t frame_count;

  Interner names;
  uint32_t *by_name;  // For each of `names`, an index into `instructions`.
  IntMap by_id;       // Into `instructions`.
  struct HloAnalysisSlot *analyses;
  Arena arena;
};

// The bytes must outlive the module. If they are no usable module: ERROR_CORRUPT, with the cause.
HloModule *hlo_module_decode(Text bytes, Error *err);
void hlo_module_free(HloModule *module);

// By exact name, over all computations. NULL if there is none, or if `module` is NULL.
const HloInstruction *hlo_find(const HloModule *module, Text name);

// Whether hlo_find reaches every instruction, as it does in any module that XLA wrote.
static inline bool hlo_names_are_unique(const HloModule *module) {
  return module->names.keys.count == module->instruction_count;
}

// An empty instruction with hlo_no_shape stands in for an operand that is not there.
const HloInstruction *hlo_operand(const HloInstruction *instruction, size_t index);

// NULL if there is none.
static inline const HloComputation *hlo_callee(const HloInstruction *instruction, size_t index) {
  return index < instruction->callee_count ? instruction->callees[index] : NULL;
}

// For loops over instructions: checks for an interrupt now and then.
static inline bool hlo_keep_going(const HloInstruction *instruction, Error *err) {
  return instruction->index % 256 != 0 || interrupt_check(err);
}

// Something derived from a whole module: built on first use, once, and freed with the module.
typedef enum HloAnalysis {
  HLO_ANALYSIS_FUSIONS,
  HLO_ANALYSIS_COSTS,
  HLO_ANALYSIS_WORK,
  HLO_ANALYSIS_MEMORY,
  HLO_ANALYSIS_COUNT,
} HloAnalysis;

// Returns its result, which it keeps in `arena`; NULL on failure.
typedef void *(*HloAnalyzer)(const HloModule *module, Arena *arena, Error *err);

// Thread-safe. NULL on failure.
const void *hlo_analysis(const HloModule *module, HloAnalysis which, HloAnalyzer analyze,
                         Error *err);
