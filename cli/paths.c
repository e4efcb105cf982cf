#include "paths.h"

#include "base/os_file.h"

bool is_same_file(const char *a, const char *b) {
  FileInfo first;
  FileInfo second;
  Error absent;
  return path_info(a, &first, &absent) && path_info(b, &second, &absent) &&
         first.id.volume == second.id.volume && first.id.number == second.id.number;
}
