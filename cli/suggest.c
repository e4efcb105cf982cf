#include "suggest.h"

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static char fold_letter(char c) {
  if (c == '-') return '_';
  return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

bool same_when_folded(Text a, Text b) {
  if (a.size != b.size) return false;
  for (size_t i = 0; i < a.size; i++)
    if (fold_letter(a.data[i]) != fold_letter(b.data[i])) return false;
  return true;
}

// The fewest letters to add, drop, change or swap with a neighbour.
static size_t edit_distance(Text a, Text b) {
  size_t rows[3][LONGEST_SUGGESTION + 1] = {{0}};
  for (size_t j = 0; j <= b.size; j++) rows[0][j] = j;
  for (size_t i = 1; i <= a.size; i++) {
    size_t *row = rows[i % 3];
    const size_t *above = rows[(i - 1) % 3];
    row[0] = i;
    for (size_t j = 1; j <= b.size; j++) {
      const bool differ = fold_letter(a.data[i - 1]) != fold_letter(b.data[j - 1]);
      row[j] = smaller(above[j - 1] + differ, smaller(above[j], row[j - 1]) + 1);
      if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
        row[j] = smaller(row[j], rows[(i - 2) % 3][j - 2] + 1);
    }
  }
  return rows[a.size % 3][b.size];
}

static bool is_part_of(Text part, Text whole) {
  for (; whole.size >= part.size; whole = text_skip(whole, 1))
    if (text_equal(text_head(whole, part.size), part)) return true;
  return false;
}

void suggestion_offer(Suggestion *suggestion, Text candidate) {
  const Text typed = suggestion->typed;
  if (!candidate.size || candidate.size > LONGEST_SUGGESTION || typed.size > LONGEST_SUGGESTION)
    return;
  size_t distance = edit_distance(typed, candidate);
  const bool is_typo = distance <= (typed.size + 1) / 3;
  // "roofline" is far from "roofline_model", but nothing else was meant.
  const bool is_short_form = typed.size >= 3 && is_part_of(typed, candidate);
  if (!is_typo && !is_short_form) return;
  if (!is_typo) distance += LONGEST_SUGGESTION;
  if (suggestion->best[0] && distance >= suggestion->distance) return;
  memcpy(suggestion->best, candidate.data, candidate.size);
  suggestion->best[candidate.size] = '\0';
  suggestion->distance = distance;
}

bool suggestion_advise(const Suggestion *suggestion, const char *prefix, Error *err) {
  if (suggestion->best[0]) error_advise(err, "Did you mean %s%s?", prefix, suggestion->best);
  return suggestion->best[0];
}
