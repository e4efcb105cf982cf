// Goes through the modules of a run, for the tables whose rows are parts of them. Of the hosts that
// hold a program the first speaks for all, so (run, program_id) is a key.
#pragma once

#include "hlo/catalog.h"
#include "tables/adapter/table.h"

// The first member of each table's row.
typedef struct ModuleWalk {
  ProgramId id;
  Text name;  // Without the id.
  const Program *program;
  const Host *host;
  const HloModule *module;  // NULL if it is damaged.
  size_t at;                // The current item, of those that the table selected in this module,
  size_t end;               // and the one after the last.

  const Filter *filter;
  const Run *run;
  Text wanted_id;
  Text wanted_name;
  size_t next_host;
  const Programs *programs;
  size_t next_program;
  size_t program_end;
  IntMap seen;
} ModuleWalk;

// clang-format off
#define MODULE_COLUMNS RUN_COLUMN, \
    COLUMN_AS("program_id", ModuleWalk, id, "The program's id.", .pushdown = PUSH_COARSE), \
    COLUMN_AS("module", ModuleWalk, name, "The program's name.", .pushdown = PUSH_COARSE)
#define MODULE_STREAM(Row, next) \
    .stream = {sizeof(Row), module_walk_start, (next), module_walk_finish}, .scope = PER_RUN
// clang-format on

bool module_walk_start(void *row, Host *first_host, const Filter *filter, Error *err);
void module_walk_finish(void *row);

// Moves to the next program without decoding it. A walk may start as `{.run = run}`.
bool module_walk_next_program(ModuleWalk *walk, Error *err);

// Moves to the next module that the filter allows, damaged or not, and decodes it.
bool module_walk_next(ModuleWalk *walk, Error *err);

// Sets `at` and `end` of a row that has entered a module; both are 0 before.
typedef bool (*SelectItems)(void *row, Error *err);

// Moves to the next item, entering intact modules as needed.
bool module_walk_next_item(ModuleWalk *walk, SelectItems select, Error *err);

// Selects the instruction that a text column must name, or all if the filter does not say.
void module_walk_select_instructions(ModuleWalk *walk, const char *column);

// Of `count` items numbered from `first`, selects those that an integer column may have.
void module_walk_select_numbered(ModuleWalk *walk, const char *column, int64_t first, size_t count);

// Makes what was printed to `cell->scratch` the cell's value; NULL if that is nothing.
static inline bool cell_from_scratch(Cell *cell) {
  if (cell->scratch->size) cell->value = text_value(buffer_text(cell->scratch));
  return true;
}

static inline Text text_or_null(const char *string) {
  return *string ? text_from(string) : NO_TEXT;
}
