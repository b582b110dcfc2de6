#include "runtime/jdk/intrinsics/kernel.h"

#include "runtime/base/required_library.h"
#include "runtime/model/handle.h"
#include "runtime/model/safepoint.h"

#include <dlfcn.h>

void kernel_poll(struct method *method, ref_t **kept)
{
    struct thread *self = current_thread;
    INTRINSIC_FRAME(method);
    HANDLE_SCOPE(self);
    for (size_t i = 0; kept[i]; i++)
        handle_new(self, *kept[i]);
    safepoint_poll(self);
    for (size_t i = 0; kept[i]; i++)
        *kept[i] = handle_scope.top[i];
}

void *library_function(const char *library, const char *name)
{
    void *function = dlsym(required_library_open(library), name);
    if (!function)
        cannot_continue("%s", dlerror());
    return function;
}
