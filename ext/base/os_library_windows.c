#include "base/os_library.h"
#include "base/os_windows.h"

void library_keep_loaded(void) {
  static const wchar_t anchor = 0;
  HMODULE library = NULL;
  (void)GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                           &anchor, &library);
}
