/* The facts that can break within a run, each beside the trigger that notices. */
#include "jit/ir/questions.h"

#include "runtime/base/containers.h"
#include "runtime/model/well_known.h"

struct watched {
    const struct facts *facts;
    const struct binding *bindings;
    uint64_t groups;
};

struct watcher {
    void *body;
    const struct fact *fact;
};

static struct {
    void *key;
    struct watched value;
} * bodies;

/* By the class whose subclasses matter. Call sites move, so theirs are all under CallSite, with ASK_SITE_TARGET. */
static struct {
    const struct klass *key;
    struct watcher *value;
} * watchers;

static const struct klass *watch_key(const struct fact *fact, const struct binding *bindings)
{
    if (fact->question == ASK_ONLY_TARGET)
        return value_pointer(bindings[fact->subject].value);
    return fact->question == ASK_SITE_TARGET ? classes.CallSite : NULL;
}

bool fact_is_needed_again(const struct fact *fact, const struct binding *bindings, uint64_t unsettled)
{
    return fact->question == ASK_ROOT || fact->groups & unsettled ||
           (fact->result != BINDING_NONE && !bindings[fact->result].bound) || watch_key(fact, bindings);
}

void facts_watch(const struct facts *facts, const struct binding *bindings, uint64_t groups, void *body)
{
    uint64_t earlier = hmget(bodies, body).groups;
    hmput(bodies, body, ((struct watched){facts, bindings, groups | earlier}));
    for (const struct fact *fact = facts->facts; fact < facts->facts + facts->fact_count; fact++) {
        const struct klass *key = fact->groups & groups && !(fact->groups & earlier) ? watch_key(fact, bindings) : NULL;
        if (!key)
            continue;
        struct watcher *list = hmget(watchers, key);
        arrput(list, ((struct watcher){body, fact}));
        hmput(watchers, key, list);
    }
}

static void remove_watcher(const struct klass *key, const void *body)
{
    struct watcher *list = hmget(watchers, key);
    for (ptrdiff_t index = arrlen(list) - 1; index >= 0; index--)
        if (list[index].body == body)
            arrdelswap(list, index);
    if (!arrlen(list)) {
        arrfree(list);
        (void)hmdel(watchers, key);
    }
}

void facts_unwatch(void *body)
{
    struct watched watched = hmget(bodies, body);
    if (!watched.facts)
        return;
    for (uint32_t index = 0; index < watched.facts->fact_count; index++) {
        const struct fact *fact = &watched.facts->facts[index];
        const struct klass *key = fact->groups & watched.groups ? watch_key(fact, watched.bindings) : NULL;
        if (key)
            remove_watcher(key, body);
    }
    (void)hmdel(bodies, body);
}

/* Frees the list, which may name a body twice. */
static void report(void **victims, fact_broken broken, const char *why)
{
    for (ptrdiff_t index = 0; index < arrlen(victims); index++) {
        if (hmgeti(bodies, victims[index]) >= 0) {
            facts_unwatch(victims[index]);
            broken(victims[index], why);
        }
    }
    arrfree(victims);
}

void facts_class_linked(struct klass *klass, fact_broken broken)
{
    void **victims = NULL;
    for (const struct klass *super = klass; super && watchers; super = super->super) {
        const struct watcher *list = hmget(watchers, super);
        for (ptrdiff_t index = 0; index < arrlen(list); index++)
            if (list[index].fact->question == ASK_ONLY_TARGET &&
                !fact_still_holds(list[index].fact, hmget(bodies, list[index].body).bindings))
                arrput(victims, list[index].body);
    }
    report(victims, broken, "a new class overrides a method");
}

/* How often a new target has broken a body of each root. Roots that collide only give up sooner. */
static uint8_t retargetings[1 << 14];
enum { MAX_RETARGETINGS = 6 };

static uint8_t *retargetings_of(const struct code *root)
{
    return &retargetings[code_identity(root) % sizeof retargetings];
}

bool facts_call_sites_are_steady(const struct code *root)
{
    return load_relaxed(retargetings_of(root)) < MAX_RETARGETINGS;
}

void facts_call_site_changed(ref_t call_site, fact_broken broken)
{
    void **victims = NULL;
    const struct klass *key = classes.CallSite;
    const struct watcher *list = hmget(watchers, key);
    for (ptrdiff_t index = 0; index < arrlen(list); index++) {
        const struct fact *fact = list[index].fact;
        const struct binding *bindings = hmget(bodies, list[index].body).bindings;
        if (fact->question == ASK_SITE_TARGET && bindings[fact->subject].value.ref == call_site &&
            !fact_still_holds(fact, bindings))
            arrput(victims, list[index].body);
    }
    for (ptrdiff_t index = 0; index < arrlen(victims); index++) {
        uint8_t *count = retargetings_of(value_pointer(hmget(bodies, victims[index]).bindings[BINDING_ROOT].value));
        store_relaxed(count, (uint8_t)(*count + (*count < MAX_RETARGETINGS)));
    }
    report(victims, broken, "a call site has a new target");
}

const struct klass *binding_class(unsigned kind, const struct binding *binding)
{
    const void *pointer = value_pointer(binding->value);
    if (!binding->bound || kind == BINDING_OBJECT || kind == BINDING_NUMBER)
        return NULL;
    if (kind == BINDING_CLASS)
        return pointer;
    return (kind == BINDING_CODE ? ((const struct code *)pointer)->method : (const struct method *)pointer)->holder;
}

typedef bool (*binding_test)(unsigned kind, const struct binding *binding, const struct klass *subject);

static void **bodies_using(binding_test matches, const struct klass *subject)
{
    void **victims = NULL;
    for (ptrdiff_t body = 0; body < hmlen(bodies); body++) {
        struct watched watched = bodies[body].value;
        for (uint32_t index = 0; index < watched.facts->binding_count; index++) {
            if (watched.bindings[index].bound &&
                matches(watched.facts->binding_kinds[index], &watched.bindings[index], subject)) {
                arrput(victims, bodies[body].key);
                break;
            }
        }
    }
    return victims;
}

/* An intrinsic has no binding of its code. Nor has Object's constructor, which is left out while it is empty. */
static bool is_code_of(unsigned kind, const struct binding *binding, const struct klass *subject)
{
    if (binding_class(kind, binding) != subject)
        return false;
    if (kind != BINDING_METHOD)
        return kind == BINDING_CODE;
    const struct method *method = value_pointer(binding->value);
    return method->traits & METHOD_LOST_INTRINSIC ||
           (subject == classes.Object && method->name == SYMBOL("<init>") && !method_is_object_constructor(method));
}

void facts_class_redefined(struct klass *klass, fact_broken broken)
{
    report(bodies_using(is_code_of, klass), broken, "a class was redefined");
}

static bool is_dying(unsigned kind, const struct binding *binding, UNUSED const struct klass *subject)
{
    const struct klass *klass = binding_class(kind, binding);
    return klass && !klass->mirror;
}

void facts_classes_unloading(fact_broken broken)
{
    class_labels_sweep();
    report(bodies_using(is_dying, NULL), broken, "a class was unloaded");
}
