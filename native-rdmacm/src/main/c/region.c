#include "region.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#define LIMIT_VARIABLE "BLUEJAY_MAX_REGION_MIB"

/* The variable is for a device that fails below the limit that it reports. Returns 0 if it holds no such number. */
static uint64_t limit_of_user(void)
{
    const char *text = getenv(LIMIT_VARIABLE);
    if (text == NULL || *text == '\0') {
        return UINT64_MAX;
    }
    char *end = NULL;
    unsigned long long mebibytes = strtoull(text, &end, 10);
    return *end == '\0' && mebibytes <= UINT32_MAX ? (uint64_t)mebibytes << 20 : 0;
}

static uint64_t choose_piece_bytes(const struct bj_transport *transport, size_t bytes, uint64_t limit)
{
    for (int rail = 0; rail < transport->rail_count; rail++) {
        limit = MIN(limit, transport->rails[rail]->region_bytes);
    }
    return bytes <= limit ? 0 : UINT64_C(1) << (63 - __builtin_clzll(limit));
}

/* How many boundaries between pieces lie after `from`, up to and including `to`. */
static uint64_t boundaries(uint64_t piece_bytes, uint64_t from, uint64_t to)
{
    return piece_bytes == 0 ? 0 : to / piece_bytes - from / piece_bytes;
}

static struct bj_whole_region *create(const struct bj_transport *transport, char *address, size_t bytes,
                                      uint64_t piece_bytes)
{
    uint64_t pieces = boundaries(piece_bytes, (uintptr_t)address, (uintptr_t)address + bytes - 1) + 1;
    size_t count = pieces * transport->rail_count;
    size_t bytes_each = sizeof(void *) + sizeof(uint64_t) + transport->provider->registration_bytes;
    struct bj_whole_region *region = calloc(1, sizeof *region + count * bytes_each);
    if (region != NULL) {
        region->base = (struct bj_region){.piece_bytes = piece_bytes,
                                          .pieces = pieces,
                                          .rails = transport->rail_count,
                                          .keys = (uint64_t *)&region->registrations[count]};
        region->address = address;
        region->bytes = bytes;
    }
    return region;
}

static int register_pieces(struct bj_transport *transport, struct bj_whole_region *region, enum bj_access access,
                           struct bj_error *error)
{
    uint64_t piece_bytes = region->base.piece_bytes;
    char *storage = (char *)&region->base.keys[region->base.pieces * region->base.rails];
    size_t index = 0;
    for (size_t offset = 0, bytes = 0; offset < region->bytes; offset += bytes) {
        char *start = region->address + offset;
        bytes = piece_bytes == 0 ? region->bytes
                                 : MIN(region->bytes - offset, piece_bytes - (uintptr_t)start % piece_bytes);
        for (int rail = 0; rail < transport->rail_count; rail++, index++) {
            struct bj_registration *registration = (void *)(storage + index * transport->provider->registration_bytes);
            int status =
                transport->provider->register_region(transport->rails[rail], start, bytes, access, registration, error);
            if (status < 0) {
                return status;
            }
            region->registrations[index] = registration;
            region->base.keys[index] = registration->key;
        }
    }
    return 0;
}

int bj_region_register(struct bj_transport *transport, void *address, size_t bytes, enum bj_access access,
                       struct bj_region **registered, struct bj_error *error)
{
    if (address == NULL || bytes == 0 || bytes > UINTPTR_MAX - (uintptr_t)address) {
        return bj_fail(error, EINVAL, "cannot register %zu bytes at %p: that is no range of memory", bytes, address);
    }
    if ((unsigned)access > BJ_ACCESS_REMOTE_WRITE) {
        return bj_fail(error, EINVAL, "cannot register memory for the unknown access %d", (int)access);
    }
    if (!transport->in_use) {
        return bj_fail(error, ENOTCONN,
                       "cannot register memory yet: listen or connect first, which chooses the device");
    }
    uint64_t limit = limit_of_user();
    if (limit == 0) {
        return bj_fail(error, EINVAL, LIMIT_VARIABLE " is '%.32s', but must be a whole number above 0",
                       getenv(LIMIT_VARIABLE));
    }
    struct bj_whole_region *region = create(transport, address, bytes, choose_piece_bytes(transport, bytes, limit));
    if (region == NULL) {
        return bj_fail(error, ENOMEM, "cannot register %zu bytes: out of memory", bytes);
    }
    LIST_INSERT_HEAD(&transport->regions, region, link);
    int status = register_pieces(transport, region, access, error);
    if (status < 0) {
        bj_region_deregister(transport, &region->base);
    } else {
        *registered = &region->base;
    }
    return status;
}

uint64_t *bj_region_keys(const struct bj_region *base, uint64_t address, uint64_t bytes, size_t *count)
{
    const struct bj_whole_region *region = (const struct bj_whole_region *)base;
    *count = (boundaries(base->piece_bytes, address, address + bytes - 1) + 1) * base->rails;
    return base->keys + boundaries(base->piece_bytes, (uintptr_t)region->address, address) * base->rails;
}

const struct bj_registration *bj_region_piece(const struct bj_region *base, const struct bj_rail *rail,
                                              const struct bj_transfer *transfer)
{
    const struct bj_whole_region *region = (const struct bj_whole_region *)base;
    uint64_t start = transfer->local_address;
    uint64_t piece = boundaries(base->piece_bytes, (uintptr_t)region->address, start);
    bool within = piece < base->pieces && boundaries(base->piece_bytes, start, start + transfer->bytes - 1) == 0;
    return within && (uint64_t)rail->number < base->rails ? region->registrations[piece * base->rails + rail->number]
                                                          : NULL;
}

bool bj_transport_pins_pages(const struct bj_transport *transport)
{
    return !transport->pins_nothing;
}

void bj_region_expect_reuse(struct bj_transport *transport, struct bj_region *base)
{
    for (size_t i = 0; transport->provider->expect_reuse != NULL && i < base->pieces * base->rails; i++) {
        transport->provider->expect_reuse(((struct bj_whole_region *)base)->registrations[i]);
    }
}

void bj_region_deregister(struct bj_transport *transport, struct bj_region *base)
{
    struct bj_whole_region *region = (struct bj_whole_region *)base;
    for (size_t i = 0; i < base->pieces * base->rails && region->registrations[i] != NULL; i++) {
        transport->provider->deregister_region(transport->rails[i % base->rails], region->registrations[i]);
    }
    LIST_REMOVE(region, link);
    free(region);
}
