#include "jit/passes/fresh_objects.h"

#include "jit/passes/passes.h"

/* Every question searches the events, so a longer past is forgotten. */
enum { MAX_EVENTS = 2500 };

enum event_kind { EVENT_MADE, EVENT_STORED, EVENT_SHARED, EVENT_LOOP };

struct fresh_event {
    struct fresh_event *earlier;
    uint32_t count;      /* of this and the earlier ones */
    uint8_t kind;        /* enum event_kind */
    bool holds_function; /* of EVENT_MADE; set by a store on any path */
    struct node *object;
    const struct node *store;
    struct node *value; /* NULL where paths have met that stored different ones */
};

/* All that the events say of one object and, if one was asked about, of one of its fields. */
struct account {
    struct fresh_event *made; /* NULL if the object is not fresh */
    const struct fresh_event *stored;
    bool is_private;
};

static uint32_t count_of(const struct fresh_event *events) { return events ? events->count : 0; }

static void add_event(struct graph *graph, struct fresh_event **events, struct fresh_event event)
{
    event.earlier = *events;
    event.count = count_of(*events) + 1;
    *events = obstack_copy(&graph->arena, &event, sizeof event);
}

/* access may be NULL. */
static struct account account_of(struct fresh_event *events, struct node *object, const struct node *access)
{
    struct account account = {.is_private = true};
    object = node_origin(object);
    for (struct fresh_event *event = node_is_allocation(object) ? events : NULL; event; event = event->earlier) {
        if (event->kind == EVENT_LOOP || (event->kind == EVENT_SHARED && event->object == object)) {
            account.is_private = false;
        } else if (event->kind == EVENT_MADE && event->object->id <= object->id) {
            account.made = event;
            return event->object == object ? account : (struct account){0};
        } else if (event->object == object && access && !account.stored && event->store->number == access->number) {
            account.stored = event;
        }
    }
    return (struct account){0};
}

bool fresh_is_private(struct fresh_event *events, struct node *object)
{
    return account_of(events, object, NULL).is_private;
}

bool fresh_leads_to_function(struct fresh_event *events, struct node *object)
{
    if (object->type != JOB_REF)
        return false;
    const struct klass *klass = node_as_object(object) ? object_class(node_as_object(object)) : object->ref.klass;
    const struct fresh_event *made = account_of(events, object, NULL).made;
    return (klass && klass->hidden) || (made && made->holds_function);
}

static void share(struct graph *graph, struct fresh_event **events, struct node *value);

static void share_contents(struct graph *graph, struct fresh_event **events, struct node *object)
{
    const struct fresh_event *made = account_of(*events, object, NULL).made;
    for (const struct fresh_event *event = made ? *events : NULL; event != made; event = event->earlier)
        if (event->kind == EVENT_STORED && event->object == made->object)
            share(graph, events, event->value);
}

/* value may be NULL. */
static void share(struct graph *graph, struct fresh_event **events, struct node *value)
{
    if (!value || !fresh_is_private(*events, value))
        return;
    add_event(graph, events, (struct fresh_event){.kind = EVENT_SHARED, .object = node_origin(value)});
    share_contents(graph, events, value);
}

static void note_store(struct graph *graph, struct fresh_event **events, const struct node *store)
{
    struct node *object = node_origin(store->inputs[0]), *value = store->inputs[2];
    struct account account = account_of(*events, object, NULL);
    bool is_tracked = account.made && node_accesses_own_field(store, object);
    if (!is_tracked)
        share(graph, events, object);
    if (!is_tracked || !account.is_private)
        share(graph, events, value);
    if (!is_tracked)
        return;
    account.made->holds_function |= fresh_leads_to_function(*events, value);
    add_event(graph, events,
              (struct fresh_event){.kind = EVENT_STORED, .object = object, .store = store, .value = value});
}

void fresh_note(struct graph *graph, struct fresh_event **events, struct node *node)
{
    if (count_of(*events) > MAX_EVENTS)
        *events = NULL;
    switch (node->operation) {
    case JOB_NEW:
    case JOB_NEW_ARRAY:
        if (node_can_be_virtual(node))
            add_event(graph, events, (struct fresh_event){.kind = EVENT_MADE, .object = node});
        break;
    case JOB_STORE: note_store(graph, events, node); break;
    case JOB_LOAD: /* its value is another name for one of them */
        if (node->type == JOB_REF)
            share_contents(graph, events, node->inputs[0]);
        break;
    case IR_REFINE:
    case IR_CLASS_OF:
    case IR_LENGTH:
    case JOB_COMPARE:
    case JOB_GUARD:
    case JOB_BRANCH:
    case JOB_GUARD_WORD:
    case JOB_FENCE:
    case JOB_KEEP_ALIVE:
    case JOB_MONITOR_ENTER:
    case JOB_MONITOR_EXIT: break;
    default:
        for (uint32_t index = 0; index < node->input_count; index++)
            share(graph, events, node->inputs[index]);
    }
}

void fresh_note_loop(struct graph *graph, struct fresh_event **events)
{
    if (*events && (*events)->kind != EVENT_LOOP)
        add_event(graph, events, (struct fresh_event){.kind = EVENT_LOOP});
}

static struct node *stored_value(struct account account, const struct node *access)
{
    const struct fresh_event *stored = account.stored;
    return stored && stored->store->index == access->index && stored->store->detail == access->detail ? stored->value
                                                                                                      : NULL;
}

struct node *fresh_last_stored(struct fresh_event *events, const struct node *load)
{
    return stored_value(account_of(events, load->inputs[0], load), load);
}

struct node *fresh_value(struct graph *graph, struct fresh_event *events, const struct node *load)
{
    struct account account = account_of(events, load->inputs[0], load);
    if (!account.made || load->flags & JOB_VOLATILE || !node_accesses_own_field(load, account.made->object))
        return NULL;
    if (account.is_private && !account.stored)
        return graph_constant(graph, load->type, 0);
    bool is_final = account.stored && account.stored->store->flags & load->flags & NODE_TRUSTED;
    return account.is_private || is_final ? stored_value(account, load) : NULL;
}

static struct fresh_event *common_past(struct fresh_event *one, struct fresh_event *other)
{
    while (one != other) {
        if (count_of(one) > count_of(other))
            one = one->earlier;
        else
            other = other->earlier;
    }
    return one;
}

/* Adds to joined what one of the two paths did after they parted. An object that is lost track of counts as shared. */
static void join_events(struct graph *graph, struct fresh_event **joined, const struct fresh_event *common,
                        struct fresh_event *own, struct fresh_event *other)
{
    for (const struct fresh_event *event = own; event != common; event = event->earlier) {
        if (event->kind == EVENT_LOOP)
            fresh_note_loop(graph, joined);
        if (event->kind == EVENT_SHARED)
            share(graph, joined, event->object);
        if (event->kind != EVENT_STORED)
            continue;
        struct account account = account_of(*joined, event->object, event->store);
        struct fresh_event merged = *event;
        merged.value = fresh_last_stored(own, event->store);
        if (merged.value != fresh_last_stored(other, event->store))
            merged.value = NULL;
        if (account.made && count_of(account.stored) <= count_of(common))
            add_event(graph, joined, merged);
        if (!account.is_private || merged.value != event->value)
            share(graph, joined, event->value);
    }
}

void fresh_intersect(struct graph *graph, struct fresh_event **events, struct fresh_event *other)
{
    struct fresh_event *own = *events, *common = common_past(own, other);
    *events = common;
    if (!common)
        return;
    join_events(graph, events, common, own, other);
    join_events(graph, events, common, other, own);
}
