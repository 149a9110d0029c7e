/*
 * Peers name memory by address, but some providers want an offset into the region. Those let us choose
 * the key, so we put the region's address in it, below a serial number that makes a stale key wrong.
 */

#include "rail.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

/* Linux maps nothing higher unless a program asks it to. */
#define ADDRESS_BITS 48
#define ADDRESS_MASK ((UINT64_C(1) << ADDRESS_BITS) - 1)

static bool uses_offsets(const struct ofi_rail *rail)
{
    return !(rail->info->domain_attr->mr_mode & FI_MR_VIRT_ADDR);
}

uint64_t bj_ofi_remote_address(const struct ofi_rail *rail, uint64_t address, uint64_t key)
{
    return uses_offsets(rail) ? address - (key & ADDRESS_MASK) : address;
}

static int fail_to_pin(const struct ofi_rail *rail, size_t bytes, int code, struct bj_error *error)
{
    const char *device = rail->info->domain_attr->name;
    struct rlimit limit;
    if (code == FI_ENOMEM && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        return bj_fail(error, ENOMEM,
                       "cannot register %zu bytes on %s: the locked-memory limit is %llu KiB; raise it with ulimit -l",
                       bytes, device, (unsigned long long)limit.rlim_cur / 1024);
    }
    return bj_fail(error, code < FI_ERRNO_OFFSET ? code : EIO, "cannot register %zu bytes on %s: %s", bytes, device,
                   bj_libfabric.strerror(code));
}

int bj_ofi_pin(struct ofi_rail *rail, struct fid_domain *domain, void *address, size_t bytes, uint64_t access,
               struct ofi_registration *region, struct bj_error *error)
{
    if (uses_offsets(rail) && (uintptr_t)address > ADDRESS_MASK) {
        return bj_fail(error, EINVAL, "cannot register memory at %p: on %s, addresses have at most %d bits", address,
                       rail->provider, ADDRESS_BITS);
    }
    struct fid_mr *handle = NULL;
    int status = -FI_ENOKEY;
    for (int attempt = 0; status == -FI_ENOKEY && attempt <= UINT16_MAX; attempt++) {
        uint64_t key = (uint64_t)++rail->key_serial << ADDRESS_BITS | ((uintptr_t)address & ADDRESS_MASK);
        status = fi_mr_reg(domain, address, bytes, access, 0, key, 0, &handle, NULL);
    }
    if (status != 0) {
        return fail_to_pin(rail, bytes, abs(status), error);
    }
    *region = (struct ofi_registration){
        .base.key = fi_mr_key(handle), .handle = handle, .remote = access & (FI_REMOTE_READ | FI_REMOTE_WRITE)};
    if (access == FI_REMOTE_READ && rail->read_only_domain != NULL) {
        status = fi_mr_reg(rail->read_only_domain, address, bytes, access, 0, region->base.key, 0,
                           &region->read_only_handle, NULL);
    }
    if (status != 0) {
        region->read_only_handle = NULL;
        bj_ofi_unpin(region);
        return fail_to_pin(rail, bytes, abs(status), error);
    }
    return 0;
}

void bj_ofi_unpin(struct ofi_registration *region)
{
    if (region->read_only_handle != NULL) {
        fi_close(&region->read_only_handle->fid);
        region->read_only_handle = NULL;
    }
    if (region->handle != NULL) {
        fi_close(&region->handle->fid);
        region->handle = NULL;
    }
}

/* The program's MPI may have started libfabric before we could turn the cache off. A cache gives one key twice. */
static int check_uncached(struct ofi_rail *rail, struct bj_error *error)
{
    static char probe[64];
    struct ofi_registration first = {0};
    struct ofi_registration second = {0};
    int status = bj_ofi_pin(rail, rail->domain, probe, sizeof probe, FI_REMOTE_READ, &first, error);
    if (status == 0) {
        status = bj_ofi_pin(rail, rail->domain, probe, sizeof probe, FI_REMOTE_READ, &second, error);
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
    if (status == 0 && !(rail->info->domain_attr->mr_mode & FI_MR_PROV_KEY)) {
        status = fi_domain(rail->fabric, rail->info, &rail->read_only_domain, NULL);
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
    if (rail->read_only_domain != NULL) {
        fi_close(&rail->read_only_domain->fid);
    }
    if (rail->domain != NULL) {
        fi_close(&rail->domain->fid);
    }
    if (rail->fabric != NULL) {
        fi_close(&rail->fabric->fid);
    }
    bj_libfabric.freeinfo(rail->info);
    rail->read_only_domain = NULL;
    rail->domain = NULL;
    rail->fabric = NULL;
    rail->info = NULL;
}

void bj_ofi_lock(struct ofi_rail *rail)
{
    pthread_mutex_lock(&rail->turnstile);
    pthread_mutex_lock(&rail->lock);
    pthread_mutex_unlock(&rail->turnstile);
}

void bj_ofi_unlock(struct ofi_rail *rail)
{
    pthread_mutex_unlock(&rail->lock);
}

void bj_ofi_wake_thread(struct ofi_rail *rail)
{
    eventfd_write(rail->progress.wake_thread_fd, 1);
}

bool bj_ofi_is_inherited(const struct ofi_rail *rail)
{
    return rail->process != getpid();
}
