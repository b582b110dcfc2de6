#include "tests/fuzz/classes.h"

#include "runtime/base/containers.h"
#include "runtime/link/access.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"
#include "runtime/link/verify.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/class_file.h"
#include "runtime/model/slot_map.h"

REPLACE(meta_alloc);
REPLACE(class_load);
REPLACE(class_find_method);
REPLACE(class_find_field);
REPLACE(class_same_package);
REPLACE(throw_new);

static void **allocations;

/* A class's memory comes from malloc here, so that AddressSanitizer knows where each piece ends. */
void *instead_of_meta_alloc(struct meta_arena *arena, size_t size_bytes)
{
    if (arena == meta_arena_permanent())
        return meta_block_alloc(size_bytes);
    arrput(allocations, checked_calloc(1, size_bytes ? size_bytes : 1));
    return arrlast(allocations);
}

/* In place of runtime/link: every name is an interface, so any object passes for it and the code after is reached. */
static struct klass any_class = {.access = ACC_INTERFACE};
static struct method protected_method = {.access = ACC_PROTECTED, .holder = &any_class};
static struct field protected_field = {.access = ACC_PROTECTED, .holder = &any_class};

struct klass *instead_of_class_load(UNUSED struct thread *self, UNUSED struct loader *loader,
                                    UNUSED const struct symbol *name)
{
    return &any_class;
}

struct method *instead_of_class_find_method(UNUSED const struct klass *klass, const struct symbol *name,
                                            UNUSED const struct symbol *descriptor)
{
    return name == SYMBOL("clone") ? &protected_method : NULL;
}

struct field *instead_of_class_find_field(UNUSED const struct klass *klass, UNUSED const struct symbol *name,
                                          UNUSED const struct symbol *descriptor)
{
    return &protected_field;
}

bool instead_of_class_same_package(UNUSED const struct klass *one, UNUSED const struct klass *other) { return false; }
bool instead_of_throw_new(UNUSED struct thread *self, UNUSED const char *class_name, UNUSED const char *format, ...)
{
    return false;
}
static bool refuse(UNUSED struct thread *self, UNUSED struct klass *klass) { return false; }

static void analyse(const struct code *code)
{
    struct slot_flow *flow = slot_flow_new(code);
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        struct slot_map map;
        if (slot_flow_at(flow, bci, &map) &&
            (map.stack_slots > code->max_stack ||
             map.stack_slots < bytecode_stack_effect(code->pool, code->bytes, bci).pops))
            fatal("verified code leaves its operand stack at %u", bci);
    }
    (void)line_for_bci(code, code->length - 1U);
    slot_flow_free(flow);
}

static void verify(struct klass *klass)
{
    static struct thread thread;
    any_class.name = SYMBOL("java/lang/Object");
    klass->super = &any_class;
    klass->interface_count = 0;
    klass->pool->holder = klass;
    for (unsigned i = 0; i < klass->method_count; i++)
        klass->methods[i].holder = klass;
    if (!class_verify(&thread, klass))
        return;
    for (unsigned i = 0; i < klass->method_count; i++)
        if (klass->methods[i].code)
            analyse(klass->methods[i].code);
}

int LLVMFuzzerInitialize(UNUSED const int *count, UNUSED char ***arguments)
{
    if (!metaspace_init())
        fatal("no metaspace");
    class_verify_by_inference = refuse;
    return 0;
}

void class_file_exercise(const uint8_t *bytes, size_t size_bytes)
{
    struct class_file_source source = {.bytes = bytes, .size_bytes = size_bytes, .privileged = true};
    struct meta_arena *arena = meta_arena_new();
    struct klass klass = {0};
    struct class_file_error error;
    if (class_file_parse(&source, arena, &klass, &error)) {
        size_t written_bytes;
        AUTO_FREE uint8_t *written = class_file_write(&klass, &written_bytes);
        if (written_bytes != size_bytes || memcmp(written, bytes, size_bytes) != 0)
            fatal("a class file was not written back as it was read");
        verify(&klass);
    }
    meta_arena_free(arena);
    symbols_sweep();
    while (arrlen(allocations))
        free(arrpop(allocations));
}
