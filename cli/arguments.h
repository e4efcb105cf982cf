// Parses `--name VALUE`, `--name=VALUE`, `-o VALUE` and operands, in any order. `--` ends the
// options, and '-' and '_' in a name are the same.
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"

typedef struct Option {
  const char *name;   // Without dashes in front.
  const char *value;  // What --help calls the value; NULL for a flag.
  const char *doc;    // Lower case, no full stop.
  char letter;        // The short form, or 0.
} Option;

#define OPTIONS(...) ((const Option[]){__VA_ARGS__, {NULL}})

typedef struct Setting {
  Text name;
  const char *value;  // Empty for a flag.
  bool is_declared;
} Setting;

typedef struct Arguments {
  ARRAY(const char *) operands;
  ARRAY(Setting) settings;
} Arguments;

// `words` ends with NULL. With `any_option`, one that is not declared takes a value too.
bool arguments_parse(Arguments *arguments, char *const *words, const Option *options,
                     bool any_option, Error *err);
void arguments_free(Arguments *arguments);

bool setting_is(const Setting *setting, Text name);

// The last value given, or NULL.
const char *option_value(const Arguments *arguments, const char *name);

static inline bool option_given(const Arguments *arguments, const char *name) {
  return option_value(arguments, name);
}

// These leave `*value` alone if the option was not given, and fail if its value is unfit.
bool option_count(const Arguments *arguments, const char *name, int64_t *value, Error *err);
bool option_real(const Arguments *arguments, const char *name, double *value, Error *err);

// Gives the value's place in `choices`, which ends with NULL.
bool option_choice(const Arguments *arguments, const char *name, const char *const *choices,
                   size_t *value, Error *err);
