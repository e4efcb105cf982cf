#include "source/discover.h"

#include "base/buffer.h"
#include "base/map.h"
#include "base/number.h"
#include "source/names.h"
#include "source/unpack.h"

typedef ARRAY(HostFile) HostFiles;

static bool add_host(HostFiles *hosts, const char *path, Arena *arena, Error *err) {
  if (!path) return fail_no_memory(err);
  HostFile host = {string_in(arena, file_name_of(path_name(path)).host), path};
  Error reported_on_opening;
  (void)path_info(path, &host.info, &reported_on_opening);
  return (host.name && array_push(hosts, host)) || fail_no_memory(err);
}

static int compare_hosts(const void *left, const void *right) {
  const HostFile *a = left;
  const HostFile *b = right;
  int order = strcmp(a->name, b->name);
  if (!order) {
    order = COMPARE(file_name_of(path_name(a->path)).rank, file_name_of(path_name(b->path)).rank);
  }
  return order ? order : strcmp(a->path, b->path);
}

// Keeps one file for each host of each folder, and tells apart hosts of one name by "~2", "~3"...
static bool settle_names(HostFiles *hosts, Arena *arena, Error *err) {
  array_sort(hosts, compare_hosts);
  Interner taken = {0};
  Buffer key = {0};
  size_t kept = 0;
  size_t namesakes = 0;
  const char *last_name = NULL;
  bool ok = true;
  for (size_t i = 0; ok && i < hosts->count; i++) {
    HostFile host = hosts->items[i];
    buffer_clear(&key);
    buffer_add(&key,
               text_head(text_from(host.path), strlen(host.path) - path_name(host.path).size));
    buffer_add_string(&key, host.name);
    const uint32_t index = key.failed ? NO_INDEX : interner_add(&taken, buffer_text(&key));
    ok = index != NO_INDEX;
    if (index != kept) continue;

    namesakes = last_name && strcmp(last_name, host.name) == 0 ? namesakes + 1 : 1;
    last_name = host.name;
    if (namesakes > 1) {
      buffer_clear(&key);
      buffer_printf(&key, "%s~%zu", host.name, namesakes);
      host.name = string_in(arena, buffer_text(&key));
      ok = host.name && !key.failed;
    }
    hosts->items[kept++] = host;
  }
  buffer_free(&key);
  interner_free(&taken);
  if (!ok) return fail_no_memory(err);
  hosts->count = kept;
  array_sort(hosts, compare_hosts);
  return true;
}

// The run is named after the folder of its first file. Without hosts it adds nothing.
static bool add_run(Discovery *discovery, const char *path, HostFiles *hosts, Error *err) {
  if (hosts->count == 0) return true;
  Arena *arena = &discovery->arena;
  const char *folder = path_parent(arena, hosts->items[0].path);
  if (!folder) return fail_no_memory(err);
  if (!settle_names(hosts, arena, err)) return false;
  RunFiles run = {
      .name = path_name(folder).size ? path_name(folder).data : hosts->items[0].name,
      .path = path,
      .hosts = arena_zeroed(arena, hosts->count, sizeof(HostFile)),
      .host_count = hosts->count,
  };
  if (!run.hosts) return fail_no_memory(err);
  for (size_t i = 0; i < hosts->count; i++) {
    run.hosts[i] = hosts->items[i];
    run.modified_ns = max_int(run.modified_ns, run.hosts[i].info.modified_ns);
  }
  return array_push(&discovery->runs, run) || fail_no_memory(err);
}

static bool add_file_as_run(Discovery *discovery, const char *path, Error *err) {
  HostFiles hosts = {0};
  const bool ok =
      add_host(&hosts, path, &discovery->arena, err) && add_run(discovery, path, &hosts, err);
  array_free(&hosts);
  return ok;
}

static bool add_standard_input(Discovery *discovery, Error *err) {
  HostFile *host = arena_alloc(&discovery->arena, sizeof *host);
  if (!host) return fail_no_memory(err);
  *host = (HostFile){"stdin", STANDARD_INPUT_PATH, {.kind = FILE_STREAM}};
  return array_push(&discovery->runs, (RunFiles){host->name, host->path, host, 1}) ||
         fail_no_memory(err);
}

enum { MAX_LOOKALIKES = 3 };

typedef struct Search {
  Discovery *discovery;
  bool for_one_run;
  Walk walk;
  // A file of each kind that was seen instead.
  struct Lookalike {
    const char *name;
    const char *what;
  } lookalikes[MAX_LOOKALIKES];
} Search;

static bool note_lookalike(Search *search, Text name, Error *err) {
  const char *what = lookalike_of(name);
  for (size_t i = 0; what && i < MAX_LOOKALIKES && search->lookalikes[i].what != what; i++) {
    if (search->lookalikes[i].what) continue;
    search->lookalikes[i] = (struct Lookalike){string_in(&search->discovery->arena, name), what};
    return search->lookalikes[i].name || fail_no_memory(err);
  }
  return true;
}

static bool visit_folder(void *context, const Folder *folder, Error *err) {
  Search *search = context;
  Arena *arena = &search->discovery->arena;
  HostFiles hosts = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < folder->entries.count; i++) {
    const Entry *entry = &folder->entries.items[i];
    const Text name = text_from(entry->name);
    if (!file_name_of(name).is_profile) {
      ok = entry->kind == ENTRY_FOLDER || note_lookalike(search, name, err);
      continue;
    }
    ok = add_host(&hosts, path_join(arena, folder->path, name), arena, err);
    // A pipe that nobody asked for could keep us waiting for ever.
    if (ok && array_last(&hosts)->info.kind != FILE_REGULAR) hosts.count--;
  }
  search->walk.stop = search->for_one_run && search->walk.folders_read == 1 && hosts.count;
  ok = ok && add_run(search->discovery, folder->path, &hosts, err);
  array_free(&hosts);
  return ok;
}

static int64_t run_time(const RunFiles *run) {
  int64_t seconds = 0;
  return folder_name_time(text_from(run->name), &seconds) ? seconds : run->modified_ns / 1000000000;
}

static int compare_newest_first(const void *left, const void *right) {
  const RunFiles *a = left;
  const RunFiles *b = right;
  const int64_t a_time = run_time(a);
  const int64_t b_time = run_time(b);
  if (a_time != b_time) return COMPARE(b_time, a_time);
  if (a->modified_ns != b->modified_ns) return COMPARE(b->modified_ns, a->modified_ns);
  return strcmp(b->path, a->path);
}

static bool search_folder(Search *search, const char *folder, Error *err) {
  search->walk = (Walk){visit_folder, search, &search->discovery->arena, search->walk.shallow};
  if (!walk_folders(&search->walk, folder, err)) return false;
  array_sort(&search->discovery->runs, compare_newest_first);
  return true;
}

static bool fail_no_profiles(const Search *search, Error *err) {
  Buffer text = {0};
  buffer_add_string(&text, "no profile in this folder");
  if (search->walk.folders_read > 1) {
    buffer_printf(&text, " or the %zu under it", search->walk.folders_read - 1);
  }
  if (search->walk.folders_unreadable) {
    buffer_printf(&text, " (%zu more could not be read)", search->walk.folders_unreadable);
  }
  buffer_add_string(&text, "; looked for " PROFILE_NAME_PATTERNS);
  for (size_t i = 0; i < MAX_LOOKALIKES && search->lookalikes[i].what; i++) {
    buffer_printf(&text, "; saw %s, %s", search->lookalikes[i].name, search->lookalikes[i].what);
  }
  if (text.failed) {
    (void)fail_no_memory(err);
  } else {
    error_set(err, ERROR_NO_PROFILES, "%s", text.data);
    error_advise(err,
                 "the profiler writes LOGDIR/plugins/profile/TIME/HOST.xplane.pb when the capture "
                 "stops; a profile under another name opens if you give its path");
  }
  buffer_free(&text);
  return false;
}

// A folder that a pattern matches brings the hosts of the run that it stands for.
static bool add_hosts_of_folder(Discovery *discovery, const char *folder, HostFiles *hosts,
                                Error *err) {
  Search search = {discovery, .for_one_run = true};
  if (!search_folder(&search, folder, err)) return false;
  if (discovery->runs.count == 0) return true;
  discovery->runs.count = 0;
  const RunFiles *run = &discovery->runs.items[0];
  for (size_t i = 0; i < run->host_count; i++) {
    if (!array_push(hosts, run->hosts[i])) return fail_no_memory(err);
  }
  return true;
}

static bool collect_matches(Discovery *discovery, const Paths *paths, HostFiles *hosts,
                            Error *err) {
  for (size_t i = 0; i < paths->count; i++) {
    const char *path = paths->items[i];
    const bool ok = path_is_folder(path) ? add_hosts_of_folder(discovery, path, hosts, err)
                                         : !file_name_of(path_name(path)).is_profile ||
                                               add_host(hosts, path, &discovery->arena, err);
    if (!ok) return false;
  }
  if (hosts->count) return true;
  // With no profile by name among them, the files are meant whatever their names.
  for (size_t i = 0; i < paths->count; i++) {
    if (path_is_folder(paths->items[i])) continue;
    if (!add_host(hosts, paths->items[i], &discovery->arena, err)) return false;
  }
  return true;
}

static bool add_pattern_as_run(Search *search, const char *pattern, Error *err) {
  Discovery *discovery = search->discovery;
  Paths paths = {0};
  HostFiles hosts = {0};
  bool ok =
      paths_matching(pattern, &discovery->arena, &paths, err) &&
      (paths.count || fail(err, ERROR_NOT_FOUND, "no such path, and no match as a pattern")) &&
      collect_matches(discovery, &paths, &hosts, err) && add_run(discovery, pattern, &hosts, err);
  if (ok && search->for_one_run && hosts.count == 0) {
    ok = fail(err, ERROR_NO_PROFILES, "no profile in the folders that match; looked for %s",
              PROFILE_NAME_PATTERNS);
    error_advise(err, "open one of the folders to learn what it holds instead");
  }
  array_free(&paths);
  array_free(&hosts);
  return ok;
}

static bool search_path(Search *search, const char *path, Error *err) {
  FileInfo info;
  if (!path_info(path, &info, err)) {
    if (err->code != ERROR_NOT_FOUND || !is_pattern(text_from(path))) return false;
    error_clear(err);
    return add_pattern_as_run(search, path, err);
  }
  if (info.kind != FILE_FOLDER) return add_file_as_run(search->discovery, path, err);
  if (!search_folder(search, path, err)) return false;
  return search->discovery->runs.count || !search->for_one_run || fail_no_profiles(search, err);
}

// As a shell would, it takes a leading "~" for the home folder.
static const char *make_absolute(const char *path, Arena *arena, Error *err) {
  if (path[0] == '~' && strchr("/\\", path[1]) && !path_exists(path)) {
    char *home = path_of_home(err);
    if (!home) return NULL;
    path = path_join(arena, home, text_from(path + 1));
    free(home);
  }
  char *absolute = path ? path_absolute(path, err) : NULL;
  const char *kept = absolute ? string_in(arena, text_from(absolute)) : NULL;
  if (!path || (absolute && !kept)) (void)fail_no_memory(err);
  free(absolute);
  return kept;
}

static void advise_on_path(const char *given, const char *absolute, Arena *arena, Error *err) {
  if (err->code == ERROR_UNREADABLE) error_advise(err, ADVICE_ON_ACCESS);
  if (err->code != ERROR_NOT_FOUND) return;
  if (strstr(given, "://")) {
    error_advise(err,
                 "a URL is not a path: copy the run to a local folder, mount its bucket, or use "
                 "`xprof-sql ingest`");
    return;
  }
  const char *nearest = absolute;
  while (nearest && !path_is_folder(nearest) && nearest[path_root_size(nearest)]) {
    nearest = path_parent(arena, nearest);
  }
  if (nearest && path_is_folder(nearest)) {
    error_advise(err, "the nearest folder that exists is %s", nearest);
  } else {
    error_advise(err, "check the path");
  }
}

static bool discover(const char *path, Search search, Error *err) {
  if (!path[0]) return fail(err, ERROR_NOT_FOUND, "the path is empty");
  if (strcmp(path, STANDARD_INPUT_PATH) == 0) return add_standard_input(search.discovery, err);
  Arena *arena = &search.discovery->arena;
  const char *absolute = make_absolute(path, arena, err);
  if (absolute && search_path(&search, absolute, err)) return true;
  error_locate(err, "%s", path);
  advise_on_path(path, absolute, arena, err);
  return false;
}

bool discover_all(const char *path, Discovery *discovery, Error *err) {
  return discover(path, (Search){discovery}, err);
}

bool discover_one(const char *path, Discovery *discovery, Error *err) {
  return discover(path, (Search){discovery, .for_one_run = true}, err);
}

bool discover_beside(const char *folder, Discovery *discovery, Error *err) {
  const char *parent = path_parent(&discovery->arena, folder);
  if (!parent) return fail_no_memory(err);
  Search search = {discovery, .walk.shallow = true};
  return search_folder(&search, parent, err) || forgive_path_error(err);
}

void discovery_free(Discovery *discovery) {
  array_free(&discovery->runs);
  arena_free(&discovery->arena);
}
