#include "hlo/module.h"

#include "base/lazy.h"
#include "base/number.h"
#include "hlo/collective.h"
#include "hlo/frames.h"
#include "hlo/unpack.h"

typedef struct HloAnalysisSlot {
  Lazy lazy;
  void *result;
  Arena arena;
} HloAnalysisSlot;

static const Hlo__Metadata no_metadata = HLO__METADATA__INIT;
static const Hlo__Instruction no_proto = HLO__INSTRUCTION__INIT;
static const HloInstruction no_instruction = {.name = {"", 0},
                                              .opcode_name = {"", 0},
                                              .shape = &hlo_no_shape,
                                              .metadata = &no_metadata,
                                              .proto = &no_proto};

// Turns ids into pointers. An id is known only once its owner is linked, which rules out cycles.
typedef struct Linker {
  HloModule *module;
  IntMap computations;  // By id.
  IntMap instructions;  // By local_key.
  Error *err;
} Linker;

// Recent writers put the computation's id in the upper half of some instruction ids.
static uint64_t local_key(const HloComputation *computation, int64_t id) {
  return (uint64_t)computation->index << 32 | (uint32_t)id;
}

static HloInstruction *find_local(const Linker *linker, const HloComputation *in, int64_t id) {
  const uint32_t index = int_map_get(&linker->instructions, local_key(in, id));
  return index == NO_INDEX ? NULL : &linker->module->instructions[index];
}

static HloComputation *find_computation(const Linker *linker, int64_t id) {
  const uint32_t index = int_map_get(&linker->computations, (uint64_t)id);
  return index == NO_INDEX ? NULL : &linker->module->computations[index];
}

static void *new_array(const Linker *linker, size_t count, size_t item_size) {
  void *array = arena_zeroed(&linker->module->arena, count, item_size);
  if (!array) (void)fail_no_memory(linker->err);
  return array;
}

static void *new_pointers(const Linker *linker, size_t count) {
  return new_array(linker, count, sizeof(void *));
}

static bool dangling(const Linker *linker, const HloInstruction *from, const char *what) {
  return fail(linker->err, ERROR_CORRUPT, "%.*s has %s that is not defined before it",
              TEXT_ARGS(from->name), what);
}

static bool link_inputs(Linker *linker, HloInstruction *instruction) {
  const HloInts operands = HLO_INTS(instruction->proto, operand_ids);
  const HloInts predecessors = HLO_INTS(instruction->proto, control_predecessor_ids);
  const HloInstruction **inputs = new_pointers(linker, operands.count + predecessors.count);
  if (!inputs) return false;
  instruction->operands = inputs;
  instruction->predecessors = inputs + operands.count;
  for (size_t i = 0; i < operands.count; i++) {
    HloInstruction *operand = find_local(linker, instruction->computation, operands.items[i]);
    if (!operand) return dangling(linker, instruction, "an operand");
    operand->user_count++;
    instruction->operands[instruction->operand_count++] = operand;
  }
  for (size_t i = 0; i < predecessors.count; i++) {
    const HloInstruction *before =
        find_local(linker, instruction->computation, predecessors.items[i]);
    if (!before) return dangling(linker, instruction, "a control predecessor");
    instruction->predecessors[instruction->predecessor_count++] = before;
  }
  return true;
}

static bool link_callees(Linker *linker, HloInstruction *instruction) {
  const HloInts ids = HLO_INTS(instruction->proto, called_computation_ids);
  if (ids.count && !(instruction->callees = new_pointers(linker, ids.count))) return false;
  for (size_t i = 0; i < ids.count; i++) {
    HloComputation *callee = find_computation(linker, ids.items[i]);
    if (!callee) return dangling(linker, instruction, "a callee");
    if (!callee->caller) callee->caller = instruction;
    instruction->callees[instruction->callee_count++] = callee;
  }
  return true;
}

static bool publish(Linker *linker, const HloInstruction *instruction) {
  HloModule *module = linker->module;
  const int64_t id = instruction->proto->id;
  const size_t known_names = module->names.keys.count;
  const uint32_t name = interner_borrow(&module->names, instruction->name);
  if (name == known_names) module->by_name[name] = instruction->index;
  const uint64_t key = local_key(instruction->computation, id);
  return (name != NO_INDEX && int_map_put(&linker->instructions, key, instruction->index) &&
          int_map_put(&module->by_id, (uint64_t)id, instruction->index)) ||
         fail_no_memory(linker->err);
}

static bool link_instruction(Linker *linker, HloComputation *in, const Hlo__Instruction *proto) {
  const uint32_t index = (uint32_t)linker->module->instruction_count++;
  HloInstruction *instruction = &linker->module->instructions[index];
  const HloShape *shape = proto->shape ? proto->shape : &hlo_no_shape;
  *instruction = (HloInstruction){.name = text_from(proto->name),
                                  .opcode_name = text_from(proto->opcode),
                                  .opcode = hlo_opcode(proto->opcode),
                                  .index = index,
                                  .computation = in,
                                  .shape = shape,
                                  .metadata = proto->metadata ? proto->metadata : &no_metadata,
                                  .proto = proto,
                                  .position = NO_INDEX,
                                  .elements = hlo_element_count(shape),
                                  .bytes = hlo_shape_bytes(shape)};
  if (!link_inputs(linker, instruction) || !link_callees(linker, instruction)) return false;
  instruction->group_size = hlo_largest_group(hlo_groups(instruction));
  const bool passes_on =
      instruction->opcode == HLO_BITCAST || instruction->opcode == HLO_GET_TUPLE_ELEMENT;
  instruction->producer =
      passes_on && instruction->operand_count ? instruction->operands[0]->producer : instruction;
  in->instruction_count++;
  in->parameter_count += instruction->opcode == HLO_PARAMETER;
  if (!in->collective) in->collective = hlo_collective(instruction);
  return publish(linker, instruction) && hlo_keep_going(instruction, linker->err);
}

static int compare_parameters(const void *left, const void *right) {
  const HloInstruction *a = *(const HloInstruction *const *)left;
  const HloInstruction *b = *(const HloInstruction *const *)right;
  const int order = COMPARE(a->proto->parameter_number, b->proto->parameter_number);
  return order ? order : COMPARE(a->index, b->index);
}

static bool link_parameters(const Linker *linker, HloComputation *computation) {
  const HloInstruction **parameters = new_pointers(linker, computation->parameter_count);
  if (!parameters) return false;
  size_t count = 0;
  for (size_t i = 0; i < computation->instruction_count; i++) {
    const HloInstruction *instruction = &computation->instructions[i];
    if (instruction->opcode == HLO_PARAMETER) parameters[count++] = instruction;
  }
  qsort((void *)parameters, count, sizeof(void *), compare_parameters);
  computation->parameters = parameters;
  return true;
}

static bool link_computation(Linker *linker, const Hlo__Computation *proto) {
  HloModule *module = linker->module;
  const uint32_t index = (uint32_t)module->computation_count++;
  HloComputation *computation = &module->computations[index];
  *computation = (HloComputation){.name = text_from(proto->name),
                                  .index = index,
                                  .module = module,
                                  .instructions = &module->instructions[module->instruction_count],
                                  .proto = proto};
  if (proto->n_instructions == 0) {
    return fail(linker->err, ERROR_CORRUPT, "computation %.*s is empty",
                TEXT_ARGS(computation->name));
  }
  for (size_t i = 0; i < proto->n_instructions; i++) {
    if (!link_instruction(linker, computation, proto->instructions[i])) return false;
  }
  const HloInstruction *root = find_local(linker, computation, proto->root_id);
  computation->root = root ? root : &computation->instructions[proto->n_instructions - 1];
  return link_parameters(linker, computation) &&
         (int_map_put(&linker->computations, (uint64_t)proto->id, index) ||
          fail_no_memory(linker->err));
}

// Fills the links that point from earlier to later: users and owners.
static bool link_upwards(const Linker *linker) {
  HloModule *module = linker->module;
  for (size_t i = 0; i < module->instruction_count; i++) {
    HloInstruction *user = &module->instructions[i];
    if (!(user->users = new_array(linker, user->user_count, sizeof *user->users))) return false;
    user->user_count = 0;
    for (size_t position = 0; position < user->operand_count; position++) {
      HloInstruction *operand = &module->instructions[user->operands[position]->index];
      operand->users[operand->user_count++] = (HloUser){user, position};
    }
  }
  for (size_t i = module->computation_count; i-- > 0;) {
    const HloInstruction *caller = module->computations[i].caller;
    if (!caller) continue;
    const bool wraps = caller->opcode == HLO_FUSION || caller->opcode == HLO_ASYNC_START;
    const HloInstruction *outer = caller->computation->owner;
    module->computations[i].owner = outer || !wraps ? outer : caller;
  }
  return true;
}

static bool link_schedule(const Linker *linker, const Hlo__Schedule__Entry *entry) {
  HloComputation *computation = find_computation(linker, entry->key);
  if (!computation || computation->schedule || !entry->value) return true;
  const HloInts ids = HLO_INTS(entry->value, instruction_ids);
  if (!(computation->schedule = new_pointers(linker, ids.count))) return false;
  for (size_t i = 0; i < ids.count; i++) {
    HloInstruction *instruction = find_local(linker, computation, ids.items[i]);
    if (!instruction || instruction->position != NO_INDEX) continue;
    instruction->position = computation->schedule_count++;
    computation->schedule[instruction->position] = instruction;
  }
  return true;
}

static bool link_module(Linker *linker, const Hlo__Module *proto) {
  if (!proto || proto->n_computations == 0) {
    return fail(linker->err, ERROR_CORRUPT, "it holds no computation");
  }
  size_t total = 0;
  for (size_t i = 0; i < proto->n_computations; i++)
    total += proto->computations[i]->n_instructions;
  HloModule *module = linker->module;
  module->name = text_from(proto->name);
  module->computations = new_array(linker, proto->n_computations, sizeof *module->computations);
  module->instructions = new_array(linker, total, sizeof *module->instructions);
  module->by_name = new_array(linker, total, sizeof *module->by_name);
  module->analyses = new_array(linker, HLO_ANALYSIS_COUNT, sizeof *module->analyses);
  if (!module->computations || !module->instructions || !module->by_name || !module->analyses) {
    return false;
  }
  for (size_t i = 0; i < proto->n_computations; i++) {
    if (!link_computation(linker, proto->computations[i])) return false;
  }
  const HloComputation *entry = find_computation(linker, proto->entry_computation_id);
  module->entry = entry ? entry : &module->computations[proto->n_computations - 1];
  for (size_t i = 0; proto->schedule && i < proto->schedule->n_sequences; i++) {
    if (!link_schedule(linker, proto->schedule->sequences[i])) return false;
  }
  return link_upwards(linker) && (hlo_link_frames(module) || fail_no_memory(linker->err));
}

static bool decode(HloModule *module, Error *err) {
  if (!(module->proto = hlo_unpack(module->bytes, &module->arena, err))) return false;
  Linker linker = {.module = module, .err = err};
  const bool ok = link_module(&linker, module->proto->hlo_module);
  int_map_free(&linker.computations);
  int_map_free(&linker.instructions);
  return ok;
}

HloModule *hlo_module_decode(Text bytes, Error *err) {
  HloModule *module = calloc(1, sizeof *module);
  if (!module) return (void)fail_no_memory(err), NULL;
  module->bytes = bytes;
  if (decode(module, err)) return module;
  hlo_module_free(module);
  return NULL;
}

void hlo_module_free(HloModule *module) {
  if (!module) return;
  for (size_t i = 0; module->analyses && i < HLO_ANALYSIS_COUNT; i++) {
    arena_free(&module->analyses[i].arena);
  }
  interner_free(&module->names);
  int_map_free(&module->by_id);
  arena_free(&module->arena);
  free(module);
}

const HloInstruction *hlo_find(const HloModule *module, Text name) {
  const uint32_t found = module ? interner_find(&module->names, name) : NO_INDEX;
  return found == NO_INDEX ? NULL : &module->instructions[module->by_name[found]];
}

const HloInstruction *hlo_operand(const HloInstruction *instruction, size_t index) {
  return index < instruction->operand_count ? instruction->operands[index] : &no_instruction;
}

typedef struct AnalysisJob {
  const HloModule *module;
  HloAnalysisSlot *slot;
  HloAnalyzer analyze;
} AnalysisJob;

static bool run_analysis(void *context, Error *err) {
  const AnalysisJob *job = context;
  job->slot->result = job->analyze(job->module, &job->slot->arena, err);
  if (!job->slot->result) arena_free(&job->slot->arena);
  return job->slot->result;
}

const void *hlo_analysis(const HloModule *module, HloAnalysis which, HloAnalyzer analyze,
                         Error *err) {
  AnalysisJob job = {module, &module->analyses[which], analyze};
  return lazy_run(&job.slot->lazy, run_analysis, &job, err) ? job.slot->result : NULL;
}
