/* libfabric, which is loaded on first use. */
#ifndef BJ_OFI_LIBRARY_H
#define BJ_OFI_LIBRARY_H

#include "support.h"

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

#endif
