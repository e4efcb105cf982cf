// SELECT module, program_id, instructions FROM xprof_hlo_modules ORDER BY instructions DESC;
#include "hlo/collective.h"
#include "hlo/memory.h"
#include "hlo/xprof_limits.h"
#include "tables/hlo/module_walk.h"

typedef struct ModuleRow {
  ModuleWalk walk;
  const char *first_host;
  uint64_t proto_bytes;
  Text entry;
  int64_t computations;
  int64_t instructions;
  int64_t devices;
  int64_t scoped_vmem_bytes;
  Text scoped_vmem_op;
  const char *problem;
} ModuleRow;

static bool read_scoped_vmem(ModuleRow *row, Error *err) {
  const ModuleWalk *walk = &row->walk;
  row->scoped_vmem_bytes = NO_INT;
  row->scoped_vmem_op = NO_TEXT;
  if (!walk->module || !(filter_uses(walk->filter, "scoped_vmem_bytes") ||
                         filter_uses(walk->filter, "scoped_vmem_op"))) {
    return true;
  }
  const HloMemory *memory = hlo_memory(walk->module, err);
  if (memory && memory->scoped_vmem_user) {
    row->scoped_vmem_bytes = memory->scoped_vmem_bytes;
    row->scoped_vmem_op = memory->scoped_vmem_user->name;
  }
  return memory;
}

static bool next(void *state, Error *err) {
  ModuleRow *row = state;
  ModuleWalk *walk = &row->walk;
  if (!module_walk_next(walk, err)) return false;
  const HloModule *module = walk->module;
  row->first_host = walk->host->name;
  row->proto_bytes = walk->program->proto.end - walk->program->proto.start;
  row->entry = module ? module->entry->name : NO_TEXT;
  row->computations = module ? (int64_t)module->computation_count : NO_INT;
  row->instructions = module ? (int64_t)module->instruction_count : NO_INT;
  row->devices = module && hlo_device_count(module) ? hlo_device_count(module) : NO_INT;
  return hlo_module_problem(walk->host->profile, walk->id, &row->problem, err) &&
         read_scoped_vmem(row, err);
}

static bool xprof_cost_problem(void *row, Cell *cell) {
  const HloModule *module = ((const ModuleWalk *)row)->module;
  if (module) cell->value = text_value(text_from(hlo_why_uncosted(module)));
  return true;
}

static const Column columns[] = {
    MODULE_COLUMNS,
    COLUMN(ModuleRow, first_host, "The host whose copy of the module the HLO tables show."),
    COLUMN(ModuleRow, proto_bytes, "The size of its serialized HloProto."),
    COLUMN(ModuleRow, entry, "The computation at which it starts. NULL if it is damaged."),
    COLUMN(ModuleRow, computations, "How many it has. NULL if it is damaged."),
    COLUMN(ModuleRow, instructions, "How many it has, fused ones too. NULL if it is damaged."),
    COLUMN(ModuleRow, devices, "How many devices it was compiled for. NULL if it does not tell."),
    COLUMN(ModuleRow, scoped_vmem_bytes,
           "TPU: the most VMEM that one kernel reserves for itself. NULL if none does."),
    COLUMN(ModuleRow, scoped_vmem_op, "The first instruction that reserves so much, or NULL."),
    COMPUTED_COLUMN("xprof_cost_problem", VALUE_TEXT, xprof_cost_problem,
                    "Why XProf, and so hlo_stats, gives all of its GPU ops 0 FLOPs and 0 bytes; "
                    "op_stats has their figures. NULL if it does not."),
    COLUMN(ModuleRow, problem,
           "Why the module cannot be decoded, in which case the other HLO tables have no rows for "
           "it. NULL if it can."),
};

const Table hlo_modules_table = {
    .name = "xprof_hlo_modules",
    .doc = "One row per compiled XLA program in a run, however many hosts hold it.",
    COLUMNS(columns),
    MODULE_STREAM(ModuleRow, next),
    .typical_rows = 20,
};
