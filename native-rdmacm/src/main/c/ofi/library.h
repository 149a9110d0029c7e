/* libfabric, which is loaded on first use, and what Bluejay asks of its providers. */
#ifndef BJ_OFI_LIBRARY_H
#define BJ_OFI_LIBRARY_H

#include "address.h"

#include <rdma/fabric.h>

/* All else in libfabric's headers is inline, and calls through the objects that these return. */
struct bj_libfabric {
    __typeof__(fi_getinfo) *getinfo;
    __typeof__(fi_dupinfo) *dupinfo;
    __typeof__(fi_freeinfo) *freeinfo;
    __typeof__(fi_fabric) *fabric;
    __typeof__(fi_strerror) *strerror;
};

/* Valid once bj_ofi_load has succeeded. */
extern struct bj_libfabric bj_libfabric;

int bj_ofi_load(struct bj_error *error);

/* Says that libfabric could not do `action`. `status` is what it returned. Returns a negative errno. */
int bj_ofi_fail(struct bj_error *error, long status, const char *action);

/* Fails unless `provider` exists and can serve, and then lists those that can. */
int bj_ofi_check_provider(const char *provider, struct bj_error *error);

/* Describes an endpoint at `source`, on any port, that listens or else connects to `peer`. The caller frees it. */
int bj_ofi_describe(const char *provider, const union bj_address *source, const union bj_address *peer,
                    struct fi_info **info, struct bj_error *error);

/* Reads an endpoint. With no host it takes loopback or, if the provider has none, the first address that it has. */
int bj_ofi_parse(const char *provider, const char *endpoint, union bj_address *address, struct bj_error *error);

/* Whether a device moves the data, as opposed to libfabric's own code. */
bool bj_ofi_is_hardware(const struct fi_info *info);

#endif
