#include "runtime/link/boot_path.h"

#include "runtime/base/jdk_library.h"
#include "runtime/link/jdk_image.h"
#include "runtime/link/module.h"
#include "runtime/link/registry.h"
#include "runtime/model/safepoint.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A folder or a jar. The list only grows, so readers need no lock. */
struct path_entry {
    const char *module; /* the one that it patches, or NULL if it was appended */
    const char *path;
    void *zip;
    struct path_entry *next;
};

static struct path_entry *entries;
static pthread_mutex_t entries_mutex = PTHREAD_MUTEX_INITIALIZER;

static struct {
    void *(*open)(const char *path, char **message);
    void *(*find)(void *zip, const char *name, int32_t *size_bytes, int32_t *name_length);
    uint8_t (*read)(void *zip, void *entry, void *buffer, char *name);
} zip;

static void load_zip_library(void)
{
    zip.open = jdk_library_function("zip", "ZIP_Open");
    zip.find = jdk_library_function("zip", "ZIP_FindEntry");
    zip.read = jdk_library_function("zip", "ZIP_ReadEntry");
}

static void add_entries(const char *module, const char *paths)
{
    pthread_mutex_lock(&entries_mutex);
    struct path_entry **tail = &entries;
    while (*tail)
        tail = &(*tail)->next;
    char *rest = checked_format("%s", paths);
    for (char *path; (path = strsep(&rest, ":"));) {
        if (!*path)
            continue;
        struct path_entry *entry = checked_calloc(1, sizeof *entry);
        *entry = (struct path_entry){.module = module, .path = path};
        store_release(tail, entry);
        tail = &entry->next;
    }
    pthread_mutex_unlock(&entries_mutex);
}

void boot_path_append(const char *paths) { add_entries(NULL, paths); }

void boot_path_patch(const char *module_and_paths)
{
    int length = (int)strcspn(module_and_paths, "=");
    if (module_and_paths[length])
        add_entries(checked_format("%.*s", length, module_and_paths), module_and_paths + length + 1);
}

static struct boot_class_file file_of_size(size_t size_bytes)
{
    return (struct boot_class_file){checked_realloc(NULL, size_bytes), size_bytes, NULL};
}

static struct boot_class_file kept_if(bool whole, struct boot_class_file file)
{
    if (whole)
        return file;
    free(file.bytes);
    return (struct boot_class_file){0};
}

static struct boot_class_file read_folder(const char *folder, const char *file_name)
{
    AUTO_FREE char *path = checked_format("%s/%s", folder, file_name);
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return (struct boot_class_file){0};
    struct stat status;
    struct boot_class_file file = file_of_size(fstat(fileno(stream), &status) ? 0 : (size_t)status.st_size);
    bool whole = fread(file.bytes, 1, file.size_bytes, stream) == file.size_bytes;
    fclose(stream);
    return kept_if(whole, file);
}

static struct boot_class_file read_entry(struct path_entry *entry, const char *file_name)
{
    if (!load_acquire(&entry->zip)) {
        struct stat status;
        if (stat(entry->path, &status) || !S_ISREG(status.st_mode))
            return read_folder(entry->path, file_name);
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, load_zip_library);
        char *message = NULL;
        store_release(&entry->zip, zip.open(entry->path, &message)); /* libzip shares a jar that is opened twice */
    }
    int32_t size_bytes, name_length;
    void *member = entry->zip ? zip.find(entry->zip, file_name, &size_bytes, &name_length) : NULL;
    if (!member || size_bytes < 0)
        return (struct boot_class_file){0};
    AUTO_FREE char *name = checked_calloc((size_t)name_length + 1, 1);
    struct boot_class_file file = file_of_size((size_t)size_bytes);
    return kept_if(zip.read(entry->zip, member, file.bytes, name), file);
}

struct boot_class_file boot_path_read(struct thread *self, const struct symbol *class_name)
{
    const struct package *package = package_find(boot_loader, class_name->text, package_name_length(class_name));
    const struct symbol *module = !java_base->object ? java_base->name : package ? package->module->name : NULL;
    AUTO_FREE char *file_name = checked_format("%s.class", class_name->text);
    struct boot_class_file file = {0};
    const char *source = NULL;
    thread_enter_safe(self);
    for (struct path_entry *entry = load_acquire(&entries); entry && !file.bytes; entry = load_acquire(&entry->next))
        if (module ? entry->module && !strcmp(entry->module, module->text) : !entry->module) {
            file = read_entry(entry, file_name);
            source = entry->path;
        }
    AUTO_FREE char *location = NULL;
    if (!file.bytes && module) {
        file.bytes = jdk_image_read(module->text, file_name, &file.size_bytes);
        source = location = checked_format("jrt:/%s", module->text);
    }
    thread_leave_safe(self);
    if (file.bytes)
        file.source = symbol_permanent(source);
    return file;
}
