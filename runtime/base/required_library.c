#include "runtime/base/required_library.h"

#include "runtime/base/base.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

/* The thread gets a table of descriptors of its own, so the program loses none and cannot take the freed ones. */
static void *open_with_own_descriptors(void *path)
{
    return close_range(STDERR_FILENO + 1, UINT_MAX, CLOSE_RANGE_UNSHARE) ? NULL : dlopen(path, RTLD_LAZY);
}

void *required_library_open(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY);
    pthread_t thread;
    if (!library && pthread_create(&thread, NULL, open_with_own_descriptors, (void *)path) == 0)
        pthread_join(thread, &library);
    if (!library)
        cannot_continue("unable to load native library: %s", dlerror());
    return library;
}
