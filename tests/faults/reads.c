// Each read of a profile fails in turn, and each write of a temporary file.
#include "faults/support/sweep.h"
#include "support/unit.h"

TEST(opening_on_a_failing_disk) { sweep_opening(TRANSFER); }

TEST(tables_on_a_failing_disk) { sweep_tables(TRANSFER); }
