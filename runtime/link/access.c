#include "runtime/link/access.h"

#include "runtime/base/flags.h"
#include "runtime/base/text.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
#include "runtime/link/describe.h"
#include "runtime/link/members.h"
#include "runtime/link/module.h"
#include "runtime/link/registry.h"
#include "runtime/link/throw.h"
#include "runtime/model/well_known.h"

bool class_same_package(const struct klass *one, const struct klass *other)
{
    return class_innermost_element(one)->package == class_innermost_element(other)->package;
}

/* Old compilers wrote accesses that only pass within one loader. */
static bool is_relaxed(const struct klass *from, const struct klass *target)
{
    enum { STRICT_ACCESS_VERSION = 52 };
    return flags.RelaxAccessControlCheck && from->major_version < STRICT_ACCESS_VERSION &&
           target->major_version < STRICT_ACCESS_VERSION && from->loader == target->loader &&
           (from->loader->permanent || !flags.BytecodeVerificationRemote);
}

bool class_can_access(const struct klass *from, const struct klass *target)
{
    target = class_innermost_element(target);
    if (from->package == target->package || !target->package || from->magic_accessor)
        return true;
    if (!(target->access & ACC_PUBLIC))
        return is_relaxed(from, target);
    const struct module *module = class_module(from);
    return module_reads(module, target->package->module) && package_is_exported(target->package, module);
}

static char *describe_module(struct thread *self, const struct module *module)
{
    if (module->name)
        return checked_format("module %s", module->name->text);
    ref_t object =
        module->loader->object ? field_ref(module->loader->object, offsets.ClassLoader_unnamedModule) : module->object;
    return checked_format("unnamed module @0x%x", object ? (unsigned)object_identity_hash(self, object) : 0);
}

bool throw_class_access(struct thread *self, const struct klass *from, const struct klass *target, const char *role)
{
    target = class_innermost_element(target);
    AUTO_FREE char *from_name = dotted(from->name->text);
    AUTO_FREE char *name = class_external_name(target);
    if (!(target->access & ACC_PUBLIC)) {
        AUTO_FREE char *places = role ? describe_classes(from, target) : describe_classes(target, from);
        if (!role)
            return throw_new(self, EXC_ILLEGAL_ACCESS, "failed to access class %s from class %s (%s)", name, from_name,
                             places);
        bool abstract = target->access & ACC_ABSTRACT && !class_is_interface(target);
        return throw_new(self, EXC_ILLEGAL_ACCESS, "class %s cannot access its %s%s %s (%s)", from_name,
                         abstract ? "abstract " : "", role, name, places);
    }
    AUTO_FREE char *from_module = describe_module(self, class_module(from));
    AUTO_FREE char *module = describe_module(self, class_module(target));
    AUTO_FREE char *package = dotted(target->package->name->text);
    AUTO_FREE char *reason = module_reads(class_module(from), class_module(target))
                                 ? checked_format("%s does not export %s to %s", module, package, from_module)
                                 : checked_format("%s does not read %s", from_module, module);
    return throw_new(self, EXC_ILLEGAL_ACCESS, "%s%sclass %s (in %s) cannot access class %s (in %s) because %s",
                     role ? role : "",
                     !role                        ? ""
                     : class_is_interface(target) ? " check failed: "
                                                  : " access check failed: ",
                     from_name, from_module, name, module, reason);
}

/* A protection domain that has once had a class from a loader may go on using it, whatever security manager comes
 * later. A class of the loader's stands for its domain. */
struct approval {
    const struct klass *user;
    const struct approval *next;
};

static ref_t domain_of(const struct klass *klass)
{
    return klass->mirror ? field_ref(klass->mirror, offsets.Class_protection_domain) : 0;
}

static bool is_approved(const struct loader *loader, ref_t domain, const struct klass *target)
{
    for (const struct approval *at = meta_map_get(&loader->approvals, target->name); at; at = at->next)
        if (domain_of(at->user) == domain)
            return true;
    return false;
}

static void approve(const struct klass *user, const struct klass *target)
{
    struct loader *loader = user->loader;
    struct approval *approval = meta_alloc(loader->arena, sizeof *approval);
    class_lock();
    *approval = (struct approval){user, meta_map_get(&loader->approvals, target->name)};
    meta_map_put(&loader->approvals, loader->arena, target->name, approval);
    class_unlock();
}

/* Until there is a security manager, only what the JDK's own would restrict is worth remembering. */
static bool may_become_restricted(const struct klass *target)
{
    return target->loader->privileged && !text_after(target->name->text, "java/");
}

static bool check_domain(struct thread *self, const struct klass *from, ref_t domain, const struct loader *loader,
                         const struct klass *target)
{
    if (loader == boot_loader || !domain)
        return true;
    target = class_innermost_element(target);
    bool managed = security_manager_is_installed();
    if (class_is_primitive(target) || (!managed && (!self || !may_become_restricted(target))) ||
        domain == domain_of(target) || is_approved(loader, domain, target))
        return true;
    if (!self)
        return false;
    if (managed) {
        struct method *check = class_declared_method(classes.ClassLoader, SYMBOL("checkPackageAccess"),
                                                     SYMBOL("(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V"));
        call_method(self, check, ARGUMENTS({.ref = loader->object}, {.ref = target->mirror}, {.ref = domain}));
        if (self->exception)
            return false;
    }
    if (from->loader == loader && from->arena == loader->arena)
        approve(from, target);
    return true;
}

bool class_check_package_access(struct thread *self, const struct klass *from, const struct loader *loader,
                                const struct klass *target)
{
    return check_domain(self, from, domain_of(from), loader, target);
}

bool class_check_supertype_access(struct thread *self, const struct klass *klass, const ref_t *domain)
{
    for (unsigned i = 0; domain && i < klass->interface_count; i++)
        if (!check_domain(self, klass, *domain, klass->loader, klass->interfaces[i]))
            return false;
    return !domain || !klass->super || check_domain(self, klass, *domain, klass->loader, klass->super);
}

bool member_can_access(struct thread *self, struct klass *from, const struct klass *named, struct klass *holder,
                       unsigned access)
{
    if (access & ACC_PUBLIC || from == holder || from->magic_accessor)
        return true;
    if (access & ACC_PROTECTED && !class_is_interface(from) && class_is_subtype(from, holder) &&
        (access & ACC_STATIC || class_is_subtype(from, named) || class_is_subtype(named, from)))
        return true;
    if (from->package == holder->package) {
        if (!(access & ACC_PRIVATE))
            return true;
        const struct klass *host = class_nest_host(self, from);
        if (!host)
            return false;
        if (host == class_nest_host(self, holder))
            return true;
    }
    return !(self && self->exception) && is_relaxed(from, holder);
}
