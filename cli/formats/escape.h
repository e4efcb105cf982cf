// Keeps text from a profile from acting on whatever shows it.
//
// None of these lets a control character through, in the wide sense: C0, DEL, C1, the line and
// paragraph separators, and the marks that reorder a line. Invalid UTF-8 becomes U+FFFD.
#pragma once

#include "base/buffer.h"

// For a terminal: control characters are spelt out, as in \n, \x1b and \u202e.
void add_printable(Buffer *out, Text text);

// The same, but keeping line feeds and tabs, for a document such as HLO text or DOT.
void add_printable_lines(Buffer *out, Text text);

// For a cell of a Markdown table.
void add_markdown(Buffer *out, Text text);

// For cells that a spreadsheet may read. Text that would run as a formula gets an apostrophe first.
void add_csv_cell(Buffer *out, Text text, char separator, bool always_quote);
void add_tsv_cell(Buffer *out, Text text);

// As a quoted JSON string.
void add_json_string(Buffer *out, Text text);

// The same without the quotes.
void add_json_characters(Buffer *out, Text text);

// Adds what is JSON already, with \u escapes for the control characters that JSON allows.
void add_json_document(Buffer *out, Text json);

// Takes the next character off `rest`, which must not be empty.
uint32_t take_code_point(Text *rest);
