#include "formats/width.h"

#include "base/number.h"
#include "formats/escape.h"

#define ELLIPSIS "\xe2\x80\xa6"

typedef struct CodeRange {
  uint32_t first;
  uint32_t last;
  size_t width;
} CodeRange;

// Unicode's main blocks of combining marks (0), and of East Asian characters and emoji (2).
static const CodeRange ranges[] = {
    {0x0300, 0x036f, 0},   {0x0483, 0x0489, 0},   {0x0591, 0x05bd, 0},   {0x064b, 0x065f, 0},
    {0x0e34, 0x0e3a, 0},   {0x0e47, 0x0e4e, 0},   {0x1100, 0x115f, 2},   {0x1160, 0x11ff, 0},
    {0x1ab0, 0x1aff, 0},   {0x1dc0, 0x1dff, 0},   {0x200b, 0x200f, 0},   {0x2060, 0x2064, 0},
    {0x20d0, 0x20ff, 0},   {0x231a, 0x231b, 2},   {0x23e9, 0x23ec, 2},   {0x26a1, 0x26a1, 2},
    {0x2705, 0x2705, 2},   {0x2728, 0x2728, 2},   {0x274c, 0x274c, 2},   {0x2b50, 0x2b50, 2},
    {0x2e80, 0x303e, 2},   {0x3041, 0x3098, 2},   {0x3099, 0x309a, 0},   {0x309b, 0xa4cf, 2},
    {0xa960, 0xa97f, 2},   {0xac00, 0xd7a3, 2},   {0xf900, 0xfaff, 2},   {0xfe00, 0xfe0f, 0},
    {0xfe10, 0xfe19, 2},   {0xfe20, 0xfe2f, 0},   {0xfe30, 0xfe6f, 2},   {0xfeff, 0xfeff, 0},
    {0xff01, 0xff60, 2},   {0xffe0, 0xffe6, 2},   {0x1f300, 0x1f64f, 2}, {0x1f680, 0x1f6ff, 2},
    {0x1f7e0, 0x1f7f0, 2}, {0x1f900, 0x1f9ff, 2}, {0x1fa70, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
    {0xe0001, 0xe01ef, 0},
};

static size_t take_width(Text *rest) {
  const uint32_t code = take_code_point(rest);
  for (size_t i = 0; i < COUNT_OF(ranges) && code >= ranges[i].first; i++)
    if (code <= ranges[i].last) return ranges[i].width;
  return 1;
}

size_t text_width(Text text) {
  size_t width = 0;
  while (text.size) width += take_width(&text);
  return width;
}

// Such as "/src/model.py:12", but not the scope "block_0/mlp".
static bool is_path(Text text) { return text_starts_with(text, "/"); }

static size_t add_end(Buffer *out, Text text, size_t full_width, size_t width) {
  while (text.size && full_width > width) full_width -= take_width(&text);
  buffer_add_string(out, ELLIPSIS);
  buffer_add(out, text);
  return full_width + 1;
}

Text head_of_width(Text text, size_t width) {
  size_t kept_size = 0;
  for (Text rest = text; rest.size;) {
    const size_t next = take_width(&rest);
    if (next > width) break;
    width -= next;
    kept_size = text.size - rest.size;
  }
  return text_head(text, kept_size);
}

static size_t add_start(Buffer *out, Text text, size_t width) {
  const Text head = head_of_width(text, width);
  buffer_add(out, head);
  buffer_add_string(out, ELLIPSIS);
  return text_width(head) + 1;
}

size_t add_cut_to_width(Buffer *out, Text text, size_t width) {
  const size_t full_width = text_width(text);
  if (full_width <= width) {
    buffer_add(out, text);
    return full_width;
  }
  if (!width) return 0;
  return is_path(text) ? add_end(out, text, full_width, width - 1)
                       : add_start(out, text, width - 1);
}

void add_spaces(Buffer *out, size_t count) {
  while (count--) buffer_add_char(out, ' ');
}
