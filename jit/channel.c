#include "jit/channel.h"

#include "runtime/base/containers.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MESSAGE_ALIGNMENT = 8, READ_BYTES = 64 * KB };

void message_append(uint8_t **stream, enum message_kind kind, uint64_t id, const void *payload, size_t size_bytes)
{
    static const uint8_t padding[MESSAGE_ALIGNMENT];
    bytes_append(stream, &(struct message){kind, (uint32_t)size_bytes, id}, sizeof(struct message));
    bytes_append(stream, payload, size_bytes);
    bytes_append(stream, padding, align_up(size_bytes, MESSAGE_ALIGNMENT) - size_bytes);
}

#define ORDER_ARRAYS(X) \
    X(job.blocks)       \
    X(job.instructions) \
    X(job.operands)     \
    X(job.scopes) X(job.sites) X(job.states) X(job.virtuals) X(job.entries) X(job.places) X(job.notes) X(facts)

void order_encode(uint8_t **payload, const struct order *order)
{
    /* An array's place holds its length. */
    struct order head = *order;
#define AS_LENGTH(array) head.array = (void *)arrlenu(order->array);
    ORDER_ARRAYS(AS_LENGTH)
#undef AS_LENGTH
    bytes_append(payload, &head, sizeof head);
#define AS_APPEND(array) bytes_append(payload, order->array, arrlenu(order->array) * sizeof *order->array);
    ORDER_ARRAYS(AS_APPEND)
#undef AS_APPEND
}

static void *decode_array(const uint8_t **cursor, const void *encoded_length, size_t element_bytes)
{
    size_t length = (size_t)encoded_length;
    if (!length)
        return NULL;
    void *array = stbds_arrgrowf(NULL, element_bytes, length, 0);
    stbds_header(array)->length = length;
    memcpy(array, *cursor, length * element_bytes);
    *cursor += length * element_bytes;
    return array;
}

/* Takes the array from what is left of the payload. */
static bool claim(size_t *left_bytes, const void *encoded_length, size_t element_bytes)
{
    if ((size_t)encoded_length > *left_bytes / element_bytes)
        return false;
    *left_bytes -= (size_t)encoded_length * element_bytes;
    return true;
}

bool order_decode(struct order *order, const uint8_t *payload, size_t size_bytes)
{
    if (size_bytes < sizeof *order)
        return false;
    memcpy(order, payload, sizeof *order);
    payload += sizeof *order;
    size_bytes -= sizeof *order;
    bool fits = true;
#define AS_CLAIM(array) fits &= claim(&size_bytes, order->array, sizeof *order->array);
    ORDER_ARRAYS(AS_CLAIM)
#undef AS_CLAIM
    if (!fits || size_bytes)
        return false;
#define AS_DECODE(array) order->array = decode_array(&payload, order->array, sizeof *order->array);
    ORDER_ARRAYS(AS_DECODE)
#undef AS_DECODE
    return true;
}

void order_free(struct order *order)
{
    job_free(&order->job);
    arrfree(order->facts);
}

bool channel_receive(struct channel *channel)
{
    if (channel->consumed_bytes)
        arrdeln(channel->input, 0, channel->consumed_bytes);
    channel->consumed_bytes = 0;
    for (;;) {
        size_t length = arrlenu(channel->input);
        arrsetcap(channel->input, length + READ_BYTES);
        ssize_t count = read(channel->descriptor, channel->input + length, READ_BYTES);
        if (count <= 0)
            return count < 0 && (errno == EAGAIN || errno == EINTR);
        arrsetlen(channel->input, length + (size_t)count);
    }
}

const struct message *channel_next(struct channel *channel)
{
    size_t available = arrlenu(channel->input) - channel->consumed_bytes;
    if (available < sizeof(struct message))
        return NULL;
    const struct message *message = (const struct message *)(channel->input + channel->consumed_bytes);
    size_t size_bytes = sizeof *message + align_up(message->size_bytes, MESSAGE_ALIGNMENT);
    if (available < size_bytes)
        return NULL;
    channel->consumed_bytes += size_bytes;
    return message;
}

void channel_send(struct channel *channel)
{
    while (channel->sent_bytes < arrlenu(channel->output)) {
        ssize_t count = send(channel->descriptor, channel->output + channel->sent_bytes,
                             arrlenu(channel->output) - channel->sent_bytes, MSG_NOSIGNAL);
        if (count < 0 && (errno == EAGAIN || errno == EINTR))
            return;
        if (count < 0)
            break;
        channel->sent_bytes += (size_t)count;
    }
    arrfree(channel->output);
    channel->sent_bytes = 0;
}

short channel_events(const struct channel *channel) { return channel->output ? POLLIN | POLLOUT : POLLIN; }
