#include "hlo/describe.h"

#include "base/number.h"

// Deeper than any Python stack that XLA records, yet a bound on each instruction's text.
enum { MAX_STACK_BYTES = 1 << 16 };

static Text fusion_category(const HloInstruction *fusion) {
  const Text kind = text_from(fusion->proto->fusion_kind);
  if (text_is(kind, "kLoop")) return TEXT_OF("loop fusion");
  if (text_is(kind, "kInput")) return TEXT_OF("input fusion");
  if (text_is(kind, "kOutput")) return TEXT_OF("output fusion");
  if (text_is(kind, "kCustom")) return TEXT_OF("custom fusion");
  return fusion->opcode_name;
}

static Text convolution_category(const Hlo__Window *window) {
  bool base_dilated = false;
  bool window_dilated = false;
  for (size_t i = 0; window && i < window->n_dimensions; i++) {
    base_dilated |= window->dimensions[i]->base_dilation != 1;
    window_dilated |= window->dimensions[i]->window_dilation != 1;
  }
  if (base_dilated && window_dilated) return TEXT_OF("convolution base-dilated window-dilated");
  if (base_dilated) return TEXT_OF("convolution base-dilated");
  return window_dilated ? TEXT_OF("convolution window-dilated") : TEXT_OF("convolution");
}

Text hlo_category(const HloInstruction *instruction) {
  switch (instruction->opcode) {
    case HLO_FUSION:
      return fusion_category(instruction);
    case HLO_CONVOLUTION:
      return convolution_category(instruction->proto->window);
    case HLO_COPY:
    case HLO_RESHAPE:
    case HLO_TRANSPOSE:
      return TEXT_OF("data formatting");
    default:
      return hlo_is_elementwise(instruction) ? TEXT_OF("non-fusion elementwise")
                                             : instruction->opcode_name;
  }
}

bool hlo_is_elementwise(const HloInstruction *instruction) {
  switch (instruction->opcode) {
    case HLO_ELEMENTWISE:
    case HLO_COMPARE:
    case HLO_CONSTANT:
    case HLO_COPY:
    case HLO_MAP:
    case HLO_REDUCE_PRECISION:
    case HLO_RNG:
      return true;
    case HLO_BITCAST_CONVERT:
      return hlo_type_bits(instruction->shape->element_type) ==
             hlo_type_bits(hlo_operand(instruction, 0)->shape->element_type);
    default:
      return false;
  }
}

void hlo_print_provenance(Buffer *out, const HloInstruction *instruction) {
  const Text name = text_from(instruction->metadata->op_name);
  const Text type = text_from(instruction->metadata->op_type);
  if (name.size == 0 && type.size == 0) return;
  const bool is_own_type =
      type.size == 0 && (text_is(name, "XLA_Args") || text_is(name, "XLA_Retvals"));
  buffer_add(out, name);
  buffer_add_char(out, ':');
  buffer_add(out, is_own_type ? name : type);
}

const HloFrame *hlo_frame(const HloInstruction *instruction) {
  const int32_t id = instruction->metadata->stack_frame_id;
  if (id < 1) return NULL;
  const HloModule *module = instruction->computation->module;
  return (size_t)id <= module->frame_count ? &module->frames[id - 1] : NULL;
}

HloSource hlo_source(const HloInstruction *instruction) {
  const Hlo__Metadata *metadata = instruction->metadata;
  if (*metadata->source_file) {
    return (HloSource){text_from(metadata->source_file), metadata->source_line};
  }
  const HloFrame *frame = hlo_frame(instruction);
  if (frame && frame->file.size) return (HloSource){frame->file, frame->line};
  return (HloSource){NO_TEXT, -1};
}

HloSource hlo_user_source(const HloInstruction *instruction) {
  const HloFrame *frame = hlo_frame(instruction);
  if (frame && frame->user) return (HloSource){frame->user->file, frame->user->line};
  return hlo_source(instruction);
}

void hlo_print_stack(Buffer *out, const HloInstruction *instruction) {
  const size_t limit = out->size + MAX_STACK_BYTES;
  for (const HloFrame *frame = hlo_frame(instruction); frame && out->size < limit && !out->failed;
       frame = frame->caller) {
    buffer_add(out, text_head(frame->file, MAX_STACK_BYTES));
    buffer_add_char(out, ':');
    buffer_add_int(out, frame->line);
    buffer_add_char(out, ':');
    buffer_add_int(out, frame->column);
    buffer_add_char(out, '\n');
  }
}

bool hlo_is_library_file(Text path) {
  static const char *const marks[] = {"site-packages", "dist-packages", "/lib/python3", "<frozen "};
  for (size_t i = 0; i < COUNT_OF(marks); i++) {
    if (text_contains(path, marks[i])) return true;
  }
  return false;
}

Text hlo_backend_config(const HloInstruction *instruction) {
  ProtobufCBinaryData config = instruction->proto->backend_config;
  const Hlo__Payload *payload = instruction->proto->backend_config_payload;
  if (payload && payload->place_case == HLO__PAYLOAD__PLACE_VALUE) config = payload->value;
  if (payload && payload->place_case == HLO__PAYLOAD__PLACE_ID) {
    const Hlo__Module *module = instruction->computation->module->proto->hlo_module;
    if ((uint64_t)payload->id < module->n_payloads) config = module->payloads[payload->id];
  }
  return hlo_bytes_text(config);
}
