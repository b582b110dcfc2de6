#include "runtime/jdk/native_binding.h"

#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/jdk_library.h"
#include "runtime/base/log.h"
#include "runtime/base/text.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/safepoint.h"
#include "runtime/model/well_known.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>

struct native_binding *native_bindings;
struct native_binding_hooks native_binding_hooks;

static uint32_t last_binding SAVED;
static pthread_mutex_t bindings_mutex = PTHREAD_MUTEX_INITIALIZER;

static uint32_t *free_bindings;

static void free_unloaded_bindings(void)
{
    for (const struct klass *klass = classes_first(); klass; klass = klass->next_loaded)
        for (unsigned i = 0; !klass->mirror && i < class_method_slots(klass); i++) {
            uint32_t index = class_method_at(klass, i)->native_binding;
            if (!index)
                continue;
            free((char *)native_bindings[index].parameters);
            free((uint16_t *)native_bindings[index].positions);
            free(native_bindings[index].cif);
            native_bindings[index] = (struct native_binding){0};
            native_functions[index] = NULL;
            arrput(free_bindings, index);
        }
}

void native_bindings_init(void)
{
    classes_on_unloading(free_unloaded_bindings);
    native_bindings = mmap(NULL, MOST_NATIVE_BINDINGS * sizeof *native_bindings, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (native_bindings == MAP_FAILED)
        cannot_continue("Could not reserve the table of native methods: %m");
}

static ffi_type *ffi_type_for(char type)
{
    return type == 'F' ? &ffi_type_float : type == 'D' ? &ffi_type_double : &ffi_type_uint64;
}

static ffi_cif *describe_for_ffi(const char *parameters, char result_type)
{
    unsigned count = (unsigned)strlen(parameters) + 2;
    ffi_cif *cif = checked_calloc(1, sizeof *cif + count * sizeof(ffi_type *));
    ffi_type **types = (ffi_type **)(cif + 1);
    for (unsigned i = 0; i < count; i++)
        types[i] = i < 2 ? &ffi_type_pointer : ffi_type_for(parameters[i - 2]);
    if (ffi_prep_cif(cif, FFI_DEFAULT_ABI, count, ffi_type_for(result_type), types) != FFI_OK)
        fatal("libffi refuses a native method's signature");
    return cif;
}

static void describe(struct native_binding *binding, const struct method *method)
{
    char *parameters = checked_calloc(method->argument_count + 1U, 1);
    unsigned count = 0, floats = 0;
    for (const char *at = method->descriptor->text + 1; *at != ')'; at = descriptor_skip(at)) {
        parameters[count++] = descriptor_type(at);
        floats += *at == 'F' || *at == 'D';
    }
    if (floats > DIRECT_FLOATS || 2 + count - floats > DIRECT_INTEGERS)
        binding->cif = describe_for_ffi(parameters, method->result_type);
    uint16_t *positions = checked_calloc(count, sizeof *positions);
    uint16_t next_integer = 2, next_float = DIRECT_INTEGERS;
    for (unsigned i = 0; i < count; i++)
        positions[i] = !binding->cif && strchr("FD", parameters[i]) ? next_float++ : next_integer++;
    binding->positions = positions;
    binding->simple =
        count <= SIMPLE_PARAMETERS && (floats == 0 || floats == count) && !(method->access & ACC_SYNCHRONIZED);
    for (unsigned i = 0; binding->simple && i < count; i++)
        binding->references |= (uint8_t)((parameters[i] == 'L') << i);
    binding->parameters = parameters;
}

struct native_binding *native_binding_for(struct method *method)
{
    pthread_mutex_lock(&bindings_mutex);
    if (!method->native_binding && arrlen(free_bindings)) {
        store_release(&method->native_binding, arrpop(free_bindings));
    } else if (!method->native_binding) {
        if (++last_binding == MOST_NATIVE_BINDINGS)
            fatal("too many native methods");
        store_release(&method->native_binding, last_binding);
    }
    struct native_binding *binding = &native_bindings[method->native_binding];
    if (!binding->parameters)
        describe(binding, method);
    pthread_mutex_unlock(&bindings_mutex);
    return binding;
}

void native_bind(struct method *method, void *function)
{
    store_release(&native_functions[native_binding_for(method) - native_bindings], function);
}

/* False for a name that JNI cannot spell: a digit from 0 to 3 after an underscore would read as an escape. */
static bool mangle(struct obstack *name, const char *text, const char *end)
{
    for (bool starts_part = true; text < end;) {
        unsigned unit = (uint8_t)*text++;
        if (unit >= 0xE0) {
            unit = (unit & 0xF) << 12 | (text[0] & 0x3FU) << 6 | (text[1] & 0x3FU);
            text += 2;
        } else if (unit >= 0xC0) {
            unit = (unit & 0x1F) << 6 | (*text++ & 0x3FU);
        }
        if (starts_part && unit >= '0' && unit <= '3')
            return false;
        starts_part = unit == '/';
        if (unit == '/' || (unit < 0x80 && isalnum((int)unit)))
            obstack_1grow(name, unit == '/' ? '_' : (char)unit);
        else if (unit == '_' || unit == ';' || unit == '[')
            obstack_printf(name, "_%d", unit == '_' ? 1 : unit == ';' ? 2 : 3);
        else
            obstack_printf(name, "_0%04x", unit);
    }
    return true;
}

static const char *jni_name(struct obstack *names, const struct method *method, const char *method_name,
                            bool overloaded)
{
    const struct symbol *class_name = method->holder->name;
    obstack_grow(names, "Java_", 5);
    bool valid = mangle(names, class_name->text, class_name->text + class_name->length);
    obstack_1grow(names, '_');
    valid = valid && mangle(names, method_name, method_name + strlen(method_name));
    if (overloaded) {
        obstack_grow(names, "__", 2);
        valid = valid && mangle(names, method->descriptor->text + 1, descriptor_result(method->descriptor->text) - 1);
    }
    obstack_1grow(names, '\0');
    const char *name = obstack_finish(names);
    return valid ? name : NULL;
}

static void *built_in_libraries[2];

static void open_built_in_libraries(void)
{
    Dl_info own;
    dladdr(built_in_libraries, &own);
    built_in_libraries[0] = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    built_in_libraries[1] = jdk_library_open("java");
}

static void *find_built_in(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_built_in_libraries);
    void *function = dlsym(built_in_libraries[0], name);
    return function ? function : dlsym(built_in_libraries[1], name);
}

static void *find_function(struct thread *self, const struct loader *loader, const char *name)
{
    void *function = NULL;
    if (loader == boot_loader) {
        /* dlsym waits for a thread that is in a library's constructor, which may need a collection. */
        thread_enter_safe(self);
        function = find_built_in(name);
        thread_leave_safe(self);
    }
    if (function)
        return function;
    ref_t string = string_new(self, name);
    if (!string)
        return NULL;
    union value address =
        call_static(self, classes.ClassLoader, "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J",
                    ARGUMENTS({.ref = loader->object}, {.ref = string}));
    if (self->exception)
        return NULL;
    if (!address.j && native_binding_hooks.find_in_agents)
        return native_binding_hooks.find_in_agents(name);
    return (void *)address.bits;
}

static void *find_by_name(struct thread *self, const struct method *method, const char *method_name)
{
    struct obstack names;
    obstack_init(&names);
    void *function = NULL;
    for (int overloaded = 0; overloaded <= 1 && !function && !self->exception; overloaded++) {
        const char *name = jni_name(&names, method, method_name, overloaded);
        function = name ? find_function(self, method->holder->loader, name) : NULL;
    }
    obstack_free(&names, NULL);
    return function;
}

static const char *agent_prefix(unsigned index)
{
    return native_binding_hooks.prefix ? native_binding_hooks.prefix(index) : NULL;
}

static struct method *sibling_named(const struct method *method, const char *name)
{
    return class_declared_method(method->holder, symbol_find(name, strlen(name)), method->descriptor);
}

/* The Java method that an agent has put in the place of this native one, or NULL. */
static const struct method *wrapper_of(const struct method *method)
{
    unsigned count = 0;
    while (agent_prefix(count))
        count++;
    const char *name = method->name->text;
    while (count--) {
        const char *prefix = agent_prefix(count);
        if (prefix)
            name = text_after(name, prefix) ?: name;
    }
    const struct method *wrapper = sibling_named(method, name);
    return wrapper && !(wrapper->access & ACC_NATIVE) ? wrapper : NULL;
}

struct method *native_behind_wrapper(const struct method *wrapper)
{
    const char *prefix = NULL;
    for (unsigned i = 0; (prefix = agent_prefix(i)); i++) {
        AUTO_FREE char *name = checked_format("%s%s", prefix, wrapper->name->text);
        struct method *inner = sibling_named(wrapper, name);
        if (inner && (inner->access & ACC_NATIVE))
            return inner;
        if (inner)
            wrapper = inner;
    }
    return NULL;
}

static struct method *set_up_methods[32] SAVED;
static unsigned set_up_count SAVED;

static void note_for_snapshot(struct method *method)
{
    if (!words_include("registerNatives initIDs initNative initialize", method->name->text))
        return;
    if (set_up_count == COUNT_OF(set_up_methods))
        fatal("too many classes with native state for a snapshot");
    set_up_methods[set_up_count++] = method;
}

bool natives_rebind(struct thread *self)
{
    for (unsigned i = 0; i < set_up_count && !self->exception; i++)
        call_method(self, set_up_methods[i], NULL);
    return !self->exception;
}

void native_log_binding(const char *action, const struct method *method, const char *suffix)
{
    if (!log_enabled(LOG_JNI_RESOLVE, LEVEL_DEBUG))
        return;
    AUTO_FREE char *class_name = class_external_name(method->holder);
    log_debug(LOG_JNI_RESOLVE, "[%s native method %s.%s%s]", action, class_name, method->name->text, suffix);
}

void *native_bind_by_name(struct thread *self, struct method *method)
{
    void *function = find_by_name(self, method, method->name->text);
    const struct method *wrapper = function || self->exception ? NULL : wrapper_of(method);
    if (wrapper)
        function = find_by_name(self, method, wrapper->name->text);
    if (function) {
        native_log_binding("Dynamic-linking", method, " ... JNI");
        if (flags.SaveSnapshot)
            note_for_snapshot(method);
        native_bind(method, function);
    } else if (!self->exception) {
        AUTO_FREE char *name = method_external_name(method->holder, method->name, method->descriptor);
        throw_new(self, EXC_UNSATISFIED_LINK, "'%s'", name);
    }
    return function;
}
