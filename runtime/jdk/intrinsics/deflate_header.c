#include "runtime/jdk/intrinsics/deflate_header.h"

#include <string.h>

enum {
    LAST_DYNAMIC_BLOCK = 5,
    END_OF_BLOCK = 256,
    MOST_LITERALS = 286,
    MOST_DISTANCES = 30,
    LONGEST_CODE = 15,
    /* The lengths of the two codes' words are themselves written in a small code. */
    LENGTH_SYMBOLS = 19,
    LONGEST_LENGTH_CODE = 7,
    REPEAT_LAST = 16,
};

struct bits {
    const uint8_t *bytes;
    size_t size_bytes, position;
};

/* Up to eight bits. Beyond the end they are zeros. */
static unsigned peek(const struct bits *bits, unsigned count)
{
    size_t at = bits->position / 8;
    unsigned pair = at + 1 < bits->size_bytes ? bits->bytes[at] | bits->bytes[at + 1] << 8 : 0;
    return pair >> bits->position % 8 & ((1U << count) - 1);
}

static unsigned take(struct bits *bits, unsigned count)
{
    unsigned value = peek(bits, count);
    bits->position += count;
    return value;
}

static bool is_complete(const uint8_t *lengths, unsigned count)
{
    uint32_t used = 0;
    for (unsigned symbol = 0; symbol < count; symbol++)
        used += lengths[symbol] ? 1U << (LONGEST_CODE - lengths[symbol]) : 0;
    return used == 1U << LONGEST_CODE;
}

/* The symbol that each string of bits starts with, in a complete code. A word comes with its high bit first. */
static void fill_table(const uint8_t lengths[LENGTH_SYMBOLS], uint8_t table[1 << LONGEST_LENGTH_CODE])
{
    unsigned word = 0;
    for (unsigned length = 1; length <= LONGEST_LENGTH_CODE; length++, word <<= 1) {
        for (unsigned symbol = 0; symbol < LENGTH_SYMBOLS; symbol++) {
            if (lengths[symbol] != length)
                continue;
            unsigned reversed = 0;
            for (unsigned bit = 0; bit < length; bit++)
                reversed = reversed << 1 | (word >> bit & 1);
            for (unsigned index = reversed; index < 1 << LONGEST_LENGTH_CODE; index += 1U << length)
                table[index] = (uint8_t)symbol;
            word++;
        }
    }
}

static bool read_lengths(struct bits *bits, uint8_t *lengths, unsigned count)
{
    static const uint8_t ORDER[LENGTH_SYMBOLS] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    static const struct {
        uint8_t least, extra_bits;
    } REPEATS[] = {{3, 2}, {3, 3}, {11, 7}};
    uint8_t code[LENGTH_SYMBOLS] = {0}, table[1 << LONGEST_LENGTH_CODE];
    for (unsigned index = 0, given = 4 + take(bits, 4); index < given; index++)
        code[ORDER[index]] = (uint8_t)take(bits, 3);
    if (!is_complete(code, LENGTH_SYMBOLS))
        return false;
    fill_table(code, table);
    for (unsigned done = 0; done < count;) {
        uint8_t symbol = table[peek(bits, LONGEST_LENGTH_CODE)];
        bits->position += code[symbol];
        if (symbol < REPEAT_LAST) {
            lengths[done++] = symbol;
            continue;
        }
        unsigned times = REPEATS[symbol - REPEAT_LAST].least + take(bits, REPEATS[symbol - REPEAT_LAST].extra_bits);
        if (times > count - done || (symbol == REPEAT_LAST && !done))
            return false;
        memset(lengths + done, symbol == REPEAT_LAST ? lengths[done - 1] : 0, times);
        done += times;
    }
    return true;
}

bool deflate_is_one_strict_block(const uint8_t *stream, size_t size_bytes)
{
    struct bits bits = {stream, size_bytes, 0};
    if (take(&bits, 3) != LAST_DYNAMIC_BLOCK)
        return false;
    unsigned literals = END_OF_BLOCK + 1 + take(&bits, 5);
    unsigned distances = 1 + take(&bits, 5);
    uint8_t lengths[MOST_LITERALS + MOST_DISTANCES] = {0};
    return literals <= MOST_LITERALS && distances <= MOST_DISTANCES &&
           read_lengths(&bits, lengths, literals + distances) && bits.position / 8 + 1 < size_bytes &&
           lengths[END_OF_BLOCK] && is_complete(lengths, literals) && is_complete(lengths + literals, distances);
}
