#include "tests/unit/unit.h"

#include "runtime/model/class_file.h"

#include <stdlib.h>
#include <sys/mman.h>

/* class Sample { static final long big = 0x100000002; @ForceInline static void run(long big) { return; } } */
/* clang-format off */
static const uint8_t sample[] =
    "\xCA\xFE\xBA\xBE" "\0\0\0\x3D" "\0\x12"
    /*  1 */ "\7\0\2" "\1\0\6" "Sample"
    /*  3 */ "\7\0\4" "\1\0\x10" "java/lang/Object"
    /*  5 */ "\5\0\0\0\1\0\0\0\2"
    /*  7 */ "\1\0\3" "big" "\1\0\1" "J" "\1\0\x0D" "ConstantValue"
    /* 10 */ "\1\0\3" "run" "\1\0\4" "(J)V" "\1\0\4" "Code" "\1\0\x12" "LocalVariableTable"
    /* 14 */ "\1\0\x19" "RuntimeVisibleAnnotations" "\1\0\x28" "Ljdk/internal/vm/annotation/ForceInline;"
    /* 16 */ "\1\0\x08" "NestHost" "\x0C\0\x0A\0\x0B"
    "\0\x20" "\0\1" "\0\3" "\0\0"
    "\0\1" "\0\x18\0\7\0\x08" "\0\1" "\0\x09\0\0\0\2\0\5"
    "\0\1" "\0\x08\0\x0A\0\x0B" "\0\2"
        "\0\x0C\0\0\0\x1F" "\0\0\0\2" "\0\0\0\1\xB1" "\0\0" "\0\1" "\0\x0D\0\0\0\x0C" "\0\1" "\0\0\0\1\0\7\0\x08\0\0"
        "\0\x0E\0\0\0\6" "\0\1\0\x0F\0\0"
    "\0\1" "\0\x10\0\0\0\2\0\3";
/* clang-format on */

enum { SAMPLE_BYTES = sizeof sample - 1 };

/* The input ends where an unreadable page begins. */
static uint8_t *input_end;
static struct meta_arena *arena;
static struct klass parsed;
static struct class_file_error error;

static uint8_t *fresh_input(size_t size_bytes) { return memcpy(input_end - size_bytes, sample, size_bytes); }

static bool parse(const uint8_t *bytes, bool privileged)
{
    if (arena)
        meta_arena_free(arena);
    arena = meta_arena_new();
    parsed = (struct klass){0};
    struct class_file_source source = {bytes, (size_t)(input_end - bytes), .privileged = privileged};
    return class_file_parse(&source, arena, &parsed, &error);
}

static void members_are_filled(UNUSED void **state)
{
    assert_true(parse(fresh_input(SAMPLE_BYTES), true));
    assert_string_equal(parsed.name->text, "Sample");
    assert_int_equal(parsed.fields[0].type, 'J');
    struct attribute value = attribute_find(parsed.pool, parsed.fields[0].attributes, "ConstantValue");
    assert_int_equal(pool_wide(parsed.pool, read_u16(value.bytes)), 0x100000002);
    assert_int_equal(parsed.methods[0].argument_slots, 2);
    assert_int_equal(parsed.methods[0].traits, METHOD_FORCE_INLINE);
    for (uint32_t i = 0; i < parsed.pool->count; i++)
        assert_int_equal(parsed.pool->resolved[i], 0);

    struct variable_walk walk = variable_walk_start(parsed.methods[0].code);
    struct local_variable variable;
    assert_true(variable_walk_next(&walk, &variable));
    assert_string_equal(variable.name->text, "big");
    assert_false(variable_walk_next(&walk, &variable));

    assert_true(parse(fresh_input(SAMPLE_BYTES), false));
    assert_int_equal(parsed.methods[0].traits, 0);
}

static void attributes_newer_than_the_file_are_absent(UNUSED void **state)
{
    uint8_t *bytes = fresh_input(SAMPLE_BYTES);
    bytes[SAMPLE_BYTES - 1] = 99;
    assert_false(parse(bytes, false));
    bytes[7] = 54;
    assert_true(parse(bytes, false));
    assert_null(attribute_find(parsed.pool, parsed.attributes, "NestHost").bytes);
}

static void assert_refused(const char *text, char replacement, const char *message)
{
    uint8_t *bytes = fresh_input(SAMPLE_BYTES);
    *(char *)memmem(bytes, SAMPLE_BYTES, text, strlen(text)) = replacement;
    assert_false(parse(bytes, false));
    assert_string_equal(error.message, message);
}

static void errors_name_the_fault(UNUSED void **state)
{
    assert_refused("ample", '.', "Illegal class name \"S.mple\" in class file <Unknown>");
    assert_refused("ample", '\xC0', "Illegal UTF8 string in constant pool in class file <Unknown>");
    assert_refused("big", ';', "Illegal field name \";ig\" in class Sample");
    assert_refused("J)V", 'V', "Method \"run\" in class <Unknown> has illegal signature \"(V)V\"");
    assert_refused("Code", 'c', "Absent Code attribute in method that is not native or abstract in class file Sample");
    for (size_t size_bytes = 0; size_bytes < SAMPLE_BYTES; size_bytes++) {
        assert_false(parse(fresh_input(size_bytes), false));
        assert_string_equal(error.message, "Truncated class file");
    }
}

static void accepted_mutants_are_written_back_unchanged(UNUSED void **state)
{
    uint64_t seed = 3;
    unsigned accepted = 0;
    for (int round = 0; round < 100000; round++) {
        uint8_t *bytes = fresh_input(SAMPLE_BYTES);
        for (uint64_t left = 1 + unit_random(&seed) % 3; left; left--)
            bytes[unit_random(&seed) % SAMPLE_BYTES] = (uint8_t)(unit_random(&seed) % (round % 2 ? 20 : 256));
        if (!parse(bytes, true))
            continue;
        accepted++;
        size_t size_bytes;
        AUTO_FREE uint8_t *written = class_file_write(&parsed, &size_bytes);
        assert_int_equal(size_bytes, SAMPLE_BYTES);
        assert_memory_equal(written, bytes, SAMPLE_BYTES);
        assert_true(class_file_is_current(&parsed, written, size_bytes));
    }
    assert_in_range(accepted, 1000, 90000);
}

static int set_up(UNUSED void **state)
{
    uint8_t *pages = mmap(NULL, 2 * (size_t)PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    input_end = pages + PAGE_BYTES;
    return mprotect(pages, PAGE_BYTES, PROT_READ | PROT_WRITE) || !metaspace_init();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_are_filled),
        cmocka_unit_test(attributes_newer_than_the_file_are_absent),
        cmocka_unit_test(errors_name_the_fault),
        cmocka_unit_test(accepted_mutants_are_written_back_unchanged),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
