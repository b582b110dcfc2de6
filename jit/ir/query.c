#include "jit/ir/query.h"

#include "runtime/base/containers.h"
#include "runtime/link/resolve.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/well_known.h"

struct query_key {
    uint64_t what, detail;
};

struct query_index {
    struct query_key key;
    uint32_t value;
};

static const union value nothing;

static uint16_t add_binding(struct query *query, unsigned kind, union value value)
{
    struct query_key key = {kind, value.bits};
    /* Two numbers may be equal only in this run. */
    ptrdiff_t found = kind == BINDING_NUMBER ? -1 : hmgeti(query->binding_index, key);
    if (found >= 0)
        return (uint16_t)query->binding_index[found].value;
    uint32_t index = (uint32_t)arrlen(query->bindings);
    assert(index < BINDING_NONE);
    arrput(query->bindings, ((struct binding){.value = value, .bound = true}));
    arrput(query->binding_kinds, (uint8_t)kind);
    hmput(query->binding_index, key, index);
    return (uint16_t)index;
}

uint32_t query_binding(struct query *query, enum binding_kind kind, union value value)
{
    struct query_key key = {kind, binding_bits(kind, value)};
    ptrdiff_t found = hmgeti(query->binding_index, key);
    if (found < 0)
        fatal("the compiler used a value of kind %d that no query gave it", kind);
    return query->binding_index[found].value;
}

static uint16_t operand(struct query *query, unsigned kind, union value value)
{
    return kind == BINDING_ABSENT ? BINDING_NONE : (uint16_t)query_binding(query, kind, value);
}

/* The index of the fact, or -1. A question that is asked again gets its first answer. */
static ptrdiff_t record(struct query *query, enum question question, union value subject, union value other,
                        uint64_t detail)
{
    const struct question_info *info = &question_info[question];
    struct fact fact = {.question = question,
                        .subject = operand(query, info->subject, subject),
                        .other = operand(query, info->other, other),
                        .detail = detail};
    struct query_key key = {(uint64_t)question << 32 | (uint64_t)fact.subject << 16 | fact.other, detail};
    ptrdiff_t found = hmgeti(query->fact_index, key);
    ptrdiff_t index = found >= 0 ? (ptrdiff_t)query->fact_index[found].value : arrlen(query->facts);
    if (found < 0) {
        struct reply reply = question_ask(question, subject, other, detail);
        if (reply.status != REPLY_GIVEN)
            return -1;
        fact.answer = reply.answer;
        fact.result = reply.has_result ? add_binding(query, info->result, reply.result) : BINDING_NONE;
        arrput(query->facts, fact);
        arrput(query->replies, reply);
        hmput(query->fact_index, key, (uint32_t)index);
    }
    if (!(query->facts[index].groups & query->lineage[query->group])) {
        query->facts[index].groups |= 1ULL << query->group;
        query->used_groups |= 1ULL << query->group;
    }
    return index;
}

static struct reply ask(struct query *query, enum question question, union value subject, union value other,
                        uint64_t detail)
{
    ptrdiff_t index = record(query, question, subject, other, detail);
    return index < 0 ? (struct reply){.status = REPLY_NOT_YET} : query->replies[index];
}

static void *ask_pointer(struct query *query, enum question question, const void *subject, uint64_t detail)
{
    return value_pointer(ask(query, question, pointer_value(subject), nothing, detail).result);
}

static union value ask_of_object(struct query *query, enum question question, ref_t object)
{
    return ask(query, question, (union value){.bits = object}, nothing, 0).result;
}

bool query_start(struct query *query, struct code *root)
{
    *query = (struct query){.group_count = 1, .lineage = {1}};
    add_binding(query, BINDING_CODE, pointer_value(root));
    return ask_pointer(query, ASK_ROOT, root, 0) != NULL;
}

static void *copy_of(const void *bytes, size_t size_bytes)
{
    return memcpy(checked_calloc(size_bytes, 1), bytes, size_bytes);
}

void query_export(const struct query *query, struct facts *facts, struct binding **bindings)
{
    size_t fact_count = arrlenu(query->facts), binding_count = arrlenu(query->bindings);
    *facts = (struct facts){copy_of(query->facts, fact_count * sizeof(struct fact)),
                            copy_of(query->binding_kinds, binding_count), (uint32_t)fact_count, (uint32_t)binding_count,
                            (uint32_t)(64 - __builtin_clzll(query->used_groups))};
    *bindings = copy_of(query->bindings, binding_count * sizeof(struct binding));
}

void query_end(struct query *query)
{
    arrfree(query->facts);
    arrfree(query->replies);
    arrfree(query->binding_kinds);
    arrfree(query->bindings);
    hmfree(query->fact_index);
    hmfree(query->instruction_index);
    hmfree(query->binding_index);
}

unsigned query_new_group(struct query *query, unsigned parent)
{
    if (query->group_count == FACT_GROUPS)
        return parent;
    query->lineage[query->group_count] = query->lineage[parent] | 1ULL << query->group_count;
    return query->group_count++;
}

unsigned query_common_group(const struct query *query, unsigned one, unsigned other)
{
    return (unsigned)(63 - __builtin_clzll(query->lineage[one] & query->lineage[other]));
}

struct code *query_code(struct query *query, struct method *method) { return ask_pointer(query, ASK_CODE, method, 0); }

struct klass *query_holder(struct query *query, const struct method *method)
{
    return ask_pointer(query, ASK_HOLDER, method, 0);
}

struct klass *query_pool_class(struct query *query, const struct code *code, unsigned index)
{
    return ask_pointer(query, ASK_POOL_CLASS, code, index);
}

/* Equal instructions in one method resolve alike, so they share the fact of the first that was asked about. */
static uint32_t first_like(struct query *query, const struct code *code, uint32_t bci)
{
    struct query_key key = {(uintptr_t)code, (uint64_t)code->bytes[bci] << 16 | read_u16(code->bytes + bci + 1)};
    ptrdiff_t found = hmgeti(query->instruction_index, key);
    if (found >= 0)
        return query->instruction_index[found].value;
    hmput(query->instruction_index, key, bci);
    return bci;
}

const struct field *query_field(struct query *query, const struct code *code, uint32_t bci)
{
    bci = first_like(query, code, bci);
    return ask(query, ASK_FIELD, pointer_value(code), nothing, bci).field;
}

const struct field *query_field_at(struct query *query, const struct klass *klass, uint32_t offset)
{
    return ask(query, ASK_FIELD_AT, pointer_value(klass), nothing, offset).field;
}

const char *declared_text(struct declared_type declared)
{
    const struct code *code = declared.code;
    return (declared.member ? pool_member_descriptor(code->pool, declared.member) : code->method->descriptor)->text +
           declared.offset;
}

struct klass *declared_class(struct declared_type declared)
{
    return class_for_descriptor(declared.code, declared_text(declared));
}

struct klass *query_declared(struct query *query, struct declared_type declared)
{
    return ask_pointer(query, ASK_DECLARED, declared.code, (uint64_t)declared.member << 16 | declared.offset);
}

bool query_call(struct query *query, const struct code *code, uint32_t bci, struct queried_call *call)
{
    /* Each invokedynamic, and each call of a method handle's invoker, is linked on its own. */
    struct call_target own;
    if (code->bytes[bci] != OP_INVOKEDYNAMIC && peek_call(code, bci, &own) && !own.appendix)
        bci = first_like(query, code, bci);
    struct reply reply = ask(query, ASK_CALL, pointer_value(code), nothing, bci);
    *call = (struct queried_call){.method = value_pointer(reply.result),
                                  .dispatched = reply.call.dispatched,
                                  .has_appendix = reply.call.has_appendix};
    if (reply.call.has_interface)
        call->receiver_interface = ask_pointer(query, ASK_INTERFACE, code, bci);
    if (reply.call.has_appendix)
        call->appendix = ask(query, ASK_APPENDIX, pointer_value(code), nothing, bci).result.ref;
    return call->method != NULL;
}

struct klass *query_well_known(struct query *query, struct klass *const *member)
{
    return ask_pointer(query, ASK_WELL_KNOWN, NULL, (uint64_t)(member - (struct klass *const *)&classes));
}

struct klass *query_primitive_array(struct query *query, char type)
{
    return query_array(query, query_well_known(query, &classes.primitives[type - 'A']));
}

struct klass *query_adopt(struct query *query, struct klass *klass)
{
    if (class_is_array(klass)) {
        struct klass *element = class_is_primitive(klass->element)
                                    ? query_well_known(query, &classes.primitives[klass->element->primitive_type - 'A'])
                                    : query_adopt(query, klass->element);
        return query_array(query, element);
    }
    return ask_pointer(query, ASK_LABELLED, NULL, class_label(klass));
}

struct klass *query_element(struct query *query, const struct klass *array)
{
    return ask_pointer(query, ASK_ELEMENT, array, 0);
}

struct klass *query_array(struct query *query, const struct klass *element)
{
    return ask_pointer(query, ASK_ARRAY, element, 0);
}

ref_t query_mirror(struct query *query, const struct klass *klass)
{
    return ask(query, ASK_MIRROR, pointer_value(klass), nothing, 0).result.ref;
}

bool query_initialized(struct query *query, const struct klass *klass)
{
    return ask(query, ASK_INITIALIZED, pointer_value(klass), nothing, 0).answer;
}

bool query_subtype(struct query *query, const struct klass *klass, const struct klass *super)
{
    /* These follow from the shapes alone. */
    if (klass == super)
        return true;
    if (super->kind == KIND_INSTANCE && !super->super && !class_is_primitive(klass))
        return true;
    if (super->depth < DISPLAY_DEPTH && klass->depth <= super->depth)
        return false;
    return ask(query, ASK_SUBTYPE, pointer_value(klass), pointer_value(super), 0).answer;
}

struct method *query_select(struct query *query, const struct klass *receiver, const struct method *resolved)
{
    return value_pointer(ask(query, ASK_SELECT, pointer_value(receiver), pointer_value(resolved), 0).result);
}

struct method *query_only_target(struct query *query, const struct klass *receiver, const struct method *resolved)
{
    return value_pointer(ask(query, ASK_ONLY_TARGET, pointer_value(receiver), pointer_value(resolved), 0).result);
}

struct klass *query_class_of(struct query *query, ref_t object)
{
    return value_pointer(ask_of_object(query, ASK_CLASS_OF, object));
}

struct klass *query_mirrored(struct query *query, ref_t mirror)
{
    return value_pointer(ask_of_object(query, ASK_MIRRORED, mirror));
}

ref_t query_site_target(struct query *query, ref_t call_site)
{
    return ask_of_object(query, ASK_SITE_TARGET, call_site).ref;
}

struct method *query_handle_entry(struct query *query, ref_t method_handle)
{
    return value_pointer(ask_of_object(query, ASK_HANDLE_ENTRY, method_handle));
}

struct method *query_member(struct query *query, ref_t member_name)
{
    return value_pointer(ask_of_object(query, ASK_MEMBER, member_name));
}

static bool ask_constant(struct query *query, enum question question, union value subject, uint64_t detail,
                         struct queried_constant *constant)
{
    ptrdiff_t index = record(query, question, subject, nothing, detail);
    if (index < 0)
        return false;
    const struct reply *reply = &query->replies[index];
    *constant = (struct queried_constant){query->facts[index].result,
                                          reply->has_result ? reply->result : (union value){.bits = reply->answer}};
    return true;
}

bool query_pool_object(struct query *query, const struct code *code, unsigned index, struct queried_constant *constant)
{
    return ask_constant(query, ASK_POOL_OBJECT, pointer_value(code), index, constant);
}

bool query_read(struct query *query, ref_t object, uint32_t offset, char type, bool stable,
                struct queried_constant *constant)
{
    union value subject = {.bits = object};
    uint64_t detail = read_detail(offset, type, stable);
    if (type == 'L')
        return ask_constant(query, ASK_READ_OBJECT, subject, detail, constant);
    return ask_constant(query, ASK_READ_SMALL, subject, detail, constant) ||
           ask_constant(query, ASK_READ_NUMBER, subject, detail, constant);
}
