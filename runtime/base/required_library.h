/* runtime/base/required_library.h: the shared libraries that the VM itself opens on first use. */
#pragma once

/* dlopen, which works even if the program has taken every descriptor by now. Fatal if it cannot be loaded. */
void *required_library_open(const char *path);
