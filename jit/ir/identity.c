/* Names for classes and code that are the same in every run. */
#include "jit/ir/questions.h"

#include "runtime/base/containers.h"
#include "runtime/link/load.h"

#include <pthread.h>

/* What klass->compilation points at. It is made before any redefinition matters; its digests never change. */
struct class_digest {
    uint64_t content, identity;
    uint32_t rank, last_rank; /* among the classes of this identity; these change, under the lock of the labels */
};

static uint64_t digest_add_symbol(uint64_t digest, const struct symbol *symbol)
{
    return XXH3_64bits_withSeed(symbol->text, symbol->length, digest);
}

/* Its name holds a serial number. */
static bool is_generated(const struct klass *klass)
{
    return klass->hidden || klass->magic_accessor ||
           (klass->super && strcmp(klass->super->name->text, "java/lang/reflect/Proxy") == 0);
}

/* What a generator puts in a name to make it unique: a time, a hash or a random number. */
struct stamp {
    const char *text;
    size_t length; /* 0 if there is none */
};

static struct stamp stamp_of(const struct klass *klass)
{
    enum { SHORTEST_STAMP = 6 };
    if (is_generated(klass))
        return (struct stamp){0};
    for (const char *at = klass->name->text; (at = strpbrk(at, "0123456789"));) {
        while (at > klass->name->text && at[-1] >= 'a' && at[-1] <= 'f')
            at--;
        size_t length = strspn(at, "0123456789abcdef");
        if (length >= SHORTEST_STAMP)
            return (struct stamp){at, length};
        at += length;
    }
    return (struct stamp){0};
}

/* Whatever the stamp's text, facts are asked again. But they point into descriptors, so its length still counts. */
static uint64_t digest_add_unstamped(uint64_t digest, const struct symbol *symbol, struct stamp stamp)
{
    const char *at = symbol->text, *end = at + symbol->length;
    for (const char *found; stamp.length && (found = memmem(at, (size_t)(end - at), stamp.text, stamp.length));) {
        digest = digest_add(XXH3_64bits_withSeed(at, (size_t)(found - at), digest), stamp.length);
        at = found + stamp.length;
    }
    return XXH3_64bits_withSeed(at, (size_t)(end - at), digest);
}

static uint64_t digest_of_pool(const struct constant_pool *pool)
{
    const struct klass *holder = pool->holder;
    uint32_t own_name =
        is_generated(holder) && holder->this_index < pool->count ? pool->entries[holder->this_index] : 0;
    struct stamp stamp = stamp_of(holder);
    uint64_t digest = XXH3_64bits(pool->tags, pool->count);
    for (uint32_t index = 1; index < pool->count; index++) {
        if (pool->tags[index] != CONSTANT_UTF8)
            digest = digest_add(digest, pool->entries[index]);
        else if (index != own_name)
            digest = digest_add_unstamped(digest, pool_utf8(pool, index), stamp);
    }
    return digest;
}

static struct class_digest compute_digest(struct klass *klass)
{
    if (class_is_array(klass))
        return (struct class_digest){.identity = digest_add(class_identity(klass->element), '[')};
    if (class_is_primitive(klass))
        return (struct class_digest){.identity = digest_add_symbol(0, klass->name)};
    uint64_t content = is_generated(klass) || stamp_of(klass).length
                           ? XXH3_64bits_withSeed(klass->body, klass->body_bytes, digest_of_pool(klass->pool))
                           : klass->content_hash[0];
    /* Agents redefine Object, and cannot give it fields. */
    uint64_t identity = klass->super ? digest_add(content, class_identity(klass->super)) : 1;
    return (struct class_digest){.content = content, .identity = digest_add(identity, klass->instance_bytes)};
}

static struct class_digest *digest_of_class(struct klass *klass)
{
    struct class_digest *digest = low_address(load_acquire(&klass->compilation));
    if (!digest) {
        digest = meta_alloc(klass->arena, sizeof *digest);
        *digest = compute_digest(klass);
        if (!compare_and_swap(&klass->compilation, 0, low_from(digest)))
            digest = low_address(load_acquire(&klass->compilation));
    }
    return digest;
}

uint64_t class_identity(struct klass *klass) { return digest_of_class(klass)->identity; }

uint64_t code_identity(const struct code *code)
{
    const struct method *method = code->method;
    struct klass *holder = method->holder;
    /* Until it is redefined, a class's digest covers all its methods. */
    if (!holder->redefinitions)
        return digest_add(digest_of_class(holder)->content, (uint64_t)(method - holder->methods));
    uint64_t digest = digest_of_pool(code->pool);
    digest = digest_add_symbol(digest_add_symbol(digest, method->name), method->descriptor);
    digest = digest_add(digest, (uint64_t)method->access << 32 | (uint64_t)code->max_locals << 16 | code->max_stack);
    return XXH3_64bits_withSeed(code->bytes, (size_t)(code_attributes(code) - code->bytes), digest);
}

/* A label is the identity plus the lowest rank that no older class of that identity has. A class keeps its label while
 * it lives, since a body that is being compiled names it so. The index is brought up to date on use. */
static pthread_mutex_t label_lock = PTHREAD_MUTEX_INITIALIZER;
static struct klass *newest_labelled;
static struct {
    uint64_t key;
    struct klass *value;
} * labels;

/* The class of rank 0 knows the last rank given, so a label costs the same however many loaders define its class. */
static uint64_t assign_label_locked(struct klass *klass)
{
    struct class_digest *digest = digest_of_class(klass);
    if (hmget(labels, digest->identity + digest->rank) == klass)
        return digest->identity + digest->rank;
    struct klass *first = hmget(labels, digest->identity);
    uint32_t rank = 0;
    while (hmget(labels, digest->identity + rank))
        rank = ++digest_of_class(first)->last_rank;
    /* Even a store that changes nothing would copy a page of the snapshot. */
    if (digest->rank != rank || digest->last_rank) {
        digest->rank = rank;
        digest->last_rank = 0;
    }
    hmput(labels, digest->identity + digest->rank, klass);
    return digest->identity + digest->rank;
}

static void label_new_classes_locked(void)
{
    struct klass *newest = classes_first(), **pending = NULL;
    for (struct klass *klass = newest; klass != newest_labelled; klass = klass->next_loaded)
        arrput(pending, klass);
    while (arrlen(pending))
        assign_label_locked(arrpop(pending));
    arrfree(pending);
    newest_labelled = newest;
}

uint64_t class_label(struct klass *klass)
{
    pthread_mutex_lock(&label_lock);
    label_new_classes_locked();
    uint64_t label = assign_label_locked(klass);
    pthread_mutex_unlock(&label_lock);
    return label;
}

struct klass *class_with_label(uint64_t label)
{
    pthread_mutex_lock(&label_lock);
    label_new_classes_locked();
    struct klass *klass = hmget(labels, label);
    pthread_mutex_unlock(&label_lock);
    return klass;
}

void class_labels_sweep(void)
{
    for (ptrdiff_t index = hmlen(labels) - 1; index >= 0; index--) {
        struct class_digest *digest = digest_of_class(labels[index].value);
        if (!labels[index].value->mirror)
            (void)hmdel(labels, labels[index].key);
        else if (digest->last_rank)
            digest->last_rank = 0;
    }
    newest_labelled = NULL;
}
