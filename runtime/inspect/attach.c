#include "runtime/inspect/attach.h"

#include "runtime/base/flag_table.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/boot/agents.h"
#include "runtime/inspect/command_line.h"
#include "runtime/inspect/commands.h"
#include "runtime/inspect/stack_text.h"
#include "runtime/link/throw.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/lifecycle.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { REQUEST_BYTES = 4 * KB, ARGUMENT_COUNT = 3, PATIENCE_SECONDS = 10, SHARED_NAME_SECONDS = 2 };
enum reply_status { REPLY_DONE = 0, REPLY_FAILED = -1, REPLY_BAD_VERSION = 101 };

struct request {
    char text[REQUEST_BYTES];
    const char *version, *operation, *arguments[ARGUMENT_COUNT];
};

static char socket_path[64];
static int listener = -1;
static ino_t socket_inode;
static int socket_folder = -1;

/* The operations that are commands under another name. False means that an exception is pending. */
static bool run_operation(struct thread *self, const struct request *request, FILE *out)
{
    const char *operation = request->operation, *const *arguments = request->arguments;
    if (text_equals(operation, "jcmd"))
        return command_line_run(self, arguments[0], out);
    if (text_equals(operation, "threaddump"))
        return command_line_run(self, strchr(arguments[0], 'l') ? "Thread.print -l" : "Thread.print", out);
    if (text_equals(operation, "datadump"))
        return command_line_run(self, "Thread.print", stdout);
    if (text_equals(operation, "properties"))
        return command_print_properties(self, "serializePropertiesToByteArray", out);
    if (text_equals(operation, "agentProperties"))
        return command_print_properties(self, "serializeAgentPropertiesToByteArray", out);
    if (text_equals(operation, "dumpheap"))
        return diagnostic_command_named("GC.heap_dump")
            ->run(self, (const char *[]){arguments[0], "false", arguments[2]}, out);
    if (text_equals(operation, "inspectheap"))
        return diagnostic_command_named("GC.class_histogram")->run(self, (const char *[]){"false", arguments[1]}, out);
    if (text_equals(operation, "load"))
        return agent_attach(self, arguments[0], text_equals(arguments[1], "true"), arguments[2], out);
    return throw_new(self, EXC_ILLEGAL_ARGUMENT, "Operation %s not recognized!", operation);
}

static enum reply_status answer(struct thread *self, const struct request *request, FILE *out)
{
    HANDLE_SCOPE(self);
    const char *const *arguments = request->arguments;
    if (!text_equals(request->version, "1"))
        return REPLY_BAD_VERSION;
    if (text_equals(request->operation, "setflag"))
        return command_set_flag(arguments[0], arguments[1], out) ? REPLY_DONE : REPLY_FAILED;
    if (text_equals(request->operation, "printflag")) {
        if (flag_find(arguments[0]))
            flag_print_option(out, flag_find(arguments[0]));
        else
            fprintf(out, "no such flag '%s'", arguments[0]);
        fputc('\n', out);
        return REPLY_DONE;
    }
    if (run_operation(self, request, out))
        return REPLY_DONE;
    throwable_print_summary(out, exception_take(self));
    fputc('\n', out);
    return REPLY_FAILED;
}

static bool peer_may_attach(int connection)
{
    struct ucred peer;
    socklen_t size_bytes = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size_bytes) == 0 &&
           (peer.uid == 0 || (peer.uid == geteuid() && peer.gid == getegid()));
}

/* With 0, it waits for ever. */
static void set_patience(int descriptor, time_t seconds)
{
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){seconds, 0}, sizeof(struct timeval));
}

/* Five strings, each ended by a NUL. A client that stalls must not keep the next one waiting for ever. */
static bool read_request(int connection, struct request *request)
{
    set_patience(connection, PATIENCE_SECONDS);
    const char **fields[] = {&request->version, &request->operation, &request->arguments[0], &request->arguments[1],
                             &request->arguments[2]};
    char *start = request->text, *end = start;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        while (!memchr(start, 0, end - start)) {
            ssize_t count = TEMP_FAILURE_RETRY(read(connection, end, request->text + REQUEST_BYTES - end));
            if (count <= 0)
                return false;
            end += count;
        }
        *fields[i] = start;
        start += strlen(start) + 1;
    }
    return true;
}

void attach_serve(struct thread *self, int connection)
{
    struct request request;
    if (!peer_may_attach(connection) || !read_request(connection, &request))
        return;
    /* The answer is gathered first, so that a slow reader never holds the world stopped. */
    struct text_stream text;
    thread_leave_safe(self);
    enum reply_status status = answer(self, &request, text_stream_open(&text));
    thread_enter_safe(self);
    AUTO_FREE char *reply = text_stream_close(&text);
    dprintf(connection, "%d\n%s", status, reply);
}

static void listen_for_tools(struct thread *self, void *argument)
{
    int own_listener = (int)(intptr_t)argument;
    thread_enter_safe(self);
    for (int connection; (connection = accept4(own_listener, NULL, NULL, SOCK_CLOEXEC)) >= 0 || errno != EINVAL;) {
        if (connection >= 0) {
            attach_serve(self, connection);
            close(connection);
        } else if (errno == EAGAIN) {
            set_patience(own_listener, 0);
            attach_stop();
        } else {
            usleep(100000);
        }
    }
    close(own_listener);
    thread_leave_safe(self);
}

static ino_t inode_of(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_ino : 0;
}

static bool is_listening(void) { return listener >= 0 && inode_of(socket_path) == socket_inode; }

/* Each VM holds a shared lock on the byte of the socket's folder that its process id numbers. */
static struct flock own_byte(short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = getpid(), .l_len = 1};
}

/* Whether a VM in another container has the same process id and the same folder. */
static bool shares_socket_name(void)
{
    struct flock other = own_byte(F_WRLCK);
    return fcntl(socket_folder, F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK;
}

/* The socket gets its name only once it is private and listening. It replaces one that a cleaner of /tmp removed.
 * It gives the name up once no tool has come for idle_seconds, unless that is 0. */
static void start_listening(struct thread *self, time_t idle_seconds)
{
    if (listener >= 0)
        shutdown(listener, SHUT_RDWR);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s.tmp", socket_path);
    unlink(address.sun_path);
    listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    set_patience(listener, idle_seconds);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        chmod(address.sun_path, S_IRUSR | S_IWUSR) == 0 && chown(address.sun_path, geteuid(), getegid()) == 0 &&
        listen(listener, SOMAXCONN) == 0 && (socket_inode = inode_of(address.sun_path)) &&
        rename(address.sun_path, socket_path) == 0 &&
        thread_start_service(self, "Attach Listener", listen_for_tools, (void *)(intptr_t)listener))
        return;
    warning("cannot listen for tools at %s: %m", socket_path);
    exception_take(self);
    unlink(address.sun_path);
    attach_stop();
    close(listener);
    listener = -1;
}

void attach_init(struct thread *self)
{
    if (flags.DisableAttachMechanism)
        return;
    socket_folder = open(OS_TEMPORARY_DIRECTORY, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct flock claim = own_byte(F_RDLCK);
    fcntl(socket_folder, F_OFD_SETLK, &claim);
    /* A tool would take the socket of another VM with this process id, dead or alive, for ours. */
    snprintf(socket_path, sizeof socket_path, OS_TEMPORARY_DIRECTORY "/.java_pid%d", getpid());
    unlink(socket_path);
    if (flags.StartAttachListener || flags.ReduceSignalUsage)
        start_listening(self, 0);
}

static bool tool_has_asked_in(const char *folder)
{
    AUTO_FREE char *path = checked_format("%s/.attach_pid%d", folder, getpid());
    struct stat status;
    return stat(path, &status) == 0 && (status.st_uid == 0 || status.st_uid == geteuid());
}

bool attach_answer_signal(struct thread *self)
{
    if (flags.DisableAttachMechanism || !(tool_has_asked_in(".") || tool_has_asked_in(OS_TEMPORARY_DIRECTORY)))
        return false;
    /* A tool signals the VM that it wants only if it finds no socket, so a name that is shared must not stay. */
    if (!is_listening())
        start_listening(self, shares_socket_name() ? SHARED_NAME_SECONDS : 0);
    return true;
}

void attach_stop(void)
{
    if (is_listening())
        unlink(socket_path);
}
