#include "runtime/model/bytecode.h"
#include "runtime/model/slot_map.h"
#include "tests/unit/unit.h"

/* A static method that needs no constant pool. */
struct sample {
    struct code code;
    struct method method;
    struct slot_flow *flow;
    uint8_t bytes[256];
    _Alignas(struct symbol) char descriptor[64];
};

#define BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
#define CATCH_ALL(start, end, target) 0, start, 0, end, 0, target, 0, 0
#define NO_HANDLERS (const uint8_t[]){0}, 0

static struct sample *analyse(const char *descriptor, uint16_t max_locals, const uint8_t *bytes, size_t length,
                              const uint8_t *handlers, size_t handler_bytes)
{
    static struct sample sample;
    if (sample.flow)
        slot_flow_free(sample.flow);
    struct symbol *symbol = (struct symbol *)sample.descriptor;
    memcpy(symbol->text, descriptor, strlen(descriptor) + 1);
    memcpy(sample.bytes, bytes, length);
    memcpy(sample.bytes + length + 2, handlers, handler_bytes);
    sample.method = (struct method){.access = ACC_STATIC, .descriptor = symbol};
    sample.code = (struct code){.method = &sample.method,
                                .bytes = sample.bytes,
                                .length = (uint16_t)length,
                                .max_stack = 8,
                                .max_locals = max_locals,
                                .handler_count = (uint16_t)(handler_bytes / 8)};
    sample.flow = slot_flow_new(&sample.code);
    return &sample;
}

/* expected is the locals, a bar and the operands, with a dot for a dead slot. */
static void assert_map(const struct sample *sample, uint32_t bci, const char *expected, uint32_t monitors)
{
    struct slot_map map;
    assert_true(slot_flow_at(sample->flow, bci, &map));
    char text[32] = "", *at = text;
    for (uint32_t slot = 0; slot < sample->code.max_locals + map.stack_slots; slot++) {
        *at++ = (char)(map.types[slot] ?: '.');
        if (slot + 1 == sample->code.max_locals)
            *at++ = '|';
    }
    assert_string_equal(text, expected);
    assert_int_equal(map.monitors, monitors);
}

static void locals_die_at_their_last_use(UNUSED void **state)
{
    const struct sample *sample =
        analyse("([IJ)J", 3,
                BYTES(OP_ALOAD_0, OP_LLOAD_1, OP_DUP2_X1, OP_LSTORE_0, OP_POP, OP_LLOAD_0, OP_LADD, OP_LRETURN, OP_NOP),
                NO_HANDLERS);
    assert_map(sample, 0, "LJ-|", 0);
    assert_map(sample, 1, ".J-|L", 0);
    assert_map(sample, 3, "...|J-LJ-", 0);
    assert_map(sample, 4, "J-.|J-L", 0);
    assert_map(sample, 0, "LJ-|", 0);
    struct slot_map map;
    assert_false(slot_flow_at(sample->flow, 8, &map));
}

static void loops_and_handlers_keep_locals_alive(UNUSED void **state)
{
    const struct sample *sample = analyse(
        "([IZ[I)V", 3, BYTES(OP_ALOAD_0, OP_POP, OP_ILOAD_1, OP_IFNE, 0xFF, 0xFD, OP_RETURN, OP_ALOAD_2, OP_ATHROW),
        BYTES(CATCH_ALL(0, 2, 7)));
    assert_map(sample, 3, "LIL|I", 0);
    assert_map(sample, 6, "...|", 0);
    assert_map(sample, 7, "..L|L", 0);
}

static void subroutines_return_what_they_did_not_write(UNUSED void **state)
{
    const struct sample *sample =
        analyse("(I)V", 3,
                BYTES(OP_JSR, 0, 13, OP_ILOAD_0, OP_POP, OP_ACONST_NULL, OP_ASTORE_0, OP_JSR, 0, 6, OP_ALOAD_0,
                      OP_FLOAD_2, OP_RETURN, OP_ASTORE_1, OP_FCONST_0, OP_FSTORE_2, OP_RET, 1),
                NO_HANDLERS);
    assert_map(sample, 3, "I..|", 0);
    assert_map(sample, 10, "L.F|", 0);
    assert_map(sample, 16, ".RF|", 0);
}

#define LOCKED_LENGTH(exit_local)                                                                                  \
    BYTES(OP_ALOAD_0, OP_DUP, OP_ASTORE_1, OP_MONITORENTER, OP_ALOAD_0, OP_ARRAYLENGTH, OP_ALOAD_0 + (exit_local), \
          OP_MONITOREXIT, OP_IRETURN, OP_ALOAD_1, OP_MONITOREXIT, OP_ATHROW)

static void monitors_are_counted_and_matched(UNUSED void **state)
{
    const struct sample *sample = analyse("([I)I", 2, LOCKED_LENGTH(1), BYTES(CATCH_ALL(4, 8, 9), CATCH_ALL(9, 11, 9)));
    assert_true(slot_flow_monitors_balanced(sample->flow));
    assert_map(sample, 3, "LL|L", 0);
    assert_map(sample, 5, ".L|L", 1);
    assert_map(sample, 8, "..|I", 0);
    assert_map(sample, 9, ".L|L", 1);

    assert_false(slot_flow_monitors_balanced(analyse("([I)I", 2, LOCKED_LENGTH(1), NO_HANDLERS)->flow));
    assert_false(slot_flow_monitors_balanced(analyse("([I)I", 2, LOCKED_LENGTH(0), BYTES(CATCH_ALL(4, 8, 9)))->flow));
}

static void malformed_instructions_have_no_length(UNUSED void **state)
{
    assert_int_equal(bytecode_checked_length(BYTES(OP_WIDE, OP_IINC, 0, 0, 0, 0), 0), 6);
    assert_int_equal(bytecode_checked_length(BYTES(OP_WIDE, OP_ILOAD_0, 0, 0), 0), 0);
    assert_int_equal(bytecode_checked_length(BYTES(OP_SIPUSH, 0), 0), 0);
    assert_int_equal(bytecode_checked_length(BYTES(OPCODE_COUNT), 0), 0);
    assert_int_equal(bytecode_checked_length(BYTES(OP_LOOKUPSWITCH, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), 0), 12);
    assert_int_equal(
        bytecode_checked_length(BYTES(OP_TABLESWITCH, 0, 0, 0, 0, 0, 0, 0, 0x80, 0, 0, 0, 0x7F, 0xFF, 0xFF, 0xFF), 0),
        0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(locals_die_at_their_last_use),
        cmocka_unit_test(loops_and_handlers_keep_locals_alive),
        cmocka_unit_test(subroutines_return_what_they_did_not_write),
        cmocka_unit_test(monitors_are_counted_and_matched),
        cmocka_unit_test(malformed_instructions_have_no_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
