#include "runtime/inspect/perf_file.h"

#include "runtime/base/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *published_path;
static bool removed;

/* A live VM keeps its file locked, which also shows across process namespaces. */
static int open_and_lock(int folder, const char *name, int options)
{
    int file = openat(folder, name, options | O_RDWR | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || flock(file, LOCK_EX | LOCK_NB) == 0)
        return file;
    close(file);
    return -1;
}

static void remove_files_of_dead_vms(DIR *folder)
{
    for (struct dirent *entry; (entry = readdir(folder));) {
        char *end;
        long process = strtol(entry->d_name, &end, 10);
        if (*end || process <= 0 || kill((pid_t)process, 0) == 0 || errno != ESRCH)
            continue;
        int file = open_and_lock(dirfd(folder), entry->d_name, 0);
        if (file >= 0) {
            unlinkat(dirfd(folder), entry->d_name, 0);
            close(file);
        }
    }
}

/* NULL unless it is a folder that only this user can write. */
static DIR *open_own_folder(const char *path)
{
    mkdir(path, 0755);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return fdopendir(folder);
    if (folder >= 0)
        close(folder);
    return NULL;
}

/* The mapping holds the lock once the descriptor is closed. */
static void *map_new_file(DIR *folder, const char *name)
{
    int file = open_and_lock(dirfd(folder), name, O_CREAT);
    if (file < 0)
        return NULL;
    void *memory = MAP_FAILED;
    if (ftruncate(file, 0) == 0 && posix_fallocate(file, 0, PERF_FILE_BYTES) == 0)
        memory = mmap(NULL, PERF_FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        unlinkat(dirfd(folder), name, 0);
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

void *perf_file_create(void)
{
    char buffer[4 * KB];
    struct passwd account, *user = NULL;
    getpwuid_r(geteuid(), &account, buffer, sizeof buffer, &user);
    AUTO_FREE char *path = user ? checked_format(OS_TEMPORARY_DIRECTORY "/hsperfdata_%s", user->pw_name)
                                : checked_format(OS_TEMPORARY_DIRECTORY "/hsperfdata_%u", geteuid());
    DIR *folder = open_own_folder(path);
    if (!folder)
        return NULL;
    remove_files_of_dead_vms(folder);
    AUTO_FREE char *name = checked_format("%d", getpid());
    pthread_mutex_lock(&lock);
    void *memory = removed ? NULL : map_new_file(folder, name);
    if (memory)
        published_path = checked_format("%s/%s", path, name);
    pthread_mutex_unlock(&lock);
    closedir(folder);
    return memory;
}

void perf_file_remove(void)
{
    pthread_mutex_lock(&lock);
    store_relaxed(&removed, true);
    if (published_path)
        unlink(published_path);
    pthread_mutex_unlock(&lock);
}

bool perf_file_is_removed(void) { return load_relaxed(&removed); }
