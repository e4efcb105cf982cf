// HLO as the text that XLA prints and parses.
#pragma once

#include "hlo/module.h"

// "%name = shape opcode(shape %operand, ...), attributes": XProf's hlo_op_expression.
void hlo_print_expression(Buffer *out, const HloInstruction *instruction);
