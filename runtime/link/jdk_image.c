#include "runtime/link/jdk_image.h"

#include "runtime/base/jdk_library.h"
#include "runtime/base/os.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
    void *file;
    int64_t (*find)(void *file, const char *module, const char *version, const char *name, int64_t *size_bytes);
    int64_t (*read)(void *file, int64_t location, void *buffer, int64_t size_bytes);
    uintptr_t classes_start, end; /* of the mapping, past its index; libjimage never unmaps it */
} image;

static int reserved_descriptor = -1;

void jdk_image_reserve_descriptor(void) { reserved_descriptor = open("/", O_PATH | O_CLOEXEC); }

/* libjimage does not say where it mapped the file, but the names that it gives lie in the index. */
static void find_mapping(void)
{
    const char *(*module_of)(void *file, const char *package) =
        jdk_library_function("jimage", "JIMAGE_PackageToModule");
    uintptr_t inside = (uintptr_t)module_of(image.file, "java/lang");
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;
    uintptr_t start, end;
    unsigned long inode;
    while (fscanf(maps, "%lx-%lx %*s %*s %*s %lu%*[^\n]", &start, &end, &inode) == 3)
        if (inode && start <= inside && inside < end) {
            image.classes_start = align_up(inside, MB);
            image.end = end;
        }
    fclose(maps);
}

static void open_once(void)
{
    void *(*open_file)(const char *path, int32_t *error) = jdk_library_function("jimage", "JIMAGE_Open");
    image.find = jdk_library_function("jimage", "JIMAGE_FindResource");
    image.read = jdk_library_function("jimage", "JIMAGE_GetResource");
    AUTO_FREE char *path = checked_format("%s/lib/modules", os_java_home());
    int32_t error;
    close(reserved_descriptor);
    errno = 0;
    image.file = open_file(path, &error);
    /* libjimage reports success even if it could not map the file. */
    if (errno == ENOMEM)
        cannot_continue("Could not reserve addresses for the JDK's classes in %s: %m", path);
    if (!image.file)
        cannot_continue("cannot open the JDK's classes in %s: %m", path);
}

void jdk_image_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_once);
}

uint8_t *jdk_image_read(const char *module, const char *file_name, size_t *size_bytes)
{
    jdk_image_open();
    int64_t size, location = image.find(image.file, module, "17", file_name, &size);
    if (!location)
        return NULL;
    *size_bytes = (size_t)size;
    uint8_t *bytes = checked_realloc(NULL, *size_bytes);
    if (image.read(image.file, location, bytes, size) != size)
        fatal("cannot read %s from the JDK's module %s", file_name, module);
    return bytes;
}

void jdk_image_note_copied(size_t size_bytes)
{
    enum { RELEASE_INTERVAL_BYTES = 512 * KB };
    static size_t copied_bytes;
    size_t before = __atomic_fetch_add(&copied_bytes, size_bytes, __ATOMIC_RELAXED);
    if (before / RELEASE_INTERVAL_BYTES == (before + size_bytes) / RELEASE_INTERVAL_BYTES)
        return;
    jdk_image_open();
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_mapping);
    if (image.classes_start < image.end)
        madvise((void *)image.classes_start, image.end - image.classes_start, MADV_DONTNEED);
}
