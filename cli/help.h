// The texts of --help.
#pragma once

#include "command.h"
#include "relation.h"

void add_program_help(Buffer *out);
void add_command_help(Buffer *out, const Command *command);

// `command` is the one that prints views, for its options.
void add_relation_help(Buffer *out, const Relation *relation, const Command *command);
