/* The input is a stream from the VM to the worker. It arrives in pieces, and may break off anywhere. */
#include "jit/channel.h"
#include "runtime/base/containers.h"
#include "tests/fuzz/fuzz.h"

#include <sys/socket.h>
#include <unistd.h>

/* The copy has the payload's exact size, so that AddressSanitizer sees a read past it. */
static void decode(const struct message *message)
{
    AUTO_FREE uint8_t *payload = memcpy(checked_calloc(message->size_bytes, 1), message->payload, message->size_bytes);
    struct order order;
    if (!order_decode(&order, payload, message->size_bytes))
        return;
    uint8_t *encoded = NULL;
    order_encode(&encoded, &order);
    if (arrlenu(encoded) != message->size_bytes || memcmp(encoded, payload, message->size_bytes) != 0)
        fatal("an order was not encoded as it was decoded");
    arrfree(encoded);
    order_free(&order);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends))
        fatal("socketpair: %m");
    struct input input = {bytes, size_bytes};
    struct channel channel = {.descriptor = ends[0]};
    for (size_t piece_bytes = input_byte(&input) * 4U + 13; input.size_bytes;) {
        struct input piece = input_take(&input, piece_bytes);
        if (write(ends[1], piece.bytes, piece.size_bytes) != (ssize_t)piece.size_bytes || !channel_receive(&channel))
            fatal("the channel lost a piece: %m");
        for (const struct message *message; (message = channel_next(&channel));)
            decode(message);
    }
    arrfree(channel.input);
    close(ends[0]);
    close(ends[1]);
    return 0;
}
