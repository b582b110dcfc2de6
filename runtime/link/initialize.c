#include "runtime/link/initialize.h"

#include "gc/barrier.h"
#include "runtime/base/flags.h"
#include "runtime/base/text.h"
#include "runtime/link/call.h"
#include "runtime/link/constraints.h"
#include "runtime/link/describe.h"
#include "runtime/link/hierarchy.h"
#include "runtime/link/java_string.h"
#include "runtime/link/members.h"
#include "runtime/link/registry.h"
#include "runtime/link/throw.h"
#include "runtime/link/verdict.h"
#include "runtime/model/class_file.h"
#include "runtime/model/safepoint.h"
#include "runtime/model/value.h"
#include "runtime/model/well_known.h"
#include "runtime/thread/attention.h"

/*   LOADED -> LINKED -> INITIALIZING -> INITIALIZED
 *                                    -> ERRONEOUS
 * Every step is taken under state_mutex, which is never held while Java code runs. Threads may verify the same class
 * side by side, since verifying changes nothing. */
static pthread_mutex_t state_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t state_changed = PTHREAD_COND_INITIALIZER;

/* Only the JDK's own loaders define these, so every loader agrees on the classes that they name. */
static bool is_in_java_package(const struct klass *klass) { return text_after(klass->name->text, "java/"); }

/* Whether the class may select a method that another loader defined. */
static bool inherits_foreign_methods(const struct klass *klass)
{
    for (const struct klass *super = klass->super; super; super = super->super)
        if (super->loader != klass->loader && !is_in_java_package(super))
            return true;
    uint32_t cursor = 0;
    for (const struct klass *interface; (interface = class_next_interface(klass, &cursor));)
        if (interface->declares_default_method && interface->loader != klass->loader && !is_in_java_package(interface))
            return true;
    return false;
}

static bool constrain_overrides(struct thread *self, struct klass *klass)
{
    if (class_is_interface(klass) || klass->loader == boot_loader)
        return true;
    for (uint32_t slot = 0; slot < klass->super->vtable_length; slot++)
        if (!constraints_impose_override(self, klass, low_address(klass->vtable[slot]),
                                         low_address(klass->super->vtable[slot])))
            return false;
    bool foreign_methods = inherits_foreign_methods(klass);
    uint32_t cursor = 0;
    for (struct klass *interface; (interface = class_next_interface(klass, &cursor));) {
        if (is_in_java_package(interface) || (interface->loader == klass->loader && !foreign_methods))
            continue;
        for (struct method *method = interface->methods; method < interface->methods + interface->method_count;
             method++)
            if (method->table_index >= 0 &&
                !constraints_impose_override(self, klass, method_try_select(klass, method), method))
                return false;
    }
    return true;
}

bool loader_checks_classes(const struct loader *loader)
{
    return loader == boot_loader ? flags.BytecodeVerificationLocal : flags.BytecodeVerificationRemote;
}

bool class_needs_verifying(const struct klass *klass)
{
    return !klass->magic_accessor && loader_checks_classes(klass->assembled ? boot_loader : klass->loader);
}

bool class_link(struct thread *self, struct klass *klass)
{
    if (load_acquire(&klass->state) != CLASS_LOADED)
        return true;
    if (!thread_check_stack(self, NULL) || (klass->super && !class_link(self, klass->super)))
        return false;
    for (unsigned i = 0; i < klass->interface_count; i++)
        if (!class_link(self, klass->interfaces[i]))
            return false;
    if ((class_needs_verifying(klass) && !class_verify_or_recall(self, klass)) || !constrain_overrides(self, klass))
        return false;
    mutex_lock_safely(self, &state_mutex);
    if (klass->state == CLASS_LOADED) {
        hierarchy_add(klass);
        if (link_hooks.class_linked)
            link_hooks.class_linked(self, klass);
        store_release(&klass->state, CLASS_LINKED);
    }
    pthread_mutex_unlock(&state_mutex);
    return true;
}

static bool set_constant_values(struct thread *self, const struct klass *klass)
{
    const struct constant_pool *pool = klass->pool;
    for (const struct field *field = klass->fields; field < klass->fields + klass->field_count; field++) {
        const uint8_t *constant =
            field_is_static(field) ? attribute_find(pool, field->attributes, "ConstantValue").bytes : NULL;
        if (!constant)
            continue;
        unsigned index = read_u16(constant);
        if (field->type != 'L') {
            uint64_t bits = type_slots(field->type) == 2 ? pool_wide(pool, index) : pool->entries[index];
            primitive_store(field->type, &FIELD(char, klass->mirror, field->offset), (union value){bits});
            continue;
        }
        ref_t string = string_intern_symbol(self, pool_text(pool, index));
        if (!string)
            return false;
        field_set_ref(klass->mirror, field->offset, string);
    }
    return true;
}

static bool has_pending_defaults(const struct klass *interface)
{
    uint32_t cursor = 0;
    for (const struct klass *super; (super = class_next_interface(interface, &cursor));)
        if (super->declares_default_method && !class_is_initialized(super))
            return true;
    return false;
}

static bool initialize_interfaces(struct thread *self, const struct klass *klass)
{
    for (unsigned i = 0; i < klass->interface_count; i++) {
        struct klass *interface = klass->interfaces[i];
        if (has_pending_defaults(interface) &&
            (!thread_check_stack(self, NULL) || !initialize_interfaces(self, interface) ||
             (interface->declares_default_method && !class_initialize(self, interface))))
            return false;
    }
    return true;
}

/* What later uses of the class give as their cause. It holds only text and a trace, so that it keeps no loader
 * alive. */
static ref_t summarize_failure(struct thread *self, handle_t thrown)
{
    AUTO_FREE char *failure = describe_throwable(*thrown);
    ref_t thread_name = self->object ? field_ref(self->object, offsets.Thread_name) : 0;
    AUTO_FREE char *thread = thread_name ? string_to_utf8(thread_name) : NULL;
    throw_new(self, EXC_IN_INITIALIZER, "Exception %s [in thread \"%s\"]", failure, thread ?: "");
    if (!exception_is(self, EXC_IN_INITIALIZER))
        return 0;
    handle_t summary = handle_new(self, exception_take(self));
    ref_t trace =
        call_virtual(self, "getStackTrace", "()[Ljava/lang/StackTraceElement;", ARGUMENTS({.ref = *thrown})).ref;
    if (!self->exception) {
        field_set_ref(*summary, offsets.Throwable_stackTrace, trace);
        field_set_ref(*summary, offsets.Throwable_backtrace, 0);
    }
    return *summary;
}

static void record_failure(struct thread *self, struct klass *klass)
{
    HANDLE_SCOPE(self);
    handle_t thrown = handle_new(self, exception_take(self));
    handle_t summary = handle_new(self, summarize_failure(self, thrown));
    self->exception = 0;
    if (*summary)
        klass->initialization_error = class_add_reference(self, klass, summary);
    self->exception = *thrown;
}

static void finish(struct thread *self, struct klass *klass)
{
    if (self->exception)
        record_failure(self, klass);
    mutex_lock_safely(self, &state_mutex);
    store_release(&klass->state, self->exception ? CLASS_ERRONEOUS : CLASS_INITIALIZED);
    pthread_cond_broadcast(&state_changed);
    pthread_mutex_unlock(&state_mutex);
    if (!self->exception && link_hooks.class_initialized)
        link_hooks.class_initialized(self, klass);
}

static void wrap_in_initializer_error(struct thread *self)
{
    HANDLE_SCOPE(self);
    handle_t thrown = handle_new(self, exception_take(self));
    struct klass *error = class_load_boot(self, EXC_IN_INITIALIZER);
    ref_t wrapper = error ? call_new(self, error, "(Ljava/lang/Throwable;)V", ARGUMENTS({.ref = *thrown})) : 0;
    if (wrapper)
        self->exception = wrapper;
}

static bool run_initializer(struct thread *self, struct klass *klass)
{
    bool ready = set_constant_values(self, klass) &&
                 (class_is_interface(klass) || !klass->super ||
                  (class_initialize(self, klass->super) && initialize_interfaces(self, klass)));
    struct method *initializer = class_declared_method(klass, SYMBOL("<clinit>"), SYMBOL("()V"));
    if (ready && initializer && method_is_static(initializer))
        call_method(self, initializer, NULL);
    finish(self, klass);
    if (self->exception && !class_is_subtype(object_class(self->exception), classes.Error))
        wrap_in_initializer_error(self);
    return !self->exception;
}

bool class_initialize_slow(struct thread *self, struct klass *klass)
{
    if (load_acquire(&klass->state) == CLASS_INITIALIZING && klass->initializer_id == self->id)
        return true;
    if (!class_link(self, klass) || !thread_check_stack(self, NULL))
        return false;
    mutex_lock_safely(self, &state_mutex);
    self->blocking.initializing = low_from(klass);
    while (klass->state == CLASS_INITIALIZING)
        condition_wait_safely(self, &state_changed, &state_mutex);
    self->blocking.initializing = 0;
    enum class_state state = klass->state;
    if (state == CLASS_LINKED) {
        klass->initializer_id = self->id;
        store_release(&klass->state, CLASS_INITIALIZING);
    }
    pthread_mutex_unlock(&state_mutex);
    if (state == CLASS_LINKED)
        return run_initializer(self, klass);
    if (state == CLASS_INITIALIZED)
        return true;
    AUTO_FREE char *name = class_external_name(klass);
    AUTO_FREE char *message = checked_format("Could not initialize class %s", name);
    self->exception = klass->initialization_error ? class_reference(klass, klass->initialization_error) : 0;
    return throw_wrapping(self, EXC_NO_CLASS_DEF, message);
}
