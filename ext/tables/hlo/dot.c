// SELECT xprof_hlo_dot(run, program_id, op) FROM op_stats LIMIT 1;
#include "facts/activity.h"
#include "hlo/graph.h"
#include "tables/hlo/arguments.h"

enum { NODE_ARGUMENT = 2, WIDTH_ARGUMENT, MERGE_ARGUMENT };
enum { DEFAULT_WIDTH = 3 };

static bool add_self_times(const ModuleWalk *found, double *self_us, Error *err) {
  for (size_t host = 0; host < found->run->host_count; host++) {
    const Activity *activity = activity_of(found->run->hosts[host].profile, err);
    if (!activity) return false;
    for (size_t i = 0; i < activity->ops.count; i++) {
      const Op *op = &activity->ops.items[i];
      if (!op->program.known || op->program.value != found->id.value) continue;
      const HloInstruction *instruction = hlo_find(found->module, op->name);
      if (instruction) self_us[instruction->index] += (double)op->totals.self_ps / 1e6;
    }
  }
  return true;
}

static bool hlo_dot(const Call *call, Error *err) {
  ModuleWalk found;
  Text node;
  if (!module_of_call(call, &found, err) || !text_argument(call, NODE_ARGUMENT, &node, err)) {
    return false;
  }
  double *self_us = alloc_zeroed(found.module->instruction_count, sizeof *self_us);
  if (!self_us) return fail_no_memory(err);
  const HloGraph graph = {.module = found.module,
                          .centre = node.data ? node : found.module->entry->name,
                          .width = integer_argument(call, WIDTH_ARGUMENT, DEFAULT_WIDTH),
                          .merges_fusions = integer_argument(call, MERGE_ARGUMENT, 0),
                          .self_us = self_us};
  Buffer out = {0};
  const bool ok = add_self_times(&found, self_us, err) && hlo_print_dot(&out, &graph, err);
  if (ok) result_value(call->context, text_value(buffer_text(&out)));
  buffer_free(&out);
  free(self_us);
  return ok;
}

const Function hlo_dot_function = {
    .name = "xprof_hlo_dot",
    .signature = "xprof_hlo_dot(run, module [, node [, width [, merge_fusion]]])",
    .doc =
        "A Graphviz graph, coloured by measured self time: the instructions within `width` (3) "
        "steps of the instruction `node`, or all of the computation `node` (the entry). With "
        "`merge_fusion`, a fusion is one box. `run` and `module` are as for xprof_hlo_text.",
    .min_arguments = 2,
    .max_arguments = 5,
    .call = hlo_dot,
};
