#include "runtime/jdk/edited_methods.h"

#include "interp/interp.h"
#include "jit/jit.h"
#include "runtime/base/containers.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/safepoint.h"
#include "runtime/model/well_known.h"

/* A dynamic constant or call site always counts as changed, since its bootstrap method may have. */
static bool same_constant(const struct constant_pool *one, const struct constant_pool *other, unsigned index)
{
    if (index >= other->count || one->tags[index] != other->tags[index] || one->entries[index] != other->entries[index])
        return false;
    switch (one->tags[index]) {
    case CONSTANT_UTF8 ... CONSTANT_FLOAT: return true;
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE: return pool_wide(one, index) == pool_wide(other, index);
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE: return pool_text(one, index) == pool_text(other, index);
    case CONSTANT_FIELDREF ... CONSTANT_NAME_AND_TYPE:
        return same_constant(one, other, pool_first(one, index)) && same_constant(one, other, pool_second(one, index));
    default: return false;
    }
}

bool code_differs(const struct code *current, const struct code *version)
{
    if (!current || !version)
        return current != version;
    size_t size_bytes = (size_t)(code_attributes(current) - current->bytes);
    if (current->length != version->length || current->handler_count != version->handler_count ||
        memcmp(current->bytes, version->bytes, size_bytes) != 0)
        return true;
    for (uint32_t bci = 0; bci < current->length; bci += bytecode_length(current->bytes, bci))
        if (opcode_has(current->bytes[bci], BC_POOL) &&
            !same_constant(current->pool, version->pool, bytecode_pool_index(current->bytes, bci)))
            return true;
    return false;
}

/* An stb_ds map. */
struct address_set {
    const void *key;
};

/* Guards these two. Its holder never polls. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_searched;
static struct address_set *awaited_names; /* of the classes that a search would have entered, had they been loaded */

struct search {
    const struct package *package;
    struct address_set *seen;
};

static bool reaches_edit(struct search *search, const struct method *method);

static bool implementation_reaches_edit(struct search *search, const struct method *abstract)
{
    for (const struct klass *klass = classes_first(); klass; klass = klass->next_loaded)
        if (klass->package == search->package && class_is_subtype(klass, abstract->holder) &&
            reaches_edit(search, class_declared_method(klass, abstract->name, abstract->descriptor)))
            return true;
    return false;
}

static const struct method *loaded_callee(const struct code *code, uint32_t bci)
{
    if (!opcode_has(code->bytes[bci], BC_INVOKES) || code->bytes[bci] == OP_INVOKEDYNAMIC)
        return NULL;
    unsigned index = bytecode_pool_index(code->bytes, bci);
    const struct symbol *class_name = pool_text(code->pool, pool_first(code->pool, index));
    const struct klass *klass = class_find_loaded(boot_loader, class_name);
    if (!klass)
        hmputs(awaited_names, (struct address_set){class_name});
    /* An intrinsic leaves throwing to the bytecode. */
    if (!klass || class_is_subtype(klass, classes.Throwable))
        return NULL;
    return class_find_method(klass, pool_member_name(code->pool, index), pool_member_descriptor(code->pool, index));
}

static bool reaches_edit(struct search *search, const struct method *method)
{
    if (!method || hmgeti(search->seen, method) >= 0)
        return false;
    if (method->edited)
        return true;
    if (method->holder->package != search->package)
        return false;
    hmputs(search->seen, (struct address_set){method});
    if (method->access & ACC_ABSTRACT)
        return !class_is_interface(method->holder) && implementation_reaches_edit(search, method);
    const struct code *code = method->code;
    for (uint32_t bci = 0; code && bci < code->length; bci += bytecode_length(code->bytes, bci))
        if (reaches_edit(search, loaded_callee(code, bci)))
            return true;
    return false;
}

/* An stb_ds array. */
static struct method **intrinsics_that_hide_edits(void)
{
    struct method **found = NULL;
    pthread_mutex_lock(&lock);
    has_searched = true;
    for (const struct klass *klass = classes_first(); klass; klass = klass->next_loaded) {
        for (unsigned i = 0; klass->loader == boot_loader && i < klass->method_count; i++) {
            struct search search = {.package = klass->package};
            if (intrinsic_is_optional(klass->methods[i].intrinsic) && reaches_edit(&search, &klass->methods[i]))
                arrput(found, &klass->methods[i]);
            hmfree(search.seen);
        }
    }
    pthread_mutex_unlock(&lock);
    return found;
}

/* The world is stopped. Another thread may have dropped some since they were found. Frees the array. */
static void drop_intrinsics(struct thread *self, struct method **methods)
{
    for (ptrdiff_t i = 0; i < arrlen(methods); i++) {
        struct method *method = methods[i];
        if (!method->intrinsic)
            continue;
        method->intrinsic = INTRINSIC_NONE;
        method->traits |= METHOD_LOST_INTRINSIC;
        method->entry = method_base_entry(method);
        /* To both tiers this is a redefinition of the class. */
        method->holder->redefinitions++;
        jit_class_redefined(self, method->holder);
    }
    arrfree(methods);
}

void edited_methods_drop_intrinsics(struct thread *self) { drop_intrinsics(self, intrinsics_that_hide_edits()); }

static bool extends_search(const struct klass *klass)
{
    pthread_mutex_lock(&lock);
    bool extends = has_searched && hmgeti(awaited_names, klass->name) >= 0;
    for (unsigned i = 0; has_searched && i < klass->method_count; i++)
        extends |= intrinsic_is_optional(klass->methods[i].intrinsic);
    pthread_mutex_unlock(&lock);
    return extends;
}

void edited_methods_class_defined(struct thread *self, struct klass *klass, bool transformed)
{
    if (klass->loader != boot_loader || !(transformed || extends_search(klass)))
        return;
    for (unsigned i = 0; transformed && i < klass->method_count; i++)
        klass->methods[i].edited = true;
    struct method **methods = intrinsics_that_hide_edits();
    if (!methods)
        return;
    world_stop(self);
    drop_intrinsics(self, methods);
    interp_classes_redefined();
    world_resume(self);
}
