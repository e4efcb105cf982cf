#include "source/folders.h"

#include "base/interrupt.h"
#include "base/map.h"
#include "source/names.h"

enum { MAX_DEPTH = 64 };

const char *string_in(Arena *arena, Text text) {
  char *string = arena_zeroed(arena, text.size + 1, 1);
  if (string && text.data) memcpy(string, text.data, text.size);
  return string;
}

const char *path_join(Arena *arena, const char *folder, Text name) {
  Text start = text_from(folder);
  if (text_ends_with(start, "/")) start.size--;
  char *path = arena_zeroed(arena, start.size + name.size + 2, 1);
  if (!path) return NULL;
  memcpy(path, start.data, start.size);
  path[start.size] = '/';
  memcpy(path + start.size + 1, name.data, name.size);
  return path;
}

const char *path_parent(Arena *arena, const char *path) {
  const size_t root = path_root_size(path);
  const size_t slash = text_find_last_char(text_from(path), '/');
  return string_in(arena, (Text){path, slash != NOT_FOUND && slash > root ? slash : root});
}

bool path_exists(const char *path) {
  FileInfo info;
  Error ignored;
  return path_info(path, &info, &ignored);
}

bool path_is_folder(const char *path) {
  FileInfo info;
  Error ignored;
  return path_info(path, &info, &ignored) && info.kind == FILE_FOLDER;
}

static bool add_entry(void *context, const char *name, EntryKind kind, Error *err) {
  Folder *folder = context;
  const Entry entry = {string_in(&folder->names, text_from(name)), kind};
  return entry.name && array_push(&folder->entries, entry) ? interrupt_check(err)
                                                           : fail_no_memory(err);
}

static int compare_entries(const void *a, const void *b) {
  return strcmp(((const Entry *)a)->name, ((const Entry *)b)->name);
}

bool folder_read(Folder *folder, Error *err) {
  if (!folder_list(folder->path, add_entry, folder, err)) return false;
  array_sort(&folder->entries, compare_entries);
  return true;
}

void folder_free(Folder *folder) {
  array_free(&folder->entries);
  arena_free(&folder->names);
}

bool forgive_path_error(Error *err) {
  if (err->code != ERROR_NOT_FOUND && err->code != ERROR_UNREADABLE) return false;
  error_clear(err);
  return true;
}

// Whether the path leads to a folder that is not in `seen` yet, which it then joins.
static bool is_new_folder(Interner *seen, const char *path, bool *is_new, Error *err) {
  *is_new = false;
  FileInfo info;
  if (!path_info(path, &info, err)) return forgive_path_error(err);
  if (info.kind != FILE_FOLDER) return true;
  const size_t known = seen->keys.count;
  // Some file systems give no numbers.
  const uint32_t index = interner_add(seen, info.id.number ? KEY_OF(info.id) : text_from(path));
  *is_new = index == known;
  return index != NO_INDEX || fail_no_memory(err);
}

typedef struct Stop {
  const char *path;
  size_t depth;
} Stop;

typedef struct Queue {
  ARRAY(Stop) stops;
  size_t done;
} Queue;

typedef struct Route {
  Queue folders;
  Queue links;  // They wait until no folder is left.
  Interner seen;
} Route;

static bool take_stop(Queue *queue, Stop *stop) {
  if (queue->done == queue->stops.count) return false;
  *stop = queue->stops.items[queue->done++];
  return true;
}

static bool queue_children(Walk *walk, Route *route, const Folder *folder, size_t depth,
                           Error *err) {
  for (size_t i = 0; i < folder->entries.count; i++) {
    const Entry *entry = &folder->entries.items[i];
    if (entry->kind == ENTRY_FILE) continue;
    Queue *queue = entry->kind == ENTRY_LINK ? &route->links : &route->folders;
    const Stop stop = {path_join(walk->arena, folder->path, text_from(entry->name)), depth};
    if (!stop.path || !array_push(&queue->stops, stop)) return fail_no_memory(err);
  }
  return true;
}

static bool visit_stop(Walk *walk, Route *route, Stop stop, Error *err) {
  if (stop.depth > MAX_DEPTH) {
    error_set(err, ERROR_TOO_LARGE, "its folders are nested past the limit of %d deep", MAX_DEPTH);
    error_advise(err, "name a folder that is closer to the profile");
    return false;
  }
  Folder folder = {.path = stop.path};
  bool ok = folder_read(&folder, err);
  if (ok) {
    walk->folders_read++;
    ok = walk->visit(walk->context, &folder, err) &&
         ((walk->shallow && stop.depth > 0) ||
          queue_children(walk, route, &folder, stop.depth + 1, err));
  } else if (stop.depth > 0) {
    walk->folders_unreadable++;
    ok = forgive_path_error(err);
  }
  folder_free(&folder);
  return ok;
}

bool walk_folders(Walk *walk, const char *root, Error *err) {
  Route route = {0};
  Stop stop = {.path = root};
  bool ok = true;
  do {
    bool is_new = false;
    ok = interrupt_check(err) && is_new_folder(&route.seen, stop.path, &is_new, err) &&
         (!is_new || visit_stop(walk, &route, stop, err));
  } while (ok && !walk->stop &&
           (take_stop(&route.folders, &stop) || take_stop(&route.links, &stop)));
  array_free(&route.folders.stops);
  array_free(&route.links.stops);
  interner_free(&route.seen);
  return ok;
}

static bool add_path(Paths *paths, const char *path, Error *err) {
  return (path && array_push(paths, path)) || fail_no_memory(err);
}

static bool add_folder(void *paths, const Folder *folder, Error *err) {
  return add_path(paths, folder->path, err);
}

// Adds what one part of a pattern matches in a folder.
static bool add_matches(const char *path, Text part, Arena *arena, Paths *paths, Error *err) {
  const char *literal = path_join(arena, path, part);
  if (!literal || path_exists(literal)) return add_path(paths, literal, err);
  if (!is_pattern(part)) return true;
  if (text_is(part, "**")) {
    return walk_folders(&(Walk){add_folder, paths, arena}, path, err) || forgive_path_error(err);
  }
  Folder folder = {.path = path};
  bool ok = folder_read(&folder, err) || forgive_path_error(err);
  for (size_t i = 0; ok && i < folder.entries.count; i++) {
    const Text name = text_from(folder.entries.items[i].name);
    const bool hidden = text_starts_with(name, ".") && !text_starts_with(part, ".");
    if (!hidden && name_matches(name, part))
      ok = add_path(paths, path_join(arena, path, name), err);
  }
  folder_free(&folder);
  return ok;
}

// Replaces the paths with their matches. Each folder counts once, or links could multiply them.
static bool descend(Paths *paths, Text part, Arena *arena, Error *err) {
  Paths matches = {0};
  Interner seen = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < paths->count; i++) {
    bool is_new = false;
    ok = is_new_folder(&seen, paths->items[i], &is_new, err) &&
         (!is_new || add_matches(paths->items[i], part, arena, &matches, err));
  }
  interner_free(&seen);
  array_free(paths);
  *paths = matches;
  return ok;
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool paths_matching(const char *pattern, Arena *arena, Paths *paths, Error *err) {
  const size_t root = path_root_size(pattern);
  if (!add_path(paths, string_in(arena, (Text){pattern, root}), err)) return false;
  for (Text rest = text_from(pattern + root), part; text_split(&rest, '/', &part);) {
    if (!descend(paths, part, arena, err)) return false;
  }
  array_sort(paths, compare_paths);
  return true;
}
