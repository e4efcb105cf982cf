// Pieces of HLO text that the files of this folder share.
#pragma once

#include "hlo/collective.h"
#include "hlo/print.h"

// Starts an attribute: ", name=".
void hlo_print_key(Buffer *out, const char *name);

// "{1,2}"
void hlo_print_list(Buffer *out, HloInts numbers);

// In double quotes, with C's escapes.
void hlo_print_quoted(Buffer *out, Text text);

// A JSON object as it is, and anything else quoted.
void hlo_print_json_or_quoted(Buffer *out, Text text);

// The name of an enum's value, or "" if it has none.
const char *hlo_enum_name(const ProtobufCEnumDescriptor *type, int value);

void hlo_print_name(Buffer *out, Text name, HloStyle style);
void hlo_print_frontend_attributes(Buffer *out, const Hlo__Attributes *attributes);

// "{{0,1},{2,3}}", "[2,4]<=[8]" or "mesh['x'=2,'y'=4] {'y'}"
void hlo_print_groups(Buffer *out, HloGroups groups);
void hlo_print_sharding(Buffer *out, const Hlo__Sharding *sharding);

// "{...}" for one that is missing or malformed.
void hlo_print_literal(Buffer *out, const Hlo__Literal *literal, bool with_shapes);

// The one instruction that an async op runs on its own operands, or NULL. XLA then writes the op
// as "slice-start", say, and leaves out the computation around that instruction.
const HloInstruction *hlo_sugared_payload(const HloInstruction *instruction, HloStyle style);
