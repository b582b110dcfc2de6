#include "runtime/model/method.h"

#include "runtime/model/descriptor.h"

void method_read_descriptor(struct method *method)
{
    unsigned count = !method_is_static(method), slots = count;
    const char *at = method->descriptor->text + 1;
    for (; *at != ')'; at = descriptor_skip(at)) {
        count++;
        slots += type_slots(*at);
    }
    method->argument_count = (uint8_t)count;
    method->argument_slots = (uint8_t)slots;
    method->result_type = descriptor_type(at + 1);
}
