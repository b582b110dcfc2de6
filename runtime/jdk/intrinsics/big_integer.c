/* BigInteger's arithmetic beyond linear time, from GMP. A magnitude is an int[], most significant word first. */
#include "gc/heap.h"
#include "runtime/jdk/intrinsics/gmp_memory.h"
#include "runtime/link/allocate.h"
#include "runtime/link/java_string.h"
#include "runtime/link/throw.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    SMALL_LIMBS = 64,       /* work on no more than this is too brief to hold up a safepoint */
    LONGEST_WORDS = 1 << 26 /* BigInteger.MAX_MAG_LENGTH */
};

/* A number outside the heap, which GMP never reallocates. */
struct operand {
    mpz_t value;
    mp_limb_t small[SMALL_LIMBS];
};

static void operand_free(struct operand *operand)
{
    if (operand->value->_mp_d != operand->small)
        free(operand->value->_mp_d);
}

/* NULL if there is no memory. */
static mp_limb_t *operand_reserve(struct operand *operand, int32_t count)
{
    operand->value->_mp_alloc = 0;
    return operand->value->_mp_d = count <= SMALL_LIMBS ? operand->small : malloc(count * sizeof(mp_limb_t));
}

/* Once its limbs are filled. */
static void operand_finish(struct operand *operand, int32_t count, int32_t sign)
{
    while (count > 0 && operand->value->_mp_d[count - 1] == 0)
        count--;
    operand->value->_mp_size = sign * count;
}

static MUST_CHECK bool load_words(struct operand *operand, ref_t magnitude, int32_t words, int32_t sign)
{
    int32_t count = (words + 1) / 2;
    mp_limb_t *limbs = operand_reserve(operand, count);
    if (unlikely(!limbs))
        return false;
    const uint32_t *least = ARRAY_DATA(uint32_t, magnitude) + words - 1;
    for (ptrdiff_t i = 0; i < words / 2; i++)
        limbs[i] = (mp_limb_t)least[-2 * i - 1] << 32 | least[-2 * i];
    if (words % 2)
        limbs[count - 1] = ARRAY_DATA(uint32_t, magnitude)[0];
    operand_finish(operand, count, sign);
    return true;
}

static ref_t *magnitude_of(ref_t number) { return &MEMBER_OF(ref_t, number, "mag"); }
static int32_t *sign_of(ref_t number) { return &MEMBER_OF(int32_t, number, "signum"); }

static ALWAYS_INLINE MUST_CHECK bool load(struct operand *operand, ref_t number)
{
    return load_words(operand, *magnitude_of(number), array_length(*magnitude_of(number)), *sign_of(number));
}

#define NUMBER(name)                                            \
    struct operand name __attribute__((cleanup(operand_free))); \
    (name).value->_mp_d = (name).small

static void result_free(mpz_t *result) { GMP(mpz_clear)(*result); }
#define RESULT(name)                                  \
    mpz_t name __attribute__((cleanup(result_free))); \
    GMP(mpz_init)(name)

static size_t limb_count(mpz_srcptr value) { return abs(value->_mp_size); }

static size_t most_limbs(mpz_srcptr x, mpz_srcptr y) { return MAX(limb_count(x), limb_count(y)); }

/* gmp_try(), letting collections go on meanwhile if it works on that many limbs. */
static MUST_CHECK bool compute(size_t limbs, void *operation, void *result, const void *first, const void *second,
                               const void *third)
{
    if (limbs <= SMALL_LIMBS)
        return gmp_try(operation, result, first, second, third);
    thread_enter_safe(current_thread);
    bool done = gmp_try(operation, result, first, second, third);
    thread_leave_safe(current_thread);
    return done;
}

static MUST_CHECK bool compute_number(size_t limbs, void *operation, mpz_ptr result, mpz_srcptr x, mpz_srcptr y,
                                      mpz_srcptr z)
{
    bool done = compute(limbs, operation, result, x, y, z);
    if (unlikely(!done))
        GMP(mpz_init)(result);
    return done;
}

static COLD ref_t throw_no_memory(void)
{
    throw_out_of_memory(current_thread, "no native memory for a BigInteger's arithmetic");
    return 0;
}

/* Fills the first words of the array, with leading zeros if need be. */
static void store_words(ref_t magnitude, int32_t words, mpz_srcptr value)
{
    const uint32_t *halves = (const uint32_t *)value->_mp_d;
    size_t available = 2 * limb_count(value);
    for (int32_t i = 0; i < words; i++)
        ARRAY_DATA(uint32_t, magnitude)[words - 1 - i] = (size_t)i < available ? halves[i] : 0;
}

/* The caller fills it before anything else can see it. */
static ref_t words_new(struct thread *self, int32_t words)
{
    struct klass *klass = primitive_class('I')->array;
    return tlab_try_new_array(&self->tlab, klass, klass->element_shift, words) ?: array_new(self, klass, words);
}

/* Programs compare results to these by identity, which works wherever the class library returns the constant. */
#define CONSTANT(name) FIELD(ref_t, method->holder->mirror, JDK_OFFSET(method->holder, name))

/* The method is one of BigInteger's. */
static ref_t number_new(struct method *method, mpz_srcptr value)
{
    if (!mpz_sgn(value))
        return CONSTANT("ZERO");
    struct thread *self = current_thread;
    INTRINSIC_FRAME(method);
    size_t limbs = limb_count(value);
    int32_t words = (int32_t)(2 * limbs) - (limbs && value->_mp_d[limbs - 1] >> 32 == 0);
    HANDLE_SCOPE(self);
    handle_t magnitude = handle_new(self, words_new(self, words));
    struct klass *klass = method->holder;
    ref_t number = *magnitude ? object_allocate(self, klass, klass->instance_bytes, LIFETIME_UNKNOWN) : 0;
    if (!number)
        return 0;
    store_words(*magnitude, words, value);
    ref_store(magnitude_of(number), *magnitude);
    *sign_of(number) = mpz_sgn(value);
    return number;
}

/* Equal operands make GMP square. */
static MUST_CHECK bool multiply(mpz_ptr product, mpz_srcptr x, mpz_srcptr y)
{
    return compute_number(most_limbs(x, y), GMP(mpz_mul), product, x, y, NULL);
}

/* The product goes into the first words of the given array, or of a new one if that is too short. */
static ref_t multiply_into(struct method *method, mpz_srcptr x, mpz_srcptr y, ref_t given, int32_t words)
{
    struct thread *self = current_thread;
    INTRINSIC_FRAME(method);
    HANDLE_SCOPE(self);
    handle_t array = handle_new(self, array_has(given, 0, words) ? given : words_new(self, words));
    if (!*array)
        return 0;
    mp_limb_t small[SMALL_LIMBS];
    if (limb_count(x) + limb_count(y) <= SMALL_LIMBS && limb_count(x) && limb_count(y)) {
        mpz_srcptr longer = limb_count(x) >= limb_count(y) ? x : y;
        mpz_srcptr shorter = longer == x ? y : x;
        GMP(mpn_mul)(small, longer->_mp_d, longer->_mp_size, shorter->_mp_d, shorter->_mp_size);
        mpz_t product = MPZ_ROINIT_N(small, x->_mp_size + y->_mp_size);
        store_words(*array, words, product);
    } else {
        RESULT(product);
        if (!multiply(product, x, y))
            return throw_no_memory();
        store_words(*array, words, product);
    }
    return *array;
}

/* The callers of these two have checked the lengths. */
INTRINSIC(ref_t, big_multiplyToLen, ref_t x_words, int32_t x_count, ref_t y_words, int32_t y_count, ref_t product)
{
    NUMBER(x);
    NUMBER(y);
    if (!load_words(&x, x_words, x_count, 1) || !load_words(&y, y_words, y_count, 1))
        return throw_no_memory();
    return multiply_into(method, x.value, y.value, product, x_count + y_count);
}

INTRINSIC(ref_t, big_squareToLen, ref_t words, int32_t count, ref_t square, int32_t square_count)
{
    NUMBER(x);
    if (!load_words(&x, words, count, 1))
        return throw_no_memory();
    return multiply_into(method, x.value, x.value, square, square_count);
}

static bool product_may_overflow(ref_t one, ref_t other)
{
    return array_length(*magnitude_of(one)) + array_length(*magnitude_of(other)) >= LONGEST_WORDS;
}

static ref_t product_new(struct method *method, ref_t one, ref_t other)
{
    NUMBER(x);
    NUMBER(y);
    RESULT(product);
    bool done = load(&x, one) && (one == other || load(&y, other)) &&
                multiply(product, x.value, one == other ? x.value : y.value);
    return done ? number_new(method, product) : throw_no_memory();
}

#define PRODUCTS(Algorithm)                                                                                       \
    INTRINSIC(ref_t, big_multiply##Algorithm, ref_t one, ref_t other)                                             \
    {                                                                                                             \
        return product_may_overflow(one, other) ? BYTECODE(one, other).ref : product_new(method, one, other);     \
    }                                                                                                             \
    INTRINSIC(ref_t, big_square##Algorithm, ref_t number)                                                         \
    {                                                                                                             \
        return product_may_overflow(number, number) ? BYTECODE(number).ref : product_new(method, number, number); \
    }
PRODUCTS(Karatsuba)
PRODUCTS(ToomCook3)

static bool is_nonzero(ref_t number) { return number && *sign_of(number); }

static void divide_limbs(mp_limb_t *whole, mp_limb_t *rest, mpz_srcptr x, mpz_srcptr y)
{
    GMP(mpn_tdiv_qr)(whole, rest, 0, x->_mp_d, (mp_size_t)limb_count(x), y->_mp_d, (mp_size_t)limb_count(y));
}

/* For the numbers of a few words that most programs divide, mpz's own allocation would take longer than the work, and
 * GMP needs no memory but the stack. */
static MUST_CHECK bool divide(struct operand *quotient, struct operand *remainder, ref_t dividend, ref_t divisor)
{
    NUMBER(x);
    NUMBER(y);
    if (!load(&x, dividend) || !load(&y, divisor))
        return false;
    int32_t x_count = (int32_t)limb_count(x.value), y_count = (int32_t)limb_count(y.value);
    int32_t whole_count = MAX(x_count - y_count + 1, 0), rest_count = MIN(x_count, y_count);
    mp_limb_t *whole = operand_reserve(quotient, whole_count), *rest = operand_reserve(remainder, rest_count);
    if (!whole || !rest)
        return false;
    if (!whole_count)
        memcpy(rest, x.value->_mp_d, rest_count * sizeof *rest);
    else if (x_count <= SMALL_LIMBS)
        divide_limbs(whole, rest, x.value, y.value);
    else if (!compute(x_count, divide_limbs, whole, rest, x.value, y.value))
        return false;
    operand_finish(quotient, whole_count, mpz_sgn(x.value) * mpz_sgn(y.value));
    operand_finish(remainder, rest_count, mpz_sgn(x.value));
    return true;
}

static ALWAYS_INLINE ref_t combine(struct method *method, ref_t one, ref_t other, __typeof__(mpz_gcd) *function)
{
    NUMBER(x);
    NUMBER(y);
    RESULT(result);
    bool done = load(&x, one) && load(&y, other) &&
                compute_number(most_limbs(x.value, y.value), function, result, x.value, y.value, NULL);
    return done ? number_new(method, result) : throw_no_memory();
}

INTRINSIC(ref_t, big_gcd, ref_t one, ref_t other)
{
    return is_nonzero(one) && is_nonzero(other) ? combine(method, one, other, GMP(mpz_gcd)) : BYTECODE(one, other).ref;
}

INTRINSIC(ref_t, big_divide, ref_t dividend, ref_t divisor)
{
    enum { LONGEST_WITH_REMAINDER_WORDS = 16 };
    if (unlikely(!is_nonzero(divisor)))
        return BYTECODE(dividend, divisor).ref;
    if (array_length(*magnitude_of(divisor)) > LONGEST_WITH_REMAINDER_WORDS)
        return combine(method, dividend, divisor, GMP(mpz_tdiv_q));
    NUMBER(quotient);
    NUMBER(remainder);
    return divide(&quotient, &remainder, dividend, divisor) ? number_new(method, quotient.value) : throw_no_memory();
}

INTRINSIC(ref_t, big_remainder, ref_t dividend, ref_t divisor)
{
    if (unlikely(!is_nonzero(divisor)))
        return BYTECODE(dividend, divisor).ref;
    NUMBER(quotient);
    NUMBER(remainder);
    return divide(&quotient, &remainder, dividend, divisor) ? number_new(method, remainder.value) : throw_no_memory();
}

INTRINSIC(ref_t, big_divideAndRemainder, ref_t dividend, ref_t divisor)
{
    if (unlikely(!is_nonzero(divisor)))
        return BYTECODE(dividend, divisor).ref;
    NUMBER(quotient);
    NUMBER(remainder);
    if (!divide(&quotient, &remainder, dividend, divisor))
        return throw_no_memory();
    struct thread *self = current_thread;
    HANDLE_SCOPE(self);
    handle_t pair = handle_new(self, array_new_of(self, method->holder, 2));
    bool made = *pair && array_set_result(self, pair, 0, number_new(method, quotient.value)) &&
                array_set_result(self, pair, 1, number_new(method, remainder.value));
    return made ? *pair : 0;
}

/* The exponent and the modulus are positive. */
INTRINSIC(ref_t, big_oddModPow, ref_t base, ref_t exponent, ref_t modulus)
{
    NUMBER(x);
    NUMBER(y);
    NUMBER(m);
    RESULT(power);
    bool done = load(&x, base) && load(&y, exponent) && load(&m, modulus) &&
                compute_number(SIZE_MAX, GMP(mpz_powm), power, x.value, y.value, m.value);
    return done ? number_new(method, power) : throw_no_memory();
}

static void invert_or_zero(mpz_ptr inverse, mpz_srcptr x, mpz_srcptr modulus)
{
    if (!GMP(mpz_invert)(inverse, x, modulus))
        inverse->_mp_size = 0;
}

INTRINSIC(ref_t, big_modInverse, ref_t number, ref_t modulus)
{
    if (unlikely(!modulus || *sign_of(modulus) <= 0))
        return BYTECODE(number, modulus).ref;
    HANDLE_SCOPE(current_thread);
    handle_t kept_number = handle_new(current_thread, number);
    handle_t kept_modulus = handle_new(current_thread, modulus);
    NUMBER(x);
    NUMBER(m);
    RESULT(inverse);
    if (!load(&x, number) || !load(&m, modulus) ||
        !compute_number(most_limbs(x.value, m.value), invert_or_zero, inverse, x.value, m.value, NULL))
        return throw_no_memory();
    if (!mpz_sgn(inverse))
        return BYTECODE(*kept_number, *kept_modulus).ref;
    return limb_count(inverse) == 1 && inverse->_mp_d[0] == 1 ? CONSTANT("ONE") : number_new(method, inverse);
}

INTRINSIC(ref_t, big_sqrt, ref_t number)
{
    if (unlikely(*sign_of(number) < 0))
        return BYTECODE(number).ref;
    NUMBER(x);
    RESULT(root);
    bool done = load(&x, number) && compute_number(limb_count(x.value), GMP(mpz_sqrt), root, x.value, NULL, NULL);
    return done ? number_new(method, root) : throw_no_memory();
}

static void write_digits(char *text, const int32_t *radix, mpz_srcptr x) { GMP(mpz_get_str)(text, *radix, x); }

INTRINSIC(ref_t, big_toString, ref_t number, int32_t radix)
{
    enum { MIN_RADIX = 2, MAX_RADIX = 36, LONGEST_IN_BINARY = INT32_MAX / 64 };
    /* For zero, the class library gives its literal. */
    if (unlikely(radix < MIN_RADIX || radix > MAX_RADIX || !is_nonzero(number) ||
                 array_length(*magnitude_of(number)) > LONGEST_IN_BINARY))
        return BYTECODE(number, radix).ref;
    INTRINSIC_FRAME(method);
    NUMBER(x);
    /* The digits, a sign and a NUL. */
    AUTO_FREE char *text = load(&x, number) ? malloc(GMP(mpz_sizeinbase)(x.value, radix) + 2) : NULL;
    bool done = text && compute(limb_count(x.value), write_digits, text, &radix, x.value, NULL);
    return done ? string_new(current_thread, text) : throw_no_memory();
}
