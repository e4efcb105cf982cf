#include "tables/diagnostics/examine.h"

#include "base/progress.h"
#include "facts/diagnostics/checks.h"

static bool allows(Text wanted, const char *value) {
  return !wanted.data || text_is(wanted, value);
}

static bool is_of_interest(const Interest *interest, const char *code, Severity worst) {
  bool may_have_severity = false;
  for (int severity = worst; severity <= SEVERITY_INFO; severity++) {
    may_have_severity |= allows(interest->severity, severity_name(severity));
  }
  return may_have_severity && allows(interest->code, code);
}

static void report_salvage(const Profile *profile, const Interest *interest, Report *report) {
  const Error *damage = &profile->damage;
  if (!damage->code) return;
  if (interest->thorough) {
    Error refusal = *damage;
    advise_on_damage(&refusal, profile->plane_count);
    report_add_error(report, SEVERITY_ERROR, &refusal);
  } else {
    report_add(report, SEVERITY_WARNING, error_code_name(damage->code),
               "totals are incomplete; copy the file again to get the rest",
               "%s; salvage kept what came before", damage->message);
  }
}

static bool run_checks(Profile *profile, const Interest *interest, Report *report, Error *err) {
  static const Check *const lists[] = {file_checks, device_checks, program_checks};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    for (const Check *check = lists[i]; check->code; check++) {
      if (is_of_interest(interest, check->code, check->worst) &&
          !check->run(profile, report, err)) {
        return false;
      }
    }
  }
  return !interest->thorough ||
         (read_everything(profile, err) && check_idle_programs(profile, report, err));
}

typedef struct Examination {
  const Run *run;
  Interest interest;
  Report *reports;  // By host.
} Examination;

static bool examine_host(void *context, size_t index, Error *err) {
  const Examination *examination = context;
  const Interest *interest = &examination->interest;
  const Host *host = &examination->run->hosts[index];
  if (!allows(interest->host, host->name)) return true;
  Report *report = &examination->reports[index];
  report->host = host->name;
  report_salvage(host->profile, interest, report);
  if (run_checks(host->profile, interest, report, err)) return true;
  if (!interest->thorough || !error_blames_input(err)) return false;
  report_add_error(report, SEVERITY_ERROR, err);
  error_clear(err);
  return true;
}

static bool examine_hosts(const Run *run, Interest interest, Report *report, Error *err) {
  Examination examination = {run, interest, alloc_zeroed(run->host_count, sizeof(Report))};
  if (!examination.reports) return fail_no_memory(err);
  const bool ok = parallel_for_hosts(run->host_count, examine_host, &examination, err);
  for (size_t i = 0; i < run->host_count; i++) {
    report_add_all(report, &examination.reports[i]);
    report_free(&examination.reports[i]);
  }
  free(examination.reports);
  return ok;
}

static void report_lost_hosts(const Run *run, const Interest *interest, Report *report) {
  for (size_t i = 0; i < run->lost_hosts.count; i++) {
    const LostHost *lost = &run->lost_hosts.items[i];
    report->host = lost->name;
    report_add_error(report, interest->thorough ? SEVERITY_ERROR : SEVERITY_WARNING, &lost->cause);
  }
  report->host = NULL;
}

bool examine_run(const Run *run, Interest interest, Report *report, Error *err) {
  report_lost_hosts(run, &interest, report);
  if (!interest.host.data && run->host_count &&
      is_of_interest(&interest, "missing_hosts", SEVERITY_WARNING) &&
      !check_missing_hosts(run, report, err)) {
    // The host at fault reports it below.
    if (!interest.thorough || !error_blames_input(err)) return false;
    error_clear(err);
  }
  return examine_hosts(run, interest, report, err);
}

bool report_rows_start(ReportRow *row, Error *err) {
  report_sort(&row->report);
  row->next = 0;
  return !row->report.failed || fail_no_memory(err);
}

bool report_rows_next(void *row, Error *err) {
  (void)err;
  ReportRow *self = row;
  if (self->next == self->report.list.count) return false;
  self->diagnostic = self->report.list.items[self->next++];
  self->severity = severity_name(self->diagnostic.severity);
  return true;
}
