// Users are visited before their operands. In XLA's reading, any user but an element-wise one makes
// its operand an "origin", with a weight for how much of it that user needs. An element-wise user
// passes its own origins down instead, so that a value reached on two element-wise paths counts
// once. An instruction's share is the weight of all of its origins.
//
// The arithmetic is in floats, as in XLA, since `ceil` turns a rounding error into a whole element.
#include "hlo/fusion.h"

#include "base/number.h"
#include "hlo/describe.h"

// Keeps the work linear. Real fusions have a handful; further origins are left uncounted.
enum { MAX_ORIGINS = 64 };

typedef struct Node {
  uint32_t *origins;  // Indexes in the computation. Shared with a user until it changes.
  uint32_t origin_count;
  float weight;
  bool feeds_root_tuple;
} Node;

typedef struct Walk {
  const HloComputation *computation;
  HloUse *uses;
  Node *nodes;
  Arena scratch;
} Walk;

static uint32_t index_of(const Walk *walk, const HloInstruction *instruction) {
  return instruction->index - walk->computation->instructions->index;
}

// Both lists are ascending, and so is their union.
static bool add_origins(Walk *walk, Node *node, const uint32_t *added, uint32_t added_count) {
  uint32_t merged[MAX_ORIGINS];
  uint32_t count = 0;
  for (uint32_t a = 0, b = 0; count < MAX_ORIGINS && (a < node->origin_count || b < added_count);) {
    const uint32_t own = a < node->origin_count ? node->origins[a] : UINT32_MAX;
    const uint32_t other = b < added_count ? added[b] : UINT32_MAX;
    merged[count++] = own < other ? own : other;
    a += own <= other;
    b += other <= own;
  }
  if (count == node->origin_count) return true;
  if (!(node->origins = arena_alloc(&walk->scratch, count * sizeof *merged))) return false;
  memcpy(node->origins, merged, count * sizeof *merged);
  node->origin_count = count;
  return true;
}

static bool make_origin(Walk *walk, const HloInstruction *instruction, float weight) {
  const uint32_t index = index_of(walk, instruction);
  walk->nodes[index].weight += weight;
  return add_origins(walk, &walk->nodes[index], &index, 1);
}

static const HloInstruction *fused_parameter(const HloInstruction *fusion, size_t number) {
  const HloComputation *body = hlo_callee(fusion, 0);
  return body && number < body->parameter_count ? body->parameters[number] : NULL;
}

// How many times `user` needs each element of an operand.
static double need(const Walk *walk, const HloInstruction *user, size_t position,
                   HloReading reading) {
  switch (user->opcode) {
    case HLO_SLICE:
    case HLO_DYNAMIC_SLICE:
    case HLO_GATHER:
      return position == 0 ? user->elements / user->operands[0]->elements : 1;
    case HLO_DYNAMIC_UPDATE_SLICE:
      if (position > 0) return 1;
      if (user == walk->computation->root || walk->nodes[index_of(walk, user)].feeds_root_tuple) {
        return 0;  // It happens in place.
      }
      return (user->elements - hlo_operand(user, 1)->elements) / user->elements;
    case HLO_REDUCE:
      if (position < user->operand_count / 2) return 1;
      return hlo_element_count(hlo_first_result(user->shape));
    case HLO_FUSION: {
      const HloInstruction *parameter = fused_parameter(user, position);
      return parameter ? walk->uses[parameter->index].share[reading] : 1;
    }
    default:
      return 1;
  }
}

static float to_float(double value) { return (float)fmax(fmin(value, 1e30), 0); }

static bool pass_down(Walk *walk, const HloInstruction *user, size_t position) {
  const HloInstruction *operand = user->operands[position];
  const HloUse *use = &walk->uses[user->index];
  float *data_share = &walk->uses[operand->index].share[HLO_AS_DATA];
  *data_share = fminf(
      *data_share + use->share[HLO_AS_DATA] * to_float(need(walk, user, position, HLO_AS_DATA)), 1);

  const bool retypes =
      user->opcode == HLO_BITCAST && hlo_same_but_for_type(user->shape, operand->shape);
  if (hlo_is_elementwise(user) || retypes || user->opcode == HLO_TUPLE ||
      user->opcode == HLO_GET_TUPLE_ELEMENT) {
    const Node *from = &walk->nodes[index_of(walk, user)];
    Node *to = &walk->nodes[index_of(walk, operand)];
    if (to->origin_count) return add_origins(walk, to, from->origins, from->origin_count);
    to->origins = from->origins;
    to->origin_count = from->origin_count;
    return true;
  }
  const float elements = to_float(operand->elements);
  const float share = use->share[HLO_AS_XLA] * to_float(need(walk, user, position, HLO_AS_XLA));
  return make_origin(walk, operand, elements > 0 ? ceilf(share * elements) / elements : 0);
}

// A tuple is read through its get-tuple-elements, which have already added their bytes to it.
static void count_bytes(HloUse *uses, const HloInstruction *instruction, HloReading reading) {
  HloUse *use = &uses[instruction->index];
  if (!hlo_is_tuple(instruction->shape)) {
    use->bytes[reading] = round(instruction->bytes * fminf(use->share[reading], 1));
  }
  if (instruction->opcode == HLO_GET_TUPLE_ELEMENT && instruction->operand_count) {
    uses[instruction->operands[0]->index].bytes[reading] += use->bytes[reading];
  }
}

static bool visit(Walk *walk, const HloInstruction *instruction) {
  const Node *node = &walk->nodes[index_of(walk, instruction)];
  HloUse *use = &walk->uses[instruction->index];
  for (size_t i = 0; i < node->origin_count; i++) {
    use->share[HLO_AS_XLA] += walk->nodes[node->origins[i]].weight;
  }
  count_bytes(walk->uses, instruction, HLO_AS_XLA);
  count_bytes(walk->uses, instruction, HLO_AS_DATA);
  for (size_t i = 0; i < instruction->operand_count; i++) {
    if (!pass_down(walk, instruction, i)) return false;
  }
  return true;
}

static bool walk_computation(Walk *walk, Error *err) {
  const HloComputation *computation = walk->computation;
  const HloInstruction *root = computation->root;
  walk->nodes = arena_zeroed(&walk->scratch, computation->instruction_count, sizeof(Node));
  if (!walk->nodes || !make_origin(walk, root, 1)) return fail_no_memory(err);
  walk->uses[root->index].share[HLO_AS_DATA] = 1;
  for (size_t i = 0; root->opcode == HLO_TUPLE && i < root->operand_count; i++) {
    walk->nodes[index_of(walk, root->operands[i])].feeds_root_tuple = true;
  }
  for (size_t i = computation->instruction_count; i-- > 0;) {
    if (!visit(walk, &computation->instructions[i])) return fail_no_memory(err);
    if (!hlo_keep_going(&computation->instructions[i], err)) return false;
  }
  return true;
}

static void *analyze(const HloModule *module, Arena *arena, Error *err) {
  HloUse *uses = arena_zeroed(arena, module->instruction_count, sizeof *uses);
  bool ok = uses || fail_no_memory(err);
  for (size_t i = 0; ok && i < module->computation_count; i++) {
    Walk walk = {.computation = &module->computations[i], .uses = uses};
    const HloInstruction *caller = walk.computation->caller;
    if (caller && caller->opcode == HLO_FUSION) ok = walk_computation(&walk, err);
    arena_free(&walk.scratch);
  }
  return ok ? uses : NULL;
}

const HloUse *hlo_fusion_uses(const HloModule *module, Error *err) {
  return hlo_analysis(module, HLO_ANALYSIS_FUSIONS, analyze, err);
}

double hlo_fusion_read(const HloUse *uses, const HloInstruction *fusion, size_t operand,
                       HloReading reading) {
  const HloInstruction *parameter = fused_parameter(fusion, operand);
  return parameter ? uses[parameter->index].bytes[reading] : 0;
}

double hlo_fusion_written(const HloInstruction *fusion, size_t result) {
  const HloInstruction *producer = fusion->callee_count ? fusion->callees[0]->root : fusion;
  if (producer->opcode == HLO_TUPLE) producer = hlo_operand(producer, result);
  if (producer->opcode == HLO_DYNAMIC_UPDATE_SLICE) return hlo_operand(producer, 1)->bytes;
  return hlo_shape_bytes(hlo_result(fusion, result));
}

const HloInstruction *hlo_before_bitcasts(const HloInstruction *instruction) {
  enum { MAX_BITCASTS = 8 };  // XLA merges them, so a long chain is made up.
  for (int i = 0; i < MAX_BITCASTS && instruction->opcode == HLO_BITCAST; i++) {
    instruction = hlo_operand(instruction, 0);
  }
  return instruction;
}
