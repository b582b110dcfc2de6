#include "runtime/inspect/thread_dump.h"

#include "gc/statistics.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/boot/properties.h"
#include "runtime/inspect/stack_text.h"
#include "runtime/link/java_string.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/lifecycle.h"
#include "runtime/thread/lock_report.h"
#include "runtime/thread/status.h"

#include <inttypes.h>
#include <time.h>

struct status_words {
    const char *state, *doing, *blocker;
};

static struct status_words words_for(const struct thread *thread)
{
    switch (thread_status(thread)) {
    case STATUS_NEW: return (struct status_words){"NEW", "allocated", NULL};
    case STATUS_TERMINATED: return (struct status_words){"TERMINATED", "zombie", NULL};
    case STATUS_SLEEPING: return (struct status_words){"TIMED_WAITING (sleeping)", "waiting on condition", NULL};
    case STATUS_WAITING: return (struct status_words){"WAITING (on object monitor)", "in Object.wait()", "waiting on"};
    case STATUS_WAITING_TIMED:
        return (struct status_words){"TIMED_WAITING (on object monitor)", "in Object.wait()", "waiting on"};
    case STATUS_PARKED:
        return (struct status_words){"WAITING (parking)", "waiting on condition", "parking to wait for "};
    case STATUS_PARKED_TIMED:
        return (struct status_words){"TIMED_WAITING (parking)", "waiting on condition", "parking to wait for "};
    case STATUS_BLOCKED:
        return (struct status_words){"BLOCKED (on object monitor)", "waiting for monitor entry", "waiting to lock"};
    default:
        return (struct status_words){"RUNNABLE", thread->blocking.initializing ? "in Object.wait()" : "runnable", NULL};
    }
}

const char *thread_state_text(const struct thread *thread) { return words_for(thread).state; }

char *thread_name_text(const struct thread *thread)
{
    ref_t name = thread->object ? field_ref(thread->object, offsets.Thread_name) : 0;
    return name ? string_to_utf8(name) : checked_strdup(thread->internal_name ?: "<no name>");
}

static void print_name(FILE *out, const struct thread *thread, const char *after)
{
    AUTO_FREE char *name = thread_name_text(thread);
    fprintf(out, "\"%s\"%s", name, after);
}

static void print_type(FILE *out, ref_t object)
{
    AUTO_FREE char *name = class_external_name(object_class(object));
    bool is_class = object_class(object) == classes.Class && mirror_class(object);
    AUTO_FREE char *mirrored = is_class ? class_external_name(mirror_class(object)) : NULL;
    fprintf(out, "a %s%s%s)", name, mirrored ? " for " : "", mirrored ?: "");
}

static void print_lock(FILE *out, const char *relation, ref_t object)
{
    fprintf(out, "\t- %s%s<0x%016" PRIxPTR "> (", relation, *relation ? " " : "", (uintptr_t)ref_address(object));
    print_type(out, object);
    fputc('\n', out);
}

static void print_stack(FILE *out, const struct thread *thread)
{
    struct held_monitor *monitors = thread_held_monitors(thread);
    struct stack_walk walk = stack_walk_start(thread);
    ptrdiff_t next = 0;
    int64_t most_frames = flags.MaxJavaStackTraceDepth ?: INT32_MAX;
    for (int32_t depth = 0; depth < most_frames && stack_walk_next(&walk); depth++) {
        fputs("\tat ", out);
        activation_print(out, walk.at);
        fputc('\n', out);
        if (depth == 0 && words_for(thread).blocker && thread_blocker(thread))
            print_lock(out, words_for(thread).blocker, thread_blocker(thread));
        if (depth == 0 && thread->blocking.initializing) {
            AUTO_FREE char *name = class_external_name(low_address(thread->blocking.initializing));
            fprintf(out, "\t- waiting on the Class initialization monitor for %s\n", name);
        }
        for (; next < arrlen(monitors) && monitors[next].depth <= depth; next++)
            if (monitors[next].depth == depth)
                print_lock(out, "locked", monitors[next].object);
    }
    arrfree(monitors);
}

static void print_heading(FILE *out, const struct thread *thread)
{
    print_name(out, thread, " ");
    if (thread->object)
        fprintf(out, "#%" PRId64 " %sprio=%d ", FIELD(int64_t, thread->object, offsets.Thread_tid),
                FIELD(bool, thread->object, offsets.Thread_daemon) ? "daemon " : "",
                FIELD(int32_t, thread->object, offsets.Thread_priority));
    fprintf(out, "os_prio=0 cpu=%.2fms allocated=%" PRIu64 "B tid=0x%016" PRIxPTR " nid=0x%x %s  [0x%016" PRIxPTR "]\n",
            (double)thread_cpu_nanos(thread, false) / NANOS_PER_MILLI, heap_thread_allocated_bytes(thread),
            (uintptr_t)thread, thread->os_id, words_for(thread).doing, (uintptr_t)thread->top_frame);
    if (thread->object)
        fprintf(out, "   java.lang.Thread.State: %s\n", thread_state_text(thread));
}

static void print_synchronizers(FILE *out, const struct thread *thread, const ref_t *owned)
{
    fputs("\n   Locked ownable synchronizers:\n", out);
    bool any = false;
    for (ptrdiff_t i = 0; i < arrlen(owned); i++) {
        if (synchronizer_owner(owned[i]) == thread->object) {
            print_lock(out, "", owned[i]);
            any = true;
        }
    }
    if (!any)
        fputs("\t- None\n", out);
}

/* Gives the end of the cycle. */
static struct thread *const *print_deadlock(FILE *out, struct thread *const *cycle)
{
    fputs("\nFound one Java-level deadlock:\n=============================\n", out);
    for (struct thread *const *member = cycle; *member; member++) {
        ref_t blocker = thread_blocker(*member);
        uintptr_t address = (uintptr_t)ref_address(blocker);
        print_name(out, *member, ":\n");
        if (thread_monitor_holder(*member))
            fprintf(out, "  waiting to lock monitor 0x%016" PRIxPTR " (object 0x%016" PRIxPTR ", ", address, address);
        else
            fprintf(out, "  waiting for ownable synchronizer 0x%016" PRIxPTR ", (", address);
        print_type(out, blocker);
        fputs(",\n  which is held by ", out);
        print_name(out, member[1] ?: *cycle, "\n\n");
    }
    fputs("Java stack information for the threads listed above:\n"
          "===================================================\n",
          out);
    for (; *cycle; cycle++) {
        print_name(out, *cycle, ":\n");
        print_stack(out, *cycle);
    }
    return cycle;
}

static void print_deadlocks(FILE *out)
{
    struct thread **cycles = threads_find_deadlocks(false);
    int count = 0;
    for (struct thread *const *cycle = cycles; cycle < cycles + arrlen(cycles); count++)
        cycle = print_deadlock(out, cycle) + 1;
    if (count)
        fprintf(out, "\nFound %d deadlock%s.\n\n", count, count > 1 ? "s" : "");
    arrfree(cycles);
}

static void print_dump(FILE *out, bool with_synchronizers)
{
    char now[32];
    strftime(now, sizeof now, "%F %T", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    fprintf(out, "%s\nFull thread dump " VM_NAME " (" VM_VERSION " %s):\n\n", now, property_get("java.vm.info"));

    ref_t *owned = with_synchronizers ? synchronizers_with_owners() : NULL;
    struct thread **newest_first = NULL;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        arrput(newest_first, thread);
    while (arrlen(newest_first)) {
        const struct thread *thread = arrpop(newest_first);
        print_heading(out, thread);
        print_stack(out, thread);
        if (with_synchronizers && thread->object)
            print_synchronizers(out, thread, owned);
        fputc('\n', out);
    }
    arrfree(newest_first);
    arrfree(owned);
    print_deadlocks(out);
}

static void print_dump_with_synchronizers(void *out) { print_dump(out, true); }

void thread_dump_print(struct thread *self, bool with_synchronizers, FILE *out)
{
    if (with_synchronizers) {
        heap_inspect_loosely(self, print_dump_with_synchronizers, out);
        return;
    }
    world_stop(self);
    print_dump(out, false);
    world_resume(self);
}
