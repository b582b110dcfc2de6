/* Constants and call sites that java.lang.invoke links for us (JVMS 5.4.3.5, 5.4.3.6).
 * Functions that make an object give a handle in the caller's scope, or NULL with an exception pending. */
#include "gc/barrier.h"
#include "runtime/link/access.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/registry.h"
#include "runtime/link/resolution.h"
#include "runtime/link/sites/site.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/well_known.h"
#include "runtime/thread/attention.h"

#define CLASS_TYPE "Ljava/lang/Class;"
#define MEMBER_NAME_TYPE "Ljava/lang/invoke/MemberName;"

static handle_t checked_handle(struct thread *self, ref_t object)
{
    return self->exception ? NULL : handle_new(self, object);
}

static handle_t upcall(struct thread *self, const char *name, const char *descriptor, const union value *arguments)
{
    return checked_handle(self, call_static(self, classes.MethodHandleNatives, name, descriptor, arguments).ref);
}

static const struct klass *accessible_type(struct thread *self, const struct klass *from, const char *descriptor)
{
    const struct klass *type = class_load_descriptor(self, from->loader, descriptor);
    return type && (class_can_access(from, type) || throw_class_access(self, from, type, NULL)) ? type : NULL;
}

/* A Class for a field descriptor, a MethodType for a method's. */
static handle_t type_object(struct thread *self, const struct klass *from, const struct symbol *descriptor)
{
    const struct klass *type;
    if (descriptor->text[0] != '(') {
        type = class_load_descriptor(self, from->loader, descriptor->text);
        return type ? handle_new(self, type->mirror) : NULL;
    }
    int32_t count = 0;
    for (const char *at = descriptor->text + 1; *at != ')'; at = descriptor_skip(at))
        count++;
    handle_t parameters = checked_handle(self, array_new_of(self, classes.Class, count));
    const char *at = descriptor->text + 1;
    for (int32_t i = 0; parameters && i < count; i++, at = descriptor_skip(at)) {
        type = accessible_type(self, from, at);
        if (!type)
            return NULL;
        array_set_ref(*parameters, i, type->mirror);
    }
    type = parameters ? accessible_type(self, from, at + 1) : NULL;
    if (!type)
        return NULL;
    return upcall(self, "findMethodHandleType", "(" CLASS_TYPE "[" CLASS_TYPE ")Ljava/lang/invoke/MethodType;",
                  ARGUMENTS({.ref = type->mirror}, {.ref = *parameters}));
}

struct name_and_type {
    handle_t name, type;
};

static bool name_and_type_objects(struct thread *self, const struct constant_pool *pool, unsigned index,
                                  struct name_and_type *objects)
{
    objects->type = type_object(self, pool->holder, pool_member_descriptor(pool, index));
    objects->name =
        objects->type ? checked_handle(self, string_intern_symbol(self, pool_member_name(pool, index))) : NULL;
    return objects->name != NULL;
}

/* A missing member is reported before a missing class of its descriptor. Lookup checks access to fields itself. */
static bool link_handle_member(struct thread *self, struct member_request member)
{
    if (member.descriptor->text[0] == '(')
        return link_method(self, &member) != NULL;
    member.from = NULL;
    return link_field(self, &member) != NULL;
}

static handle_t method_handle_object(struct thread *self, struct constant_pool *pool, unsigned index)
{
    struct member_request member;
    struct name_and_type objects;
    unsigned member_index = pool_second(pool, index);
    if (!member_request_for(self, pool, member_index, &member) || !link_handle_member(self, member) ||
        !name_and_type_objects(self, pool, member_index, &objects))
        return NULL;
    return upcall(self, "linkMethodHandleConstant",
                  "(" CLASS_TYPE "I" CLASS_TYPE "Ljava/lang/String;" OBJECT_TYPE ")Ljava/lang/invoke/MethodHandle;",
                  ARGUMENTS({.ref = pool->holder->mirror}, {.i = (int32_t)pool_first(pool, index)},
                            {.ref = member.named->mirror}, {.ref = *objects.name}, {.ref = *objects.type}));
}

/* Any loadable entry, with a primitive boxed. */
static handle_t loadable_object(struct thread *self, struct constant_pool *pool, unsigned index)
{
    enum constant_tag tag = pool->tags[index];
    if (tag == CONSTANT_CLASS) {
        const struct klass *klass = resolve_class(self, pool, index);
        return klass ? handle_new(self, klass->mirror) : NULL;
    }
    if (tag >= CONSTANT_INTEGER && tag <= CONSTANT_DOUBLE) {
        union value value = {tag >= CONSTANT_LONG ? pool_wide(pool, index) : pool->entries[index]};
        return checked_handle(self, box_new(self, "IFJD"[tag - CONSTANT_INTEGER], value));
    }
    uint32_t reference = resolve_constant(self, pool, index);
    return reference ? handle_new(self, class_reference(pool->holder, reference)) : NULL;
}

struct bootstrap {
    handle_t method, arguments;
    struct name_and_type site;
};

static bool resolve_bootstrap(struct thread *self, struct constant_pool *pool, unsigned index,
                              struct bootstrap *bootstrap)
{
    /* Dynamic constants may need each other in a cycle, which ends in StackOverflowError. */
    if (!thread_check_stack(self, NULL))
        return false;
    const uint8_t *specifier = pool->bootstrap_methods[pool_first(pool, index)];
    bootstrap->method = loadable_object(self, pool, read_u16(specifier));
    if (!bootstrap->method || !name_and_type_objects(self, pool, index, &bootstrap->site))
        return false;
    int32_t count = read_u16(specifier + 2);
    bootstrap->arguments = checked_handle(self, count ? array_new(self, classes.object_array, count) : 0);
    for (int32_t i = 0; bootstrap->arguments && i < count; i++) {
        HANDLE_SCOPE(self);
        handle_t argument = loadable_object(self, pool, read_u16(specifier + 4 + 2 * (size_t)i));
        if (!argument)
            return false;
        array_set_ref(*bootstrap->arguments, i, *argument);
    }
    return bootstrap->arguments != NULL;
}

static void wrap_bootstrap_failure(struct thread *self)
{
    if (self->exception && !class_is_subtype(object_class(self->exception), classes.Error))
        throw_wrapping(self, "java/lang/BootstrapMethodError", "bootstrap method initialization exception");
}

#define BOOTSTRAP_TYPES OBJECT_TYPE "I" OBJECT_TYPE OBJECT_TYPE OBJECT_TYPE OBJECT_TYPE
#define BOOTSTRAP_ARGUMENTS(pool, index, bootstrap)                                         \
    {.ref = (pool)->holder->mirror}, {.i = (int32_t)(index)}, {.ref = *(bootstrap).method}, \
        {.ref = *(bootstrap).site.name}, {.ref = *(bootstrap).site.type},                   \
    {                                                                                       \
        .ref = *(bootstrap).arguments                                                       \
    }

static handle_t dynamic_object(struct thread *self, struct constant_pool *pool, unsigned index)
{
    struct bootstrap bootstrap;
    handle_t constant = NULL;
    if (resolve_bootstrap(self, pool, index, &bootstrap))
        constant = upcall(self, "linkDynamicConstant", "(" BOOTSTRAP_TYPES ")" OBJECT_TYPE,
                          ARGUMENTS(BOOTSTRAP_ARGUMENTS(pool, index, bootstrap)));
    wrap_bootstrap_failure(self);
    return constant;
}

static handle_t constant_object(struct thread *self, struct constant_pool *pool, unsigned index)
{
    switch (pool->tags[index]) {
    case CONSTANT_STRING: return checked_handle(self, string_intern_symbol(self, pool_text(pool, index)));
    case CONSTANT_METHOD_TYPE: return type_object(self, pool->holder, pool_text(pool, index));
    case CONSTANT_METHOD_HANDLE: return method_handle_object(self, pool, index);
    default: return dynamic_object(self, pool, index);
    }
}

uint32_t resolve_constant(struct thread *self, struct constant_pool *pool, unsigned index)
{
    uint32_t word = load_acquire(&pool->resolved[index]);
    if (word)
        return resolution_recall(self, pool->holder, word) >> RESOLVED_TAG_BITS;
    HANDLE_SCOPE(self);
    handle_t object = constant_object(self, pool, index);
    uint32_t reference = object ? class_add_reference(self, pool->holder, object) : 0;
    word = reference ? reference << RESOLVED_TAG_BITS | RESOLVED_CONSTANT : 0;
    return resolution_settle(self, pool->holder, &pool->resolved[index], word) >> RESOLVED_TAG_BITS;
}

uint32_t peek_constant(const struct constant_pool *pool, unsigned index)
{
    return resolution_recall(NULL, pool->holder, load_acquire(&pool->resolved[index])) >> RESOLVED_TAG_BITS;
}

static uint32_t invoker_word(const struct klass *holder, struct invoker invoker)
{
    struct invoker *kept = meta_alloc(holder->arena, sizeof *kept);
    *kept = invoker;
    return low_from(kept) | RESOLVED_INVOKER;
}

/* The word for a MemberName and the appendix in its box, or 0. Keeping the MemberName keeps its class loaded. */
static uint32_t member_name_word(struct thread *self, struct klass *holder, handle_t member_name, handle_t appendix_box)
{
    if (!member_name || !class_add_reference(self, holder, member_name))
        return 0;
    handle_t appendix = handle_new(self, *ARRAY_DATA(ref_t, *appendix_box));
    uint32_t reference = *appendix ? class_add_reference(self, holder, appendix) : 0;
    return self->exception ? 0 : invoker_word(holder, (struct invoker){member_name_method(*member_name), reference});
}

static bool target_from_word(uint32_t word, struct call_target *target)
{
    const struct invoker *invoker = low_address(word & ~(uint32_t)RESOLVED_TAG_MASK);
    if (invoker)
        *target = (struct call_target){.method = invoker->method, .appendix = invoker->appendix};
    return invoker != NULL;
}

bool resolve_invoker(struct thread *self, struct constant_pool *pool, unsigned index,
                     const struct member_request *request, struct call_target *target)
{
    uint32_t word = load_acquire(&pool->resolved[index]);
    if (word || !self)
        return target_from_word(resolution_recall(self, pool->holder, word), target);
    if (request->name == SYMBOL("linkToNative"))
        return throw_new(self, EXC_UNSUPPORTED_OPERATION,
                         "Dewar does not implement the foreign linker of jdk.incubator.foreign");
    HANDLE_SCOPE(self);
    struct name_and_type objects;
    handle_t box = checked_handle(self, array_new(self, classes.object_array, 1)), member_name = NULL;
    if (box && name_and_type_objects(self, pool, index, &objects))
        member_name =
            upcall(self, "linkMethod",
                   "(" CLASS_TYPE "I" CLASS_TYPE "Ljava/lang/String;" OBJECT_TYPE "[" OBJECT_TYPE ")" MEMBER_NAME_TYPE,
                   ARGUMENTS({.ref = pool->holder->mirror}, {.i = REF_INVOKE_VIRTUAL}, {.ref = request->named->mirror},
                             {.ref = *objects.name}, {.ref = *objects.type}, {.ref = *box}));
    word = member_name_word(self, pool->holder, member_name, box);
    return target_from_word(resolution_settle(self, pool->holder, &pool->resolved[index], word), target);
}

/* Each invokedynamic instruction is a site of its own, even where several share a pool entry. */
static uint32_t *call_site_word(struct code *code, uint32_t bci, bool create)
{
    struct meta_map *sites = low_address(load_acquire(&code->call_sites));
    uint32_t *word = sites ? meta_map_get(sites, code->bytes + bci) : NULL;
    if (word || !create)
        return word;
    struct meta_arena *arena = code->pool->holder->arena;
    class_lock();
    if (!code->call_sites)
        store_release(&code->call_sites, low_from(meta_alloc(arena, sizeof *sites)));
    sites = low_address(code->call_sites);
    word = meta_map_get(sites, code->bytes + bci);
    if (!word) {
        word = meta_alloc(arena, sizeof *word);
        meta_map_put(sites, arena, code->bytes + bci, word);
    }
    class_unlock();
    return word;
}

/* 0 with an exception pending. */
static uint32_t link_call_site(struct thread *self, struct constant_pool *pool, unsigned index)
{
    HANDLE_SCOPE(self);
    struct invoker invoker;
    if (site_link_directly(self, pool, index, &invoker))
        return invoker_word(pool->holder, invoker);
    struct bootstrap bootstrap;
    handle_t box = self->exception ? NULL : checked_handle(self, array_new(self, classes.object_array, 1));
    handle_t member_name = NULL;
    if (box && resolve_bootstrap(self, pool, index, &bootstrap))
        member_name = upcall(self, "linkCallSite", "(" BOOTSTRAP_TYPES "[" OBJECT_TYPE ")" MEMBER_NAME_TYPE,
                             ARGUMENTS(BOOTSTRAP_ARGUMENTS(pool, index, bootstrap), {.ref = *box}));
    wrap_bootstrap_failure(self);
    return member_name_word(self, pool->holder, member_name, box);
}

bool resolve_call_site(struct thread *self, struct code *code, uint32_t bci, struct call_target *target)
{
    struct constant_pool *pool = code->pool;
    uint32_t *site = call_site_word(code, bci, self != NULL);
    uint32_t word = site ? load_acquire(site) : 0;
    if (word || !self)
        return target_from_word(resolution_recall(self, pool->holder, word), target);
    word = link_call_site(self, pool, read_u16(code->bytes + bci + 1));
    return target_from_word(resolution_settle(self, pool->holder, site, word), target);
}
