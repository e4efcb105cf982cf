// An XSpace, through the raw tables and every fact table.
#include "driver.h"

void fuzz_one(Text input) {
  fuzz_profile(input, SELECT_ALL_OF("table", "name NOT GLOB 'xprof_hlo_*'") " UNION ALL VALUES"
               " ('SELECT xprof_stat(c.event_id, ''flops'') FROM xprof_events p"
               "   CROSS JOIN xprof_events c ON c.parent_id = p.event_id'),"
               " ('SELECT 1 FROM xprof_events WHERE name = ''train'' AND end_ps > 1000')");
}
