/* runtime/link/verify.c: choosing a verifier, and checking the tables of a method. */
#include "runtime/link/throw.h"
#include "runtime/link/verifier.h"
#include "runtime/model/class_file.h"
#include "runtime/model/slot_map.h"

enum { FIRST_STACK_MAP_VERSION = 50, MEMORY_CHUNK_BYTES = 32 * KB };

bool (*class_verify_by_inference)(struct thread *self, struct klass *klass);

/* The end of the code counts as the start of an instruction, since ranges may end there. */
static void find_instructions(struct verifier *verifier)
{
    const struct code *code = verifier->code;
    verifier->notes = arena_alloc(&verifier->method_memory, (code->length + 1U) * sizeof *verifier->notes);
    for (uint32_t bci = 0; bci < code->length;) {
        uint32_t length = bytecode_checked_length(code->bytes, code->length, bci);
        if (!length) {
            verifier->bci = bci;
            verifier_fail(verifier, NULL, "Bad instruction");
        }
        verifier->notes[bci].starts_instruction = true;
        bci += length;
    }
    verifier->notes[code->length].starts_instruction = true;
}

static void require_instruction(struct verifier *verifier, uint32_t bci, const char *what, unsigned shown)
{
    if (bci > verifier->code->length || !verifier->notes[bci].starts_instruction)
        verifier_fail_in_method(verifier, verifier_text(verifier, "Illegal %s %u", what, shown));
}

static void check_exception_table(struct verifier *verifier)
{
    for (size_t i = 0; i < verifier->code->handler_count; i++) {
        struct exception_handler handler = code_handler(verifier->code, i);
        require_instruction(verifier, handler.start, "exception table start_pc", handler.start);
        require_instruction(verifier, handler.end, "exception table end_pc", handler.end);
        require_instruction(verifier, handler.target, "exception table handler_pc", handler.target);
        if (handler.catch_type && !vtype_accepts(verifier, low_from(SYMBOL("java/lang/Throwable")),
                                                 vtype_of_class_entry(verifier, handler.catch_type))) {
            verifier->bci = handler.target;
            verifier_fail(verifier, NULL, "Catch type is not a subclass of Throwable in exception handler %u",
                          handler.target);
        }
    }
}

static void index_handlers(struct verifier *verifier)
{
    uint16_t count = verifier->code->handler_count;
    verifier->next_handlers = obstack_alloc(&verifier->method_memory, (int)(2 * sizeof(uint16_t) * count));
    verifier->open_handlers = verifier->next_handlers + count;
    verifier->open_handler_count = 0;
    for (uint16_t number = count; number; number--) {
        struct bci_note *note = &verifier->notes[code_handler(verifier->code, number - 1U).start];
        verifier->next_handlers[number - 1] = note->first_handler;
        note->first_handler = number;
    }
}

static void check_variable_table(struct verifier *verifier)
{
    struct local_variable variable;
    for (struct variable_walk walk = variable_walk_start(verifier->code); variable_walk_next(&walk, &variable);) {
        require_instruction(verifier, variable.start, "local variable table start_pc", variable.start);
        require_instruction(verifier, (uint32_t)variable.start + variable.length, "local variable table length",
                            variable.length);
    }
}

static void verify_method(struct verifier *verifier, const struct method *method)
{
    void *mark = obstack_alloc(&verifier->method_memory, 0);
    verifier->method = method;
    verifier->code = method->code;
    verifier->bci = 0;
    verifier->refusing_target = NULL;
    verifier->steps_left = code_step_budget(method->code);
    frames_start_method(verifier);
    find_instructions(verifier);
    check_exception_table(verifier);
    index_handlers(verifier);
    check_variable_table(verifier);
    frames_read_stack_map(verifier);
    verify_instructions(verifier);
    obstack_free(&verifier->method_memory, mark);
}

/* A pool that changes meanwhile means that another thread has linked the class, and then redefined it. */
static NOINLINE bool try_verify_methods(struct verifier *verifier)
{
    if (setjmp(verifier->on_error))
        return false;
    for (unsigned i = 0; i < verifier->klass->method_count; i++)
        if (verifier->klass->methods[i].code && verifier->klass->pool == verifier->pool)
            verify_method(verifier, &verifier->klass->methods[i]);
    return true;
}

static bool verify_types(struct thread *self, struct klass *klass)
{
    if (klass->major_version < FIRST_STACK_MAP_VERSION)
        return class_verify_by_inference(self, klass);

    struct verifier verifier = {.self = self,
                                .klass = klass,
                                .pool = klass->pool,
                                .this_type = low_from(klass->name),
                                .this_index = klass->this_index};
    verifier.signatures = checked_calloc(klass->pool->count, sizeof(struct signature *));
    obstack_init(&verifier.class_memory);
    obstack_begin(&verifier.method_memory, MEMORY_CHUNK_BYTES);
    bool verified = try_verify_methods(&verifier);
    obstack_free(&verifier.method_memory, NULL);
    obstack_free(&verifier.class_memory, NULL);
    free(verifier.signatures);
    for (ptrdiff_t i = 0; i < arrlen(verifier.acquired); i++)
        symbol_release(verifier.acquired[i]);
    arrfree(verifier.acquired);

    /* Tools of that time left stack maps out, or stale. */
    if (!verifier.refused || klass->major_version != FIRST_STACK_MAP_VERSION)
        return verified;
    exception_take(self);
    return class_verify_by_inference(self, klass);
}

/* A collector needs a method's slot maps, and cannot refuse it then. */
bool class_verify(struct thread *self, struct klass *klass)
{
    if (!verify_types(self, klass))
        return false;
    for (const struct method *method = klass->methods; method < klass->methods + klass->method_count; method++)
        if (method->code && !slot_flow_is_affordable(method->code))
            return throw_too_complex(self, klass, method);
    return true;
}
