/* runtime/model/class_debug_tables.c: reading a method's line numbers and the names of its locals. */
#include "runtime/model/class_parser.h"

int line_for_bci(const struct code *code, uint32_t bci)
{
    /* A method may have several tables, each in any order. */
    const uint8_t *attribute = code_attributes(code) + 2;
    int line = -1;
    uint32_t best_start = 0;
    for (unsigned left = read_u16(attribute - 2); left; left--, attribute += 6 + read_u32(attribute + 2)) {
        if (pool_utf8(code->pool, read_u16(attribute)) != SYMBOL("LineNumberTable"))
            continue;
        const uint8_t *row = attribute + 8;
        for (unsigned rows = read_u16(attribute + 6); rows; rows--, row += 4) {
            uint32_t start = read_u16(row);
            if (start == bci)
                return read_u16(row + 2);
            if (start < bci && start >= best_start) {
                best_start = start;
                line = read_u16(row + 2);
            }
        }
    }
    return line;
}

bool variable_walk_next(struct variable_walk *walk, struct local_variable *variable)
{
    while (walk->table_end - walk->at < VARIABLE_ROW_BYTES) {
        if (!walk->attributes_left)
            return false;
        walk->attributes_left--;
        const uint8_t *header = walk->table_end;
        walk->table_end = header + 6 + read_u32(header + 2);
        bool is_table = pool_utf8(walk->pool, read_u16(header)) == SYMBOL("LocalVariableTable");
        walk->at = is_table ? header + 8 : walk->table_end;
    }
    const uint8_t *row = walk->at;
    walk->at += VARIABLE_ROW_BYTES;
    *variable = (struct local_variable){read_u16(row), read_u16(row + 2), read_u16(row + 8),
                                        pool_utf8(walk->pool, read_u16(row + 4))};
    return true;
}
