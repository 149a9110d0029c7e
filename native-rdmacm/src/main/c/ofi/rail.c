/* A rail's device, which libfabric calls a domain. */
#include "lane.h"

#include <errno.h>
#include <string.h>

/* The program's MPI may have started libfabric before we could turn the cache off. A cache gives one key twice. */
static int check_uncached(struct ofi_rail *rail, struct bj_error *error)
{
    static char probe[64];
    struct ofi_registration first = {0};
    struct ofi_registration second = {0};
    int status = bj_ofi_pin(rail, probe, sizeof probe, FI_REMOTE_READ, &first, error);
    if (status == 0) {
        status = bj_ofi_pin(rail, probe, sizeof probe, FI_REMOTE_READ, &second, error);
    }
    if (status == 0 && first.base.key == second.base.key) {
        status = bj_fail(error, ENOTSUP,
                         "libfabric caches registrations in this process, which would leave freed memory open to "
                         "peers; set FI_MR_CACHE_MAX_COUNT=0, or use the rdmacm transport");
    }
    bj_ofi_unpin(&second);
    bj_ofi_unpin(&first);
    return status;
}

static int open_domain(struct ofi_rail *rail, const struct fi_info *info, struct bj_error *error)
{
    rail->info = bj_libfabric.dupinfo(info);
    int status = rail->info == NULL ? -FI_ENOMEM : bj_libfabric.fabric(rail->info->fabric_attr, &rail->fabric, NULL);
    if (status == 0) {
        status = fi_domain(rail->fabric, rail->info, &rail->domain, NULL);
    }
    status = status == 0 ? check_uncached(rail, error) : bj_ofi_fail(error, status, "open the device");
    if (status < 0) {
        bj_ofi_unbind(rail);
    }
    return status;
}

int bj_ofi_bind(struct ofi_rail *rail, const union bj_address *address, struct fi_info **info, struct bj_error *error)
{
    int status = bj_ofi_describe(rail->provider, address, NULL, info, error);
    if (status < 0) {
        return status;
    }
    if (rail->info == NULL) {
        status = open_domain(rail, *info, error);
    } else if (bj_ofi_is_hardware(*info) && strcmp(rail->info->domain_attr->name, (*info)->domain_attr->name) != 0) {
        /* A software domain serves every interface, with one registration and one thread. */
        status = -EXDEV;
    }
    if (status < 0) {
        bj_libfabric.freeinfo(*info);
        *info = NULL;
    }
    return status;
}

void bj_ofi_unbind(struct ofi_rail *rail)
{
    if (rail->domain != NULL) {
        fi_close(&rail->domain->fid);
    }
    if (rail->fabric != NULL) {
        fi_close(&rail->fabric->fid);
    }
    bj_libfabric.freeinfo(rail->info);
    rail->domain = NULL;
    rail->fabric = NULL;
    rail->info = NULL;
}
