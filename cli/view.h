// `xprof-sql VIEW PATH...`
#pragma once

#include "command.h"

// Runs the view that the invocation names.
extern const Command any_view_command;
