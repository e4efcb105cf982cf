#include "hlo/attention.h"

#include "base/number.h"
#include "hlo/json.h"
#include "hlo/library.h"

// The pairs of a query and a key that the mask leaves. NO_REAL if that is decided at run time, as
// with padding.
static double visible_pairs(Text config, double queries, double keys) {
  const Text mask = json_member(config, "mask_type");
  const double window = (double)json_int(json_member(config, "sliding_window_length"));
  const bool is_causal = mask.data ? text_is(mask, "\"CAUSAL\"")
                                   : text_is(json_member(config, "is_causal_mask"), "true");
  if (!is_causal) {
    return window <= 0 && (!mask.data || text_is(mask, "\"NO_MASK\"")) ? queries * keys : NO_REAL;
  }
  if (window > 0 && queries > keys) return NO_REAL;
  // Each query sees one key more than the one before, up to `most`.
  const double most = fmin(fmin(queries, keys), window > 0 ? window : keys);
  return most * (most + 1) / 2 + (queries - most) * most;
}

HloGemm hlo_attention(const HloInstruction *call) {
  const Text target = text_from(call->proto->custom_call_target);
  if (!text_starts_with(target, "__cudnn$fmha")) return (HloGemm){0};
  const Text config = json_member(hlo_library_config(call), "cudnn_fmha_backend_config");
  if (text_is(json_member(config, "is_paged_attention"), "true")) return (HloGemm){0};

  enum { BATCH, HEADS, QUERIES, KEYS, RANK };
  double scores[RANK] = {0};
  Text rest =
      json_items(json_member(json_member(config, "intermediate_tensor_shape"), "dimensions"));
  for (size_t i = 0; i < RANK; i++) {
    Text item;
    if (!json_next_item(&rest, &item) || json_int(item) <= 0) return (HloGemm){0};
    scores[i] = (double)json_int(item);
  }

  // Counts of elements give the widths of a head in any layout, also where heads share their keys.
  const HloInstruction *query = hlo_operand(call, 0);
  const double batch = scores[BATCH] * scores[HEADS];
  const double key_width = query->elements / (batch * scores[QUERIES]);
  const double value_width =
      key_width * hlo_operand(call, 2)->elements / hlo_operand(call, 1)->elements;
  // The backward pass computes the scores again, and two gradients for each forward product.
  const bool is_backward = text_contains(target, "Backward");
  const double widths = is_backward ? 3 * key_width + 2 * value_width : key_width + value_width;
  const double flops = 2 * batch * visible_pairs(config, scores[QUERIES], scores[KEYS]) * widths;
  if (!isfinite(flops)) return (HloGemm){0};
  return (HloGemm){.kind = is_backward ? "attention_backward" : "attention",
                   .m = saturate_to_int(scores[QUERIES]),
                   .n = saturate_to_int(scores[KEYS]),
                   .k = saturate_to_int(key_width),
                   .batch = saturate_to_int(batch),
                   .dtype = hlo_type_name(query->shape->element_type),
                   .dtype_bits = hlo_type_bits(query->shape->element_type),
                   .flops = flops};
}
