/* VerifyHeap: a plain, serial trace that shares no state with the collectors. */
#include "gc/collectors.h"
#include "gc/roots.h"
#include "gc/spaces.h"
#include "runtime/base/containers.h"

#include <limits.h>
#include <sys/mman.h>

struct verifier {
    struct ref_visitor visitor;
    const char *when;
    uint8_t *seen; /* a bit for each word */
    ref_t *unscanned;
    ref_t holder; /* 0 for a root */
};

static _Noreturn void fail(const struct verifier *verifier, const ref_t *slot, const char *fault)
{
    if (!verifier->holder)
        fatal("VerifyHeap %s: the root at %p holds %#x, which %s", verifier->when, (void *)slot, *slot, fault);
    fatal("VerifyHeap %s: offset %td of the %s at %p holds %#x, which %s", verifier->when,
          (const char *)slot - ref_address(verifier->holder), object_class(verifier->holder)->name->text,
          (void *)ref_address(verifier->holder), *slot, fault);
}

static bool is_class(low_t klass)
{
    if (klass < METASPACE_START || klass >= METASPACE_END || klass % _Alignof(struct klass))
        return false;
    const struct klass *candidate = low_address(klass);
    return candidate->kind < KIND_PRIMITIVE && (candidate->kind > KIND_MIRROR || candidate->instance_bytes);
}

static bool starts_an_old_object(ref_t object)
{
    ref_t at = *card_object(ref_address(object));
    while (at < object)
        at = old_next(at);
    return at == object;
}

static void check_slot(struct ref_visitor *visitor, ref_t *slot)
{
    struct verifier *verifier = (struct verifier *)visitor;
    ref_t object = *slot;
    if (!object)
        return;
    bool old = space_holds(&spaces.old, object);
    if (!old && !space_holds(&spaces.survivor, object) && !space_holds(&spaces.spare_survivor, object) &&
        !space_holds(&spaces.eden, object))
        fail(verifier, slot, "is in no space");
    if (!old && verifier->holder && !ref_is_young(verifier->holder) && *card_for(slot) != CARD_DIRTY)
        fail(verifier, slot, "is young, and the card is clean");
    if (isset(verifier->seen, object))
        return;
    const union object_header *header = object_header(object);
    if (!is_class(header->klass) || header->state == LOCK_FORWARDED || (old && !starts_an_old_object(object)))
        fail(verifier, slot, "is not an object");
    verifier->seen[object / CHAR_BIT] |= (uint8_t)(1 << object % CHAR_BIT);
    arrput(verifier->unscanned, object);
}

static void check_run(void *context, ref_t *slots, size_t count)
{
    for (size_t index = 0; index < count; index++)
        check_slot(context, &slots[index]);
}

static void check_old_layout(const char *when)
{
    ref_t top = ref_from((void *)spaces.old.top);
    for (ref_t object = ref_from((void *)HEAP_START), next; object != top; object = next) {
        low_t klass = object_header(object)->klass;
        next = !klass || is_class(klass) ? old_next(object) : object;
        if (next <= object || next > top)
            fatal("VerifyHeap %s: the old generation cannot be walked past %p", when, (void *)ref_address(object));
        for (uintptr_t card = align_up((uintptr_t)ref_address(object), CARD_BYTES); card < (uintptr_t)ref_address(next);
             card += CARD_BYTES)
            if (*card_object((void *)card) != object)
                fatal("VerifyHeap %s: the card at %p does not name its first object", when, (void *)card);
    }
}

void verify_heap(const char *when)
{
    check_old_layout(when);
    size_t seen_bytes = spaces.young_end / CHAR_BIT;
    struct verifier verifier = {.visitor = {check_slot}, .when = when, .seen = table_map(seen_bytes)};
    for (size_t part = roots_split(); part--;)
        roots_visit_part(part, &verifier.visitor, false);
    roots_visit_weak(&verifier.visitor, false);
    while (arrlenu(verifier.unscanned)) {
        ref_t object = verifier.holder = arrpop(verifier.unscanned);
        const struct klass *klass = object_class(object);
        if (klass->kind == KIND_REFERENCE)
            check_slot(&verifier.visitor, referent_slot(object));
        object_each_run(object, klass, check_run, &verifier);
    }
    arrfree(verifier.unscanned);
    munmap(verifier.seen, seen_bytes);
}
