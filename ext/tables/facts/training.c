#include "hlo/catalog.h"
#include "tables/adapter/table.h"
#include "xspace/fact.h"

typedef struct Training {
  ProgramId program_id;
} Training;

// JAX wraps a backward op's scope in "transpose("; TensorFlow puts it in a scope of its own.
static bool is_backward(Text op_name) {
  for (Text rest = op_name, piece; text_split(&rest, '/', &piece);) {
    if (text_starts_with(piece, "transpose(")) return true;
    if (rest.size && (text_is(piece, "gradient_tape") || text_starts_with(piece, "gradients"))) {
      return true;
    }
  }
  return false;
}

static bool has_backward_op(const HloModule *module) {
  for (size_t i = 0; i < module->instruction_count; i++) {
    if (is_backward(text_from(module->instructions[i].metadata->op_name))) return true;
  }
  return false;
}

static bool build(Profile *profile, void *fact, Error *err) {
  Training *training = fact;
  const Programs *programs = programs_of(profile, err);
  if (!programs) return false;
  for (size_t i = 0; i < programs->list.count && !training->program_id.known; i++) {
    const ProgramId id = programs->list.items[i].id;
    const HloModule *module = NULL;
    if (!hlo_module_of(profile, id, &module, err)) return false;
    if (module && has_backward_op(module)) training->program_id = id;
  }
  return true;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(Training, program_id, "The first program with a backward pass. NULL if there is none."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  static const FactKind kind = {sizeof(Training), build, NULL};
  const Training *training = fact_get(profile, &kind, err);
  *out = (Rows){training, 1, sizeof *training};
  return training;
}

const Table training_table = {
    .name = "xprof_fact_training",
    .doc = "One row per host, telling from its HLO programs whether it trains a model.",
    COLUMNS(columns),
    .rows = rows,
};
