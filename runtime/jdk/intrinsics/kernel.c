#include "runtime/jdk/intrinsics/kernel.h"

#include <dlfcn.h>

void *library_function(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY);
    void *function = handle ? dlsym(handle, name) : NULL;
    if (!function)
        cannot_continue("%s", dlerror());
    return function;
}
