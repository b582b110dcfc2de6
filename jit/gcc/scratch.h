/* jit/gcc/scratch.h: folders in $TMPDIR for libgccjit's files, which it cannot remove if it is killed.
 * A folder is locked for as long as a process that uses it lives. So one that is not locked was left by a worker that
 * was killed, and any other worker may remove it. */
#pragma once

struct scratch_folder {
    char *path;
    int lock;
};

struct scratch_folder scratch_folder_new(void);
void scratch_folder_remove(struct scratch_folder folder);

/* Removes this user's abandoned ones. */
void scratch_folders_sweep(void);
