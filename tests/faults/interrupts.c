// sqlite3_interrupt arrives just before each of the extension's checks in turn.
#include "faults/support/sweep.h"
#include "support/unit.h"

TEST(opening_is_interrupted) { sweep_opening(INTERRUPT_CHECK); }

TEST(tables_are_interrupted) { sweep_tables(INTERRUPT_CHECK); }
