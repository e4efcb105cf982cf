#include "tables/adapter/table.h"

static bool version(const Call *call, Error *err) {
  (void)err;
  result_value(call->context, text_value(TEXT_OF(XPROF_VERSION)));
  return true;
}

const Function version_function = {
    .name = "xprof_version",
    .signature = "xprof_version()",
    .doc = "The extension's version, such as '0.1.0'.",
    .call = version,
};
