#include "jit/code/direct_calls.h"

#include "runtime/model/intrinsics.h"

enum {
    CALL_OPCODE = 0xE8,
    /* Every call is looked at once this share of the bodies has come or gone, or after this many collections. */
    REVIEW_SHARE = 8,
    MOST_WAITING_COLLECTIONS = 16,
};

/* mov (%rdi), %eax; jmp *%rax */
static const uint32_t FORWARD_TO_ENTRY = 0xE0FF078B;
static_assert(offsetof(struct method, entry) == 0, "see the instructions");
static_assert(sizeof FORWARD_TO_ENTRY == FORWARDER_BYTES, "they fill the room before a body");
/* jmp back to those; the other two bytes are never reached */
static const uint32_t JUMP_TO_FORWARDER = 0xCCCC00EB | (uint8_t)(-2 - FORWARDER_BYTES) << 8;

static uint32_t change_count, waiting_collections;

static void set_code(uint8_t *at, uint32_t instructions)
{
    if (*(uint32_t *)at != instructions)
        store_release((uint32_t *)at, instructions);
}

void body_publish(struct body *body)
{
    set_code(body->code, ENTRY_CHECK);
    change_count++;
    store_release(&body->root->method->entry, low_from(body->code));
}

void body_withdraw(struct body *body)
{
    struct method *method = body->root->method;
    if (method->entry == low_from(body->code))
        store_release(&method->entry, method_base_entry(method));
    set_code(body->code - FORWARDER_BYTES, FORWARD_TO_ENTRY);
    set_code(body->code, JUMP_TO_FORWARDER);
    change_count++;
}

/* 0 if the call must go through the entry. What a departed body binds may have been unloaded. */
static low_t callee_body(const struct body *caller, const struct binding *callee)
{
    if (caller->state != BODY_OPEN || !callee->bound)
        return 0;
    low_t entry = ((const struct method *)low_address((low_t)callee->value.bits))->entry;
    return entry >= CODE_CACHE_START && entry < METASPACE_START ? entry : 0;
}

static void rewrite_calls(struct body *body)
{
    const struct relocation *relocations = image_relocations(body->image);
    for (const struct relocation *at = relocations; at < relocations + body->image->relocation_count; at++) {
        if (at->kind != RELOCATE_CALL)
            continue;
        uint8_t *site = body->code + at->offset, call[CALL_BYTES] = {CALL_THROUGH_ENTRY};
        low_t callee = callee_body(body, &body->bindings[at->index]);
        if (callee) {
            call[0] = CALL_OPCODE;
            memcpy(call + 1, &(low_t){callee - low_from(site + CALL_BYTES)}, sizeof callee);
        }
        if (memcmp(site, call, CALL_BYTES) != 0)
            memcpy(site, call, CALL_BYTES);
    }
}

bool direct_calls_review(bool young)
{
    if (!change_count)
        return true;
    if (young && change_count < code_cache_usage().body_count / REVIEW_SHARE &&
        ++waiting_collections < MOST_WAITING_COLLECTIONS)
        return false;
    for (struct body *body = bodies_first(); body; body = body->next)
        rewrite_calls(body);
    change_count = waiting_collections = 0;
    return true;
}
