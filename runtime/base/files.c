#include "runtime/base/files.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

bool make_folders(const char *path, mode_t mode)
{
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return true;
    if (errno != ENOENT || !strchr(path, '/'))
        return false;
    AUTO_FREE char *copy = checked_format("%s", path);
    return make_folders(dirname(copy), mode) && (mkdir(path, mode) == 0 || errno == EEXIST);
}
