// Running text for a terminal.
#pragma once

#include "base/buffer.h"

// Adds `text`, made printable and broken at spaces into lines of `width` columns. Every line is
// indented, and the label stands in the indent of the first. A word too long for a line is cut.
void add_paragraph(Buffer *out, Text label, size_t indent, Text text, size_t width);
