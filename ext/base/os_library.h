// What each operating system provides for the library that this code is in.
#pragma once

// From now on, nothing unloads it.
void library_keep_loaded(void);
