#include <dlfcn.h>

#include "base/os_library.h"

void library_keep_loaded(void) {
  static const char anchor = 0;
  Dl_info library;
  if (dladdr(&anchor, &library)) (void)dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}
