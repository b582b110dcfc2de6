/* jit/passes/fresh_objects.h: what the builder knows, on one path, of the objects that the body has made.
 *
 * An object is private while only the body's own values and other private objects lead to it. No call, no other thread
 * and no store through another value can then change it, so its fields are known however much has happened since. That
 * is what lets a callee be parsed for the very objects that this caller passes.
 *
 * Nodes are noted in the order in which they run. A loop's later nodes are not, so a loop ends all earlier privacy. */
#pragma once

#include "jit/ir/graph.h"

/* What has happened to them, latest first. Paths share their common past. NULL knows nothing. */
struct fresh_event;

void fresh_note(struct graph *graph, struct fresh_event **events, struct node *node);
void fresh_note_loop(struct graph *graph, struct fresh_event **events);
/* Keeps what holds on the other path too. */
void fresh_intersect(struct graph *graph, struct fresh_event **events, struct fresh_event *other);

bool fresh_is_private(struct fresh_event *events, struct node *object);
/* Whether it is a lambda, or a fresh object that has been given one, perhaps inside others. */
bool fresh_leads_to_function(struct fresh_event *events, struct node *object);

/* What the load is sure to give, before it is narrowed; or NULL. */
struct node *fresh_value(struct graph *graph, struct fresh_event *events, const struct node *load);
/* What this body last stored there, which anyone may have overwritten since; or NULL. */
struct node *fresh_last_stored(struct fresh_event *events, const struct node *load);
