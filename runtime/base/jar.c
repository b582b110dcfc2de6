#include "runtime/base/jar.h"

#include "runtime/base/jdk_library.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* The start of libzip's jzentry, which is part of its interface to a VM. */
struct zip_entry {
    char *name;
    int64_t time, size_bytes;
    int64_t deflated_bytes; /* 0 if the entry is stored */
};

static struct {
    struct jar *(*open)(const char *path, const char **problem);
    void (*close)(struct jar *jar);
    struct zip_entry *(*find)(struct jar *jar, const char *name, int32_t *size_bytes, int32_t *name_length);
    /* Takes the entry back if it succeeds. */
    uint8_t (*read)(struct jar *jar, struct zip_entry *entry, void *buffer, char *name);
} zip;

static void load_library(void)
{
    zip.open = jdk_library_function("zip", "ZIP_Open");
    zip.close = jdk_library_function("zip", "ZIP_Close");
    zip.find = jdk_library_function("zip", "ZIP_FindEntry");
    zip.read = jdk_library_function("zip", "ZIP_ReadEntry");
}

struct jar *jar_open(const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    const char *vague_problem;
    struct jar *jar = zip.open(path, &vague_problem);
    if (!jar)
        warning("cannot read the jar %s: %s", path,
                access(path, R_OK) ? strerror(errno) : "it is cut short, or not a zip file of the usual form");
    return jar;
}

void jar_close(struct jar *jar) { zip.close(jar); }

/* libzip's own inflating never returns from damaged data, so the entry is passed off as a stored one. It loses its
 * name too, or libzip would hand the altered entry out again. */
static uint8_t *read_as_stored(struct jar *jar, struct zip_entry *entry, size_t stored_bytes)
{
    *entry = (struct zip_entry){.name = entry->name, .size_bytes = (int64_t)stored_bytes};
    *entry->name = 0;
    uint8_t *bytes = checked_realloc(NULL, stored_bytes);
    char name[1];
    if (zip.read(jar, entry, bytes, name))
        return bytes;
    free(bytes);
    return NULL;
}

static bool inflate_whole(const uint8_t *deflated, size_t deflated_bytes, uint8_t *bytes, size_t size_bytes)
{
    z_stream stream = {.next_in = (uint8_t *)deflated,
                       .avail_in = (uInt)deflated_bytes,
                       .next_out = bytes,
                       .avail_out = (uInt)size_bytes};
    bool whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    return whole && !stream.avail_out;
}

static uint8_t *read_content(struct jar *jar, struct zip_entry *entry)
{
    uint64_t size_bytes = entry->size_bytes, deflated_bytes = entry->deflated_bytes;
    if (size_bytes > INT32_MAX || deflated_bytes > INT32_MAX)
        return NULL;
    if (!deflated_bytes)
        return read_as_stored(jar, entry, size_bytes);
    AUTO_FREE uint8_t *deflated = read_as_stored(jar, entry, deflated_bytes);
    uint8_t *bytes = checked_realloc(NULL, size_bytes);
    if (deflated && inflate_whole(deflated, deflated_bytes, bytes, size_bytes))
        return bytes;
    free(bytes);
    return NULL;
}

uint8_t *jar_read(struct jar *jar, const char *path, const char *entry_name, size_t *size_bytes)
{
    int32_t size, name_length;
    struct zip_entry *entry = zip.find(jar, entry_name, &size, &name_length);
    if (!entry)
        return NULL;
    *size_bytes = (size_t)size;
    uint8_t *bytes = read_content(jar, entry);
    if (!bytes)
        warning("%s is damaged in the jar %s", entry_name, path);
    return bytes;
}
