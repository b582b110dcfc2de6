/* HotSpotDiagnosticMXBean's options. */
#include "runtime/base/flag_table.h"
#include "runtime/jdk/management/table.h"
#include "runtime/link/java_string.h"
#include "runtime/link/throw.h"

#include <inttypes.h>
#include <stdlib.h>

enum report_type { REPORT_BOOLEAN = 1, REPORT_STRING, REPORT_LONG, REPORT_DOUBLE };

struct flag_report {
    jstring name; /* NULL if there is no such flag */
    jvalue value;
    enum report_type type;
    int origin;
    unsigned writeable : 1, external : 1;
    void *reserved[2];
};

static const int reported_origins[] = {[ORIGIN_DEFAULT] = 1,
                                       [ORIGIN_COMMAND_LINE] = 2,
                                       [ORIGIN_MANAGEMENT] = 3,
                                       [ORIGIN_ERGONOMIC] = 6,
                                       [ORIGIN_ATTACH] = 7};

static const char *flag_name_at(unsigned index) { return index < flag_count ? flag_table[index].name : NULL; }

static jobjectArray get_flag_names(JNIEnv *env)
{
    VM_ENTRY(env);
    return jmm_names(self, flag_name_at);
}

static const struct flag *flag_named(struct thread *self, ref_t name)
{
    if (!name) {
        throw_null_pointer(self);
        return NULL;
    }
    AUTO_FREE char *text = string_to_utf8(name);
    return flag_find(text);
}

static void describe(struct thread *self, const struct flag *flag, struct flag_report *report)
{
    *report = (struct flag_report){.name = jni_local(self, string_new(self, flag->name)),
                                   .origin = reported_origins[flag_origin(flag)],
                                   .writeable = flag_is_manageable(flag),
                                   .external = flag_is_manageable(flag)};
    if (flag->type == FLAG_bool) {
        report->type = REPORT_BOOLEAN;
        report->value.z = *(flag_bool *)flag->value;
    } else if (flag->type == FLAG_string) {
        flag_string text = *(flag_string *)flag->value;
        report->type = REPORT_STRING;
        report->value.l = text && !self->exception ? jni_local(self, string_new(self, text)) : NULL;
    } else {
        report->type = flag->type == FLAG_double ? REPORT_DOUBLE : REPORT_LONG;
        memcpy(&report->value, flag->value, sizeof report->value);
    }
}

/* With no names, every flag. */
static jint get_flags(JNIEnv *env, jobjectArray names, struct flag_report *reports, jint room)
{
    VM_ENTRY(env);
    jint found = 0, count = names ? array_length(jni_ref(names)) : (jint)flag_count;
    for (jint i = 0; i < count && i < room && !self->exception; i++) {
        const struct flag *flag = names ? flag_named(self, ARRAY_DATA(ref_t, jni_ref(names))[i]) : &flag_table[i];
        reports[i].name = NULL;
        if (flag)
            describe(self, flag, &reports[i]);
        found += flag != NULL;
    }
    return self->exception ? 0 : found;
}

static char *value_text(const struct flag *flag, jvalue value)
{
    switch (flag->type) {
    case FLAG_bool: return checked_strdup(value.z ? "true" : "false");
    case FLAG_double: return checked_format("%.17g", value.d);
    case FLAG_string: return string_to_utf8(jni_ref(value.l));
    default: return checked_format("%" PRId64, value.j);
    }
}

static void set_flag(JNIEnv *env, jstring name, jvalue value)
{
    VM_ENTRY(env);
    const struct flag *flag = flag_named(self, jni_ref(name));
    if (self->exception)
        return;
    if (!flag || !flag_is_manageable(flag)) {
        throw_new(self, EXC_ILLEGAL_ARGUMENT, "only 'writeable' flags can be set");
    } else if (flag->type == FLAG_string && !jni_ref(value.l)) {
        throw_null_pointer(self);
    } else {
        AUTO_FREE char *text = value_text(flag, value);
        AUTO_FREE char *problem = flag_set(flag, text, ORIGIN_MANAGEMENT);
        if (problem)
            throw_new(self, EXC_ILLEGAL_ARGUMENT, "%s", problem);
    }
}

void jmm_install_flags(void **table)
{
    table[JMM_GET_FLAG_NAMES] = get_flag_names;
    table[JMM_GET_FLAGS] = get_flags;
    table[JMM_SET_FLAG] = set_flag;
}
