/* Which of libfabric's providers can serve, and at which addresses. */
#ifndef BJ_OFI_DISCOVERY_H
#define BJ_OFI_DISCOVERY_H

#include "address.h"
#include "library.h"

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
