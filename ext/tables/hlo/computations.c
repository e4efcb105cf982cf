// SELECT computation, caller, instructions FROM xprof_hlo_computations WHERE role = 'while';
#include "tables/hlo/module_walk.h"

typedef struct ComputationRow {
  ModuleWalk walk;
  Text computation;
  Text role;
  Text caller;
  Text root;
  uint32_t instructions;
  uint32_t parameters;
  Text thread;
} ComputationRow;

static bool select_all(void *state, Error *err) {
  (void)err;
  ModuleWalk *walk = state;
  walk->end = walk->module->computation_count;
  return true;
}

static bool next(void *state, Error *err) {
  ComputationRow *row = state;
  if (!module_walk_next_item(&row->walk, select_all, err)) return false;
  const HloComputation *computation = &row->walk.module->computations[row->walk.at];
  const HloInstruction *caller = computation->caller;
  row->computation = computation->name;
  row->role = caller ? caller->opcode_name : NO_TEXT;
  if (computation == row->walk.module->entry) row->role = TEXT_OF("entry");
  row->caller = caller ? caller->name : NO_TEXT;
  row->root = computation->root->name;
  row->instructions = computation->instruction_count;
  row->parameters = computation->parameter_count;
  row->thread = text_or_null(computation->proto->execution_thread);
  return true;
}

static const Column columns[] = {
    MODULE_COLUMNS,
    COLUMN(ComputationRow, computation, "Its name, unique in the module."),
    COLUMN(
        ComputationRow, role,
        "'entry', or its caller's opcode, such as 'fusion' or 'while'. NULL if nothing calls it."),
    COLUMN(ComputationRow, caller, "The first instruction that calls it, or NULL."),
    COLUMN(ComputationRow, root, "The instruction that gives its result."),
    COLUMN(ComputationRow, instructions, "How many it has."),
    COLUMN(ComputationRow, parameters, "How many of those are parameters."),
    COLUMN(ComputationRow, thread,
           "Where it runs: 'main', 'host' or 'sparsecore', say. NULL if the module does not tell."),
};

const Table hlo_computations_table = {
    .name = "xprof_hlo_computations",
    .doc = "One row per computation: a module's entry, a loop's body, the inside of a fusion.",
    COLUMNS(columns),
    MODULE_STREAM(ComputationRow, next),
    .typical_rows = 1e4,
};
