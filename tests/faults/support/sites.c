#include "faults/support/sites.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include "support/unit.h"

enum { MAX_FRAMES = 32, COUNTERS = 1 << 20 };

static uintptr_t code_start, code_size;

static int find_code(struct dl_phdr_info *library, size_t size, void *context) {
  (void)size, (void)context;
  if (strcmp(library->dlpi_name, EXTENSION) != 0) return false;
  for (size_t i = 0; i < library->dlpi_phnum; i++) {
    if (!(library->dlpi_phdr[i].p_flags & PF_X)) continue;
    code_start = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
    code_size = library->dlpi_phdr[i].p_memsz;
  }
  return true;
}

void sites_prepare(void) {
  if (code_size) return;
  CHECK(dlopen(EXTENSION, RTLD_NOW));
  CHECK(dl_iterate_phdr(find_code, NULL));
  void *frame = NULL;
  CHECK(backtrace(&frame, 1));  // The first call loads the unwinder.
}

size_t sites_visit(int depth) {
  static uint32_t visits[COUNTERS];  // By hash: the few places that collide count as one.
  void *frames[MAX_FRAMES];
  const int count = backtrace(frames, MAX_FRAMES);
  uint64_t site = 0;
  for (int i = 0, taken = 0; i < count && taken < depth; i++) {
    const uintptr_t offset = (uintptr_t)frames[i] - code_start;
    if (offset >= code_size) continue;
    site = unit_random(&(uint64_t){site + offset});
    taken++;
  }
  return ++visits[site % COUNTERS];
}
