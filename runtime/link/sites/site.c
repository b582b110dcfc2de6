#include "runtime/link/sites/site.h"

#include "runtime/base/flags.h"
#include "runtime/base/text.h"
#include "runtime/link/access.h"
#include "runtime/link/call.h"
#include "runtime/link/registry.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/well_known.h"

#define INVOKE "java/lang/invoke/"
#define LOOKUP_AND_NAME "(L" INVOKE "MethodHandles$Lookup;Ljava/lang/String;"
#define TYPE "L" INVOKE "MethodType;"
#define HANDLE "L" INVOKE "MethodHandle;"
#define GIVES_SITE ")L" INVOKE "CallSite;"

static const struct bootstrap_method {
    const char *holder, *name, *descriptor;
    bool (*link)(struct site *site, struct invoker *invoker);
} bootstrap_methods[] = {
    {INVOKE "LambdaMetafactory", "metafactory", LOOKUP_AND_NAME TYPE TYPE HANDLE TYPE GIVES_SITE, link_lambda},
    {INVOKE "LambdaMetafactory", "altMetafactory", LOOKUP_AND_NAME TYPE "[Ljava/lang/Object;" GIVES_SITE,
     link_lambda_with_options},
    {INVOKE "StringConcatFactory", "makeConcatWithConstants",
     LOOKUP_AND_NAME TYPE "Ljava/lang/String;[Ljava/lang/Object;" GIVES_SITE, link_concatenation},
    {"java/lang/runtime/ObjectMethods", "bootstrap",
     LOOKUP_AND_NAME "L" INVOKE "TypeDescriptor;Ljava/lang/Class;Ljava/lang/String;[" HANDLE ")Ljava/lang/Object;",
     link_record_method},
};

/* Only the JDK can define a class with such a name, so the name is enough. */
static const struct bootstrap_method *recognize(const struct constant_pool *pool, unsigned handle)
{
    unsigned member = pool_second(pool, handle);
    if (pool_first(pool, handle) != REF_INVOKE_STATIC || pool->tags[member] != CONSTANT_METHODREF)
        return NULL;
    for (const struct bootstrap_method *known = bootstrap_methods;
         known < bootstrap_methods + COUNT_OF(bootstrap_methods); known++)
        if (text_equals(pool_member_name(pool, member)->text, known->name) &&
            text_equals(pool_text(pool, pool_first(pool, member))->text, known->holder) &&
            text_equals(pool_member_descriptor(pool, member)->text, known->descriptor))
            return known;
    return NULL;
}

static struct klass *load_accessible(const struct site *site, const char *descriptor)
{
    struct klass *klass = class_load_descriptor(site->self, site->caller->loader, descriptor);
    return klass && class_can_access(site->caller, klass) ? klass : NULL;
}

bool site_load_type(const struct site *site, const struct symbol *descriptor, struct site_type *type)
{
    type->descriptor = descriptor->text;
    type->count = type->slots = 0;
    const char *at = descriptor->text + 1;
    for (; *at != ')'; at = descriptor_skip(at)) {
        type->slots += type_slots(*at);
        if (type->slots > SITE_MAX_SLOTS)
            return false;
        type->parameters[type->count] = load_accessible(site, at);
        if (!type->parameters[type->count++])
            return false;
    }
    type->result = load_accessible(site, at + 1);
    return type->result != NULL;
}

unsigned site_next_argument(struct site *site, enum constant_tag tag)
{
    if (!site->arguments_left)
        return 0;
    unsigned index = read_u16(site->next_argument);
    site->next_argument += 2;
    site->arguments_left--;
    return site->pool->tags[index] == tag ? index : 0;
}

struct klass *site_define_nestmate(struct site *site)
{
    struct thread *self = site->self;
    struct klass *host = class_nest_host(self, site->caller);
    if (!host)
        return NULL;
    AUTO_FREE char *source = class_external_name(host);
    handle_t domain = handle_new(self, field_ref(site->caller->mirror, offsets.Class_protection_domain));
    struct klass *klass = assembler_define(self, &site->assembler,
                                           (struct class_definition){.loader = site->caller->loader,
                                                                     .source = source,
                                                                     .protection_domain = domain,
                                                                     .strong = true,
                                                                     .nest_host = host});
    /* An interface's initialiser runs only once, so it is too late to leave this failure to the JDK. */
    if (exception_is(self, EXC_LINKAGE)) {
        handle_t cause = handle_new(self, exception_take(self));
        struct klass *error = class_load_boot(self, EXC_INTERNAL);
        ref_t wrapper = error ? call_new(self, error, "(Ljava/lang/Throwable;)V", ARGUMENTS({.ref = *cause})) : 0;
        self->exception = wrapper ? wrapper : self->exception;
    }
    return klass;
}

bool site_link_directly(struct thread *self, struct constant_pool *pool, unsigned index, struct invoker *invoker)
{
    const uint8_t *specifier = pool->bootstrap_methods[pool_first(pool, index)];
    const struct bootstrap_method *known = recognize(pool, read_u16(specifier));
    /* No other class can name a hidden one, and a security manager has its own checks to make. */
    if (!known || !flags.LinkCallSitesDirectly || pool->holder->hidden || security_manager_is_installed())
        return false;
    AUTO_FREE struct site *site = checked_realloc(NULL, sizeof *site);
    site->self = self;
    site->pool = pool;
    site->caller = pool->holder;
    site->name = pool_member_name(pool, index);
    site->next_argument = specifier + 4;
    site->arguments_left = read_u16(specifier + 2);
    site->assembler = (struct assembler){0};
    *invoker = (struct invoker){0};
    bool linked = site_load_type(site, pool_member_descriptor(pool, index), &site->type) && known->link(site, invoker);
    assembler_end(&site->assembler);
    if (exception_is(self, EXC_LINKAGE))
        exception_take(self);
    return linked;
}
