// The views of sql/, embedded at build time.
#pragma once

#include "tables/adapter/connection.h"

// Creates every view as TEMP while the extension loads. It cannot fail the load: where views
// cannot or should not be made (query_only, an export), it makes none.
void views_create_on_load(Connection *connection);
