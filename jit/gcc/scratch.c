#include "jit/gcc/scratch.h"

#include "jit/cache/folder.h"
#include "runtime/base/containers.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRATCH_PREFIX "dewar-worker."

static int open_folder(const char *path) { return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW); }

struct scratch_folder scratch_folder_new(void)
{
    /* Until it is locked, another worker's sweep may take it. */
    for (;;) {
        char *path = checked_format("%s/" SCRATCH_PREFIX "XXXXXX", getenv("TMPDIR"));
        if (!mkdtemp(path))
            fatal("%s: %m", path);
        int lock = open_folder(path);
        if (lock < 0 && errno != ENOENT)
            fatal("%s: %m", path);
        flock(lock, LOCK_EX);
        if (lock >= 0 && !access(path, F_OK))
            return (struct scratch_folder){path, lock};
        close(lock);
        free(path);
    }
}

/* Takes only what libgccjit made, so a folder that merely has such a name keeps its contents. */
void scratch_folder_remove(struct scratch_folder folder)
{
    char **names = cache_names(folder.lock, "libgccjit-");
    for (ptrdiff_t i = 0; i < arrlen(names); i++)
        cache_folder_remove(folder.lock, names[i]);
    cache_names_free(names);
    rmdir(folder.path);
    close(folder.lock);
    free(folder.path);
}

void scratch_folders_sweep(void)
{
    int parent = open(getenv("TMPDIR"), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    char **names = cache_names(parent, SCRATCH_PREFIX);
    for (ptrdiff_t i = 0; i < arrlen(names); i++) {
        struct scratch_folder folder = {.path = checked_format("%s/%s", getenv("TMPDIR"), names[i])};
        struct stat status;
        folder.lock = text_after(names[i], SCRATCH_PREFIX) ? open_folder(folder.path) : -1;
        if (!fstat(folder.lock, &status) && status.st_uid == geteuid() && !flock(folder.lock, LOCK_EX | LOCK_NB)) {
            scratch_folder_remove(folder);
        } else {
            close(folder.lock);
            free(folder.path);
        }
    }
    cache_names_free(names);
    close(parent);
}
