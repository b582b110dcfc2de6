#include "jit/gcc/emit.h"

#include <stdarg.h>
#include <stdio.h>

void module_init(struct module *module, gcc_jit_context *context, bool v3)
{
    static const enum gcc_jit_types kinds[] = {
        [I8] = GCC_JIT_TYPE_SIGNED_CHAR,     [U8] = GCC_JIT_TYPE_UNSIGNED_CHAR, [I16] = GCC_JIT_TYPE_SHORT,
        [U16] = GCC_JIT_TYPE_UNSIGNED_SHORT, [I32] = GCC_JIT_TYPE_INT,          [I64] = GCC_JIT_TYPE_LONG,
        [F32] = GCC_JIT_TYPE_FLOAT,          [F64] = GCC_JIT_TYPE_DOUBLE,       [U32] = GCC_JIT_TYPE_UNSIGNED_INT,
        [U64] = GCC_JIT_TYPE_UNSIGNED_LONG,  [I128] = GCC_JIT_TYPE_INT128_T,    [BOOLEAN] = GCC_JIT_TYPE_BOOL,
    };
    *module = (struct module){.context = context, .v3 = v3};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        module->types[i] = gcc_jit_context_get_type(context, kinds[i]);
    module->types[BYTE_POINTER] = gcc_jit_type_get_pointer(module->types[U8]);
    module->types[VECTOR] = gcc_jit_type_get_vector(module->types[I32], 8);
    module->thread = gcc_jit_context_new_global(context, NULL, GCC_JIT_GLOBAL_EXPORTED, module->types[U64], "thread");
    gcc_jit_lvalue_set_register_name(module->thread, "r15");
    sh_new_arena(module->symbols);
    sh_new_arena(module->signatures);
}

enum scalar scalar_of(enum job_type type)
{
    static const enum scalar scalars[] = {[JOB_VOID] = I32,   [JOB_INT] = I32, [JOB_LONG] = I64,    [JOB_FLOAT] = F32,
                                          [JOB_DOUBLE] = F64, [JOB_REF] = U64, [JOB_LANES] = VECTOR};
    return scalars[type];
}

gcc_jit_location *locate(struct emitter *e)
{
    uint32_t place = e->job->places[e->position];
    if (!e->module->locates || place == NO_PLACE)
        return NULL;
    bool moved = !e->last_statement.location || e->last_statement.place != place;
    if (moved)
        e->last_statement.location = gcc_jit_context_new_location(e->module->context, "job", (int)e->position + 1, 1);
    if (e->module->comments && (moved || e->last_statement.block != e->block)) {
        AUTO_FREE char *comment = checked_format(PLACE_COMMENT "%u", place);
        gcc_jit_block_add_comment(e->block, NULL, comment);
    }
    e->last_statement.place = place;
    e->last_statement.block = e->block;
    return e->last_statement.location;
}

rvalue constant(struct emitter *e, enum scalar type, int64_t bits)
{
    if (type == F32 || type == F64)
        return bitcast(e, type, constant(e, type == F32 ? I32 : I64, bits));
    return gcc_jit_context_new_rvalue_from_long(e->module->context, e->module->types[type],
                                                type == I32 ? (int32_t)bits : bits);
}

rvalue cast(struct emitter *e, enum scalar type, rvalue value)
{
    if (gcc_jit_rvalue_get_type(value) == e->module->types[type])
        return value;
    return gcc_jit_context_new_cast(e->module->context, NULL, value, e->module->types[type]);
}

rvalue bitcast(struct emitter *e, enum scalar type, rvalue value)
{
    return gcc_jit_context_new_bitcast(e->module->context, NULL, value, e->module->types[type]);
}

rvalue unary(struct emitter *e, enum gcc_jit_unary_op operation, rvalue value)
{
    return gcc_jit_context_new_unary_op(e->module->context, NULL, operation, gcc_jit_rvalue_get_type(value), value);
}

rvalue binary(struct emitter *e, enum gcc_jit_binary_op operation, rvalue left, rvalue right)
{
    return gcc_jit_context_new_binary_op(e->module->context, NULL, operation, gcc_jit_rvalue_get_type(left), left,
                                         right);
}

rvalue binary_constant(struct emitter *e, enum gcc_jit_binary_op operation, rvalue left, int64_t right)
{
    return binary(e, operation, left,
                  gcc_jit_context_new_rvalue_from_long(e->module->context, gcc_jit_rvalue_get_type(left), right));
}

rvalue compare(struct emitter *e, enum gcc_jit_comparison comparison, rvalue left, rvalue right)
{
    return gcc_jit_context_new_comparison(e->module->context, NULL, comparison, left, right);
}

rvalue is_nonzero(struct emitter *e, rvalue value)
{
    return compare(e, GCC_JIT_COMPARISON_NE, value,
                   gcc_jit_context_zero(e->module->context, gcc_jit_rvalue_get_type(value)));
}

rvalue builtin(struct emitter *e, const char *name, int count, rvalue *arguments)
{
    gcc_jit_context *context = e->module->context;
    return gcc_jit_context_new_call(context, NULL, gcc_jit_context_get_builtin_function(context, name), count,
                                    arguments);
}

static lvalue new_typed_local(struct emitter *e, gcc_jit_type *type)
{
    char name[16];
    snprintf(name, sizeof name, "t%u", e->name_count++);
    return gcc_jit_function_new_local(e->function, NULL, type, name);
}

lvalue new_local(struct emitter *e, enum scalar type) { return new_typed_local(e, e->module->types[type]); }

rvalue hold(struct emitter *e, rvalue value)
{
    lvalue local = new_typed_local(e, gcc_jit_rvalue_get_type(value));
    assign(e, local, value);
    return read_of(local);
}

void assign(struct emitter *e, lvalue place, rvalue value)
{
    gcc_jit_block_add_assignment(e->block, locate(e), place, value);
}

gcc_jit_block *new_block(struct emitter *e)
{
    char name[16];
    snprintf(name, sizeof name, "L%u", e->name_count++);
    return gcc_jit_function_new_block(e->function, name);
}

void jump(struct emitter *e, gcc_jit_block *target) { gcc_jit_block_end_with_jump(e->block, locate(e), target); }

void branch(struct emitter *e, rvalue condition, double probability, gcc_jit_block *if_true, gcc_jit_block *if_false)
{
    if (probability >= 0) {
        /* GCC optimises for size whatever it believes never runs, which suits slow paths but not Java's rare ones. */
        rvalue odds = gcc_jit_context_new_rvalue_from_double(e->module->context, e->module->types[F64],
                                                             probability == NEVER ? 0.0001 : probability);
        rvalue arguments[] = {cast(e, I64, condition), constant(e, I64, 1), odds};
        condition = is_nonzero(e, builtin(e, "__builtin_expect_with_probability", 3, arguments));
    }
    gcc_jit_block_end_with_conditional(e->block, locate(e), condition, if_true, if_false);
}

gcc_jit_block *begin_if(struct emitter *e, rvalue condition, double probability)
{
    gcc_jit_block *inside = new_block(e), *after = new_block(e);
    branch(e, condition, probability, inside, after);
    e->block = inside;
    return after;
}

void end_if(struct emitter *e, gcc_jit_block *after)
{
    jump(e, after);
    e->block = after;
}

rvalue choose(struct emitter *e, rvalue condition, rvalue if_true, rvalue if_false)
{
    lvalue result = new_typed_local(e, gcc_jit_rvalue_get_type(if_true));
    if_true = hold(e, if_true);
    assign(e, result, if_false);
    gcc_jit_block *after = begin_if(e, condition, UNKNOWN);
    assign(e, result, if_true);
    end_if(e, after);
    return read_of(result);
}

rvalue symbol_address(struct emitter *e, const char *name)
{
    struct module *module = e->module;
    lvalue symbol = shget(module->symbols, name);
    if (!symbol) {
        /* Large, so that GCC finds no access out of its bounds. */
        gcc_jit_type *type = gcc_jit_context_new_array_type(module->context, NULL, module->types[U64], 1 << 20);
        symbol = gcc_jit_context_new_global(module->context, NULL, GCC_JIT_GLOBAL_IMPORTED, type, name);
        gcc_jit_lvalue_set_alignment(symbol, 8);
        shput(module->symbols, name, symbol);
    }
    return bitcast(e, U64, gcc_jit_lvalue_get_address(symbol, NULL));
}

/* GCC knows that members of different structs do not overlap, so each alias class is a struct of one member. */
static const struct alias_type *alias_type(struct module *module, enum scalar type, uint32_t alias)
{
    uint64_t key = (uint64_t)alias << 8 | type;
    if (hmgeti(module->alias_types, key) < 0) {
        char name[32];
        snprintf(name, sizeof name, "alias%x_%d", alias, type);
        gcc_jit_field *field = gcc_jit_context_new_field(module->context, NULL, module->types[type], "it");
        gcc_jit_struct *wrapper = gcc_jit_context_new_struct_type(module->context, NULL, name, 1, &field);
        struct alias_type entry = {key, gcc_jit_type_get_pointer(gcc_jit_struct_as_type(wrapper)), field};
        hmputs(module->alias_types, entry);
    }
    return hmgetp(module->alias_types, key);
}

lvalue memory_at(struct emitter *e, rvalue pointer, rvalue offset, enum scalar type, uint32_t alias)
{
    gcc_jit_context *context = e->module->context;
    lvalue byte = gcc_jit_context_new_array_access(context, NULL, bitcast(e, BYTE_POINTER, pointer), offset);
    const struct alias_type *wrapper = alias_type(e->module, type, alias);
    rvalue typed = gcc_jit_context_new_cast(context, NULL, gcc_jit_lvalue_get_address(byte, NULL), wrapper->pointer);
    return gcc_jit_rvalue_dereference_field(typed, NULL, wrapper->field);
}

lvalue field_at(struct emitter *e, rvalue pointer, int64_t offset, enum scalar type, uint32_t alias)
{
    return memory_at(e, pointer, constant(e, I64, offset), type, alias);
}

static char scalar_letter(const struct module *module, gcc_jit_type *type)
{
    char letter = 'a';
    while (module->types[letter - 'a'] != type)
        letter++;
    return letter;
}

rvalue call_pointer(struct emitter *e, rvalue pointer, enum scalar result, size_t count, rvalue *arguments)
{
    struct module *module = e->module;
    gcc_jit_type *parameters[count + 1];
    char signature[count + 2];
    for (size_t i = 0; i < count; i++) {
        parameters[i] = gcc_jit_rvalue_get_type(arguments[i]);
        signature[i] = scalar_letter(module, parameters[i]);
    }
    signature[count] = scalar_letter(module, module->types[result]);
    signature[count + 1] = '\0';
    gcc_jit_type *type = shget(module->signatures, signature);
    if (!type) {
        type = gcc_jit_context_new_function_ptr_type(module->context, NULL, module->types[result], (int)count,
                                                     parameters, 0);
        shput(module->signatures, signature, type);
    }
    rvalue function = gcc_jit_context_new_bitcast(module->context, NULL, pointer, type);
    return hold(e, gcc_jit_context_new_call_through_ptr(module->context, NULL, function, (int)count, arguments));
}

rvalue call_routine(struct emitter *e, enum routine routine, enum scalar result, size_t count, rvalue *arguments)
{
    lvalue slot = field_at(e, constant(e, U64, (int64_t)routine_slot(routine)), 0, U64, ALIAS_METASPACE);
    return call_pointer(e, read_of(slot), result, count, arguments);
}

unsigned asm_output(struct asm_statement *statement, const char *constraint, lvalue place)
{
    assert(!statement->input_count);
    statement->outputs[statement->output_count].constraint = constraint;
    statement->outputs[statement->output_count].place = place;
    return statement->output_count++;
}

unsigned asm_input(struct asm_statement *statement, const char *constraint, rvalue value)
{
    assert(statement->output_count + statement->input_count < ASM_OPERANDS);
    statement->inputs[statement->input_count].constraint = constraint;
    statement->inputs[statement->input_count].value = value;
    return statement->output_count + statement->input_count++;
}

/* libgccjit replays in order of creation, so the operands must all exist before the statement does. */
void asm_emit(struct emitter *e, const struct asm_statement *statement, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    gcc_jit_extended_asm *added = gcc_jit_block_add_extended_asm(e->block, locate(e), text);
    gcc_jit_extended_asm_set_volatile_flag(added, statement->is_volatile);
    gcc_jit_extended_asm_set_inline_flag(added, true);
    for (unsigned i = 0; i < statement->output_count; i++)
        gcc_jit_extended_asm_add_output_operand(added, NULL, statement->outputs[i].constraint,
                                                statement->outputs[i].place);
    for (unsigned i = 0; i < statement->input_count; i++)
        gcc_jit_extended_asm_add_input_operand(added, NULL, statement->inputs[i].constraint,
                                               statement->inputs[i].value);
    if (statement->clobbers_memory)
        gcc_jit_extended_asm_add_clobber(added, "memory");
}

void hide_value(struct emitter *e, enum job_type type, lvalue variable)
{
    struct asm_statement statement = {0};
    asm_output(&statement, is_floating(type) ? "=x" : "=r", variable);
    asm_input(&statement, "0", read_of(variable));
    asm_emit(e, &statement, "%s", "");
}

void barrier(struct emitter *e)
{
    asm_emit(e, &(struct asm_statement){.is_volatile = true, .clobbers_memory = true}, "%s", "");
}
