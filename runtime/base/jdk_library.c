#include "runtime/base/jdk_library.h"

#include "runtime/base/os.h"
#include "runtime/base/required_library.h"

#include <dlfcn.h>

void *jdk_library_open(const char *name)
{
    AUTO_FREE char *path = checked_format("%s/lib/lib%s.so", os_java_home(), name);
    return required_library_open(path);
}

void *jdk_library_function(const char *name, const char *function)
{
    void *address = dlsym(jdk_library_open(name), function);
    if (!address)
        fatal("the JDK's lib%s.so has no %s", name, function);
    return address;
}
