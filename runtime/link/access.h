/* runtime/link/access.h: access control (JVMS 5.4.4). */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

bool class_same_package(const struct klass *one, const struct klass *other);
bool class_can_access(const struct klass *from, const struct klass *target);

/* Throws the IllegalAccessError for a class that from cannot access. role is NULL, "superclass" or "superinterface". */
bool throw_class_access(struct thread *self, const struct klass *from, const struct klass *target, const char *role);

/* The security manager's check of a class that from asked this loader for. With a NULL self, whether there is none to
 * make. May collect. */
MUST_CHECK bool class_check_package_access(struct thread *self, const struct klass *from, const struct loader *loader,
                                           const struct klass *target);
/* The same for the direct supertypes of a class that has no mirror yet. domain is a handle, or NULL. */
MUST_CHECK bool class_check_supertype_access(struct thread *self, const struct klass *klass, const ref_t *domain);

/* A class whose NestHost does not hold is its own host. NULL only for a VirtualMachineError. May collect. */
struct klass *class_nest_host(struct thread *self, struct klass *klass);
/* Why a class's NestHost did not hold, or NULL. The caller frees it. May collect; never throws. */
char *describe_nest_failure(struct thread *self, struct klass *klass);

/* Whether from may use a member of holder that it names through named. With a NULL self nothing is loaded, and a nest
 * that is not known yet gives false; otherwise this may collect, and false may come with a VirtualMachineError. */
bool member_can_access(struct thread *self, struct klass *from, const struct klass *named, struct klass *holder,
                       unsigned access);

/* Whether a counted list of Class entries, as in NestMembers or PermittedSubclasses, has this name. The list may be
 * NULL. */
bool class_list_names(const struct constant_pool *pool, const uint8_t *list, const struct symbol *name);
