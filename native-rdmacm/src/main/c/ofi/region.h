/* The caller's regions. Once one is deregistered, not even a software provider touches it: post.h says how. */
#ifndef BJ_OFI_REGION_H
#define BJ_OFI_REGION_H

#include "provider.h"

/* As in struct bj_provider. */
int bj_ofi_register(struct bj_rail *base, void *address, size_t bytes, enum bj_access access,
                    struct bj_registration *registration, struct bj_error *error);
void bj_ofi_deregister(struct bj_rail *base, struct bj_registration *registration);

#endif
