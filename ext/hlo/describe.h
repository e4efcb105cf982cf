// What kind of instruction this is, and where it comes from.
#pragma once

#include "hlo/collective.h"
#include "hlo/module.h"

// XLA's category, such as "loop fusion" or "data formatting". It lives as long as the module.
Text hlo_category(const HloInstruction *instruction);

// Whether each element of the result depends only on that element of the operands.
bool hlo_is_elementwise(const HloInstruction *instruction);

// XProf's name for the framework op: "op_name:op_type", or nothing if both are empty.
void hlo_print_provenance(Buffer *out, const HloInstruction *instruction);

typedef struct HloSource {
  Text file;     // NO_TEXT if unknown.
  int32_t line;  // -1 if unknown.
} HloSource;

// The innermost frame, which is what XProf shows.
HloSource hlo_source(const HloInstruction *instruction);

// The innermost frame outside installed packages, or else the innermost one.
HloSource hlo_user_source(const HloInstruction *instruction);

// The innermost frame, or NULL.
const HloFrame *hlo_frame(const HloInstruction *instruction);

// "file:line:column\n" for each frame, innermost first.
void hlo_print_stack(Buffer *out, const HloInstruction *instruction);

// Whether a Python file belongs to an installed package or to the standard library.
bool hlo_is_library_file(Text path);

// Often JSON. Empty if there is none.
Text hlo_backend_config(const HloInstruction *instruction);
