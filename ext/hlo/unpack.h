// protobuf-c, made safe for bytes from anywhere.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "proto/hlo.pb-c.h"

// The message lives in `arena`. Bytes that are malformed, nested too deeply or built to take far
// more memory than their size give ERROR_CORRUPT.
const Hlo__Proto *hlo_unpack(Text bytes, Arena *arena, Error *err);
