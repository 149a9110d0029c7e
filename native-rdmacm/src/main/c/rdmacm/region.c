/* The caller's regions, each with the least access that serves it. */
#include "lane.h"

#include <errno.h>
#include <stdlib.h>

static const unsigned access_flags[] = {
    [BJ_ACCESS_LOCAL] = IBV_ACCESS_LOCAL_WRITE,
    [BJ_ACCESS_REMOTE_READ] = IBV_ACCESS_REMOTE_READ,
    [BJ_ACCESS_REMOTE_WRITE] = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE, /* verbs refuses the second alone */
};

int bj_rdmacm_register(struct bj_rail *rail, void *address, size_t bytes, enum bj_access access,
                       struct bj_registration **registered, struct bj_error *error)
{
    struct bj_device *device = &((struct rdmacm_rail *)rail)->device;
    struct rdmacm_registration *registration = calloc(1, sizeof *registration);
    if (registration == NULL) {
        return bj_fail(error, ENOMEM, "cannot register memory on %s: out of memory", device->name);
    }
    int status = bj_device_register(device, address, bytes, access_flags[access], &registration->pinned, error);
    if (status < 0) {
        free(registration);
        return status;
    }
    registration->base.key = registration->pinned->rkey;
    *registered = &registration->base;
    return 0;
}

void bj_rdmacm_deregister(struct bj_rail *rail, struct bj_registration *registration)
{
    (void)rail;
    ibv_dereg_mr(((struct rdmacm_registration *)registration)->pinned);
    free(registration);
}
