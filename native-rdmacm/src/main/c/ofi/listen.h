/* The server's side of the handshake: it takes a control socket, reads the greeting, and connects back to the host. */
#ifndef BJ_OFI_LISTEN_H
#define BJ_OFI_LISTEN_H

#include "rail.h"

/* As in struct bj_provider. */
int bj_ofi_listen(struct bj_rail *base, const char *endpoint, char bound[BJ_TEXT_BYTES], struct bj_error *error);

void bj_ofi_poll_handshakes(struct ofi_rail *rail);
void bj_ofi_stop_listening(struct ofi_rail *rail);

#endif
