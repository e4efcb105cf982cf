// Pictures: from DOT to SVG through Graphviz, and from SVG to a web page.
#pragma once

#include "base/buffer.h"

// Runs `dot`, which must be on PATH.
bool graphviz_add_svg(Buffer *svg, Text dot, Error *err);

// A page that shows the picture at its own size.
void add_svg_page(Buffer *out, Text svg);
