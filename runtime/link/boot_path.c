#include "runtime/link/boot_path.h"

#include "runtime/base/files.h"
#include "runtime/base/jar.h"
#include "runtime/link/jdk_image.h"
#include "runtime/link/module.h"
#include "runtime/link/registry.h"
#include "runtime/model/safepoint.h"

#include <sys/stat.h>

/* A folder or a jar. The list only grows, so readers need no lock. */
struct path_entry {
    const char *module; /* the one that it patches, or NULL if it was appended */
    const char *path;
    struct jar *jar; /* once it is open */
    bool is_unreadable;
    struct path_entry *next;
};

static struct path_entry *entries;
static pthread_mutex_t entries_mutex = PTHREAD_MUTEX_INITIALIZER;

static void add_entries(const char *module, const char *paths)
{
    pthread_mutex_lock(&entries_mutex);
    struct path_entry **tail = &entries;
    while (*tail)
        tail = &(*tail)->next;
    char *rest = checked_strdup(paths);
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

static uint8_t *read_in_folder(const char *folder, const char *file_name, size_t *size_bytes)
{
    AUTO_FREE char *path = checked_format("%s/%s", folder, file_name);
    return file_read(path, size_bytes);
}

static uint8_t *read_in_entry(struct path_entry *entry, const char *file_name, size_t *size_bytes)
{
    struct jar *jar = load_acquire(&entry->jar);
    if (!jar && !load_relaxed(&entry->is_unreadable)) {
        struct stat status;
        if (stat(entry->path, &status) || !S_ISREG(status.st_mode))
            return read_in_folder(entry->path, file_name, size_bytes);
        jar = jar_open(entry->path);
        store_release(&entry->jar, jar);
        store_relaxed(&entry->is_unreadable, !jar);
    }
    return jar ? jar_read(jar, entry->path, file_name, size_bytes) : NULL;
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
            file.bytes = read_in_entry(entry, file_name, &file.size_bytes);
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
