// Each allocation fails in turn: alone, or with all that follow it.
#include "faults/support/sweep.h"
#include "support/unit.h"

TEST(opening_without_memory) { sweep_opening(ALLOCATION); }

TEST(tables_without_memory) { sweep_tables(ALLOCATION); }

TEST(every_opcode_without_memory) {
  size_t tried = 0;
  for (const char *const *sql = client_queries(); *sql; sql++) {
    if (strstr(*sql, "xprof_hlo_")) tried += sweep((Sweep){ALLOCATION, "opcodes", *sql});
  }
  CHECK(tried);
}

TEST(examining_files_without_memory) {
  const char *salvage =
      "SELECT xprof_open('cut', 'cut', '{\"salvage\": true}'); SELECT * FROM xprof_diagnostics";
  CHECK(sweep((Sweep){ALLOCATION, .sql = salvage}));
  CHECK(sweep((Sweep){ALLOCATION, .sql = "SELECT * FROM xprof_doctor('cut')"}));
  CHECK(sweep((Sweep){ALLOCATION, .sql = "SELECT * FROM xprof_discover('cut')"}));
  CHECK(sweep((Sweep){ALLOCATION, .sql = "SELECT * FROM xprof_discover_hosts('unsorted')"}));
}

TEST(describing_the_schema_without_memory) {
  CHECK(sweep((Sweep){ALLOCATION, .sql = "SELECT * FROM xprof_schema"}));
}
