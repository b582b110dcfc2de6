/* runtime/jdk/method_handles.h: java.lang.invoke's MemberName. */
#pragma once

#include "runtime/model/method.h"

/* Makes it stand for the method. The class library asks for the name and the type when it needs them. Never
 * collects. */
void member_name_set_method(ref_t member_name, struct method *method);
