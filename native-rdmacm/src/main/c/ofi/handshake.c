#include "handshake.h"

#include <endian.h>
#include <errno.h>
#include <string.h>

#define GREETING_MAGIC UINT64_C(0x313069666f4a42)  /* "BJofi01" */
#define READ_ONLY_MAGIC UINT64_C(0x315269666f4a42) /* "BJofiR1" */
#define CONNECTION_DATA_BYTES 256                  /* the most that any provider delivers */

struct ofi_greeting bj_ofi_greeting(const struct ofi_lane *lane, uint64_t token, uint16_t port)
{
    return (struct ofi_greeting){
        .magic = htole64(lane->base.read_only ? READ_ONLY_MAGIC : GREETING_MAGIC),
        .token = token,
        .mailbox_address = htole64((uintptr_t)&lane->memory->mailbox),
        .mailbox_key = htole64(lane->mailbox_region.base.key),
        .hardware = htole32(bj_ofi_is_hardware(lane->owner->info)),
        .port = htole32(port),
    };
}

int bj_ofi_on_greeting(struct ofi_lane *lane, struct bj_error *error)
{
    const struct ofi_greeting *greeting = &lane->peer;
    lane->base.read_only = le64toh(greeting->magic) == READ_ONLY_MAGIC;
    if (le64toh(greeting->magic) != GREETING_MAGIC && !lane->base.read_only) {
        return bj_fail(error, EPROTO, "this port speaks Bluejay's ofi transport, version 1");
    }
    if (le32toh(greeting->hardware) != bj_ofi_is_hardware(lane->owner->info)) {
        return bj_fail(error, EPROTO, "this port needs libfabric's provider %s", lane->owner->provider);
    }
    return 0;
}

static int take_error(struct ofi_lane *lane, struct bj_error *error)
{
    struct fi_eq_err_entry entry = {0};
    fi_eq_readerr(lane->events, &entry, 0);
    return bj_ofi_fail(error, entry.err == 0 ? FI_EIO : entry.err, "connect the server to the host");
}

int bj_ofi_take_event(struct ofi_lane *lane, struct ofi_connection_event *event, struct bj_error *error)
{
    union {
        struct fi_eq_cm_entry entry;
        char room[sizeof(struct fi_eq_cm_entry) + CONNECTION_DATA_BYTES];
    } taken = {.room = {0}};
    ssize_t status = fi_eq_read(lane->events, &event->kind, &taken, sizeof taken, 0);
    if (status == -FI_EAGAIN && fi_trywait(lane->owner->fabric, &(struct fid *){&lane->events->fid}, 1) != 0) {
        status = fi_eq_read(lane->events, &event->kind, &taken, sizeof taken, 0);
    }
    if (status == -FI_EAGAIN) {
        return 0;
    }
    if (status < 0) {
        return status == -FI_EAVAIL ? take_error(lane, error) : bj_ofi_fail(error, status, "read an event");
    }
    event->request = taken.entry.info;
    memcpy(&event->greeting, taken.room + sizeof taken.entry, sizeof event->greeting);
    return 1;
}
