#include "command.h"

bool open_operands(Invocation *call, RunChoice choice, Error *err) {
  OpenOptions options = {.choice = choice};
  const bool ok = open_options_read(&options, &call->arguments, err) &&
                  database_open(&call->database, call->arguments.operands.items,
                                call->arguments.operands.count, &options, err);
  array_free(&options.hosts);
  return ok;
}
