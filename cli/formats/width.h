// How many columns of a terminal printable text takes. It does not depend on the locale.
#pragma once

#include "base/buffer.h"

size_t text_width(Text text);

// The longest start of `text` that fits.
Text head_of_width(Text text, size_t width);

// Adds `text`, with an ellipsis for what exceeds `width`, and returns the width added. A file's
// path loses its start, and other text its end.
size_t add_cut_to_width(Buffer *out, Text text, size_t width);

void add_spaces(Buffer *out, size_t count);
