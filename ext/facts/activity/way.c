#include "facts/activity/way.h"

enum { MAX_DEPTH = 64 };

Way way_between(const Schedule *schedule, uint32_t from, uint32_t to) {
  const uint32_t end = to == NO_INDEX ? (uint32_t)schedule->steps.count : to;
  if (from == NO_INDEX || from < end) return (Way){{{from + 1, end}}, from, to};
  const Loop *loop = &schedule->loops.items[schedule->steps.items[from].loop];
  for (int depth = 0; loop->start > end; depth++) {
    loop = &schedule->loops.items[depth < MAX_DEPTH ? loop->outer : 0];
  }
  return (Way){{{from + 1, loop->end}, {loop->start, end}}, from, to, true};
}

Way way_round(const Schedule *schedule, uint32_t from) {
  Way way = way_between(schedule, from, from);
  way.parts[1].end++;
  way.to = NO_INDEX;
  return way;
}

// The branch of a conditional that holds a position, or 0.
static uint32_t branch_at(const Schedule *schedule, const HloInstruction *conditional,
                          uint32_t position) {
  uint32_t index = position == NO_INDEX ? 0 : schedule->steps.items[position].branch;
  for (int depth = 0; index && depth < MAX_DEPTH; depth++) {
    if (schedule->branches.items[index].conditional == conditional) return index;
    index = schedule->branches.items[index].outer;
  }
  return 0;
}

Odds way_odds(const Schedule *schedule, const Way *way, size_t part, uint32_t position) {
  // Another turn of a loop may take other branches.
  const uint32_t from = part == 0 ? way->from : NO_INDEX;
  const uint32_t to = part == 1 || !way->turns ? way->to : NO_INDEX;
  Odds odds = ODDS_RAN;
  uint32_t index = schedule->steps.items[position].branch;
  for (int depth = 0; index && depth < MAX_DEPTH; depth++) {
    const Branch *branch = &schedule->branches.items[index];
    const uint32_t before = branch_at(schedule, branch->conditional, from);
    const uint32_t after = branch_at(schedule, branch->conditional, to);
    if (before == index || after == index) break;
    if (before || after || branch->shows_itself) return ODDS_SKIPPED;
    odds = ODDS_OPEN;
    index = branch->outer;
  }
  return odds;
}
