/* jit/ir/query.h: the one way that the compiler sees the VM. Each answer is recorded as a fact (facts.h).
 *
 * A class, method, code or object that is passed in must have come out of an earlier query. The compiler may compare
 * those, and may read these members directly, since the fact that gave them covers them:
 *   class   kind, access, depth, instance_bytes, element_shift, has_finalizer, cloneable, the type of a primitive or of
 *           a primitive array's elements, and whether it has a super
 *   method  access, traits, intrinsic, table_index, argument_count, result_type, and whether its holder is an interface
 *   code    its bytes, limits and handlers, its method's descriptor, and the unresolved constant pool
 *   field   offset, type, access, stable, holder and field_is_trusted()
 * Anything else may only steer a choice between translations that are all correct.
 *
 * NULL or false means that there is no answer, which is not recorded: the compiler must then assume nothing. */
#pragma once

#include "jit/ir/questions.h"

struct query {
    struct fact *facts;
    struct reply *replies; /* one for each fact */
    uint8_t *binding_kinds;
    struct binding *bindings;
    struct query_index *fact_index, *binding_index, *instruction_index;
    unsigned group; /* that which new facts join */
    unsigned group_count;
    uint64_t lineage[FACT_GROUPS]; /* of each group: itself and those that hold wherever it is needed */
    uint64_t used_groups;          /* those with a fact of their own */
};

/* False if root is no longer its method's code. */
bool query_start(struct query *query, struct code *root);
/* Hands over copies, for free(), of the facts and the bindings. */
void query_export(const struct query *query, struct facts *facts, struct binding **bindings);
void query_end(struct query *query);

/* A group that is needed only where parent holds, or parent itself if there is no room for another. */
unsigned query_new_group(struct query *query, unsigned parent);
/* The last group that holds wherever either does. */
unsigned query_common_group(const struct query *query, unsigned one, unsigned other);

uint32_t query_binding(struct query *query, enum binding_kind kind, union value value);

struct code *query_code(struct query *query, struct method *method);
struct klass *query_holder(struct query *query, const struct method *method);
struct klass *query_pool_class(struct query *query, const struct code *code, unsigned index);
const struct field *query_field(struct query *query, const struct code *code, uint32_t bci);
/* The instance field at this offset. */
const struct field *query_field_at(struct query *query, const struct klass *klass, uint32_t offset);

/* A place in a descriptor: that of a member in the code's pool or, for member 0, the method's own. */
struct declared_type {
    const struct code *code; /* NULL if there is none */
    uint16_t member, offset;
};

const char *declared_text(struct declared_type declared);
/* Only a guess, which is not recorded; NULL if it is not loaded. */
struct klass *declared_class(struct declared_type declared);
/* NULL too for an interface, or an array of one, which verified code need not honour. */
struct klass *query_declared(struct query *query, struct declared_type declared);

struct queried_call {
    struct method *method;
    bool dispatched;
    struct klass *receiver_interface;
    bool has_appendix;
    ref_t appendix;
};

bool query_call(struct query *query, const struct code *code, uint32_t bci, struct queried_call *call);

/* member points into the table of well-known classes. */
struct klass *query_well_known(struct query *query, struct klass *const *member);
struct klass *query_primitive_array(struct query *query, char type);
/* Makes a class that came from elsewhere, such as a profile, fit to be passed in. */
struct klass *query_adopt(struct query *query, struct klass *klass);

struct klass *query_element(struct query *query, const struct klass *array);
struct klass *query_array(struct query *query, const struct klass *element);
ref_t query_mirror(struct query *query, const struct klass *klass);
bool query_initialized(struct query *query, const struct klass *klass);
/* Either answer is recorded. */
bool query_subtype(struct query *query, const struct klass *klass, const struct klass *super);
struct method *query_select(struct query *query, const struct klass *receiver, const struct method *resolved);
/* What every linked subclass selects. Linking another may break it. */
struct method *query_only_target(struct query *query, const struct klass *receiver, const struct method *resolved);

struct klass *query_class_of(struct query *query, ref_t object);
struct klass *query_mirrored(struct query *query, ref_t mirror);
/* Setting the target breaks it. */
ref_t query_site_target(struct query *query, ref_t call_site);
struct method *query_handle_entry(struct query *query, ref_t method_handle);
struct method *query_member(struct query *query, ref_t member_name);

/* A value that the compiler may know (null, or a small number), or one that it may only name. */
struct queried_constant {
    uint32_t binding; /* BINDING_NONE if the value is known */
    union value value;
};

bool query_pool_object(struct query *query, const struct code *code, unsigned index, struct queried_constant *constant);
/* A field or an element that never changes or, if stable, never changes once it is not zero. */
bool query_read(struct query *query, ref_t object, uint32_t offset, char type, bool stable,
                struct queried_constant *constant);
