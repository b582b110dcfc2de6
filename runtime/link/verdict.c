#include "runtime/link/verdict.h"

#include "runtime/base/containers.h"
#include "runtime/base/log.h"
#include "runtime/link/hierarchy.h"
#include "runtime/link/load.h"
#include "runtime/link/saved_class.h"
#include "runtime/link/verify.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A class that needs more is verified in every run. */
enum { MAX_STEPS = 200, MAX_LOADERS = 16 };
enum { VERIFYING_NANOS_PER_BYTE = 2 };

/* The first step is the subject. Its loader keeps the others alive. */
struct verdict {
    size_t count;
    struct step {
        const struct klass *klass;
        uint64_t digest;
    } steps[];
};

/* As it is saved: these follow each other, each aligned, up to one that has no name. */
struct saved_step {
    uint64_t digest;
    uint16_t length;
    char name[];
};

/* The verification that this thread is doing. */
struct hearing {
    const struct klass *subject;
    struct step *steps; /* an stb_ds array */
    const struct loader *loaders[MAX_LOADERS];
    bool overflowed;
};

static __thread struct hearing *hearing;

/* Names and loaders say which classes are the same one, and which share a package. */
static uint64_t loader_number(const struct loader *loader)
{
    for (unsigned number = 0; number < MAX_LOADERS; number++) {
        if (!hearing->loaders[number])
            hearing->loaders[number] = loader;
        if (hearing->loaders[number] == loader)
            return number;
    }
    hearing->overflowed = true;
    return 0;
}

static uint64_t digest_of(const struct klass *klass)
{
    uint64_t digest = 0;
    uint32_t cursor = 0;
    for (const struct klass *interface; (interface = class_next_interface(klass, &cursor));)
        digest += interface->content_hash[0];
    for (; klass; klass = klass->super)
        digest = XXH3_64bits_withSeed(klass->content_hash, sizeof klass->content_hash,
                                      digest + loader_number(klass->loader));
    return digest;
}

static uint64_t add_step(const struct klass *klass)
{
    for (const struct step *step = hearing->steps; step && step < hearing->steps + arrlen(hearing->steps); step++)
        if (step->klass == klass)
            return step->digest;
    struct step step = {klass, digest_of(klass)};
    hearing->overflowed |= arrlen(hearing->steps) == MAX_STEPS || class_is_array(klass);
    arrput(hearing->steps, step);
    return step.digest;
}

struct klass *class_load_for_verifier(struct thread *self, const struct klass *subject, const struct symbol *name)
{
    struct klass *klass = class_load(self, subject->loader, name);
    if (klass && hearing && hearing->subject == subject && !hearing->overflowed)
        add_step(klass);
    return klass;
}

static size_t saved_step_bytes(size_t length)
{
    return align_up(offsetof(struct saved_step, name) + length, _Alignof(struct saved_step));
}

/* False if it does not hold, or with an exception pending. */
static bool recall(struct thread *self, const struct klass *subject, const struct saved_step *step)
{
    for (const struct klass *klass = subject; klass && add_step(klass) == step->digest && !hearing->overflowed;) {
        step = (const struct saved_step *)((const char *)step + saved_step_bytes(step->length));
        if (!step->length)
            return true;
        const struct symbol *name = symbol_acquire(step->name, step->length);
        klass = class_load(self, subject->loader, name);
        symbol_release(name);
    }
    return false;
}

static void keep_verdict(struct klass *klass)
{
    size_t count = arrlenu(hearing->steps);
    struct verdict *verdict = meta_alloc(klass->arena, sizeof *verdict + count * sizeof *verdict->steps);
    verdict->count = count;
    memcpy(verdict->steps, hearing->steps, count * sizeof *verdict->steps);
    store_release(&klass->verdict, low_from(verdict));
}

bool class_verify_or_recall(struct thread *self, struct klass *klass)
{
    if (!class_is_saveable(klass))
        return class_verify(self, klass);
    struct hearing own = {.subject = klass}, *outer = hearing;
    hearing = &own;
    add_step(klass);
    const struct saved_class *saved = saved_class_of(klass);
    bool recalled = saved && saved->verdict &&
                    recall(self, klass, (const struct saved_step *)((const char *)saved + saved->verdict));
    bool verified = recalled || (!self->exception && class_verify(self, klass));
    if (verified && !own.overflowed) {
        keep_verdict(klass);
        if (recalled)
            log_debug(LOG_CODECACHE, "Recalled the verification of %s", klass->name->text);
        else
            class_note_unsaved(klass, (size_t)klass->body_bytes * VERIFYING_NANOS_PER_BYTE);
    }
    arrfree(own.steps);
    hearing = outer;
    return verified;
}

static void append_step(uint8_t **bytes, uint64_t digest, const char *name, uint16_t length)
{
    size_t size_bytes = saved_step_bytes(length);
    struct saved_step *step = memset(arraddnptr(*bytes, size_bytes), 0, size_bytes);
    step->digest = digest;
    step->length = length;
    memcpy(step->name, name, length);
}

bool verdict_export(const struct klass *klass, uint8_t **bytes)
{
    const struct verdict *verdict = low_address(load_acquire(&klass->verdict));
    if (!verdict)
        return false;
    for (const struct step *step = verdict->steps; step < verdict->steps + verdict->count; step++)
        append_step(bytes, step->digest, step->klass->name->text, step->klass->name->length);
    append_step(bytes, 0, "", 0);
    return true;
}
