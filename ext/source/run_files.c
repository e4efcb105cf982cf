#include "source/run_files.h"

#include "base/buffer.h"

static bool add_host(RunFiles *run, const char *path, Error *err) {
  Text name = text_after_last(text_from(path), "/");
  if (text_ends_with(name, ".xplane.pb")) name.size -= strlen(".xplane.pb");
  if (!array_reserve(&run->hosts, 1)) return fail_no_memory(err);
  HostFile *host = &run->hosts.items[run->hosts.count++];
  *host = (HostFile){text_duplicate(name), text_duplicate(text_from(path))};
  return host->name && host->path ? path_info(path, &host->info, err) : fail_no_memory(err);
}

static bool visit(void *context, const char *name, Error *err) {
  RunFiles *run = context;
  if (!text_ends_with(text_from(name), ".xplane.pb")) return true;
  Buffer path = {0};
  buffer_printf(&path, "%s/%s", run->path, name);
  const bool ok = path.failed ? fail_no_memory(err) : add_host(run, path.data, err);
  buffer_free(&path);
  return ok;
}

static int compare_hosts(const void *a, const void *b) {
  return strcmp(((const HostFile *)a)->name, ((const HostFile *)b)->name);
}

static bool find(const char *path, RunFiles *run, Error *err) {
  FileInfo info;
  run->path = path_absolute(path, err);
  if (!run->path || !path_info(run->path, &info, err)) return false;
  Text folder = text_from(run->path);
  if (info.kind == FILE_FOLDER) {
    if (!folder_list(run->path, visit, run, err)) return false;
  } else {
    folder.size = text_find_last_char(folder, '/');
    if (!add_host(run, run->path, err)) return false;
  }
  if (!run->hosts.count) return fail(err, ERROR_NO_PROFILES, "no *.xplane.pb file");
  array_sort(&run->hosts, compare_hosts);
  run->name = text_duplicate(text_after_last(folder, "/"));
  return run->name || fail_no_memory(err);
}

bool run_files_find(const char *path, RunFiles *run, Error *err) {
  if (find(path, run, err)) return true;
  error_locate(err, "%s", path);
  return false;
}

void run_files_free(RunFiles *run) {
  for (size_t i = 0; i < run->hosts.count; i++) {
    free(run->hosts.items[i].name);
    free(run->hosts.items[i].path);
  }
  array_free(&run->hosts);
  free(run->name);
  free(run->path);
}
