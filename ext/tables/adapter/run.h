// Makes a Run, which belongs to no connection yet. It has one reference and its default name.
#pragma once

#include "source/discover.h"
#include "tables/adapter/connection.h"

// A program that links the extension in may bind a Run, as a pointer of this type, to xprof_open.
#define RUN_POINTER_TYPE "xprof_run"

// Opens the hosts in parallel. With `salvage`, those that cannot be read go to `lost_hosts`; that
// can leave the run without hosts, and such a run must not be added to a connection.
Run *run_from_files(const RunFiles *files, bool salvage, Error *err);

Run *run_from_blob(Text bytes, bool salvage, Error *err);
