/* The worker: takes jobs from one VM, and forks a child for each batch.
 * The child contains libgccjit's leaks, its global lock and its crashes. */
#include "jit/gcc/batch.h"

#include "runtime/base/containers.h"
#include "runtime/base/text.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_CHILDREN = 8,
    CHILD_CPU_SECONDS = 60,
    BACKGROUND_NICENESS = 4,
    /* In instructions of jobs. A job waits for its whole batch, so batches are small while the program runs. */
    BATCH_SIZE = 1500,
    HURRIED_BATCH_SIZE = 6000,
    JOB_OVERHEAD = 40,
    HOT_COST_FACTOR = 3,
};

struct task {
    uint64_t id;
    struct order order;
    bool alone; /* it was in a batch that failed */
};

struct child {
    pid_t id;
    int errors;
    struct channel channel;
    struct task *tasks;
};

static struct channel vm = {.descriptor = WORKER_CHANNEL};
static struct task *tasks;
static struct child *children;
static unsigned processors = 1;
static bool hurried;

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

static struct task *take_batch(void)
{
    qsort(tasks, arrlenu(tasks), sizeof *tasks, by_rising_gain);
    struct task *batch = NULL;
    arrput(batch, arrpop(tasks));
    size_t size = cost_of(&batch[0]), limit = hurried ? HURRIED_BATCH_SIZE : BATCH_SIZE;
    for (ptrdiff_t i = arrlen(tasks); i-- && size < limit && !batch[0].alone;) {
        if (tasks[i].alone || tasks[i].order.job.tier != batch[0].order.job.tier || cost_of(&tasks[i]) > limit)
            continue;
        size += cost_of(&tasks[i]);
        arrput(batch, tasks[i]);
        arrdel(tasks, i);
    }
    return batch;
}

static _Noreturn void run_child(const struct task *batch, int results, int errors)
{
    close(vm.descriptor);
    dup2(errors, STDERR_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CPU, &(struct rlimit){CHILD_CPU_SECONDS, CHILD_CPU_SECONDS});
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
    int ends[2], errors = memfd_create("errors", MFD_CLOEXEC);
    if (errors < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        fatal("cannot talk to a child: %m");
    struct child child = {.errors = errors, .channel.descriptor = ends[0], .tasks = take_batch()};
    child.id = fork();
    if (child.id < 0)
        fatal("fork: %m");
    if (!child.id)
        run_child(child.tasks, ends[1], errors);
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
    for (const struct message *message; !status && (message = channel_next(&child->channel));)
        message_append(&vm.output, MESSAGE_BODY, child->tasks[message->id].id, message->payload, message->size_bytes);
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

static void obey(const struct message *message)
{
    if (message->kind == MESSAGE_JOB) {
        struct task task = {.id = message->id};
        order_decode(&task.order, message->payload);
        arrput(tasks, task);
    } else if (message->kind == MESSAGE_HEAT) {
        for (ptrdiff_t i = 0; i < arrlen(tasks); i++)
            if (tasks[i].id == message->id)
                memcpy(&tasks[i].order.terms.heat, message->payload, sizeof(uint32_t));
    } else if (message->kind == MESSAGE_HURRY) {
        hurried = true;
    }
}

static unsigned child_limit(void)
{
    unsigned wanted = hurried ? processors : processors / 2;
    return wanted < 1 ? 1 : wanted > MAX_CHILDREN ? MAX_CHILDREN : wanted;
}

/* Returns false once the VM has gone. */
static bool serve(void)
{
    while (arrlen(tasks) && arrlenu(children) < child_limit())
        start_child();
    channel_send(&vm);
    struct pollfd sources[MAX_CHILDREN + 1] = {{vm.descriptor, channel_events(&vm), 0}};
    for (ptrdiff_t i = 0; i < arrlen(children); i++)
        sources[i + 1] = (struct pollfd){children[i].channel.descriptor, POLLIN, 0};
    poll(sources, arrlenu(children) + 1, -1);
    for (ptrdiff_t i = arrlen(children); i--;) {
        if (sources[i + 1].revents && !channel_receive(&children[i].channel)) {
            finish_child(&children[i]);
            arrdel(children, i);
        }
    }
    bool alive = !sources[0].revents || channel_receive(&vm);
    for (const struct message *message; (message = channel_next(&vm));)
        obey(message);
    return alive;
}

int main(int count, char **arguments)
{
    if (fcntl(WORKER_CHANNEL, F_SETFD, FD_CLOEXEC) < 0) {
        fputs("This program is started by the Dewar VM, to compile for it.\n", stderr);
        return 2;
    }
    for (int i = 1; i < count; i++) {
        const char *value = text_after(arguments[i], "--processors=");
        if (value)
            processors = (unsigned)strtoul(value, NULL, 10);
        hurried |= text_equals(arguments[i], "--hurry");
    }
    /* The VM reaps this first process at once, so the Java program never sees a child that it did not start. */
    if (fork() != 0)
        return 0;
    while (serve())
        continue;
    while (wait(NULL) > 0)
        continue;
    return 0;
}
