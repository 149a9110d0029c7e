/* The kernel reports a port with no link as an unknown address or as silence, so that is looked for here. */
#ifndef BJ_LINK_STATE_H
#define BJ_LINK_STATE_H

#include "address.h"

/* Fails with -ENETDOWN if the interface that the route to `address` leaves by has no link. */
int bj_link_check_route(const union bj_address *address, struct bj_error *error);
/* The same, but it gives that interface's address, and fails also if there is no route. */
int bj_link_find_source(const union bj_address *address, union bj_address *source, struct bj_error *error);
/* Fails with -ENETDOWN if an interface on the subnet of `address` has no link, and so may hide its device. */
int bj_link_check_subnet(const union bj_address *address, struct bj_error *error);

#endif
