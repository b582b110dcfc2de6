/* Whether a launch would boot to the state that a snapshot holds, but for what snapshot_resume() redoes. */
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/text.h"
#include "runtime/boot/assertions.h"
#include "runtime/boot/options.h"
#include "runtime/boot/properties.h"
#include "runtime/boot/snapshot_file.h"

#include <xxhash.h>

/* Properties whose every trace in a snapshot is renewed, or that only later phases read. */
static const char renewed_properties[] =
    "java.home java.class.path java.library.path sun.boot.library.path java.io.tmpdir user.dir user.home user.name "
    "user.language user.country user.region user.script user.variant user.extensions file.encoding sun.jnu.encoding "
    "sun.stdout.encoding sun.stderr.encoding sun.nio.MaxDirectMemorySize sun.nio.PageAlignDirectMemory "
    "jdk.serialFilter jdk.serialFilterFactory http.proxyHost http.proxyPort http.nonProxyHosts https.proxyHost "
    "https.proxyPort java.security.manager java.system.class.loader";

uint32_t snapshot_fact_hash(enum snapshot_fact kind, const char *text, size_t length)
{
    return XXH32(text, length, kind);
}

int snapshot_fact_compare(const void *one, const void *other)
{
    uint32_t first = *(const uint32_t *)one, second = *(const uint32_t *)other;
    return (first > second) - (first < second);
}

static bool holds(struct snapshot_facts facts, enum snapshot_fact kind, const char *text, size_t length)
{
    uint32_t hash = snapshot_fact_hash(kind, text, length);
    return bsearch(&hash, facts.hashes, facts.count, sizeof hash, snapshot_fact_compare) != NULL;
}

/* A Java agent starts after the VM has booted, and must see each class that loads from then on. Any other must see
 * all. */
static bool suits_agents(enum snapshot_stage stage)
{
    for (ptrdiff_t i = 0; i < arrlen(options.agents); i++)
        if (!text_equals(options.agents[i].library, "instrument"))
            return false;
    return (stage == SNAPSHOT_BARE) == (arrlen(options.agents) > 0);
}

bool snapshot_is_wanted(enum snapshot_stage stage)
{
    /* The class log must see every class load; the rest change which classes load, or how. */
    return flags.UseSnapshot && !flags.SaveSnapshot && !flags.StressGC && !flags.BytecodeVerificationLocal &&
           flags.CompactStrings && suits_agents(stage) && !arrlen(options.module_patches) &&
           !assertions_default(true) && !log_enabled(LOG_CLASS_LOAD, LEVEL_INFO) &&
           !log_enabled(LOG_CLASS_INIT, LEVEL_INFO);
}

/* Whether the modules to add are there already. */
static bool adds_nothing(struct snapshot_facts facts, const char *modules, bool *adds_default)
{
    for (size_t length; *modules; modules += length + (modules[length] == ',')) {
        length = strcspn(modules, ",");
        if (length == strlen("ALL-DEFAULT") && text_after(modules, "ALL-DEFAULT"))
            *adds_default = true;
        else if (!holds(facts, FACT_MODULE, modules, length))
            return false;
    }
    return true;
}

static bool resolves_default_layer(struct snapshot_facts facts)
{
    bool adds_default = false;
    for (ptrdiff_t i = 0; i < arrlen(properties); i++) {
        const char *option = text_after(properties[i].name, "jdk.module.");
        if (!option || text_equals(option, "main") || text_after(option, "addreads.") ||
            text_after(option, "addexports.") || text_after(option, "addopens."))
            continue;
        if (!text_after(option, "addmods.") || !adds_nothing(facts, properties[i].value, &adds_default))
            return false;
    }
    const char *main_module = property_get("jdk.module.main");
    return !main_module || (adds_default && holds(facts, FACT_MODULE, main_module, strlen(main_module)));
}

bool snapshot_fits(enum snapshot_stage stage, const struct snapshot_header *header, struct snapshot_facts facts)
{
    /* A tight limit is better spent on the classes that the program does use. */
    enum { LEAST_ROOM_FACTOR = 8 };
    if (flags.MaxHeapSize < LEAST_ROOM_FACTOR * header->heap_bytes ||
        flags.MaxMetaspaceSize < LEAST_ROOM_FACTOR * header->metaspace_bytes)
        return false;
    for (ptrdiff_t i = 0; i < arrlen(assertion_directives); i++)
        if (assertion_directives[i].enabled &&
            holds(facts, FACT_SCOPE, assertion_directives[i].name, strlen(assertion_directives[i].name)))
            return false;
    for (ptrdiff_t i = 0; i < arrlen(properties); i++) {
        const char *name = properties[i].name;
        if (!text_after(name, "jdk.module.") && holds(facts, FACT_LITERAL, name, strlen(name)) &&
            !words_include(renewed_properties, name))
            return false;
    }
    return stage == SNAPSHOT_CORE || (resolves_default_layer(facts) && !options.boot_path_suffix);
}
