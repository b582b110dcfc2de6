/* Nests: the classes that share their private members (JVMS 5.4.4). */
#include "runtime/base/text.h"
#include "runtime/link/access.h"
#include "runtime/link/describe.h"
#include "runtime/link/resolve.h"
#include "runtime/link/throw.h"
#include "runtime/model/class_file.h"

bool class_list_names(const struct constant_pool *pool, const uint8_t *list, const struct symbol *name)
{
    for (size_t i = 0; i < index_list_count(list); i++)
        if (pool_text(pool, index_list_at(list, i)) == name)
            return true;
    return false;
}

static const uint8_t *nest_attribute(const struct klass *klass, const char *name)
{
    return klass->hidden ? NULL : class_attribute(klass, name);
}

/* NULL if the host accepts the class. */
static const char *nest_refusal(const struct klass *host, const struct klass *klass)
{
    if (class_is_array(host))
        return "host is not an instance class";
    if (host->package != klass->package)
        return "types are in different packages";
    return class_list_names(host->pool, nest_attribute(host, "NestMembers"), klass->name)
               ? NULL
               : "current type is not listed as a nest member";
}

char *describe_nest_failure(struct thread *self, struct klass *klass)
{
    const uint8_t *claim = nest_attribute(klass, "NestHost");
    if (!claim)
        return NULL;
    AUTO_FREE char *name = class_external_name(klass);
    AUTO_FREE char *host_name = dotted(pool_text(klass->pool, read_u16(claim))->text);
    const struct klass *host = resolve_class(self, klass->pool, read_u16(claim));
    if (!host) {
        AUTO_FREE char *error = describe_throwable(exception_take(self));
        return checked_format("Nest host resolution of %s with host %s failed: %s", name, host_name, error);
    }
    AUTO_FREE char *loader = describe_loader(klass->loader);
    AUTO_FREE char *host_loader = describe_loader(host->loader);
    const char *refusal = nest_refusal(host, klass);
    return refusal ? checked_format("Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s", name,
                                    loader, host_name, host_loader, refusal)
                   : NULL;
}

struct klass *class_nest_host(struct thread *self, struct klass *klass)
{
    struct klass *host = load_acquire(&klass->nest_host);
    if (host)
        return host;
    const uint8_t *claim = nest_attribute(klass, "NestHost");
    if (claim) {
        host = self ? resolve_class(self, klass->pool, read_u16(claim)) : peek_class(klass->pool, read_u16(claim));
        if (!host && (!self || exception_is(self, "java/lang/VirtualMachineError")))
            return NULL;
        if (!host)
            self->exception = 0;
    }
    if (!host || nest_refusal(host, klass))
        host = klass;
    store_release(&klass->nest_host, host);
    return host;
}
