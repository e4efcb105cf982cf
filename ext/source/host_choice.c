#include "source/host_choice.h"

#include "source/names.h"

static bool host_is(const HostFile *host, const char *wanted) {
  return strcmp(host->name, wanted) == 0 || name_matches(text_from(host->name), text_from(wanted));
}

static bool check_host_exists(const RunFiles *files, const char *wanted, Error *err) {
  for (size_t i = 0; i < files->host_count; i++) {
    if (host_is(&files->hosts[i], wanted)) return true;
  }
  error_set(err, ERROR_NOT_FOUND, "%s: no host is named '%s'", files->path, wanted);
  if (files->host_count == 1) {
    error_advise(err, "its one host is '%s'", files->hosts[0].name);
  } else {
    error_advise(err, "its %zu hosts go from '%s' to '%s'", files->host_count, files->hosts[0].name,
                 files->hosts[files->host_count - 1].name);
  }
  return false;
}

bool choose_hosts(RunFiles *files, const char *const *wanted, size_t count, Error *err) {
  if (count == 0) return true;
  for (size_t i = 0; i < count; i++) {
    if (!check_host_exists(files, wanted[i], err)) return false;
  }
  size_t kept = 0;
  for (size_t i = 0; i < files->host_count; i++) {
    bool is_wanted = false;
    for (size_t j = 0; !is_wanted && j < count; j++) {
      is_wanted = host_is(&files->hosts[i], wanted[j]);
    }
    if (is_wanted) files->hosts[kept++] = files->hosts[i];
  }
  files->host_count = kept;
  return true;
}
