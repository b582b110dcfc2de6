#include "jit/cache/cache.h"

#include "jit/cache/folder.h"
#include "jit/directives.h"
#include "jit/image.h"
#include "jit/ir/facts.h"
#include "jit/worker_digest.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/model/well_known.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define SHIPPED_PROGRAM "Corpus"

enum { PROGRAM_NAME_LENGTH = 100 };

static char *program_folder;
/* Compiled code holds the offsets of well-known fields, which no fact covers and an update of the JDK may move. */
static uint64_t jdk_layout;
static struct pack *own_packs, *shipped_packs;
/* NULL if there is none. It is opened on first use. */
static char *shipped_path;
static pthread_once_t shipped_once = PTHREAD_ONCE_INIT;
static uint32_t counts[CACHE_EVENT_COUNT];

static uint64_t build_identity(void)
{
    return XXH3_64bits_withSeed(worker_digest, strlen(worker_digest), os_build_id() + cpu_is_v3());
}

static char *folder_name(const char *name) { return checked_format("%s" FOLDER_MARK "%016lx", name, build_identity()); }

static int open_root(bool create)
{
    AUTO_FREE char *path = flags.UsePersistentCache ? cache_root_path(flags.CacheDirectory) : NULL;
    return cache_root_open(path, create);
}

int cache_open_root(void) { return open_root(true); }

bool cache_is_writable(void)
{
    int root = cache_open_root();
    bool writable = root >= 0 && !faccessat(root, ".", W_OK, AT_EACCESS);
    if (root >= 0)
        close(root);
    return writable;
}

static int open_folder(const char *name, bool create)
{
    int root = open_root(create);
    if (root < 0)
        return -1;
    int folder = cache_folder_open(root, name, create);
    if (folder >= 0)
        futimens(folder, NULL);
    close(root);
    return folder;
}

/* The main class, or the jar without its folder. It only groups records: whether one fits is for its facts to say. */
static char *program_name(const char *command)
{
    const char *jar_end = strstr(command, ".jar");
    size_t length = strcspn(command, " ");
    if (*command == '/' && jar_end)
        length = (size_t)(jar_end - command) + strlen(".jar");
    const char *slash = memrchr(command, '/', length), *start = slash ? slash + 1 : command;
    length -= (size_t)(start - command);
    char *name =
        checked_format("%.*s", length < PROGRAM_NAME_LENGTH ? (int)length : PROGRAM_NAME_LENGTH, length ? start : "");
    for (char *at = name; *at; at++)
        *at = isascii(*at) && (isalnum(*at) || (at != name && (*at == '.' || *at == '-'))) ? *at : '_';
    return name;
}

static struct pack *open_packs(int folder, const char *name)
{
    if (folder < 0)
        return NULL;
    struct pack *packs = packs_open(folder, pack_seed(name), &counts[CACHE_DAMAGED]);
    close(folder);
    return packs;
}

void cache_init(const char *command)
{
    /* Code that exits at random must not serve other runs, nor theirs this one. */
    jdk_layout = XXH3_64bits_withSeed(&offsets, sizeof offsets, flags.StressExits);
    AUTO_FREE char *name = program_name(command && *command ? command : program_invocation_short_name);
    /* Code that was compiled without a directive may have inlined what it excludes. */
    AUTO_FREE char *directed =
        directives_exist() ? checked_format("%s-%08x", name, (uint32_t)pack_seed(flags.CompileCommand)) : NULL;
    program_folder = folder_name(directed ? directed : *name ? name : "_");
    AUTO_FREE char *shipped = folder_name(SHIPPED_PROGRAM);
    AUTO_FREE char *path = checked_format("%s/lib/cache/%s", os_java_home(), shipped);
    if (flags.UseShippedCode && !directives_exist() && !access(path, R_OK))
        shipped_path = checked_strdup(path);
    cache_open_packs();
}

void cache_open_packs(void)
{
    own_packs = open_packs(open_folder(program_folder, false), program_folder);
    shipped_once = (pthread_once_t)PTHREAD_ONCE_INIT;
    log_info(LOG_CODECACHE, "Opened %td packs in %s", arrlen(own_packs), program_folder);
}

static void open_shipped_packs(void)
{
    shipped_packs = open_packs(open(shipped_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), basename(shipped_path));
    log_info(LOG_CODECACHE, "Opened %td shipped packs", arrlen(shipped_packs));
}

const char *cache_program_folder(void) { return program_folder; }

bool cache_has_packs(void) { return own_packs || shipped_path; }

bool cache_has_own_packs(void) { return own_packs; }

bool cache_is_too_early_for_shipped(void)
{
    enum { SHORT_RUN_SEARCHES = 400 };
    static uint32_t search_count;
    return load_relaxed(&search_count) < SHORT_RUN_SEARCHES &&
           __atomic_add_fetch(&search_count, 1, __ATOMIC_RELAXED) < SHORT_RUN_SEARCHES;
}

static uint64_t key_of(const struct code *code, uint32_t part, enum record_kind kind)
{
    return record_key(XXH3_64bits_withSeed(&part, sizeof part, code_identity(code) ^ jdk_layout), kind);
}

uint64_t cache_body_key(const struct code *code, uint32_t loop_bci) { return key_of(code, loop_bci, RECORD_BODY); }

uint64_t cache_profile_key(const struct code *code) { return key_of(code, 0, RECORD_PROFILE); }

uint64_t cache_checksum(uint64_t key, const void *bytes, size_t size_bytes)
{
    return record_checksum(pack_seed(program_folder), key, bytes, size_bytes);
}

static void *read_found(const struct cache_search *search)
{
    if (!search->arena)
        return pack_read(search->packs.pack, search->packs.entry);
    void *bytes = meta_alloc(search->arena, search->packs.entry->size_bytes);
    return pack_read_into(search->packs.pack, search->packs.entry, bytes) ? bytes : NULL;
}

bool cache_search_next(struct cache_search *search, struct cache_record *record)
{
    if (!search->started)
        search->packs = (struct pack_search){.packs = own_packs, .key = search->key};
    search->started = true;
    while (pack_search_next(&search->packs)) {
        const struct pack_entry *entry = search->packs.entry;
        *record = (struct cache_record){read_found(search), entry->size_bytes, entry->checksum, search->in_shipped};
        if (record->bytes)
            return true;
        cache_count(CACHE_DAMAGED, 1);
    }
    if (search->in_shipped || search->own_only || !shipped_path)
        return false;
    pthread_once(&shipped_once, open_shipped_packs);
    search->in_shipped = true;
    search->packs = (struct pack_search){.packs = shipped_packs, .key = search->key};
    return cache_search_next(search, record);
}

struct pack *cache_open_latest(void) { return open_packs(open_folder(program_folder, false), program_folder); }

void *cache_read_again(uint64_t key, uint64_t checksum, const struct pack *latest)
{
    const struct pack *const places[] = {own_packs, shipped_packs, latest};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        for (struct pack_search search = {.packs = places[i], .key = key}; pack_search_next(&search);)
            if (search.entry->checksum == checksum)
                return pack_read(search.pack, search.entry);
    return NULL;
}

void cache_write(struct record *records, size_t count)
{
    int root = open_root(true), folder = root < 0 ? -1 : cache_folder_open(root, program_folder, true);
    if (folder >= 0) {
        for (struct record *record = records; record < records + count; record++)
            record->checksum = cache_checksum(record->key, record->bytes, arrlenu(record->bytes));
        packs_add(folder, pack_seed(program_folder), records, count, flags.FinishCompilation,
                  program_bound(flags.MaxCacheSize));
        cache_trim(root, flags.MaxCacheSize);
        close(folder);
    }
    if (root >= 0)
        close(root);
}

int cache_open_note(const char *name, bool create_folder)
{
    int folder = open_folder(program_folder, create_folder);
    if (folder < 0)
        return -1;
    int file = cache_note_open(folder, name);
    close(folder);
    return file;
}

void cache_count(enum cache_event event, int amount) { __atomic_add_fetch(&counts[event], amount, __ATOMIC_RELAXED); }

uint32_t cache_counted(enum cache_event event) { return load_relaxed(&counts[event]); }

void cache_shutdown(void)
{
#define AS_MEANING(name, meaning) meaning,
    static const char *const meanings[] = {CACHE_EVENTS(AS_MEANING)};
#undef AS_MEANING
    struct text_stream stream;
    text_stream_open(&stream);
    for (int event = 0; event < CACHE_EVENT_COUNT; event++) {
        fprintf(stream.file, "%7u %s\n", cache_counted(event), meanings[event]);
        log_info(LOG_CODECACHE, "%u %s", cache_counted(event), meanings[event]);
    }
    AUTO_FREE char *text = text_stream_close(&stream);

    /* Always the same length, so racing writers leave one of their reports, and nothing waits for a lock. */
    int file = cache_open_note(LAST_RUN, false);
    if (file >= 0) {
        dprintf(file, "%s", text);
        close(file);
    }
}
