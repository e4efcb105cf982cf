#include "hlo/collective.h"

#include "base/number.h"

// An async-done reaches its async-start through any updates. Real chains are short.
enum { MAX_ASYNC_STEPS = 64 };

static bool is_async(const HloInstruction *instruction) {
  return instruction->opcode == HLO_ASYNC_START || instruction->opcode == HLO_ASYNC_UPDATE ||
         instruction->opcode == HLO_ASYNC_DONE;
}

const HloInstruction *hlo_async_payload(const HloInstruction *instruction) {
  const HloInstruction *step = instruction;
  for (int i = 0; i < MAX_ASYNC_STEPS && is_async(step); i++, step = hlo_operand(step, 0)) {
    if (step->callee_count) return step->callees[0]->root;
  }
  return instruction;
}

const HloInstruction *hlo_collective(const HloInstruction *instruction) {
  if (instruction->opcode == HLO_DONE) instruction = hlo_operand(instruction, 0);
  const HloInstruction *payload = hlo_async_payload(instruction);
  if (payload != instruction) return payload->computation->collective;
  switch (instruction->opcode) {
    case HLO_ALL_GATHER:
    case HLO_ALL_REDUCE:
    case HLO_ALL_TO_ALL:
    case HLO_COLLECTIVE_BROADCAST:
    case HLO_COLLECTIVE_PERMUTE:
    case HLO_REDUCE_SCATTER:
    case HLO_SEND_RECV:
      return instruction;
    case HLO_FUSION:
      return instruction->callee_count ? instruction->callees[0]->collective : NULL;
    default:
      return NULL;
  }
}

static int64_t mesh_group_size(const Hlo__MeshGroups *groups) {
  double size = 1;
  for (size_t i = 0; groups->mesh && i < groups->n_axes; i++) {
    const Hlo__AxisRef *axis = groups->axes[i];
    if (axis->sub_axis_info) {
      size *= (double)axis->sub_axis_info->size;
    } else if ((uint64_t)axis->mesh_axis_index < groups->mesh->n_axes) {
      size *= (double)groups->mesh->axes[axis->mesh_axis_index]->size;
    }
  }
  return saturate_to_int(size);
}

HloGroups hlo_groups(const HloInstruction *instruction) {
  const Hlo__Instruction *proto = instruction->proto;
  const Hlo__GroupList *list = proto->collective_device_list;
  if (proto->n_replica_groups) return (HloGroups){proto->replica_groups, proto->n_replica_groups};
  if (!list) {
    return (HloGroups){.iota = proto->iota_collective_device_list,
                       .mesh = proto->mesh_axes_replica_group_list};
  }
  if (list->iota_replica_group_list) return (HloGroups){.iota = list->iota_replica_group_list};
  return (HloGroups){list->replica_groups, list->n_replica_groups};
}

int64_t hlo_largest_group(HloGroups groups) {
  if (groups.iota) return max_int(groups.iota->num_devices_per_group, 0);
  if (groups.mesh) return max_int(mesh_group_size(groups.mesh), 0);
  int64_t largest = 0;
  for (size_t i = 0; i < groups.count; i++) {
    largest = max_int(largest, (int64_t)groups.list[i]->n_replica_ids);
  }
  return largest;
}

int64_t hlo_device_count(const HloModule *module) {
  const Hlo__DeviceAssignment *devices = module->proto->hlo_module->device_assignment;
  return devices ? max_int((int64_t)devices->replica_count * devices->computation_count, 0) : 0;
}
