#include "runtime/boot/snapshot_file.h"

#include "gc/heap.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/boot/shutdown.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* The linker defines these round the section. */
extern char saved_start[] __asm__("__start_dewar_saved"), saved_end[] __asm__("__stop_dewar_saved");

static const char *const stage_names[] = {
    [SNAPSHOT_CORE] = "core", [SNAPSHOT_BARE] = "bare", [SNAPSHOT_MODULES] = "modules"};

enum snapshot_stage snapshot_stage_to_save(void)
{
    if (!flags.SaveSnapshot)
        return SNAPSHOT_NONE;
    for (enum snapshot_stage stage = SNAPSHOT_CORE; stage <= SNAPSHOT_MODULES; stage++)
        if (text_equals(flags.SaveSnapshot, stage_names[stage]))
            return stage;
    vm_fail_to_start("SaveSnapshot must be core, bare or modules");
}

/* The interpreter's code counts only when there is a compiler, so each mode has its own files. */
static char *snapshot_path(enum snapshot_stage stage)
{
    return checked_format("%s/lib/server/%s-%s.snapshot", os_java_home(), stage_names[stage],
                          flags.UseCompiler ? "mixed" : "interpreted");
}

static size_t heap_offset(const struct snapshot_header *header)
{
    return align_up(sizeof *header + header->fact_count * sizeof(uint32_t) + header->globals_bytes +
                        header->table_bytes,
                    PAGE_BYTES);
}

static size_t metaspace_offset(const struct snapshot_header *header)
{
    return heap_offset(header) + align_up(header->heap_bytes, PAGE_BYTES);
}

static bool write_at(FILE *file, size_t offset, const void *bytes, size_t size_bytes)
{
    return !fseek(file, (long)offset, SEEK_SET) && fwrite(bytes, 1, size_bytes, file) == size_bytes;
}

static bool append(FILE *file, const void *bytes, size_t size_bytes)
{
    return write_at(file, (size_t)ftell(file), bytes, size_bytes);
}

bool snapshot_write(enum snapshot_stage stage, struct snapshot_facts facts)
{
    struct heap_image heap = heap_image_describe();
    struct snapshot_header header = {.build_id = os_build_id(),
                                     .fact_count = facts.count,
                                     .globals_bytes = (size_t)(saved_end - saved_start),
                                     .table_bytes = heap.table_bytes,
                                     .heap_bytes = heap.object_bytes,
                                     .metaspace_bytes = align_up(metaspace_top() - METASPACE_START, PAGE_BYTES)};
    AUTO_FREE char *path = snapshot_path(stage);
    AUTO_FREE char *draft = checked_format("%s.%d", path, getpid());
    FILE *file = fopen(draft, "wbe");
    if (!file)
        return false;
    bool whole = append(file, &header, sizeof header) &&
                 append(file, facts.hashes, facts.count * sizeof *facts.hashes) &&
                 append(file, saved_start, header.globals_bytes) && append(file, heap.table, heap.table_bytes) &&
                 write_at(file, heap_offset(&header), (void *)HEAP_START, header.heap_bytes) &&
                 write_at(file, metaspace_offset(&header), (void *)METASPACE_START, header.metaspace_bytes);
    whole = !fclose(file) && whole && !rename(draft, path);
    if (!whole)
        unlink(draft);
    return whole;
}

static void map_part(int file, uintptr_t start, size_t size_bytes, size_t offset)
{
    if (mmap((void *)start, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, (off_t)offset) ==
        MAP_FAILED)
        vm_fail_to_start("Could not map the start-up snapshot: %m");
}

static bool map_if_it_fits(int file, enum snapshot_stage stage)
{
    struct snapshot_header header;
    struct stat status;
    if (read(file, &header, sizeof header) != sizeof header || header.build_id != os_build_id() ||
        fstat(file, &status) || (size_t)status.st_size != metaspace_offset(&header) + header.metaspace_bytes)
        return false;
    char *front = mmap(NULL, heap_offset(&header), PROT_READ, MAP_PRIVATE, file, 0);
    if (front == MAP_FAILED)
        return false;
    struct snapshot_facts facts = {(uint32_t *)(front + sizeof header), header.fact_count};
    bool fits = snapshot_fits(stage, &header, facts);
    if (fits) {
        const char *globals = (const char *)(facts.hashes + facts.count);
        memcpy(saved_start, globals, header.globals_bytes);
        map_part(file, HEAP_START, header.heap_bytes, heap_offset(&header));
        map_part(file, METASPACE_START, header.metaspace_bytes, metaspace_offset(&header));
        heap_image_adopt((struct heap_image){header.heap_bytes, globals + header.globals_bytes, header.table_bytes});
    }
    munmap(front, heap_offset(&header));
    return fits;
}

enum snapshot_stage snapshot_map(void)
{
    for (enum snapshot_stage stage = SNAPSHOT_MODULES; stage; stage--) {
        if (!snapshot_is_wanted(stage))
            continue;
        AUTO_FREE char *path = snapshot_path(stage);
        int file = open(path, O_RDONLY | O_CLOEXEC);
        if (file < 0)
            continue;
        bool mapped = map_if_it_fits(file, stage);
        close(file);
        log_info(LOG_CDS, "%s %s", mapped ? "Mapped" : "This launch cannot use", path);
        if (mapped)
            return stage;
    }
    return SNAPSHOT_NONE;
}
