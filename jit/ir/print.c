/* The graph as notes: its scopes, and a line for each node. */
#include "jit/ir/graph.h"

#include "jit/ir/listing.h"
#include "jit/steps.h"

#include <inttypes.h>
#include <stdio.h>

static void print_class(FILE *out, const struct klass *klass)
{
    AUTO_FREE char *name = class_external_name(klass);
    fputs(name, out);
}

static void print_method(FILE *out, const struct method *method)
{
    const char *name = method->holder->name->text, *slash = strrchr(name, '/');
    fprintf(out, "%s.%s", slash ? slash + 1 : name, method->name->text);
}

static void print_constant(FILE *out, const struct node *node)
{
    union value value = {.j = node->number};
    if (node->type == JOB_REF)
        fputs("null", out);
    else if (node_is_floating(node))
        fprintf(out, "%g%s", node->type == JOB_FLOAT ? (double)value.f : value.d, node->type == JOB_FLOAT ? "f" : "d");
    else
        fprintf(out, "%" PRId64, node->number);
}

/* What an object holds, and a number that was computed at run time, are never shown. */
static void print_value(FILE *out, struct node *node)
{
    node = node ? node_origin(node) : NULL;
    if (!node)
        fputs("_", out);
    else if (node_is_constant(node))
        print_constant(out, node);
    else if (node->operation != JOB_BINDING)
        fprintf(out, "v%u", node->id);
    else if (node->detail == BINDING_CLASS)
        print_class(out, node_as_class(node));
    else if (node->detail == BINDING_METHOD)
        print_method(out, node_as_method(node));
    else
        fprintf(out, "%s#%u", node->detail == BINDING_OBJECT ? "object" : "number", node->index);
}

static void print_access(FILE *out, const struct node *node)
{
    static const char *const memories[] = {"i8", "u8", "i16", "u16", "i32", "i64", "f32", "f64", "ref"};
    fprintf(out, " %s [", memories[node->detail]);
    print_value(out, node->inputs[0]);
    if (node->inputs[1]) {
        fputs(" + ", out);
        print_value(out, node->inputs[1]);
        fprintf(out, "*%d", 1 << node->shift);
    }
    fprintf(out, " + %" PRId64 "]%s%s", node->number, node->flags & JOB_VOLATILE ? " volatile" : "",
            node->flags & JOB_CARD_MARK ? " card" : "");
}

static void print_operands(FILE *out, const struct node *node)
{
    static const char *const conditions[] = {"==", "!=", "<", ">=", ">", "<=", "<u", ">=u", ">u", "<=u"};
    bool tests = node->operation == JOB_COMPARE || node->operation == JOB_SELECT || node->operation == JOB_GUARD ||
                 node->operation == JOB_BRANCH || node->operation == JOB_LANES_TEST;
    bool is_access =
        (node->operation >= JOB_LOAD && node->operation <= JOB_FETCH_ADD) || node->operation == JOB_LANES_LOAD;
    if (node->operation == JOB_LANES_APPLY)
        fprintf(out, " %s", job_operation_name(node->detail));
    if (is_access)
        print_access(out, node);
    for (uint32_t index = is_access ? 2 : 0; index < node->input_count; index++) {
        fprintf(out, tests && index == 1 ? " %s " : " ", conditions[tests ? node->detail : 0]);
        print_value(out, node->inputs[index]);
    }
    static const char *const steps[] = {
        [STEP_MOVE] = "move", [STEP_MOVE_MANY] = "move", [STEP_FILL_NEW] = "fill", [STEP_MISMATCH] = "mismatch"};
    if (node->operation == JOB_CALL_LEAF && node->detail)
        fprintf(out, " (%s)", steps[node->detail]);
    else if (node->operation == JOB_PARAMETER || node->operation == JOB_GUARD_WORD || node->operation == JOB_CALL_LEAF)
        fprintf(out, " #%u", node->index);
    if (node->flags & JOB_UNZEROED)
        fputs(" unzeroed", out);
    if (node_effects(node) & JOB_ENDS)
        FOR_EACH_BLOCK(successor, node->block->successors, node->block->successor_count)
            fprintf(out, " B%u", successor->index);
    if (node_effects(node) & JOB_EXITS)
        fprintf(out, " (%s)", exit_reason_info[node->number].name);
    for (const struct snapshot *snapshot = node->snapshots; snapshot; snapshot = snapshot->next)
        fprintf(out, " virtual v%u", snapshot->object->id);
}

static void print_node(FILE *out, const struct node *node)
{
    static const char *const types[] = {"", "int", "long", "float", "double", "ref", "lanes"};
    fputs("    ", out);
    if (node->type != JOB_VOID)
        fprintf(out, "%s v%u = ", types[node->type], node->id);
    fputs(node_name(node), out);
    print_operands(out, node);
}

/* A method's bytecode is noted with its first scope. */
static void note_scope(struct graph *graph, struct scope *scope)
{
    uint32_t call = scope->caller ? graph_note_place(graph, scope->caller, scope->caller_bci) : NO_PLACE;
    uint32_t index = (uint32_t)arrlen(graph->noted_scopes), first = 0;
    if (index == MOST_PLACE_SCOPES)
        return;
    listing_note_scope(&graph->notes, scope->code, call);
    arrput(graph->noted_scopes, scope->code);
    scope->noted = index + 1;
    if (index && !graph->notes_every_view)
        return;
    while (graph->noted_scopes[first] != scope->code)
        first++;
    if (first == index)
        listing_note_code(&graph->notes, scope->code, index);
}

uint32_t graph_note_place(struct graph *graph, struct scope *scope, uint32_t bci)
{
    if (scope && !scope->noted)
        note_scope(graph, scope);
    return scope && scope->noted && bci < scope->code->length ? place_at(scope->noted - 1, bci) : NO_PLACE;
}

void graph_note_nodes(struct graph *graph)
{
    struct notes *notes = &graph->notes;
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        FILE *out = note_begin(notes, NOTE_IR, NO_PLACE);
        fprintf(out, "B%u:%s frequency %.3g", block->index, block_is_header(block) ? " loop," : "", block->frequency);
        FOR_EACH_BLOCK(from, block->predecessors, block->predecessor_count)
            fprintf(out, from_at == block->predecessors ? ", from B%u" : " B%u", from->index);
        note_end(notes);
        FOR_EACH_NODE(node, block) {
            if (node->operation != IR_REFINE && node->operation != IR_ANCHOR) {
                print_node(note_begin(notes, NOTE_IR, graph_note_place(graph, node->scope, node->bci)), node);
                note_end(notes);
            }
        }
    }
}
