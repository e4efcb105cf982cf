#include "arguments.h"

#include <math.h>

#include "base/buffer.h"
#include "suggest.h"

bool setting_is(const Setting *setting, Text name) { return same_when_folded(setting->name, name); }

// "-" is standard input, and "-- note\nSELECT 1" is SQL.
static bool is_option(const char *word) {
  return word[0] == '-' && word[1] && strcspn(word, " \t\n") >= strcspn(word, "=");
}

static const Option *find_option(const Option *options, const Setting *setting, bool is_long) {
  for (const Option *option = options; option && option->name; option++)
    if (is_long ? setting_is(setting, text_from(option->name))
                : setting->name.data[0] == option->letter)
      return option;
  return NULL;
}

static bool fail_unknown(const Option *options, const char *word, Text name, Error *err) {
  Suggestion suggestion = {.typed = name};
  for (const Option *option = options; option && option->name; option++)
    suggestion_offer(&suggestion, text_from(option->name));
  error_set(err, ERROR_USAGE, "unknown option %.*s", (int)strcspn(word, "="), word);
  suggestion_advise(&suggestion, "--", err);
  return false;
}

// Reads the option at `**words`, and moves to its value if that is the next word.
static bool parse_option(char *const **words, const Option *options, bool any_option,
                         Setting *setting, Error *err) {
  const char *word = **words;
  const bool is_long = word[1] == '-';
  const char *name = word + (is_long ? 2 : 1);
  *setting = (Setting){.name = {name, is_long ? strcspn(name, "=") : 1}};
  const char *attached = name + setting->name.size;

  const Option *option = find_option(options, setting, is_long);
  if (!option && !(any_option && is_long))
    return fail_unknown(options, word, (Text){name, strcspn(name, "=")}, err);
  if (option) *setting = (Setting){.name = text_from(option->name), .is_declared = true};

  if (option && !option->value) {
    setting->value = "";
    return !*attached || fail(err, ERROR_USAGE, "--%s takes no value", option->name);
  }
  if (*attached) {
    setting->value = attached + (*attached == '=');
  } else if ((*words)[1]) {
    setting->value = *++*words;
  } else {
    return fail(err, ERROR_USAGE, "%s needs a value", word);
  }
  return true;
}

bool arguments_parse(Arguments *arguments, char *const *words, const Option *options,
                     bool any_option, Error *err) {
  for (bool only_operands = false; *words; words++) {
    if (only_operands || !is_option(*words)) {
      if (!array_push(&arguments->operands, *words)) return fail_no_memory(err);
    } else if (strcmp(*words, "--") == 0) {
      only_operands = true;
    } else {
      Setting setting;
      if (!parse_option(&words, options, any_option, &setting, err)) return false;
      if (!array_push(&arguments->settings, setting)) return fail_no_memory(err);
    }
  }
  return true;
}

void arguments_free(Arguments *arguments) {
  array_free(&arguments->operands);
  array_free(&arguments->settings);
}

const char *option_value(const Arguments *arguments, const char *name) {
  for (size_t i = arguments->settings.count; i-- > 0;)
    if (setting_is(&arguments->settings.items[i], text_from(name)))
      return arguments->settings.items[i].value;
  return NULL;
}

bool option_count(const Arguments *arguments, const char *name, int64_t *value, Error *err) {
  const char *given = option_value(arguments, name);
  if (!given || (text_to_int(text_from(given), value) && *value >= 0)) return true;
  return fail(err, ERROR_USAGE, "--%s takes a whole number from 0 up, not '%s'", name, given);
}

bool option_real(const Arguments *arguments, const char *name, double *value, Error *err) {
  const char *given = option_value(arguments, name);
  if (!given || (text_to_real(text_from(given), value) && isfinite(*value))) return true;
  return fail(err, ERROR_USAGE, "--%s takes a number, not '%s'", name, given);
}

bool option_choice(const Arguments *arguments, const char *name, const char *const *choices,
                   size_t *value, Error *err) {
  const char *given = option_value(arguments, name);
  if (!given) return true;
  for (size_t i = 0; choices[i]; i++) {
    if (strcmp(choices[i], given) != 0) continue;
    *value = i;
    return true;
  }
  Buffer list = {0};
  Suggestion suggestion = {.typed = text_from(given)};
  for (size_t i = 0; choices[i]; i++) {
    if (i) buffer_add_string(&list, choices[i + 1] ? ", " : " or ");
    buffer_add_string(&list, choices[i]);
    suggestion_offer(&suggestion, text_from(choices[i]));
  }
  error_set(err, ERROR_USAGE, "--%s takes %s, not '%s'", name, buffer_text(&list).data, given);
  suggestion_advise(&suggestion, "", err);
  buffer_free(&list);
  return false;
}
