#include "tables/adapter/run.h"

#include "base/progress.h"

// A host that is being unpacked holds up to three file handles, so not all cores may open one.
enum { MAX_HOSTS_AT_ONCE = 8 };

static Run *run_new(const char *name, const char *path, size_t host_count, Error *err) {
  Run *run = malloc(sizeof *run);
  if (run) {
    *run = (Run){
        .references = 1,
        .name = text_duplicate(text_from(name)),
        .path = path ? text_duplicate(text_from(path)) : NULL,
        .hosts = calloc(host_count, sizeof(Host)),
    };
  }
  if (run && run->name && (run->path || !path) && run->hosts) return run;
  run_release(run);
  (void)fail_no_memory(err);
  return NULL;
}

static bool add_host(Run *run, const HostFile *file, Profile *profile, Error *err) {
  Host *host = &run->hosts[run->host_count];
  *host = (Host){
      .run = run,
      .name = text_duplicate(text_from(file->name)),
      .path = file->path ? text_duplicate(text_from(file->path)) : NULL,
      .index = run->host_count++,
      .bytes = file->info.kind == FILE_STREAM ? source_size(profile->source) : file->info.size,
      .profile = profile,
  };
  profile_retain(profile);
  return (host->name && (host->path || !file->path)) || fail_no_memory(err);
}

static bool add_lost_host(Run *run, const HostFile *file, const Error *cause, Error *err) {
  if (!array_push(&run->lost_hosts, (LostHost){.cause = *cause})) return fail_no_memory(err);
  array_last(&run->lost_hosts)->name = text_duplicate(text_from(file->name));
  return array_last(&run->lost_hosts)->name || fail_no_memory(err);
}

typedef struct Attempt {
  Profile *profile;
  Error error;
} Attempt;

typedef struct Opening {
  const RunFiles *files;
  bool salvage;
  Attempt *attempts;
  atomic_size_t next;
} Opening;

static bool is_fatal(const Opening *opening, const Attempt *attempt) {
  return !attempt->profile && !(opening->salvage && error_blames_input(&attempt->error));
}

// Hosts are taken in order, so all before the first failure have been tried when the lanes end.
static bool open_in_lane(void *context, size_t lane, Error *err) {
  (void)lane;
  (void)err;
  Opening *opening = context;
  const size_t count = opening->files->host_count;
  for (size_t i; (i = atomic_fetch_add(&opening->next, 1)) < count;) {
    Attempt *attempt = &opening->attempts[i];
    attempt->profile =
        profile_open(opening->files->hosts[i].path, opening->salvage, &attempt->error);
    if (is_fatal(opening, attempt)) atomic_store(&opening->next, count);
    progress_report(i, count);
  }
  return true;
}

static bool collect_hosts(const Opening *opening, Run *run, Error *err) {
  const size_t count = opening->files->host_count;
  for (size_t i = 0; i < count; i++) {
    const HostFile *file = &opening->files->hosts[i];
    const Attempt *attempt = &opening->attempts[i];
    if (is_fatal(opening, attempt)) {
      *err = attempt->error;
      if (count > 1 && err->advice[0] && !strstr(err->advice, "--salvage")) {
        error_advise(err, "%s; to open the other hosts, " HOW_TO_SALVAGE, attempt->error.advice);
      }
      return false;
    }
    if (!(attempt->profile ? add_host(run, file, attempt->profile, err)
                           : add_lost_host(run, file, &attempt->error, err))) {
      return false;
    }
  }
  return true;
}

Run *run_from_files(const RunFiles *files, bool salvage, Error *err) {
  const size_t count = files->host_count;
  Run *run = run_new(files->name, files->path, count, err);
  if (!run) return NULL;
  Opening opening = {files, salvage, calloc(count, sizeof(Attempt))};
  const size_t lanes = count < MAX_HOSTS_AT_ONCE ? count : MAX_HOSTS_AT_ONCE;
  const bool ok = opening.attempts ? parallel_for(lanes, open_in_lane, &opening, err) &&
                                         collect_hosts(&opening, run, err)
                                   : fail_no_memory(err);
  for (size_t i = 0; opening.attempts && i < count; i++)
    profile_release(opening.attempts[i].profile);
  free(opening.attempts);
  if (ok) return run;
  run_release(run);
  return NULL;
}

Run *run_from_blob(Text bytes, bool salvage, Error *err) {
  const HostFile file = {.name = "blob", .info.size = bytes.size};
  Profile *profile = profile_from_bytes(bytes, file.name, salvage, err);
  Run *run = profile ? run_new(file.name, NULL, 1, err) : NULL;
  const bool ok = run && add_host(run, &file, profile, err);
  profile_release(profile);
  if (ok) return run;
  run_release(run);
  return NULL;
}
