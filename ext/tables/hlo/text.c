// SELECT writefile('step.hlo', xprof_hlo_text(NULL, 'jit_train_step'));
#include "hlo/print.h"
#include "tables/hlo/arguments.h"

enum { TYPE_ARGUMENT = 2, METADATA_ARGUMENT };

static bool print(Buffer *out, const HloModule *module, Text type, bool metadata, Error *err) {
  const bool is_short = text_is(type, "short_txt");
  if (is_short || !type.data || text_is(type, "long_txt")) {
    const HloStyle style = {.is_short = is_short,
                            .large_constants = !is_short,
                            .metadata = metadata,
                            .backend_config = true};
    return hlo_print_module(out, module, style, err);
  }
  if (text_is(type, "pbtxt")) {
    hlo_print_proto_text(out, module);
  } else if (text_is(type, "json")) {
    hlo_print_proto_json(out, module);
  } else {
    return fail(err, ERROR_USAGE, "'%.*s' is not long_txt, short_txt, pb, pbtxt or json",
                TEXT_ARGS(type));
  }
  return !out->failed || fail_no_memory(err);
}

static bool hlo_text(const Call *call, Error *err) {
  ModuleWalk found;
  Text type;
  if (!module_of_call(call, &found, err) || !text_argument(call, TYPE_ARGUMENT, &type, err)) {
    return false;
  }
  if (text_is(type, "pb")) {
    result_value(call->context, (Value){.type = VALUE_BLOB, .text = found.module->bytes});
    return true;
  }
  Buffer out = {0};
  const bool ok =
      print(&out, found.module, type, integer_argument(call, METADATA_ARGUMENT, 0), err);
  if (ok) result_value(call->context, text_value(buffer_text(&out)));
  buffer_free(&out);
  return ok;
}

const Function hlo_text_function = {
    .name = "xprof_hlo_text",
    .signature = "xprof_hlo_text(run, module [, type [, show_metadata]])",
    .doc =
        "A whole HLO module. `module` is a name, a program id or 'name(id)'; of several that fit, "
        "or with NULL, it is the largest. `run` may be NULL while only one is open. `type` is "
        "'long_txt' (the default), 'short_txt', 'pb' (a BLOB), 'pbtxt' or 'json'.",
    .min_arguments = 2,
    .max_arguments = 4,
    .call = hlo_text,
};
