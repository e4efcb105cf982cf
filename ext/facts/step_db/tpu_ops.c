#include "facts/step_db/tpu_ops.h"

#include "base/number.h"

enum { PROGRAM_ID, SYMBOL_ID, CATEGORY, FLOPS, MODEL_FLOPS, USES_ICI, STAT_COUNT };
static const char *const stat_names[] = {
    [PROGRAM_ID] = "program_id", [SYMBOL_ID] = "symbol_id",     [CATEGORY] = "hlo_category",
    [FLOPS] = "flops",           [MODEL_FLOPS] = "model_flops", [USES_ICI] = "uses_ici",
};

static const struct {
  const char *category;
  CoreActivity activity;
} activities[] = {
    {"all-reduce", CORE_ALL_REDUCE},
    {"all-reduce fusion", CORE_ALL_REDUCE},
    {"all-to-all", CORE_ALL_REDUCE},
    {"send", CORE_SEND_RECV},
    {"send-done", CORE_SEND_RECV},
    {"recv", CORE_SEND_RECV},
    {"recv-done", CORE_SEND_RECV},
    {"async-done", CORE_STALL},
    {"megacore fusion", CORE_STALL},
    {"infeed", CORE_INFEED},
    {"outfeed", CORE_OUTFEED},
    {"host send", CORE_HOST_SEND},
    {"host send-done", CORE_HOST_SEND},
    {"host recv", CORE_HOST_RECV},
    {"host recv-done", CORE_HOST_RECV},
    {"sparsecorev0 infeed", CORE_V0_INFEED},
    {"sparsecorev0 infeed wait", CORE_V0_INFEED},
    {"sparsecorev0 infeed transform", CORE_V0_TRANSFORM},
    {"sparsecorev0 outfeed", CORE_V0_OUTFEED},
};

static CoreActivity activity_of_category(Text category) {
  for (size_t i = 0; i < COUNT_OF(activities); i++) {
    if (text_is(category, activities[i].category)) return activities[i].activity;
  }
  return CORE_COMPUTE;
}

static bool is_named_like_a_wait(Text name) {
  static const char *const parts[] = {"call-done", "async-done", "sync-wait", "host-send-done",
                                      "host-recv-done"};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    if (text_contains(name, parts[i])) return true;
  }
  return text_starts_with(name, "Sync Wait:") || text_starts_with(name, "Barrier Wait:") ||
         text_is(name, "SFence");
}

bool tpu_op_counts_as_wait(Text name, Text category) {
  return is_named_like_a_wait(name) && !is_off_duty(activity_of_category(category));
}

static TpuOpKind kind_of(const EventType *type, const Stat *stats) {
  const Text category = stat_text(&stats[CATEGORY]);
  const Text name = type->display_name.size ? type->display_name : type->name;
  const CoreActivity activity =
      tpu_op_counts_as_wait(name, category) ? CORE_STALL : activity_of_category(category);
  return (TpuOpKind){.activity = activity,
                     .is_op = stats[PROGRAM_ID].kind && stat_integer(&stats[SYMBOL_ID]),
                     .has_category = stats[CATEGORY].kind,
                     .is_custom_call = text_is(category, "custom-call"),
                     .has_flops = stat_integer(&stats[FLOPS]) > 0,
                     .has_model_flops = stat_integer(&stats[MODEL_FLOPS]) > 0,
                     .uses_interconnect = stat_integer(&stats[USES_ICI]) > 0};
}

TpuOpKind *tpu_op_kinds(const Plane *plane, Error *err) {
  StatPicker picker = {0};
  if (!stat_picker_init(&picker, plane, stat_names, STAT_COUNT, err)) return NULL;
  TpuOpKind *kinds = alloc_zeroed(plane->type_count, sizeof *kinds);
  for (size_t i = 0; kinds && i < plane->type_count; i++) {
    Stat stats[STAT_COUNT];
    stat_pick(&picker, plane->types[i].stats, stats);
    kinds[i] = kind_of(&plane->types[i], stats);
  }
  stat_picker_free(&picker);
  if (!kinds) (void)fail_no_memory(err);
  return kinds;
}
