#include "hlo/xprof_limits.h"

#include "hlo/json.h"
#include "hlo/library.h"

HloGroups hlo_groups_in_xprof(const HloInstruction *instruction) {
  const Hlo__GroupList *list = instruction->proto->collective_device_list;
  const HloGroups groups = hlo_groups(instruction);
  if (!list || !groups.iota) return groups;
  return (HloGroups){list->replica_groups, list->n_replica_groups};
}

static bool has_only(Text object, const char *const *keys) {
  for (Text rest = json_members(object), key, value;
       json_next_item(&rest, &key) && json_next_item(&rest, &value);) {
    const char *const *known = keys;
    while (*known && !json_key_is(key, *known)) known++;
    if (!*known) return false;
  }
  return true;
}

static bool is_config_understood(const HloInstruction *call) {
  static const char *const outer_keys[] = {"operation_queue_id",
                                           "wait_on_operation_queues",
                                           "gemm_backend_config",
                                           "grouped_gemm_backend_config",
                                           "force_earliest_schedule",
                                           "reification_cost",
                                           "device_type",
                                           NULL};
  static const char *const gemm_keys[] = {"selected_algorithm",
                                          "alpha_real",
                                          "alpha_imag",
                                          "beta",
                                          "dot_dimension_numbers",
                                          "precision_config",
                                          "epilogue",
                                          "lhs_stride",
                                          "rhs_stride",
                                          "grad_x",
                                          "grad_y",
                                          "damax_output",
                                          "autotune_workspace_size",
                                          "scale_mode",
                                          "has_d_scale",
                                          NULL};
  const Text config = hlo_library_config(call);
  return config.size == 0 || (json_members(config).data && has_only(config, outer_keys) &&
                              has_only(json_member(config, "gemm_backend_config"), gemm_keys));
}

static const char *obstacle(const HloInstruction *instruction) {
  if (instruction->proto->use_global_device_ids &&
      hlo_largest_group(hlo_groups_in_xprof(instruction)) == 0) {
    return "XProf cannot read the replica groups of a collective";
  }
  if (hlo_library_call(instruction) == HLO_CUBLASLT_MATMUL && !is_config_understood(instruction)) {
    return "XProf cannot read the backend config of a cuBLASLt call";
  }
  return NULL;
}

const char *hlo_why_uncosted(const HloModule *module) {
  const char *reason = NULL;
  for (size_t i = 0; !reason && i < module->instruction_count; i++) {
    reason = obstacle(&module->instructions[i]);
  }
  return reason;
}
