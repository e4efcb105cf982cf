#include "base/number.h"
#include "base/parallel.h"
#include "facts/clock.h"
#include "facts/diagnostics/checks.h"
#include "facts/memory/allocators.h"
#include "xspace/programs.h"
#include "xspace/scan.h"

// A recorder that drops events can complain once for each buffer.
enum { MAX_NOTES_SHOWN = 20 };

static bool mentions(Text text, const char *word) {
  for (; text.size; text = text_skip(text, 1)) {
    if (text_starts_with_any_case(text, word)) return true;
  }
  return false;
}

static const char *advice_on_note(Text note) {
  if (mentions(note, "privilege") || mentions(note, "permission")) {
    return "totals are incomplete; allow GPU profiling for this user (load the driver with "
           "NVreg_RestrictProfilingToAdminUsers=0; in a container, add CAP_SYS_ADMIN) and capture "
           "again";
  }
  if (mentions(note, "drop") || mentions(note, "too many") || mentions(note, "overflow")) {
    return "totals are incomplete; capture fewer steps, so that the recorder's buffers hold them "
           "all";
  }
  if (mentions(note, "cupti")) {
    return "totals are incomplete; check that libcupti is installed and matches the driver, and "
           "that "
           "no other profiler is attached, then capture again";
  }
  return "totals may be incomplete; look for the cause in the job's log, and capture again";
}

static bool report_notes(const Notes *notes, Severity severity, const char *code, Report *report,
                         Error *err) {
  Interner distinct = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < notes->count; i++) {
    const Text note = notes->items[i];
    const size_t known = distinct.keys.count;
    ok = note.size == 0 || interner_borrow(&distinct, note) != NO_INDEX;
    if (distinct.keys.count > known && known < MAX_NOTES_SHOWN) {
      report_add(report, severity, code, advice_on_note(note), "%.*s", (int)note.size, note.data);
    }
  }
  if (distinct.keys.count > MAX_NOTES_SHOWN) {
    report_add(report, severity, code, advice_on_note(NO_TEXT),
               "and %zu more messages from the recorder", distinct.keys.count - MAX_NOTES_SHOWN);
  }
  interner_free(&distinct);
  return ok || fail_no_memory(err);
}

static bool check_recorder_errors(Profile *profile, Report *report, Error *err) {
  return report_notes(&profile->errors, SEVERITY_ERROR, "recorder_error", report, err);
}

static bool check_recorder_warnings(Profile *profile, Report *report, Error *err) {
  return report_notes(&profile->warnings, SEVERITY_WARNING, "recorder_warning", report, err);
}

static bool check_utf8(Profile *profile, Report *report, Error *err) {
  if (!planes_load(profile, ALL_PLANES, err)) return false;
  NameList planes = {0};
  for (size_t i = 0; i < profile->plane_count; i++) {
    const Plane *plane = &profile->planes[i];
    if (plane->had_invalid_utf8) name_list_add(&planes, "%.*s", TEXT_ARGS(plane->name));
  }
  if (planes.count) {
    report_add(report, SEVERITY_INFO, "invalid_utf8",
               "times are not affected, but XProf refuses such a file; look for an annotation or a "
               "thread name that is made of raw bytes",
               "names in %s are not valid UTF-8, and show U+FFFD for each bad byte",
               name_list_text(&planes));
  }
  return true;
}

static bool check_memory_events(Profile *profile, Report *report, Error *err) {
  const Allocators *allocators = allocators_of(profile, err);
  if (allocators && allocators->list.count == 0) {
    report_add(
        report, SEVERITY_INFO, "no_memory_events",
        "capture with host_tracer_level 2 or more and an allocator that reports (the default "
        "one of a GPU or TPU); memory_viewer has the compiler's plan for each program",
        "no allocation was recorded, so memory use is unknown and the memory views are empty");
  }
  return allocators;
}

const Check file_checks[] = {
    {"recorder_error", SEVERITY_ERROR, check_recorder_errors},
    {"recorder_warning", SEVERITY_WARNING, check_recorder_warnings},
    {"invalid_utf8", SEVERITY_INFO, check_utf8},
    {"no_memory_events", SEVERITY_INFO, check_memory_events},
    {0},
};

static bool read_piece(void *pieces, size_t index, Error *err) {
  const Piece piece = ((const Piece *)pieces)[index];
  Scan scan = {0};
  for (scan_piece(&scan, piece, NULL, err); scan_next(&scan);) {
    StatList stats = scan.event.stats;
    uint32_t name = 0;
    Stat stat;
    while (stat_next(piece.line->plane, &stats, &name, &stat)) continue;
    if (!scan_stats_ended(&scan, stats)) break;
  }
  return scan_finish(&scan);
}

bool read_everything(Profile *profile, Error *err) {
  Pieces pieces = {0};
  const bool ok = split_all_lines(profile, &pieces, err) &&
                  parallel_for(pieces.count, read_piece, pieces.items, err) &&
                  programs_of(profile, err);
  array_free(&pieces);
  return ok;
}
