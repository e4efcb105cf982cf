// HLO as the text that XLA prints and parses.
#pragma once

#include "hlo/module.h"

typedef struct HloStyle {
  bool is_short;        // No % before names, no signatures and no control dependencies.
  bool operand_shapes;  // An instruction is then cut at 1,000,000 bytes.
  bool is_for_xprof;    // It has the faults of XProf's text.
  bool large_constants;
  bool metadata;
  bool backend_config;
} HloStyle;

// "%name = shape opcode(shape %operand, ...), attributes": XProf's hlo_op_expression.
void hlo_print_expression(Buffer *out, const HloInstruction *instruction);

void hlo_print_instruction(Buffer *out, const HloInstruction *instruction, HloStyle style);

// "name=value" for what is special to its opcode, such as "dimensions={1}", with ", " before each.
void hlo_print_attributes(Buffer *out, const HloInstruction *instruction, HloStyle style);

// Fails when interrupted, and with ERROR_TOO_LARGE beyond a gigabyte of text.
bool hlo_print_module(Buffer *out, const HloModule *module, HloStyle style, Error *err);

// The HloProto in protobuf's text format and in its JSON, less the fields that hlo.proto lacks.
void hlo_print_proto_text(Buffer *out, const HloModule *module);
void hlo_print_proto_json(Buffer *out, const HloModule *module);
