/* jit/ir/facts.h: what a compiled body assumes about the VM, in a form that holds no address.
 *
 * The compiler learns about classes, methods and objects only by asking questions (query.h). Each question is kept
 * with its answer as a fact. Whatever a fact names is a binding: a numbered variable whose value is found by asking
 * the questions again, starting from the root code. So one call, facts_bind(), serves a fresh body and one from the
 * cache. Bindings are one to one: two of the same kind never hold the same class, method, code or object.
 *
 * Facts fall into groups, each behind its own validity word. Group 0 is what the whole body needs: it is not entered
 * until that holds, and is dead once that breaks. A higher group is needed only past a test of its word, on a path
 * that seldom runs. Its word stays closed while a class on that path is not loaded yet, and may open at any time, so
 * compiled code must read that group's bindings only after the test.
 *
 * Callers are THREAD_RUNNING or have stopped the world. Nothing here polls, collects or throws. */
#pragma once

#include "runtime/model/klass.h"

#include <stdio.h>

enum binding_kind {
    BINDING_CODE,   /* a struct code */
    BINDING_METHOD, /* a struct method */
    BINDING_CLASS,  /* a struct klass */
    BINDING_OBJECT, /* a ref_t, never null; whoever keeps the value shows it to the collector */
    BINDING_NUMBER, /* the 64 bits of a constant that was computed at run time, and so is never stored */
};

enum { BINDING_ROOT = 0, BINDING_NONE = 0xFFFF, FACT_GROUPS = 64 };

/* Plain data, with no padding. */
struct fact {
    uint64_t answer; /* the number itself, or a digest of all else that the compiler was told */
    uint64_t groups; /* a bit for each group that needs it */
    uint64_t detail; /* what the question needs besides bindings: a bci, an offset, a class's identity */
    uint16_t question;
    uint16_t subject, other, result; /* bindings, or BINDING_NONE */
};

/* Two flat arrays that may be written out and mapped again as they are. */
struct facts {
    const struct fact *facts;
    const uint8_t *binding_kinds; /* enum binding_kind */
    uint32_t fact_count, binding_count;
    uint32_t group_count;
};

/* Zeroed until bound. */
struct binding {
    union value value;
    bool bound;
    uint32_t obstacle; /* of the root, while group 0 does not hold: the fact that last stood in its way, or 0 */
};

/* The class that a bound code, method or class lives and dies with; NULL for anything else. */
const struct klass *binding_class(unsigned kind, const struct binding *binding);

/* A bit for each group. One that is in neither set cannot be judged yet: ask again later. */
struct fact_verdict {
    uint64_t holding, broken;
};

/* Asks every question of the groups in wanted. bindings has binding_count members, zeroed before the first call; a
 * later call keeps those that are bound, whose objects must be up to date, and binds more. */
struct fact_verdict facts_bind(const struct facts *facts, struct code *root, struct binding *bindings, uint64_t wanted);

/* The key under which bodies and profiles of this code are stored: the same in every run for the same bytecode, even
 * in a generated class whose name is numbered. */
uint64_t code_identity(const struct code *code);
/* Also fixes the layout of its instances. */
uint64_t class_identity(struct klass *klass);
/* Tells apart classes of one identity by the order in which they were loaded, so it names one class in this run, and
 * most likely the same one in the next. class_with_label() gives NULL if there is none yet. */
uint64_t class_label(struct klass *klass);
struct klass *class_with_label(uint64_t label);

/* In English, with names for what is bound. */
void fact_print(FILE *out, const struct facts *facts, uint32_t index, const struct binding *bindings);
void binding_print(FILE *out, const struct facts *facts, uint16_t index, const struct binding *bindings);

/* False once new targets have broken this root's bodies so often that the next should load them. Needs no lock. */
bool facts_call_sites_are_steady(const struct code *root);

/* Facts that can stop holding within a run. The caller holds one lock of its own round every call below and from a
 * facts_bind() to its facts_watch(), so that no change slips between them. */

/* Has the triggers report body, which is any pointer, once a fact of these groups breaks. facts and bindings stay
 * where they are until facts_unwatch(). Call it again for groups that open later. */
void facts_watch(const struct facts *facts, const struct binding *bindings, uint64_t groups, void *body);
void facts_unwatch(void *body);

/* Whether the fact is watched, or may still be asked for one of these groups. Any other may be dropped. */
bool fact_is_needed_again(const struct fact *fact, const struct binding *bindings, uint64_t unsettled);

/* A trigger calls this for each body that must close all its words; it is no longer watched. The trigger's caller
 * then handshakes every thread, if there was any, before the change becomes usable. */
typedef void (*fact_broken)(void *body, const char *why);

/* From link_hooks.class_linked, for every class. */
void facts_class_linked(struct klass *klass, fact_broken broken);
/* After the target is stored. */
void facts_call_site_changed(ref_t call_site, fact_broken broken);
void facts_class_redefined(struct klass *klass, fact_broken broken);
/* From link_hooks.classes_unloading. It reports each body that has a dying class, method or code bound. */
void facts_classes_unloading(fact_broken broken);
