// Which columns of a wide view matter most, for a terminal that cannot show them all.
#include "relation.h"

// Each list is in order of importance; a table prints its columns in the view's order.
static const struct {
  const char *name;
  const char *columns;
} main_columns[] = {
    {"xprof_events", "name,duration_ps,start_ps,line,plane"},
    {"xprof_hlo_stats",
     "hlo_op_name,total_self_time,total_self_time_percent,category,occurrences,rank"},
};

const char *relation_main_columns(const Relation *relation) {
  for (size_t i = 0; i < COUNT_OF(main_columns); i++)
    if (text_is(relation->name, main_columns[i].name)) return main_columns[i].columns;
  return NULL;
}
