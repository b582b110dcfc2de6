#include "runtime/boot/agents.h"

#include "runtime/base/containers.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/boot/options.h"
#include "runtime/boot/properties.h"
#include "runtime/boot/shutdown.h"
#include "runtime/jdk/java_vm.h"
#include "runtime/jdk/local_frame.h"
#include "runtime/jdk/native_binding.h"
#include "runtime/jdk/tool_interface.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/load.h"

#include <dlfcn.h>

typedef jint (*agent_entry)(JavaVM *vm, char *arguments, void *reserved);

/* Only ever added to, so readers need no lock. */
static struct agent {
    void *library;
    struct agent *next;
} * agents;

static void *find_in_agents(const char *name)
{
    void *function = NULL;
    for (const struct agent *agent = load_acquire(&agents); agent && !function; agent = agent->next)
        function = dlsym(agent->library, name);
    return function;
}

static void add_agent(void *library)
{
    struct agent *agent = checked_calloc(1, sizeof *agent);
    agent->library = library;
    do
        agent->next = load_acquire(&agents);
    while (!compare_and_swap(&agents, agent->next, agent));
    native_binding_hooks.find_in_agents = find_in_agents;
}

/* NULL leaves the reason in dlerror(). */
static void *open_library(const char *library, bool is_path)
{
    if (is_path)
        return os_open_library(library);
    AUTO_FREE char *in_jdk = checked_format("%s/lib/lib%s.so", os_java_home(), library);
    return os_open_library(in_jdk) ?: os_open_library(basename(in_jdk));
}

static jint run_entry(struct thread *self, agent_entry entry, const char *arguments)
{
    char *own_copy = arguments ? checked_strdup(arguments) : NULL;
    LOCAL_FRAME(self);
    thread_enter_safe(self);
    jint result = entry(&java_vm, own_copy, NULL);
    thread_leave_safe(self);
    return result;
}

void agents_load(struct thread *self)
{
    /* Any library may ask for JVMTI, as java.lang.instrument's does for a jar's Launcher-Agent-Class. */
    jvmti_init((struct tool_properties){property_get, property_set});
    for (const struct agent_option *option = options.agents; option < options.agents + arrlen(options.agents);
         option++) {
        void *library = open_library(option->library, option->is_path);
        if (!library)
            vm_fail_to_start("Could not find agent library %s %s, with error: %s", option->library,
                             option->is_path ? "in absolute path" : "on the library path", dlerror());
        agent_entry entry = dlsym(library, "Agent_OnLoad");
        if (!entry)
            vm_fail_to_start("Could not find Agent_OnLoad function in the agent library: %s", option->library);
        add_agent(library);
        if (run_entry(self, entry, option->arguments) != JNI_OK)
            vm_fail_to_start("agent library failed to init: %s", option->library);
    }
}

bool agents_start(struct thread *self)
{
    jvmti_vm_init(self);
    return !options.starts_management_agent || management_agent_call(self, "startAgent");
}

/* Adds a module that the boot layer may have left out. */
static bool load_module(struct thread *self, const char *name)
{
    struct klass *modules = class_load_boot(self, "jdk/internal/module/Modules");
    ref_t string = modules ? string_new(self, name) : 0;
    if (string)
        call_static(self, modules, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", ARGUMENTS({.ref = string}));
    return !self->exception;
}

bool agent_attach(struct thread *self, const char *library_name, bool is_path, const char *arguments, FILE *out)
{
    if (text_equals(library_name, "instrument") && !load_module(self, "java.instrument"))
        return false;
    void *library = open_library(library_name, is_path);
    agent_entry entry = library ? dlsym(library, "Agent_OnAttach") : NULL;
    if (!entry) {
        fprintf(out, "%s was not loaded: %s\n", library_name, dlerror());
        return true;
    }
    add_agent(library);
    fprintf(out, "return code: %d\n", run_entry(self, entry, arguments && *arguments ? arguments : NULL));
    self->exception = 0;
    return true;
}

void agents_stop(struct thread *self)
{
    jvmti_vm_death(self);
    LOCAL_FRAME(self);
    thread_enter_safe(self);
    for (const struct agent *agent = load_acquire(&agents); agent; agent = agent->next) {
        void (*unload)(JavaVM *) = dlsym(agent->library, "Agent_OnUnload");
        if (unload)
            unload(&java_vm);
    }
    thread_leave_safe(self);
}

struct klass *management_agent_class(struct thread *self)
{
    return load_module(self, "jdk.management.agent") ? class_load_boot(self, "jdk/internal/agent/Agent") : NULL;
}

bool management_agent_call(struct thread *self, const char *method)
{
    struct klass *agent = management_agent_class(self);
    if (agent)
        call_static(self, agent, method, "()V", NULL);
    return !self->exception;
}
