/* Each thread is a part, and the last part is everything else. */
#include "gc/roots.h"

#include "gc/heap.h"
#include "gc/references.h"
#include "runtime/base/containers.h"
#include "runtime/model/frame.h"
#include "runtime/model/handle.h"

static struct root_source *sources;
static struct thread **threads;

void heap_add_root_source(struct root_source *source)
{
    do
        source->next = load_acquire(&sources);
    while (!compare_and_swap(&sources, source->next, source));
}

size_t roots_split(void)
{
    arrfree(threads);
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        arrput(threads, thread);
    return arrlenu(threads) + 1;
}

void roots_visit_part(size_t part, struct ref_visitor *visitor, bool young)
{
    if (part < arrlenu(threads)) {
        thread_visit_roots(threads[part], visitor);
        return;
    }
    handles_visit(HANDLE_GLOBAL, visitor);
    references_visit_pending(visitor);
    for (const struct root_source *source = sources; source; source = source->next)
        if (source->visit_strong)
            source->visit_strong(visitor, young);
}

void roots_visit_running_classes(size_t part, struct ref_visitor *visitor)
{
    if (part == arrlenu(threads))
        return;
    for (struct stack_walk walk = stack_walk_start(threads[part]); stack_walk_next(&walk);) {
        const struct klass *holder = walk.at.method->holder;
        ref_t mirror = holder->mirror;
        if (holder->unloadable)
            visitor->visit(visitor, &mirror);
    }
}

void roots_visit_weak(struct ref_visitor *visitor, bool young)
{
    handles_visit(HANDLE_WEAK, visitor);
    for (const struct root_source *source = sources; source; source = source->next)
        if (source->visit_weak)
            source->visit_weak(visitor, young);
}

void roots_sweep(bool young)
{
    for (const struct root_source *source = sources; source; source = source->next)
        if (source->sweep)
            source->sweep(young);
}
