#include "interp/class_table.h"

#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/model/bytecode.h"

#include <pthread.h>

/* Never held across a poll. */
static pthread_mutex_t tables_mutex = PTHREAD_MUTEX_INITIALIZER;

/* The operations that have met a class that may be unloaded before they are. */
static struct {
    struct op *key;
    const struct code *value;
} * mortal_users;

struct class_rows class_table_rows(const struct op *op, bool is_call, struct class_row *one)
{
    low_t met = load_acquire(&op->x);
    if (met & CLASS_TABLE_TAG)
        return (struct class_rows){class_table_from(met)->rows, class_table_from(met)->mask + 1};
    int16_t count = is_call ? op->count : (int16_t)op->a;
    *one = (struct class_row){met, is_call ? op->y : 0, count < 0 ? INT16_MAX + 1U : count + 1U, 0};
    return (struct class_rows){one, 1};
}

static void insert(struct class_table *table, struct class_row new_row)
{
    struct class_row *row = class_table_find(table, new_row.klass, true);
    if (row->klass)
        return;
    row->callee = new_row.callee;
    row->count = flags.UseCompiler ? new_row.count : COUNT_FULL;
    store_release(&row->klass, new_row.klass);
    table->used++;
}

static bool is_alive(low_t klass) { return klass && ((const struct klass *)low_address(klass))->mirror; }

static bool is_call(const struct code *code, const struct op *op)
{
    return opcode_has(code->bytes[op->bci], BC_INVOKES);
}

/* Gives the operation a new table, holding the classes of its old one that are alive. */
static struct class_table *rebuild(const struct code *code, struct op *op, uint32_t size)
{
    struct class_row one;
    struct class_rows old = class_table_rows(op, is_call(code, op), &one);
    struct class_table *table = meta_alloc(code_arena(code), sizeof *table + size * sizeof(struct class_row));
    table->mask = size - 1;
    for (uint32_t i = 0; i < old.count; i++)
        if (is_alive(old.rows[i].klass))
            insert(table, old.rows[i]);
    store_release(&op->x, low_from(table) | CLASS_TABLE_TAG);
    return table;
}

enum { FIRST_TABLE_SIZE = 4 };

uint32_t class_table_add(const struct code *code, struct op *op, struct klass *klass, low_t callee)
{
    uint32_t used = 1;
    pthread_mutex_lock(&tables_mutex);
    if (klass->unloadable && klass->arena != code_arena(code))
        hmput(mortal_users, op, code);
    if (!op->x) {
        if (callee)
            op->y = callee;
        store_release(&op->x, low_from(klass));
    } else if (op->x != low_from(klass)) {
        struct class_table *table =
            op->x & CLASS_TABLE_TAG ? class_table_from(op->x) : rebuild(code, op, FIRST_TABLE_SIZE);
        if (table->used * 2 > table->mask)
            table = rebuild(code, op, (table->mask + 1) * 2);
        insert(table, (struct class_row){low_from(klass), callee, 1, 0});
        used = table->used;
    }
    pthread_mutex_unlock(&tables_mutex);
    return used;
}

void class_table_retarget(struct op *op, const struct method *method, const union value *arguments)
{
    low_t met = load_acquire(&op->x), *callee = &op->y;
    if (met & CLASS_TABLE_TAG) {
        struct class_row *row = class_table_find(class_table_from(met), object_header(arguments->ref)->klass, false);
        callee = row ? &row->callee : NULL;
    }
    low_t cached = callee ? load_acquire(callee) : 0;
    if (cached && callee_method(cached) == method)
        store_release(callee, callee_of(method));
}

/* Empties the table and refills it in place, since an arena never gets memory back. */
static void purge_table(struct class_table *table)
{
    size_t size_bytes = (table->mask + 1) * sizeof(struct class_row);
    AUTO_FREE struct class_row *rows = checked_copy(table->rows, size_bytes);
    memset(table->rows, 0, size_bytes);
    table->used = 0;
    for (uint32_t i = 0; i <= table->mask; i++)
        if (is_alive(rows[i].klass))
            insert(table, rows[i]);
}

void class_tables_purge(void)
{
    for (ptrdiff_t i = hmlen(mortal_users); i-- > 0;) {
        struct op *op = mortal_users[i].key;
        const struct code *code = mortal_users[i].value;
        if (!code->method->holder->mirror) {
            (void)hmdel(mortal_users, op);
            continue;
        }
        if (op->x & CLASS_TABLE_TAG)
            purge_table(class_table_from(op->x));
        else if (!is_alive(op->x))
            rebuild(code, op, FIRST_TABLE_SIZE);
        if (op->x & CLASS_TABLE_TAG && is_call(code, op))
            op->y = 0;
    }
}
