#include "jit/cache/folder.h"

#include "runtime/base/containers.h"
#include "runtime/base/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNPUBLISHED "unpublished"

enum { FILE_MODE = S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH };
enum { FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_CLOEXEC, BUILD_DIGITS = 16 };

char *cache_root_path(const char *option)
{
    if (option && *option)
        return checked_strdup(option);
    const char *cache_home = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    if (cache_home && *cache_home == '/')
        return checked_format("%s/dewar", cache_home);
    return home && *home == '/' ? checked_format("%s/.cache/dewar", home) : NULL;
}

static int if_private(int descriptor, mode_t type)
{
    struct stat status;
    if (descriptor < 0)
        return -1;
    if (!fstat(descriptor, &status) && (status.st_mode & S_IFMT) == type && !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
        (status.st_uid == geteuid() || status.st_uid == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

int cache_root_open(const char *path, bool create)
{
    if (!path || (create && !make_folders(path, S_IRWXU)))
        return -1;
    return if_private(open(path, FOLDER_FLAGS), S_IFDIR);
}

int cache_folder_open(int root, const char *name, bool create)
{
    if (create)
        mkdirat(root, name, S_IRWXU);
    return if_private(openat(root, name, FOLDER_FLAGS | O_NOFOLLOW), S_IFDIR);
}

int cache_file_open(int folder, const char *name)
{
    return if_private(openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK), S_IFREG);
}

int cache_note_open(int folder, const char *name)
{
    return if_private(openat(folder, name, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, FILE_MODE), S_IFREG);
}

int cache_folder_lock(int folder)
{
    int lock = openat(folder, ".", FOLDER_FLAGS);
    if (lock >= 0 && flock(lock, LOCK_EX)) {
        close(lock);
        return -1;
    }
    return lock;
}

/* There is one such name, so a writer that is killed leaves nothing that the next does not replace. */
int cache_file_begin(int folder)
{
    unlinkat(folder, UNPUBLISHED, 0);
    return openat(folder, UNPUBLISHED, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
}

bool cache_file_publish(int folder, int file, const char *name)
{
    bool published = !close(file) && name && !renameat(folder, UNPUBLISHED, folder, name);
    if (!published)
        unlinkat(folder, UNPUBLISHED, 0);
    return published;
}

static int by_falling_name(const void *one, const void *other)
{
    return strcmp(*(char *const *)other, *(char *const *)one);
}

char **cache_names(int folder, const char *part)
{
    int own = openat(folder, ".", FOLDER_FLAGS);
    DIR *stream = own < 0 ? NULL : fdopendir(own);
    if (!stream)
        return NULL;
    char **names = NULL;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (*entry->d_name != '.' && strstr(entry->d_name, part))
            arrput(names, checked_strdup(entry->d_name));
    closedir(stream);
    if (names)
        qsort(names, arrlenu(names), sizeof *names, by_falling_name);
    return names;
}

void cache_names_free(char **names)
{
    for (ptrdiff_t i = 0; i < arrlen(names); i++)
        free(names[i]);
    arrfree(names);
}

/* The root may be a folder of the user's own, so only what is named as ours is ever counted or removed. */
static bool is_our_name(const char *name)
{
    size_t length = strlen(name), suffix = strlen(FOLDER_MARK) + BUILD_DIGITS;
    return length > suffix && !memcmp(name + length - suffix, FOLDER_MARK, strlen(FOLDER_MARK)) &&
           strspn(name + length - BUILD_DIGITS, "0123456789abcdef") == BUILD_DIGITS;
}

static int by_latest_use(const void *one, const void *other)
{
    int64_t first = ((const struct cache_listing *)one)->used_nanos,
            second = ((const struct cache_listing *)other)->used_nanos;
    return (first < second) - (first > second);
}

static uint64_t folder_bytes(int folder)
{
    uint64_t size_bytes = 0;
    struct stat status;
    char **files = cache_names(folder, "");
    for (ptrdiff_t i = 0; i < arrlen(files); i++)
        if (!fstatat(folder, files[i], &status, AT_SYMLINK_NOFOLLOW))
            size_bytes += (uint64_t)status.st_size;
    cache_names_free(files);
    return size_bytes;
}

struct cache_listing *cache_list(int root)
{
    struct cache_listing *listing = NULL;
    char **names = cache_names(root, FOLDER_MARK);
    for (ptrdiff_t i = 0; i < arrlen(names); i++) {
        struct stat status;
        int folder = is_our_name(names[i]) ? openat(root, names[i], FOLDER_FLAGS | O_NOFOLLOW) : -1;
        if (folder < 0)
            continue;
        if (!fstat(folder, &status)) {
            int64_t used_nanos = timespec_nanos(status.st_mtim);
            arrput(listing, ((struct cache_listing){checked_strdup(names[i]), folder_bytes(folder), used_nanos}));
        }
        close(folder);
    }
    cache_names_free(names);
    if (listing)
        qsort(listing, arrlenu(listing), sizeof *listing, by_latest_use);
    return listing;
}

void cache_listing_free(struct cache_listing *listing)
{
    for (ptrdiff_t i = 0; i < arrlen(listing); i++)
        free(listing[i].name);
    arrfree(listing);
}

bool cache_folder_remove(int root, const char *name)
{
    int folder = openat(root, name, FOLDER_FLAGS | O_NOFOLLOW);
    if (folder < 0)
        return false;
    char **files = cache_names(folder, "");
    for (ptrdiff_t i = 0; i < arrlen(files); i++)
        unlinkat(folder, files[i], 0);
    cache_names_free(files);
    close(folder);
    return !unlinkat(root, name, AT_REMOVEDIR);
}

void cache_trim(int root, uint64_t max_bytes)
{
    struct cache_listing *listing = cache_list(root);
    uint64_t total_bytes = 0;
    for (ptrdiff_t i = 0; i < arrlen(listing); i++)
        total_bytes += listing[i].size_bytes;
    for (ptrdiff_t i = arrlen(listing); i-- && total_bytes > max_bytes;)
        if (cache_folder_remove(root, listing[i].name))
            total_bytes -= listing[i].size_bytes;
    cache_listing_free(listing);
}
