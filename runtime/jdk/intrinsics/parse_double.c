/* The shortcut for Double.parseDouble. */
#include "runtime/jdk/intrinsics/text.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_DIGITS = 19 };

/* clang-format off */
static const uint64_t POWERS_OF_TEN[MOST_DIGITS + 1] = {
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
};
/* clang-format on */

struct reader {
    const uint8_t *at, *end;
};

static ALWAYS_INLINE bool take(struct reader *reader, uint8_t wanted)
{
    bool found = reader->at < reader->end && *reader->at == wanted;
    reader->at += found;
    return found;
}

static ALWAYS_INLINE bool take_minus(struct reader *reader) { return !take(reader, '+') && take(reader, '-'); }

/* Appends digits to the number for as long as there is room, and counts them. */
static ALWAYS_INLINE int64_t take_digits(struct reader *reader, uint64_t *number, uint64_t below)
{
    const uint8_t *start = reader->at;
    for (uint8_t digit; reader->at < reader->end && (digit = *reader->at - '0') < 10 && *number < below; reader->at++)
        *number = *number * 10 + digit;
    return reader->at - start;
}

/* NaN unless it is sure to be the nearest double. Both factors are exact in the 64 bits of a long double, so the result
 * is rounded once to that; rounding it again goes wrong only from exactly halfway between two doubles. */
static double scale(uint64_t digits, int64_t exponent)
{
    enum { MOST_EXACT_EXPONENT = 27, SPARE_BITS_MASK = 0x7FF, HALFWAY = 0x400 };
    uint64_t size = labs(exponent), head = MIN(size, MOST_DIGITS), significand;
    if (size > MOST_EXACT_EXPONENT)
        return NAN;
    long double power = (long double)POWERS_OF_TEN[head] * POWERS_OF_TEN[size - head];
    long double result = exponent < 0 ? digits / power : digits * power;
    memcpy(&significand, &result, sizeof significand);
    return (significand & SPARE_BITS_MASK) == HALFWAY ? NAN : (double)result;
}

/* For up to 19 digits, with no space round them and no suffix. */
INTRINSIC(union value, decimal_parseDouble, ref_t string)
{
    struct text text = latin1_text_of(string);
    if (!text.bytes)
        return (union value){.d = NAN};
    struct reader reader = {text.bytes, text.bytes + text.length};
    bool negative = take_minus(&reader);
    uint64_t digits = 0, exponent = 0, below = POWERS_OF_TEN[MOST_DIGITS - 1];
    int64_t whole = take_digits(&reader, &digits, below), exponent_sign = 1;
    int64_t fraction = take(&reader, '.') ? take_digits(&reader, &digits, below) : 0;
    bool is_number = whole + fraction;
    if (take(&reader, 'e') || take(&reader, 'E')) {
        exponent_sign = take_minus(&reader) ? -1 : 1;
        is_number &= take_digits(&reader, &exponent, POWERS_OF_TEN[2]) != 0;
    }
    double result =
        is_number && reader.at == reader.end ? scale(digits, exponent_sign * (int64_t)exponent - fraction) : NAN;
    return (union value){.d = negative ? -result : result};
}
