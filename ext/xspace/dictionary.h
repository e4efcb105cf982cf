// Loads what a plane's events refer to: event types, stat names, and the plane's own stats.
#pragma once

#include "xspace/plane.h"

// The plane's lines must have been found. A failure leaves nothing behind.
bool dictionary_load(Plane *plane, Error *err);
void dictionary_free(Plane *plane);
