#include "runtime/base/files.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool make_folders(const char *path, mode_t mode)
{
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return true;
    if (errno != ENOENT || !strchr(path, '/'))
        return false;
    AUTO_FREE char *copy = checked_strdup(path);
    return make_folders(dirname(copy), mode) && (mkdir(path, mode) == 0 || errno == EEXIST);
}

uint8_t *file_read(const char *path, size_t *size_bytes)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return NULL;
    struct stat status;
    size_t file_bytes = fstat(fileno(stream), &status) ? 0 : (size_t)status.st_size;
    uint8_t *bytes = checked_realloc(NULL, file_bytes);
    *size_bytes = fread(bytes, 1, file_bytes, stream);
    fclose(stream);
    if (*size_bytes == file_bytes)
        return bytes;
    free(bytes);
    return NULL;
}
