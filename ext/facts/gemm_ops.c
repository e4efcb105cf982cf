#include "facts/gemm_ops.h"

#include "base/number.h"
#include "xspace/fact.h"

// A TPU runs both as convolutions, so only the framework's name tells them apart.
static bool was_matmul(const OpDetails *details) {
  return text_is(details->primitive, "dot_general") || text_contains(details->primitive, "MatMul");
}

static bool find_gemm(Profile *profile, const OpDetails *details, HloGemm *gemm, Error *err) {
  const Op *op = &details->op;
  const HloInstruction *instruction = NULL;
  HloWork work = {0};
  if (!op_instruction(profile, op, &instruction, err)) return false;
  if (instruction && !hlo_work(instruction, &work, err)) return false;
  *gemm = work.gemm;
  if (!op->type) {
    gemm->flops = details->product_flops;
    return true;
  }

  if (!instruction && text_starts_with(op->category, "convolution")) {
    *gemm = (HloGemm){"convolution", NO_INT, NO_INT, NO_INT, NO_INT};
  }
  if (gemm->kind && was_matmul(details)) gemm->kind = "matmul";
  if (!instruction || details->flops > 0) gemm->flops = details->flops;
  return true;
}

static bool build(Profile *profile, void *fact, Error *err) {
  GemmOps *gemms = fact;
  const AllOpDetails *all = op_details_of(profile, err);
  const Activity *activity = all ? activity_of(profile, err) : NULL;
  if (!activity || !ops_load_modules(profile, &activity->ops, err)) return false;
  for (size_t i = 0; i < all->list.count; i++) {
    GemmOp row = {all->list.items[i]};
    if (!find_gemm(profile, &row.details, &row.gemm, err)) return false;
    if (row.gemm.kind && !array_push(gemms, row)) return fail_no_memory(err);
  }
  return true;
}

static void destroy(void *fact) { array_free((GemmOps *)fact); }

static const FactKind gemm_ops_fact = {sizeof(GemmOps), build, destroy};

const GemmOps *gemm_ops_of(Profile *profile, Error *err) {
  return fact_get(profile, &gemm_ops_fact, err);
}
