// SELECT op AS user FROM xprof_hlo_operands WHERE program_id = '24' AND operand = 'dot.1';
#include "tables/hlo/module_walk.h"

// The walk goes through instructions, and `edge` through the operands of each; or through its
// users, if only `operand` is known.
typedef struct OperandRow {
  ModuleWalk walk;
  bool by_operand;
  size_t edge;
  size_t edge_count;
  Text op;
  uint64_t position;
  Text operand;
  Text producer;
  const HloInstruction *user;
} OperandRow;

static bool select_by_name(void *state, Error *err) {
  (void)err;
  OperandRow *row = state;
  const Filter *filter = row->walk.filter;
  row->by_operand = filter_text(filter, "operand").data && !filter_text(filter, "op").data;
  module_walk_select_instructions(&row->walk, row->by_operand ? "operand" : "op");
  return true;
}

static bool next(void *state, Error *err) {
  OperandRow *row = state;
  ModuleWalk *walk = &row->walk;
  for (row->edge++; !walk->module || row->edge >= row->edge_count; row->edge = 0) {
    if (!module_walk_next_item(walk, select_by_name, err)) return false;
    const HloInstruction *entered = &walk->module->instructions[walk->at];
    row->edge_count = row->by_operand ? entered->user_count : entered->operand_count;
  }
  const HloInstruction *instruction = &walk->module->instructions[walk->at];
  const HloUser user =
      row->by_operand ? instruction->users[row->edge] : (HloUser){instruction, row->edge};
  const HloInstruction *operand = user.instruction->operands[user.position];
  row->user = user.instruction;
  row->op = user.instruction->name;
  row->position = user.position;
  row->operand = operand->name;
  row->producer = operand->producer->name;
  return true;
}

// An operand's users are in order, so this finds the first use by one of them.
static bool is_repeat(void *state, Cell *cell) {
  const OperandRow *row = state;
  const HloInstruction *operand = row->user->operands[row->position];
  size_t low = 0;
  for (size_t high = operand->user_count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (operand->users[middle].instruction < row->user) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  cell->value = integer_value(operand->users[low].position < row->position);
  return true;
}

static const Column columns[] = {
    MODULE_COLUMNS,
    COLUMN(OperandRow, op, "The instruction that takes the operand.", .pushdown = PUSH_KEY),
    COLUMN(OperandRow, position, "Which of its operands this is, from 0."),
    COLUMN(OperandRow, operand, "The instruction that it takes.", .pushdown = PUSH_KEY),
    COMPUTED_COLUMN("is_repeat", VALUE_INTEGER, is_repeat,
                    "1 if `op` also takes it at an earlier position."),
    COLUMN(OperandRow, producer,
           "The instruction that makes the value: the operand, or what is behind its bitcasts and "
           "get-tuple-elements."),
};

const Table hlo_operands_table = {
    .name = "xprof_hlo_operands",
    .doc = "One row per operand of an HLO instruction: the edges of the graph.",
    COLUMNS(columns),
    MODULE_STREAM(OperandRow, next),
    .typical_rows = 2e5,
};
