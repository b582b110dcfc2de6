#include "jit/code/direct_calls.h"

#include "runtime/model/intrinsics.h"
#include "tests/unit/unit.h"

#include <sys/mman.h>

enum { BODY_OFFSET = 64, CALLS = 20000000, FROM_BODY = 1, FROM_BASE_ENTRY = 2 };

static struct method method;
static struct code root = {.method = &method};
static struct body body = {.root = &root};
static bool calling = true;

/* As a rewritten call does: it names the body, and not the entry. */
static int call_directly(void)
{
    static struct thread thread;
    struct method *first_argument = &method;
    int result;
    __asm__ volatile("mov %3, %%r15; sub $128, %%rsp; call *%2; add $128, %%rsp"
                     : "=&a"(result), "+D"(first_argument)
                     : "r"(body.code), "r"(&thread)
                     : "r15", "memory", "cc");
    return result;
}

static void *keep_calling(void *wrong_results)
{
    for (int call = 0; call < CALLS; call++) {
        int result = call_directly();
        *(int *)wrong_results += result != FROM_BODY && result != FROM_BASE_ENTRY;
    }
    store_relaxed(&calling, false);
    return NULL;
}

static uint8_t *executable_at(low_t address)
{
    assert_true(map_fixed(address & -PAGE_BYTES, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC));
    return low_address(address);
}

static void a_body_is_withdrawn_and_published_under_its_callers(UNUSED void **state)
{
    /* The entry check, its jae, and then mov $result, %eax; ret */
    static const uint8_t code[] = {0, 0, 0, 0, 0x0F, 0x83, 0, 0, 0, 0, 0xB8, FROM_BODY, 0, 0, 0, 0xC3},
                         base_entry[] = {0xB8, FROM_BASE_ENTRY, 0, 0, 0, 0xC3};
    body.code = memcpy(executable_at(CODE_CACHE_START + BODY_OFFSET), code, sizeof code);
    memcpy(executable_at(method_base_entry(&method)), base_entry, sizeof base_entry);
    body_publish(&body);
    assert_int_equal(call_directly(), FROM_BODY);
    body_withdraw(&body);
    assert_int_equal(call_directly(), FROM_BASE_ENTRY);

    pthread_t caller;
    int wrong_results = 0;
    assert_int_equal(pthread_create(&caller, NULL, keep_calling, &wrong_results), 0);
    while (load_relaxed(&calling)) {
        body_publish(&body);
        body_withdraw(&body);
    }
    pthread_join(caller, NULL);
    assert_int_equal(wrong_results, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_body_is_withdrawn_and_published_under_its_callers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
