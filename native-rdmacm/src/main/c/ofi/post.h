/*
 * Queues operations, and submits them in order. Each side counts its messages and immediates against those that its
 * peer has taken, so that none stalls the transfers behind it. The peer reports that count with a plain write.
 *
 * A software provider checks a key once, when a transfer starts, and goes on copying after the region is closed. It
 * does not say which transfers are under way, so the server does: it announces a key before it uses it, and releases
 * all keys with each notice and once it has been idle for a moment. Both ends keep the same set. The signals travel in
 * the upper half of the remote data, and use up no receive. A read-only lane does without.
 */
#ifndef BJ_OFI_POST_H
#define BJ_OFI_POST_H

#include "lane.h"

/* These four need the rail's lock. */

/* Queues the credits and the release that are due, and submits all that may go. */
void bj_ofi_flush(struct ofi_lane *lane);
/* Reaps the completions, and then flushes. */
void bj_ofi_advance(struct ofi_lane *lane);
bool bj_ofi_owes_credits(const struct ofi_lane *lane);
/* Whether the server has announced `key` on this lane, and not released it. */
bool bj_ofi_is_announced(const struct ofi_lane *lane, uint64_t key);

/* As in struct bj_provider. */
int bj_ofi_send(struct bj_lane *base, const void *message, uint32_t bytes);
int bj_ofi_notify(struct bj_lane *base, uint32_t immediate);
int bj_ofi_post(struct bj_lane *base, enum bj_direction direction, const struct bj_registration *local,
                uint64_t remote_key, const struct bj_transfer *transfers, int count);

#endif
