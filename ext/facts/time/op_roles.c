#include "facts/time/op_roles.h"

#include "base/number.h"
#include "facts/time/name_rules.h"
#include "facts/time/op_text.h"
#include "hlo/collective.h"

enum { HOST_MEMORY_SPACE = 5 };

// Each with the word for it in NCCL's kernels and TensorFlow's ops. "all-reduce-scatter" is a TPU's
// reduce-scatter, so that comes first.
static const struct {
  const char *kind;
  const char *library_word;
} collectives[] = {
    {"reduce-scatter", "ReduceScatter"},
    {"all-reduce", "AllReduce"},
    {"all-gather", "AllGather"},
    {"all-to-all", "AllToAll"},
    {"collective-permute", "CollectivePermute"},
    {"collective-broadcast", "Broadcast"},
};

static const NameRule kernel_rules[] = {
    {"__amd_rocclr_copy", AT_START, WORK_MEMCPY},
    {"memcpy", AT_START, WORK_MEMCPY},
    {"memset", AT_START, WORK_MEMCPY},
    {"CopyDeviceTo", AT_START, WORK_MEMCPY},
    {"CopyHostTo", AT_START, WORK_MEMCPY},
    {"nccl", ANYWHERE, WORK_COMMUNICATION},
    {"rccl", ANYWHERE, WORK_COMMUNICATION},
    {"msccl", ANYWHERE, WORK_COMMUNICATION},
    {"nvshmem", ANYWHERE, WORK_COMMUNICATION},
    {"cross_device_reduce", ANYWHERE, WORK_COMMUNICATION},
};

static const NameRule framework_rules[] = {
    {"Collective", AT_START, WORK_COMMUNICATION},
    {"Nccl", AT_START, WORK_COMMUNICATION},
    {"Horovod", AT_START, WORK_COMMUNICATION},
};

WorkKind kernel_work_kind(Text name) {
  return name_rules_apply(kernel_rules, COUNT_OF(kernel_rules), name, WORK_COMPUTE);
}

const char *kernel_collective_kind(Text name) {
  for (size_t i = 0; i < COUNT_OF(collectives); i++) {
    const NameRule rule = {collectives[i].library_word, ANYWHERE, true};
    if (name_rules_apply(&rule, 1, name, false)) return collectives[i].kind;
  }
  return "other";
}

static const char *collective_named_in(Text text) {
  for (size_t i = 0; i < COUNT_OF(collectives); i++) {
    if (text_contains(text, collectives[i].kind)) return collectives[i].kind;
  }
  return NULL;
}

// All that is known of an XLA op. `opcode` is empty if there is neither text nor an instruction.
typedef struct Evidence {
  const Op *op;
  OpText text;
  const HloInstruction *instruction;
  Text opcode;
  Text stem;  // The name without its number.
} Evidence;

static bool has_suffix(const Evidence *evidence, const char *suffix) {
  return text_ends_with(evidence->opcode, suffix) || text_ends_with(evidence->stem, suffix) ||
         text_ends_with(evidence->op->category, suffix);
}

static bool is_async(const Evidence *evidence) {
  return has_suffix(evidence, "-start") || has_suffix(evidence, "-done");
}

static const char *collective_by_words(const Evidence *evidence) {
  const char *kind = collective_named_in(evidence->op->category);
  if (!kind) kind = collective_named_in(evidence->opcode);
  if (kind || (evidence->opcode.size > 0 && !is_async(evidence))) return kind;
  if (text_starts_with(evidence->stem, "async-collective")) return "other";
  return collective_named_in(evidence->stem);
}

static Evidence read_text(const Op *op) {
  Evidence evidence = {.op = op, .stem = text_head(op->name, text_find_char(op->name, '.'))};
  if (op->type) evidence.text = op_text_split(op->type->name);
  evidence.opcode = evidence.text.opcode;
  return evidence;
}

static bool find_instruction(Profile *profile, Evidence *evidence, Error *err) {
  // The text is enough for most TPU ops. It is also wiser: a fusion that computes while it drives
  // a collective forward is compute.
  if (evidence->op->type && !is_async(evidence) && !collective_by_words(evidence)) return true;
  if (!op_instruction(profile, evidence->op, &evidence->instruction, err)) return false;
  if (evidence->instruction) evidence->opcode = evidence->instruction->opcode_name;
  return true;
}

static int64_t known(int64_t count) { return count > 0 ? count : NO_INT; }

static Message message_of_instruction(const HloInstruction *collective, const char *kind) {
  double bytes = 0;
  for (size_t i = 0; i < collective->operand_count; i++) bytes += collective->operands[i]->bytes;
  const int64_t device_count = hlo_device_count(collective->computation->module);
  const int64_t group_size = hlo_group_size(collective);
  return (Message){kind, saturate_to_int(bytes), known(group_size ? group_size : device_count),
                   known(device_count)};
}

static Message message_of(const Evidence *evidence) {
  const HloInstruction *inner =
      evidence->instruction ? hlo_collective(evidence->instruction) : NULL;
  const char *kind = inner ? collective_named_in(inner->opcode_name) : NULL;
  if (kind) return message_of_instruction(inner, kind);

  const ReplicaGroups groups = op_text_replica_groups(&evidence->text);
  return (Message){collective_by_words(evidence),
                   has_suffix(evidence, "-done") ? NO_INT : op_text_operand_bytes(&evidence->text),
                   known(groups.group_size), known(groups.device_count)};
}

// The bytes that an instruction slices into or out of the host's memory, or NO_INT.
static int64_t offloaded_bytes(const HloInstruction *instruction) {
  const HloInstruction *slice = hlo_async_payload(instruction);
  if (slice->opcode == HLO_FUSION && hlo_callee(slice, 0)) slice = hlo_callee(slice, 0)->root;
  if ((slice->opcode != HLO_DYNAMIC_SLICE && slice->opcode != HLO_DYNAMIC_UPDATE_SLICE) ||
      hlo_memory_space(hlo_operand(slice, 0)->shape) != HOST_MEMORY_SPACE) {
    return NO_INT;
  }
  const HloInstruction *part = slice->opcode == HLO_DYNAMIC_SLICE ? slice : hlo_operand(slice, 1);
  return saturate_to_int(part->bytes);
}

// "send" or "recv" for either half of a transfer between devices, also by way of their hosts.
static const char *point_to_point_kind(const Evidence *evidence) {
  const bool with_host = text_starts_with(evidence->op->category, "host ") ||
                         (evidence->instruction && evidence->instruction->proto->is_host_transfer);
  if (with_host && !text_contains(evidence->text.attributes, "megascale")) return NULL;
  if (text_starts_with(evidence->opcode, "send")) return "send";
  return text_starts_with(evidence->opcode, "recv") ? "recv" : NULL;
}

static bool only_moves_data(const Evidence *evidence) {
  static const char *const opcodes[] = {"copy", "copy-start", "copy-done", "infeed",   "outfeed",
                                        "send", "send-done",  "recv",      "recv-done"};
  const Text opcode = evidence->opcode.size > 0 ? evidence->opcode : evidence->stem;
  for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
    if (text_is(opcode, opcodes[i]) || text_is(evidence->op->category, opcodes[i])) return true;
  }
  // The events of a TPU's asynchronous op only begin the transfer, and wait for it.
  return evidence->op->type && is_async(evidence);
}

static OpRole role_of_xla_op(const Evidence *evidence) {
  OpRole role = {.message = message_of(evidence), .start_op = NO_INDEX};
  if (!role.message.kind) role.message.kind = point_to_point_kind(evidence);
  const int64_t offloaded = evidence->instruction ? offloaded_bytes(evidence->instruction) : NO_INT;
  if (role.message.kind) {
    role.kind = WORK_COMMUNICATION;
  } else if (offloaded != NO_INT) {
    role.kind = WORK_MEMCPY;
    role.message = (Message){"host-offload", offloaded, 1, NO_INT};
  } else if (only_moves_data(evidence)) {
    role.kind = WORK_MEMCPY;
  } else {
    role.opaque = !evidence->op->type && !text_is(evidence->opcode, "fusion");
  }
  return role;
}

static OpRole role_of_other_op(const Op *op, bool on_cpu) {
  OpRole role = {.opaque = true, .message = {NULL, NO_INT, NO_INT, NO_INT}, .start_op = NO_INDEX};
  if (on_cpu) {
    role.kind = text_starts_with(op->category, "IteratorGetNext")
                    ? WORK_NONE
                    : name_rules_apply(framework_rules, COUNT_OF(framework_rules), op->category,
                                       WORK_COMPUTE);
    if (role.kind == WORK_COMMUNICATION) role.message.kind = kernel_collective_kind(op->category);
  }
  return role;
}

// Collective ops by program and name, so that a done op can find its start.
typedef struct Pairing {
  Interner keys;
  ARRAY(uint32_t) ops;  // For each key.
  Buffer key;
} Pairing;

static Text pairing_key(Pairing *pairing, const Op *op, Text head, const char *middle, Text tail) {
  buffer_clear(&pairing->key);
  buffer_add(&pairing->key, KEY_OF(op->program.value));
  buffer_add(&pairing->key, head);
  buffer_add_string(&pairing->key, middle);
  buffer_add(&pairing->key, tail);
  return buffer_text(&pairing->key);
}

static uint32_t find_start(Pairing *pairing, const Evidence *done) {
  const Op *op = done->op;
  const Text operand = done->instruction ? hlo_operand(done->instruction, 0)->name
                                         : op_text_first_operand(&done->text);
  uint32_t key = interner_find(&pairing->keys, pairing_key(pairing, op, operand, "", NO_TEXT));
  const size_t at = text_find(op->name, "-done");
  if (key == NO_INDEX && at != NOT_FOUND) {
    key = interner_find(&pairing->keys, pairing_key(pairing, op, text_head(op->name, at), "-start",
                                                    text_skip(op->name, at + strlen("-done"))));
  }
  return key < pairing->ops.count ? pairing->ops.items[key] : NO_INDEX;
}

static bool pair_halves(const Evidence *evidence, OpRole *roles, size_t count, Error *err) {
  Pairing pairing = {0};
  bool ok = true;
  for (uint32_t i = 0; ok && i < count; i++) {
    if (!roles[i].message.kind || !evidence[i].op || has_suffix(&evidence[i], "-done")) continue;
    const Op *op = evidence[i].op;
    const uint32_t key =
        interner_add(&pairing.keys, pairing_key(&pairing, op, op->name, "", NO_TEXT));
    ok = key != NO_INDEX && !pairing.key.failed &&
         (key < pairing.ops.count || array_push(&pairing.ops, i));
  }
  for (size_t i = 0; ok && pairing.ops.count > 0 && i < count; i++) {
    if (!evidence[i].op || !has_suffix(&evidence[i], "-done")) continue;
    const uint32_t start = find_start(&pairing, &evidence[i]);
    ok = !pairing.key.failed;
    if (start == NO_INDEX) continue;
    roles[start].has_done = true;
    roles[i] = (OpRole){roles[start].kind, .message = roles[start].message, .start_op = start};
  }
  interner_free(&pairing.keys);
  array_free(&pairing.ops);
  buffer_free(&pairing.key);
  return ok || fail_no_memory(err);
}

OpRole *op_roles(Profile *profile, const Activity *activity, Error *err) {
  const size_t count = activity->ops.count;
  const bool on_cpu = count > 0 && activity->devices.items[0].plane->kind == PLANE_HOST;
  OpRole *roles = alloc_zeroed(count, sizeof *roles);
  Evidence *evidence = alloc_zeroed(count, sizeof *evidence);
  bool ok = (roles && evidence) || fail_no_memory(err);
  for (size_t i = 0; ok && i < count; i++) {
    const Op *op = &activity->ops.items[i];
    if (op->origin == OP_FROM_HLO) {
      evidence[i] = read_text(op);
      ok = find_instruction(profile, &evidence[i], err);
      roles[i] = role_of_xla_op(&evidence[i]);
    } else {
      roles[i] = role_of_other_op(op, on_cpu);
    }
  }
  ok = ok && pair_halves(evidence, roles, count, err);
  free(evidence);
  if (ok) return roles;
  free(roles);
  return NULL;
}
