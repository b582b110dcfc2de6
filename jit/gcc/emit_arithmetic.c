/* Java's arithmetic, spelled out wherever C leaves the result undefined. */
#include "jit/gcc/emit.h"

static int width_of(enum job_type type) { return is_wide(type) ? 64 : 32; }
static enum scalar unsigned_of(enum job_type type) { return is_wide(type) ? U64 : U32; }

enum scalar bits_scalar(enum job_type type) { return type == JOB_INT || type == JOB_FLOAT ? I32 : U64; }

rvalue to_bits(struct emitter *e, enum job_type type, rvalue value)
{
    return is_floating(type) ? bitcast(e, bits_scalar(type), value) : cast(e, bits_scalar(type), value);
}

rvalue from_bits(struct emitter *e, enum job_type type, rvalue bits)
{
    if (type == JOB_REF)
        return cast(e, U64, cast(e, U32, bits));
    return is_floating(type) ? bitcast(e, scalar_of(type), cast(e, bits_scalar(type), bits))
                             : cast(e, scalar_of(type), bits);
}

static rvalue negation(struct emitter *e, rvalue condition)
{
    return unary(e, GCC_JIT_UNARY_OP_LOGICAL_NEGATE, condition);
}

static rvalue either(struct emitter *e, rvalue left, rvalue right)
{
    return binary(e, GCC_JIT_BINARY_OP_BITWISE_OR, left, right);
}

static rvalue is_nan(struct emitter *e, rvalue value) { return compare(e, GCC_JIT_COMPARISON_NE, value, value); }

static rvalue ordered(struct emitter *e, enum job_condition condition, rvalue left, rvalue right)
{
    static const enum gcc_jit_comparison comparisons[] = {
        [JOB_EQ] = GCC_JIT_COMPARISON_EQ,    [JOB_NE] = GCC_JIT_COMPARISON_NE,
        [JOB_LT] = GCC_JIT_COMPARISON_LT,    [JOB_GE] = GCC_JIT_COMPARISON_GE,
        [JOB_GT] = GCC_JIT_COMPARISON_GT,    [JOB_LE] = GCC_JIT_COMPARISON_LE,
        [JOB_BELOW] = GCC_JIT_COMPARISON_LT, [JOB_NOT_BELOW] = GCC_JIT_COMPARISON_GE,
        [JOB_ABOVE] = GCC_JIT_COMPARISON_GT, [JOB_NOT_ABOVE] = GCC_JIT_COMPARISON_LE,
    };
    return compare(e, comparisons[condition], left, right);
}

static rvalue floating_condition(struct emitter *e, enum job_condition condition, bool unordered, rvalue left,
                                 rvalue right)
{
    if (unordered)
        return negation(e, floating_condition(e, condition ^ 1, false, left, right));
    if (condition == JOB_NE)
        return either(e, ordered(e, JOB_LT, left, right), ordered(e, JOB_GT, left, right));
    return ordered(e, condition, left, right);
}

const char *condition_suffix(enum job_condition condition)
{
    static const char *const suffixes[] = {
        [JOB_EQ] = "e",  [JOB_NE] = "ne",   [JOB_LT] = "l",         [JOB_GE] = "ge",   [JOB_GT] = "g",
        [JOB_LE] = "le", [JOB_BELOW] = "b", [JOB_NOT_BELOW] = "ae", [JOB_ABOVE] = "a", [JOB_NOT_ABOVE] = "be",
    };
    return suffixes[condition];
}

unsigned condition_predicate(const struct job_instruction *instruction)
{
    enum { OR_UNORDERED = 8 };
    static const uint8_t predicates[] = {
        [JOB_EQ] = 0x00, [JOB_NE] = 0x0C, [JOB_LT] = 0x11, [JOB_GE] = 0x1D, [JOB_GT] = 0x1E, [JOB_LE] = 0x12};
    return predicates[instruction->detail] ^ (instruction->flags & JOB_UNORDERED ? OR_UNORDERED : 0);
}

rvalue emit_condition(struct emitter *e, const struct job_instruction *instruction)
{
    /* GCC takes an address for an immediate operand only at its full width. */
    if (operand_of(e, instruction, 1)->flags & JOB_IMMEDIATE && instruction->detail <= JOB_NE)
        return ordered(e, instruction->detail, use_unsigned(e, instruction, 0), use_unsigned(e, instruction, 1));
    enum job_type type = operand_of(e, instruction, 0)->type;
    rvalue left = use_operand(e, instruction, 0), right = use_operand(e, instruction, 1);
    if (is_floating(type))
        return floating_condition(e, instruction->detail, instruction->flags & JOB_UNORDERED, left, right);
    if (instruction->detail >= JOB_BELOW)
        return ordered(e, instruction->detail, cast(e, unsigned_of(type), left), cast(e, unsigned_of(type), right));
    return ordered(e, instruction->detail, left, right);
}

static rvalue compare3(struct emitter *e, const struct job_instruction *instruction, rvalue left, rvalue right)
{
    rvalue greater = ordered(e, JOB_GT, left, right), less = ordered(e, JOB_LT, left, right);
    if (is_floating(operand_of(e, instruction, 0)->type)) {
        if (instruction->flags & JOB_UNORDERED)
            greater = floating_condition(e, JOB_GT, true, left, right);
        else
            less = floating_condition(e, JOB_LT, true, left, right);
    }
    return binary(e, GCC_JIT_BINARY_OP_MINUS, cast(e, I32, greater), cast(e, I32, less));
}

static rvalue as_unsigned(struct emitter *e, enum job_type type, enum gcc_jit_binary_op operation, rvalue left,
                          rvalue right)
{
    enum scalar scalar = unsigned_of(type);
    return cast(e, scalar_of(type), binary(e, operation, cast(e, scalar, left), cast(e, scalar, right)));
}

/* Hot code is compiled without -fwrapv, so that GCC may widen and vectorise what is known not to overflow. */
static rvalue wrapping(struct emitter *e, const struct job_instruction *instruction, enum gcc_jit_binary_op operation,
                       rvalue left, rvalue right)
{
    if (is_floating(instruction->type) || instruction->flags & JOB_NO_OVERFLOW || e->job->tier == TIER_WARM)
        return binary(e, operation, left, right);
    return as_unsigned(e, instruction->type, operation, left, right);
}

static rvalue negative(struct emitter *e, enum job_type type, rvalue value)
{
    if (is_floating(type))
        return unary(e, GCC_JIT_UNARY_OP_MINUS, value);
    return cast(e, scalar_of(type), unary(e, GCC_JIT_UNARY_OP_MINUS, cast(e, unsigned_of(type), value)));
}

static rvalue divide(struct emitter *e, const struct job_instruction *instruction, rvalue left, rvalue right)
{
    enum job_type type = instruction->type;
    bool quotient = instruction->operation == JOB_DIV;
    if (is_floating(type) && !quotient) /* exact, so a float's is that of its doubles */
        return cast(e, scalar_of(type),
                    call_routine(e, ROUTINE_FMOD, F64, 2, (rvalue[]){cast(e, F64, left), cast(e, F64, right)}));
    rvalue plain = binary(e, quotient ? GCC_JIT_BINARY_OP_DIVIDE : GCC_JIT_BINARY_OP_MODULO, left, right);
    const struct job_instruction *divisor = operand_of(e, instruction, 1);
    if (is_floating(type) || (divisor->operation == JOB_CONSTANT && (int32_t)divisor->number != -1))
        return plain;
    lvalue result = new_local(e, scalar_of(type));
    assign(e, result, quotient ? negative(e, type, left) : constant(e, scalar_of(type), 0));
    gcc_jit_block *after = begin_if(e, ordered(e, JOB_NE, right, constant(e, scalar_of(type), -1)), 0.999);
    assign(e, result, plain);
    end_if(e, after);
    return read_of(result);
}

static rvalue lesser_of(struct emitter *e, rvalue one, rvalue other)
{
    return choose(e, ordered(e, JOB_LT, one, other), one, other);
}

static rvalue any_remainder(struct emitter *e, const struct job_instruction *instruction, rvalue left, rvalue right)
{
    return instruction->operation == JOB_REM ? divide(e, instruction, left, right)
                                             : as_unsigned(e, instruction->type, GCC_JIT_BINARY_OP_MODULO, left, right);
}

/* From zero to twice a positive divisor, a subtraction will do. */
static rvalue remainder_of_sum(struct emitter *e, const struct job_instruction *instruction, rvalue left, rvalue right)
{
    enum scalar scalar = scalar_of(instruction->type), bits = unsigned_of(instruction->type);
    rvalue sum = cast(e, bits, left), divisor = cast(e, bits, right);
    rvalue half = choose(e, ordered(e, JOB_GT, right, constant(e, scalar, 0)), divisor, constant(e, bits, 0));
    half = lesser_of(e, half, constant(e, bits, (int64_t)1 << (width_of(instruction->type) - 2)));
    lvalue result = new_local(e, scalar);
    assign(e, result, cast(e, scalar, lesser_of(e, hold(e, binary(e, GCC_JIT_BINARY_OP_MINUS, sum, divisor)), sum)));
    gcc_jit_block *after = begin_if(e, ordered(e, JOB_GE, sum, binary(e, GCC_JIT_BINARY_OP_PLUS, half, half)), 0.1);
    assign(e, result, any_remainder(e, instruction, left, right));
    end_if(e, after);
    return read_of(result);
}

static rvalue shift_count(struct emitter *e, enum job_type type, rvalue count)
{
    return cast(e, scalar_of(type), binary_constant(e, GCC_JIT_BINARY_OP_BITWISE_AND, count, width_of(type) - 1));
}

static rvalue rotate_left(struct emitter *e, enum job_type type, rvalue value, rvalue count)
{
    enum scalar scalar = unsigned_of(type);
    rvalue bits = cast(e, scalar, value), amount = cast(e, scalar, count);
    rvalue up = binary_constant(e, GCC_JIT_BINARY_OP_BITWISE_AND, amount, width_of(type) - 1);
    rvalue down =
        binary_constant(e, GCC_JIT_BINARY_OP_BITWISE_AND, unary(e, GCC_JIT_UNARY_OP_MINUS, amount), width_of(type) - 1);
    return cast(
        e, scalar_of(type),
        either(e, binary(e, GCC_JIT_BINARY_OP_LSHIFT, bits, up), binary(e, GCC_JIT_BINARY_OP_RSHIFT, bits, down)));
}

/* The two orders of a comparison differ only for zeros, where the sign bits decide. */
static rvalue extreme_of_numbers(struct emitter *e, const struct job_instruction *instruction, rvalue left,
                                 rvalue right)
{
    enum job_type type = instruction->type;
    bool minimum = instruction->operation == JOB_MIN;
    if (instruction->flags & JOB_BRANCHLESS && e->module->v3) {
        lvalue result = new_local(e, scalar_of(type));
        struct asm_statement statement = {0};
        asm_output(&statement, "=x", result);
        asm_output(&statement, "=&x", new_local(e, scalar_of(type)));
        asm_input(&statement, "x", left);
        asm_input(&statement, "x", right);
        asm_emit(e, &statement, "v%1$ss%2$c %%2, %%3, %%1\nv%1$ss%2$c %%3, %%2, %%0\nv%3$sps %%1, %%0, %%0",
                 minimum ? "min" : "max", is_wide(type) ? 'd' : 's', minimum ? "or" : "and");
        return read_of(result);
    }
    enum job_condition condition = minimum ? JOB_LT : JOB_GT;
    rvalue one = to_bits(e, type, choose(e, ordered(e, condition, left, right), left, right));
    rvalue other = to_bits(e, type, choose(e, ordered(e, condition, right, left), right, left));
    return from_bits(e, type,
                     binary(e, minimum ? GCC_JIT_BINARY_OP_BITWISE_OR : GCC_JIT_BINARY_OP_BITWISE_AND, one, other));
}

/* A constant other than NaN and -0, beside which the order of zeros is known. */
static bool is_plain_bound(const struct job_instruction *operand)
{
    union value bits = {.j = operand->number};
    double number = operand->type == JOB_FLOAT ? bits.f : bits.d;
    return operand->operation == JOB_CONSTANT && (!operand->number || number < 0 || number > 0);
}

/* A NaN fails the comparison, and so is the result. Adding 0 changes only -0. */
static rvalue clamp(struct emitter *e, const struct job_instruction *instruction, uint32_t bound_position)
{
    bool minimum = instruction->operation == JOB_MIN;
    rvalue bound = use_operand(e, instruction, bound_position), value = use_operand(e, instruction, !bound_position);
    rvalue result = choose(e, ordered(e, minimum ? JOB_LT : JOB_GT, bound, value), bound, value);
    bool to_zero = !minimum && !operand_of(e, instruction, bound_position)->number;
    return to_zero ? binary(e, GCC_JIT_BINARY_OP_PLUS, result, bound) : result;
}

static rvalue floating_extreme(struct emitter *e, const struct job_instruction *instruction, rvalue left, rvalue right)
{
    for (uint32_t position = 0; position < 2; position++)
        if (is_plain_bound(operand_of(e, instruction, position)))
            return clamp(e, instruction, position);
    lvalue result = new_local(e, scalar_of(instruction->type));
    assign(e, result, extreme_of_numbers(e, instruction, left, right));
    /* One test for both, which opposite infinities pass too. */
    gcc_jit_block *after = begin_if(e, is_nan(e, binary(e, GCC_JIT_BINARY_OP_PLUS, left, right)), NEVER);
    assign(e, result, choose(e, is_nan(e, left), left, choose(e, is_nan(e, right), right, read_of(result))));
    end_if(e, after);
    return read_of(result);
}

static rvalue extreme(struct emitter *e, const struct job_instruction *instruction, rvalue left, rvalue right)
{
    bool minimum = instruction->operation == JOB_MIN;
    if (is_floating(instruction->type))
        return floating_extreme(e, instruction, left, right);
    return choose(e, ordered(e, minimum ? JOB_LT : JOB_GT, left, right), left, right);
}

static rvalue typed_builtin(struct emitter *e, enum job_type type, const char *narrow, const char *wide, rvalue value)
{
    return builtin(e, is_wide(type) ? wide : narrow, 1,
                   (rvalue[]){is_floating(type) ? value : cast(e, unsigned_of(type), value)});
}

static rvalue count_zeros(struct emitter *e, enum job_type type, const char *narrow, const char *wide, rvalue value)
{
    lvalue result = new_local(e, I32);
    assign(e, result, constant(e, I32, width_of(type)));
    gcc_jit_block *after = begin_if(e, is_nonzero(e, value), UNKNOWN);
    assign(e, result, typed_builtin(e, type, narrow, wide, value));
    end_if(e, after);
    return read_of(result);
}

static rvalue reverse_bytes(struct emitter *e, enum job_type type, rvalue value)
{
    gcc_jit_context *context = e->module->context;
    gcc_jit_function *swap =
        gcc_jit_context_get_builtin_function(context, is_wide(type) ? "__builtin_bswap64" : "__builtin_bswap32");
    gcc_jit_type *parameter = gcc_jit_rvalue_get_type(gcc_jit_param_as_rvalue(gcc_jit_function_get_param(swap, 0)));
    rvalue argument = gcc_jit_context_new_cast(context, NULL, value, parameter);
    return cast(e, scalar_of(type), gcc_jit_context_new_call(context, NULL, swap, 1, &argument));
}

static rvalue saturating(struct emitter *e, enum job_type to, enum job_type from, rvalue value)
{
    enum scalar scalar = scalar_of(to);
    int64_t least = to == JOB_INT ? INT32_MIN : INT64_MIN;
    rvalue limit =
        gcc_jit_context_new_rvalue_from_double(e->module->context, e->module->types[scalar_of(from)], -(double)least);
    rvalue magnitude = typed_builtin(e, from, "__builtin_fabsf", "__builtin_fabs", value);
    lvalue result = new_local(e, scalar);
    gcc_jit_block *within = new_block(e), *beyond = new_block(e), *after = new_block(e);
    branch(e, ordered(e, JOB_LT, magnitude, limit), 0.999, within, beyond);
    e->block = within;
    assign(e, result, cast(e, scalar, value));
    jump(e, after);
    e->block = beyond;
    rvalue bound = choose(e, ordered(e, JOB_GT, value, constant(e, scalar_of(from), 0)), constant(e, scalar, ~least),
                          constant(e, scalar, least));
    assign(e, result, choose(e, is_nan(e, value), constant(e, scalar, 0), bound));
    end_if(e, after);
    return read_of(result);
}

static rvalue reinterpret(struct emitter *e, enum job_type to, enum job_type from, rvalue value)
{
    return from_bits(e, to, cast(e, unsigned_of(from), to_bits(e, from, value)));
}

static rvalue fused(struct emitter *e, const struct job_instruction *instruction, rvalue left, rvalue right)
{
    bool wide = is_wide(instruction->type);
    rvalue arguments[] = {left, right, use_operand(e, instruction, 2)};
    if (e->module->v3)
        return builtin(e, wide ? "__builtin_fma" : "__builtin_fmaf", 3, arguments);
    return call_routine(e, wide ? ROUTINE_FMA : ROUTINE_FMAF, scalar_of(instruction->type), 3, arguments);
}

static rvalue multiply_high(struct emitter *e, enum job_type type, rvalue left, rvalue right)
{
    enum scalar doubled = is_wide(type) ? I128 : I64;
    rvalue product = binary(e, GCC_JIT_BINARY_OP_MULT, cast(e, doubled, left), cast(e, doubled, right));
    return cast(e, scalar_of(type), binary_constant(e, GCC_JIT_BINARY_OP_RSHIFT, product, width_of(type)));
}

static rvalue emit_unary(struct emitter *e, const struct job_instruction *instruction, rvalue value)
{
    enum job_type type = instruction->type, from = operand_of(e, instruction, 0)->type;
    switch (instruction->operation) {
    case JOB_NEG: return negative(e, type, value);
    case JOB_ABS:
        if (is_floating(type))
            return typed_builtin(e, type, "__builtin_fabsf", "__builtin_fabs", value);
        return choose(e, ordered(e, JOB_LT, value, constant(e, scalar_of(type), 0)), negative(e, type, value), value);
    case JOB_REVERSE_BYTES: return reverse_bytes(e, type, value);
    case JOB_BIT_COUNT: return typed_builtin(e, from, "__builtin_popcount", "__builtin_popcountl", value);
    case JOB_LEADING_ZEROS: return count_zeros(e, from, "__builtin_clz", "__builtin_clzl", value);
    case JOB_TRAILING_ZEROS: return count_zeros(e, from, "__builtin_ctz", "__builtin_ctzl", value);
    case JOB_SQRT: return typed_builtin(e, type, "__builtin_sqrtf", "__builtin_sqrt", value);
    case JOB_FLOOR: return typed_builtin(e, type, "__builtin_floorf", "__builtin_floor", value);
    case JOB_CEIL: return typed_builtin(e, type, "__builtin_ceilf", "__builtin_ceil", value);
    case JOB_RINT: return typed_builtin(e, type, "__builtin_rintf", "__builtin_rint", value);
    case JOB_CONVERT:
        return is_floating(from) && !is_floating(type) ? saturating(e, type, from, value)
                                                       : cast(e, scalar_of(type), value);
    case JOB_NARROW: return cast(e, I32, cast(e, instruction->detail, value));
    case JOB_BITS: return reinterpret(e, type, from, value);
    default: fatal("%s does not take one operand", job_operation_name(instruction->operation));
    }
}

/* GCC turns a choice back into a branch at will, so this one is spelled out. */
static rvalue conditional_move(struct emitter *e, const struct job_instruction *select, rvalue if_true, rvalue if_false)
{
    enum job_type compared = operand_of(e, select, 0)->type;
    enum job_condition condition = is_floating(compared) ? JOB_NE : select->detail;
    lvalue result = new_local(e, scalar_of(select->type));
    struct asm_statement statement = {0};
    asm_output(&statement, "=r", result);
    asm_input(&statement, "0", if_false);
    asm_input(&statement, "r", if_true);
    asm_input(&statement, "r",
              is_floating(compared) ? cast(e, I32, emit_condition(e, select)) : use_operand(e, select, 0));
    asm_input(&statement, "re", is_floating(compared) ? constant(e, I32, 0) : use_operand(e, select, 1));
    asm_emit(e, &statement, "cmp %%4, %%3\ncmov%s %%2, %%0", condition_suffix(condition));
    return read_of(result);
}

/* For floating point that compares its own type. GCC would move both values to general registers and back. */
static rvalue blend(struct emitter *e, const struct job_instruction *select, rvalue if_true, rvalue if_false)
{
    lvalue result = new_local(e, scalar_of(select->type));
    struct asm_statement statement = {0};
    asm_output(&statement, "=&x", result);
    asm_input(&statement, "x", use_operand(e, select, 0));
    asm_input(&statement, "x", use_operand(e, select, 1));
    asm_input(&statement, "x", if_true);
    asm_input(&statement, "x", if_false);
    asm_emit(e, &statement, "vcmps%1$c $%2$d, %%2, %%1, %%0\nvblendvp%1$c %%0, %%3, %%4, %%0",
             is_wide(select->type) ? 'd' : 's', condition_predicate(select));
    return read_of(result);
}

rvalue emit_arithmetic(struct emitter *e, const struct job_instruction *instruction)
{
    if (instruction->operation == JOB_COMPARE)
        return cast(e, I32, emit_condition(e, instruction));
    if (instruction->operation == JOB_SELECT) {
        rvalue if_true = use_operand(e, instruction, 2), if_false = use_operand(e, instruction, 3);
        if (instruction->flags & JOB_BRANCHLESS && !is_floating(instruction->type))
            return conditional_move(e, instruction, if_true, if_false);
        if (instruction->flags & JOB_BRANCHLESS && e->module->v3 &&
            operand_of(e, instruction, 0)->type == instruction->type)
            return blend(e, instruction, if_true, if_false);
        return choose(e, emit_condition(e, instruction), if_true, if_false);
    }
    rvalue left = use_operand(e, instruction, 0);
    if (instruction->operand_count == 1)
        return emit_unary(e, instruction, left);
    rvalue right = use_operand(e, instruction, 1);
    enum job_type type = instruction->type;
    switch (instruction->operation) {
    case JOB_ADD: return wrapping(e, instruction, GCC_JIT_BINARY_OP_PLUS, left, right);
    case JOB_SUB: return wrapping(e, instruction, GCC_JIT_BINARY_OP_MINUS, left, right);
    case JOB_MUL: return wrapping(e, instruction, GCC_JIT_BINARY_OP_MULT, left, right);
    case JOB_DIV: return divide(e, instruction, left, right);
    case JOB_REM:
    case JOB_UNSIGNED_REM:
        return (instruction->flags & JOB_SMALL_QUOTIENT ? remainder_of_sum : any_remainder)(e, instruction, left,
                                                                                            right);
    case JOB_AND: return binary(e, GCC_JIT_BINARY_OP_BITWISE_AND, left, right);
    case JOB_OR: return binary(e, GCC_JIT_BINARY_OP_BITWISE_OR, left, right);
    case JOB_XOR: return binary(e, GCC_JIT_BINARY_OP_BITWISE_XOR, left, right);
    case JOB_SHL: return as_unsigned(e, type, GCC_JIT_BINARY_OP_LSHIFT, left, shift_count(e, type, right));
    case JOB_SHR: return binary(e, GCC_JIT_BINARY_OP_RSHIFT, left, shift_count(e, type, right));
    case JOB_USHR: return as_unsigned(e, type, GCC_JIT_BINARY_OP_RSHIFT, left, shift_count(e, type, right));
    case JOB_MIN:
    case JOB_MAX: return extreme(e, instruction, left, right);
    case JOB_ROTATE_LEFT: return rotate_left(e, type, left, right);
    case JOB_MUL_HIGH: return multiply_high(e, type, left, right);
    case JOB_UNSIGNED_DIV: return as_unsigned(e, type, GCC_JIT_BINARY_OP_DIVIDE, left, right);
    case JOB_FMA: return fused(e, instruction, left, right);
    case JOB_COMPARE3: return compare3(e, instruction, left, right);
    default: fatal("%s does not take two operands", job_operation_name(instruction->operation));
    }
}
