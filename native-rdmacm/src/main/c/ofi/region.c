/*
 * Registers memory. Peers name it by address, but some providers want an offset into the region. Those let us choose
 * the key, so we put the region's address in it, below a serial number that makes a stale key wrong.
 */
#include "lane.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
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

static int refuse(const struct ofi_rail *rail, size_t bytes, int code, struct bj_error *error)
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

int bj_ofi_pin(struct ofi_rail *rail, void *address, size_t bytes, uint64_t access, struct ofi_registration *region,
               struct bj_error *error)
{
    if (uses_offsets(rail) && (uintptr_t)address > ADDRESS_MASK) {
        return bj_fail(error, EINVAL, "cannot register memory at %p: on %s, addresses have at most %d bits", address,
                       rail->provider, ADDRESS_BITS);
    }
    struct fid_mr *handle = NULL;
    int status = -FI_ENOKEY;
    for (int attempt = 0; status == -FI_ENOKEY && attempt <= UINT16_MAX; attempt++) {
        uint64_t key = (uint64_t)++rail->key_serial << ADDRESS_BITS | ((uintptr_t)address & ADDRESS_MASK);
        status = fi_mr_reg(rail->domain, address, bytes, access, 0, key, 0, &handle, NULL);
    }
    if (status != 0) {
        return refuse(rail, bytes, abs(status), error);
    }
    *region = (struct ofi_registration){
        .base.key = fi_mr_key(handle), .handle = handle, .remote = access & (FI_REMOTE_READ | FI_REMOTE_WRITE)};
    return 0;
}

void bj_ofi_unpin(struct ofi_registration *region)
{
    if (region->handle != NULL) {
        fi_close(&region->handle->fid);
        region->handle = NULL;
    }
}

/* A software provider registers any range, and then crashes on it. Linux before 5.14 cannot check, and passes all. */
static bool is_accessible(char *address, size_t bytes, enum bj_access access)
{
    int advice = access == BJ_ACCESS_REMOTE_READ ? MADV_POPULATE_READ : MADV_POPULATE_WRITE;
    size_t lead = (uintptr_t)address % (size_t)sysconf(_SC_PAGESIZE);
    return madvise(address - lead, lead + bytes, advice) == 0 || madvise(address - lead, 0, advice) != 0;
}

int bj_ofi_register(struct bj_rail *base, void *address, size_t bytes, enum bj_access access,
                    struct bj_registration **registration, struct bj_error *error)
{
    static const uint64_t rights[] = {[BJ_ACCESS_LOCAL] = FI_READ | FI_WRITE,
                                      [BJ_ACCESS_REMOTE_READ] = FI_REMOTE_READ,
                                      [BJ_ACCESS_REMOTE_WRITE] = FI_REMOTE_WRITE};
    struct ofi_rail *rail = (struct ofi_rail *)base;
    if (!bj_ofi_is_hardware(rail->info) && !is_accessible(address, bytes, access)) {
        return bj_fail(error, EFAULT, "cannot register %zu bytes at %p: not all of them are mapped and %s", bytes,
                       address, access == BJ_ACCESS_REMOTE_READ ? "readable" : "writable");
    }
    struct ofi_registration *region = malloc(sizeof *region);
    if (region == NULL) {
        return bj_fail(error, ENOMEM, "cannot register %zu bytes: out of memory", bytes);
    }
    int status = bj_ofi_pin(rail, address, bytes, rights[access], region, error);
    if (status < 0) {
        free(region);
        return status;
    }
    *registration = &region->base;
    return 0;
}

void bj_ofi_deregister(struct bj_rail *base, struct bj_registration *registration)
{
    struct ofi_rail *rail = (struct ofi_rail *)base;
    if (bj_ofi_is_inherited(rail)) {
        return;
    }
    struct ofi_registration *region = (struct ofi_registration *)registration;
    /* A peer must lose the key before we wait for it to leave, whereas our own operations need the handle. */
    if (region->remote) {
        bj_ofi_unpin(region);
    }
    bj_ofi_vacate(rail, region);
    bj_ofi_unpin(region);
    free(region);
}
