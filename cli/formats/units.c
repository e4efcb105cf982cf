#include "formats/units.h"

#include "base/number.h"

enum { UNITS_IN_A_SCALE = 4 };

typedef struct Scale {
  double first_unit;  // In the unit of the function's argument.
  double factor;
  const char *units[UNITS_IN_A_SCALE];
} Scale;

static const Scale durations = {1e-3, 1000, {"ns", "us", "ms", "s"}};
static const Scale sizes = {1, 1024, {"B", "KiB", "MiB", "GiB"}};

static void set_text(sqlite3_context *context, char *text) {
  if (text) {
    sqlite3_result_text(context, text, -1, sqlite3_free);
  } else {
    sqlite3_result_error_nomem(context);
  }
}

// To three digits, in the largest unit that the value reaches.
static void scaled(sqlite3_context *context, int count, sqlite3_value **arguments) {
  (void)count;
  if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) return;
  const Scale *scale = sqlite3_user_data(context);
  double value = sqlite3_value_double(arguments[0]) / scale->first_unit;
  size_t unit = 0;
  for (; fabs(value) >= 999.5 && unit + 1 < UNITS_IN_A_SCALE; unit++) value /= scale->factor;
  const int decimals = unit == 0 ? 0 : (fabs(value) < 99.95) + (fabs(value) < 9.995);
  set_text(context, sqlite3_mprintf("%.*f %s", decimals, value, scale->units[unit]));
}

// With a decimal where rounding would make it look like nothing, or like everything.
static void share(sqlite3_context *context, int count, sqlite3_value **arguments) {
  (void)count;
  const double whole = sqlite3_value_double(arguments[1]);
  if (sqlite3_value_type(arguments[0]) == SQLITE_NULL || whole == 0) return;
  const double percent = 100 * sqlite3_value_double(arguments[0]) / whole;
  const int decimals = (percent > 0 && percent < 9.95) || (percent > 99 && percent < 100);
  set_text(context, sqlite3_mprintf("%.*f%%", decimals, percent));
}

static void base_name(sqlite3_context *context, int count, sqlite3_value **arguments) {
  (void)count;
  const char *path = (const char *)sqlite3_value_text(arguments[0]);
  if (!path) return;
  const char *slash = strrchr(path, '/');
  sqlite3_result_text(context, slash ? slash + 1 : path, -1, SQLITE_TRANSIENT);
}

static bool define(sqlite3 *db, const char *name, int count, const Scale *scale,
                   void (*function)(sqlite3_context *, int, sqlite3_value **)) {
  return sqlite3_create_function(db, name, count, SQLITE_UTF8 | SQLITE_DETERMINISTIC, (void *)scale,
                                 function, NULL, NULL) == SQLITE_OK;
}

bool units_register(sqlite3 *db, Error *err) {
  return (define(db, "duration", 1, &durations, scaled) && define(db, "size", 1, &sizes, scaled) &&
          define(db, "share", 2, NULL, share) && define(db, "base_name", 1, NULL, base_name)) ||
         sql_fail(db, err);
}
