/* The input is one method's handlers, stack map and code. The class round them is sound, so no input is wasted on the
 * parser. */
#include "runtime/base/containers.h"
#include "runtime/model/class_file.h"
#include "tests/fuzz/classes.h"

/* The pool has these texts, then a class and a name and type for each, then members of each kind, then constants. */
static const char *const classes[] = {"Subject", "java/lang/Object", "java/lang/Throwable", "other/Thing",
                                      "[I",      "[[LSubject;"};
static const char *const fields[] = {"I", "J", "D", "LSubject;", "[B"};
static const char *const methods[] = {"()V", "(I)I", "(JLSubject;)J", "(D[I[[LSubject;)Ljava/lang/Object;", "(FZ)F"};

enum { SUBJECT_CLASS = 2, OBJECT_CLASS = 4 };

static uint8_t *file;
static unsigned pool_count = 1, code_name, stack_map_name, method_names[2], descriptors[COUNT_OF(methods)];

static void put(uint64_t value, int size_bytes)
{
    while (size_bytes--)
        arrput(file, (uint8_t)(value >> 8 * size_bytes));
}

static void put_input(struct input input)
{
    while (input.size_bytes)
        put(input_byte(&input), 1);
}

static unsigned add_entry(enum constant_tag tag, uint64_t value, int size_bytes)
{
    put(tag, 1);
    put(value, size_bytes);
    pool_count += size_bytes == 8 ? 2 : 1;
    return pool_count - 1;
}

static unsigned add_text(const char *text)
{
    unsigned index = add_entry(CONSTANT_UTF8, strlen(text), 2);
    put_input((struct input){(const uint8_t *)text, strlen(text)});
    return index;
}

static void add_members(enum constant_tag tag, unsigned name, unsigned descriptor)
{
    unsigned both = add_entry(CONSTANT_NAME_AND_TYPE, name << 16 | descriptor, 4);
    add_entry(tag, SUBJECT_CLASS << 16 | both, 4);
    add_entry(tag, OBJECT_CLASS << 16 | both, 4);
}

static void start_file(void)
{
    put(CLASS_FILE_MAGIC, 4);
    put(61, 4);
    put(0, 2);
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        add_entry(CONSTANT_CLASS, add_text(classes[i]), 2);
    method_names[0] = add_text("clone");
    method_names[1] = add_text("<init>");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_members(CONSTANT_FIELDREF, method_names[0], add_text(fields[i]));
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        descriptors[i] = add_text(methods[i]);
        add_members(CONSTANT_METHODREF, method_names[0], descriptors[i]);
        add_members(CONSTANT_INTERFACE_METHODREF, method_names[0], descriptors[i]);
    }
    add_members(CONSTANT_METHODREF, method_names[1], descriptors[0]);
    add_entry(CONSTANT_STRING, method_names[0], 2);
    add_entry(CONSTANT_METHOD_TYPE, descriptors[0], 2);
    add_entry(CONSTANT_FLOAT, 0, 4);
    add_entry(CONSTANT_LONG, 0, 8);
    code_name = add_text("Code");
    stack_map_name = add_text("StackMapTable");
    file[9] = (uint8_t)pool_count;
    put(ACC_PUBLIC, 2);
    put(SUBJECT_CLASS, 2);
    put(OBJECT_CLASS, 2);
    put(1, 6); /* no interfaces, no fields, one method */
}

static void put_code(struct input input)
{
    unsigned max_stack = input_byte(&input) % 8, max_locals = input_byte(&input) % 12;
    struct input handlers = input_take(&input, (size_t)(input_byte(&input) % 3) * 4);
    unsigned frame_count = input_byte(&input) % 6;
    struct input frames = input_take(&input, frame_count ? input_byte(&input) % 64 : 0);
    size_t handler_count = handlers.size_bytes / 4;
    put(code_name, 2);
    put(20 + input.size_bytes + 8 * handler_count + frames.size_bytes, 4);
    put(max_stack, 2);
    put(max_locals, 2);
    put(input.size_bytes, 4);
    put_input(input);
    put(handler_count, 2);
    for (size_t i = 0; i < 4 * handler_count; i++)
        put(input_byte(&handlers), 2);
    put(1, 2);
    put(stack_map_name, 2);
    put(2 + frames.size_bytes, 4);
    put(frame_count, 2);
    put_input(frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    static size_t start_bytes;
    if (!start_bytes) {
        start_file();
        start_bytes = arrlenu(file);
    }
    arrsetlen(file, start_bytes);
    struct input input = {bytes, size_bytes};
    unsigned kind = input_byte(&input), which = kind % (COUNT_OF(methods) + 1);
    bool constructs = which == COUNT_OF(methods);
    put(kind >= 128 && !constructs ? ACC_STATIC : 0, 2);
    put(method_names[constructs], 2);
    put(descriptors[constructs ? 0 : which], 2);
    put(1, 2);
    put_code(input);
    put(0, 2);
    class_file_exercise(file, arrlenu(file));
    return 0;
}
