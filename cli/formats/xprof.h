// XProf's own formats: its JSON, and the CSV that its pages offer for download.
#pragma once

#include "formats/rows.h"

// Prints a tool's JSON as it is, or with FORMAT_XPROF_CSV its first table under XProf's labels.
bool print_xprof_document(sqlite3 *db, Text json, const RowStyle *style, Output *out, Error *err);
