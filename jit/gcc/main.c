/* The worker: takes jobs from one VM, and forks a child for each batch.
 * The child contains libgccjit's leaks, its global lock and its crashes. Each batch goes into the cache as it ends.
 * When the VM has gone, the worker goes on at idle priority for a time in proportion to the time that the VM ran. */
#include "jit/gcc/batch.h"

#include "jit/gcc/scratch.h"
#include "jit/gcc/store.h"
#include "jit/idle.h"
#include "jit/image.h"
#include "runtime/base/containers.h"
#include "runtime/base/futex.h"
#include "runtime/base/text.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_CHILDREN = 8,
    CHILD_CPU_SECONDS = 60,
    CHILD_WALL_SECONDS = 600,
    BACKGROUND_NICENESS = 4,
    /* In instructions of jobs. A job waits for its whole batch, so batches are small while the program runs. */
    BATCH_SIZE = 1500,
    HURRIED_BATCH_SIZE = 6000,
    JOB_OVERHEAD = 40,
    HOT_COST_FACTOR = 3,
    LINGER_BASE_SECONDS = 2,
    LINGER_FACTOR = 50,
    TICK_MILLIS = 200,
};

struct task {
    uint64_t id;
    struct order order;
    bool alone; /* it was in a batch that failed */
};

struct child {
    pid_t id;
    int errors;
    struct scratch_folder scratch;
    struct channel channel;
    struct task *tasks;
};

static struct channel vm = {.descriptor = WORKER_CHANNEL};
static struct task *tasks;
static struct child *children;
static unsigned processors = 1;
static bool hurried, has_exited, awaits_turn;
static int64_t run_nanos; /* of the VM, once it has exited */

static size_t cost_of(const struct task *task)
{
    return (arrlenu(task->order.job.instructions) + JOB_OVERHEAD) *
           (task->order.job.tier == TIER_HOT ? HOT_COST_FACTOR : 1);
}

static double gain_of(const struct task *task) { return task->order.terms.heat / (double)cost_of(task); }

static int by_rising_gain(const void *one, const void *other)
{
    double difference = gain_of(one) - gain_of(other);
    return (difference > 0) - (difference < 0);
}

static bool may_join(const struct task *task, const struct task *first, size_t limit)
{
    return !first->alone && !task->alone && cost_of(task) <= limit &&
           batch_options(&task->order) == batch_options(&first->order);
}

static struct task *take_batch(void)
{
    qsort(tasks, arrlenu(tasks), sizeof *tasks, by_rising_gain);
    struct task *batch = NULL;
    size_t size = 0, limit = hurried ? HURRIED_BATCH_SIZE : BATCH_SIZE;
    for (ptrdiff_t i = arrlen(tasks); i-- && size < limit;) {
        if (batch && !may_join(&tasks[i], batch, limit))
            continue;
        size += cost_of(&tasks[i]);
        arrput(batch, tasks[i]);
        arrdel(tasks, i);
    }
    return batch;
}

static _Noreturn void run_child(const struct child *child, int results)
{
    const struct task *batch = child->tasks;
    close(vm.descriptor);
    setenv("TMPDIR", child->scratch.path, true);
    dup2(child->errors, STDERR_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CPU, &(struct rlimit){CHILD_CPU_SECONDS, CHILD_CPU_SECONDS});
    alarm(CHILD_WALL_SECONDS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (!hurried)
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + BACKGROUND_NICENESS);
    struct order *orders = NULL;
    for (ptrdiff_t i = 0; i < arrlen(batch); i++)
        arrput(orders, batch[i].order);
    channel_send(&(struct channel){.descriptor = results, .output = batch_compile(orders, arrlenu(orders))});
    _exit(0);
}

static void start_child(void)
{
    struct task *batch = take_batch();
    struct scratch_folder scratch = scratch_folder_new();
    int ends[2], errors = memfd_create("errors", MFD_CLOEXEC);
    if (errors < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        fatal("cannot talk to a child: %m");
    struct child child = {.errors = errors, .scratch = scratch, .channel.descriptor = ends[0], .tasks = batch};
    child.id = fork();
    if (child.id < 0)
        fatal("fork: %m");
    if (!child.id)
        run_child(&child, ends[1]);
    close(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    arrput(children, child);
}

static void report_failure(const struct child *child, int status)
{
    char errors[2 * KB];
    ssize_t length = pread(child->errors, errors, sizeof errors, 0);
    AUTO_FREE char *why =
        checked_format("A compilation ended with status 0x%x. %.*s", status, length < 0 ? 0 : (int)length, errors);
    message_append(&vm.output, MESSAGE_FAILED, child->tasks[0].id, why, strlen(why));
}

static void finish_child(struct child *child)
{
    int status = 0;
    waitpid(child->id, &status, 0);
    scratch_folder_remove(child->scratch);
    for (const struct message *message; !status && (message = channel_next(&child->channel));) {
        const struct task *task = &child->tasks[message->id];
        store_supersede(task->order.terms.key, task->order.terms.supersedes);
        store_add(task->order.terms.key, message->payload, image_bytes((const struct image *)message->payload));
        message_append(&vm.output, MESSAGE_BODY, task->id, message->payload, message->size_bytes);
    }
    store_publish();
    if (status && arrlen(child->tasks) == 1)
        report_failure(child, status);
    for (ptrdiff_t i = 0; i < arrlen(child->tasks); i++) {
        child->tasks[i].alone = true;
        if (status && arrlen(child->tasks) > 1)
            arrput(tasks, child->tasks[i]);
        else
            order_free(&child->tasks[i].order);
    }
    arrfree(child->tasks);
    arrfree(child->channel.input);
    close(child->channel.descriptor);
    close(child->errors);
}

static struct task *waiting_task(uint64_t id)
{
    for (ptrdiff_t i = 0; i < arrlen(tasks); i++)
        if (tasks[i].id == id)
            return &tasks[i];
    return NULL;
}

static void take_job(const struct message *message)
{
    struct order order;
    if (!order_decode(&order, message->payload, message->size_bytes))
        fatal("a job is damaged");
    if (message->kind == MESSAGE_JOB) {
        arrput(tasks, ((struct task){.id = message->id, .order = order}));
        return;
    }
    struct task *task = waiting_task(message->id);
    order_free(task ? &task->order : &order);
    if (task)
        task->order = order;
}

/* The turn lets whoever prepares an image wait, with flock, for the last merge. */
static void hurry(void)
{
    hurried = true;
    store_take_turn();
}

static void obey(const struct message *message)
{
    struct task *task = message->kind == MESSAGE_HEAT ? waiting_task(message->id) : NULL;
    if (task)
        memcpy(&task->order.terms.heat, message->payload, sizeof(uint32_t));
    else if (message->kind == MESSAGE_JOB || message->kind == MESSAGE_RIPER_JOB)
        take_job(message);
    else if (message->kind == MESSAGE_RECORD)
        store_add(message->id, message->payload, message->size_bytes);
    else if (message->kind == MESSAGE_HURRY)
        hurry();
    if (message->kind == MESSAGE_EXITED) {
        has_exited = true;
        run_nanos = (int64_t)message->id;
    }
}

static unsigned child_limit(void)
{
    unsigned wanted = hurried ? processors : processors / 2;
    return wanted < 1 ? 1 : wanted > MAX_CHILDREN ? MAX_CHILDREN : wanted;
}

/* The VM replaces a worker that has jobs and says nothing. */
static void show_life(void)
{
    static int64_t next_nanos;
    if (vm.descriptor < 0 || !arrlen(children) || vm.output || monotonic_nanos() < next_nanos)
        return;
    next_nanos = monotonic_nanos() + NANOS_PER_SECOND;
    message_append(&vm.output, MESSAGE_BUSY, 0, NULL, 0);
}

/* One round of starting children and waiting for news. */
static void serve(void)
{
    while (arrlen(tasks) && !awaits_turn && arrlenu(children) < child_limit())
        start_child();
    show_life();
    channel_send(&vm);
    struct pollfd sources[MAX_CHILDREN + 1] = {{vm.descriptor, channel_events(&vm), 0}};
    for (ptrdiff_t i = 0; i < arrlen(children); i++)
        sources[i + 1] = (struct pollfd){children[i].channel.descriptor, POLLIN, 0};
    poll(sources, arrlenu(children) + 1, arrlen(children) || has_exited ? TICK_MILLIS : -1);
    for (ptrdiff_t i = arrlen(children); i--;) {
        if (sources[i + 1].revents && !channel_receive(&children[i].channel)) {
            finish_child(&children[i]);
            arrdel(children, i);
        }
    }
    bool alive = !sources[0].revents || channel_receive(&vm);
    for (const struct message *message; (message = channel_next(&vm));)
        obey(message);
    if (!alive) {
        close(vm.descriptor);
        vm.descriptor = -1;
        has_exited = true;
    }
}

static bool has_work(void) { return arrlen(tasks) || arrlen(children) || vm.descriptor >= 0; }

/* Returns whether the run has had its due: all was compiled, or at least half of the time went into compiling.
 * The limit counts from the VM's exit, which may be long past if its heir started this worker. */
static bool linger(int64_t exit_nanos, int64_t limit_seconds)
{
    if (!limit_seconds || !has_work() || !store_claim_lingering())
        return !has_work();
    for (ptrdiff_t i = 0; i < arrlen(children); i++)
        idle_demote(children[i].id);
    idle_enter();
    hurried = true;
    int64_t budget_seconds = LINGER_BASE_SECONDS + run_nanos * LINGER_FACTOR / NANOS_PER_SECOND;
    int64_t budget_nanos = MIN(budget_seconds, limit_seconds) * NANOS_PER_SECOND;
    int64_t deadline = MIN(monotonic_nanos() + budget_nanos, nanos_after(exit_nanos, limit_seconds, NANOS_PER_SECOND));
    uint64_t due_micros = cpu_micros() + (uint64_t)budget_nanos / 2 / 1000;
    while (has_work() && store_is_open() && monotonic_nanos() < deadline) {
        awaits_turn = !store_take_turn();
        serve();
    }
    return !has_work() || cpu_micros() >= due_micros;
}

static const char *option(char **arguments, const char *prefix)
{
    for (; *arguments; arguments++)
        if (text_after(*arguments, prefix))
            return text_after(*arguments, prefix);
    return "";
}

int main(UNUSED int count, char **arguments)
{
    if (!*option(arguments, "--processors=") || fcntl(WORKER_CHANNEL, F_SETFD, FD_CLOEXEC) < 0) {
        fputs("This program is started by the Dewar VM, to compile for it.\n", stderr);
        return 2;
    }
    /* The VM reaps this first process at once, so the Java program never sees a child that it did not start. */
    if (fork() != 0)
        return 0;
    signal(SIGXFSZ, SIG_IGN);
    scratch_folders_sweep();
    processors = (unsigned)strtoul(option(arguments, "--processors="), NULL, 10);
    hurried = *option(arguments, "--hurry=") == '1';
    if (*option(arguments, "--folder="))
        store_open(option(arguments, "--folder="), strtoull(option(arguments, "--bound="), NULL, 10));

    int64_t start_nanos = monotonic_nanos() - strtol(option(arguments, "--uptime="), NULL, 10);
    while (!has_exited)
        serve();
    if (!run_nanos)
        run_nanos = monotonic_nanos() - start_nanos;
    if (linger(start_nanos + run_nanos, strtol(option(arguments, "--linger="), NULL, 10)))
        store_count_run();
    for (ptrdiff_t i = 0; i < arrlen(children); i++) {
        kill(children[i].id, SIGKILL);
        waitpid(children[i].id, NULL, 0);
        scratch_folder_remove(children[i].scratch);
    }
    store_close();
    return 0;
}
