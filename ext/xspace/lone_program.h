// A file that is one HloProto opens as a profile that holds that program and no events.
#pragma once

#include "source/unpack.h"

// Goes by the name, *.hlo_proto.pb or *.hlo.pb: the bytes alone cannot tell.
bool wrap_if_lone_program(const char *path, Unpacked *unpacked, Error *err);
