/*
 * What became of a group's offloaded calls, and how its members agree on that after a loss. It calls neither MPI nor
 * the session. All of this needs the library's lock.
 *
 * Calls are numbered alike on all members. The servers let none succeed before every member has its data. After a loss
 * each member *freezes*: it offloads no more, and gives the others one *statement* of how far it had got and which
 * calls it still held. With all statements in, the group is *settled*. A call that some member had finished is complete
 * for all, any other that some member held is redone by all, and later calls go to the host's MPI.
 */
#ifndef BJ_LEDGER_H
#define BJ_LEDGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

struct bj_ledger;

enum bj_fate {
    BJ_FATE_OFFLOAD,
    BJ_FATE_SUCCEED,
    BJ_FATE_REDO,
    BJ_FATE_HOST,
    BJ_FATE_UNKNOWN, /* until the group is settled */
};

/* A call that this member holds. The caller's memory. */
struct bj_entry {
    uint64_t call;
    struct bj_ledger *ledger;
    enum bj_fate fate;
    TAILQ_ENTRY(bj_entry) link;
    TAILQ_ENTRY(bj_entry) decided_link;
};

/* All of one rank's ledgers. */
struct bj_ledgers {
    /* Copies a statement, and has it delivered to that rank's bj_ledgers_on_statement. */
    void (*send)(struct bj_ledgers *ledgers, int rank, const void *statement, size_t bytes);

    /* Called before each freeze. Once it returns, no server touches this rank's buffers. */
    void (*close_lanes)(struct bj_ledgers *ledgers);

    /* Asks for a bj_ledgers_forget of this group once all its members have got here. */
    void (*retire)(struct bj_ledgers *ledgers, uint64_t id, int members);

    void *tree;
    TAILQ_HEAD(, bj_entry) decided; /* those whose fate was unknown, and is not any more */
};

/* `ranks` has each member's rank in MPI_COMM_WORLD, and is copied. */
struct bj_ledger *bj_ledgers_open(struct bj_ledgers *ledgers, uint64_t id, int member, int members,
                                  const uint32_t *ranks);

/* The member makes no more calls. The ledger stays while it holds any, or another member may ask about them. */
void bj_ledger_close(struct bj_ledger *ledger);

void bj_ledgers_forget(struct bj_ledgers *ledgers, uint64_t id);

void bj_ledgers_on_statement(struct bj_ledgers *ledgers, int sender, const void *statement, size_t bytes);

/* Returns an entry whose fate has become known, or NULL. */
struct bj_entry *bj_ledgers_take_decided(struct bj_ledgers *ledgers);

/*
 * For a call that other members may offload. Returns OFFLOAD or REDO, and then holds the entry; HOST; or UNKNOWN, and
 * then ask again later. Unless `can_offload`, the group is settled first.
 */
enum bj_fate bj_ledger_admit(struct bj_ledger *ledger, struct bj_entry *entry, uint64_t call, bool can_offload);

/* Freezes, and sends all members the statement unasked. */
void bj_ledger_settle(struct bj_ledger *ledger);

enum bj_outcome {
    BJ_OUTCOME_SUCCESS,
    BJ_OUTCOME_REJECTED, /* for every member */
    BJ_OUTCOME_LOST,
};

/* Returns SUCCEED, and has then released the entry; REDO; or UNKNOWN, and then the entry is decided later. */
enum bj_fate bj_entry_on_outcome(struct bj_entry *entry, enum bj_outcome outcome);

/* After a redo, or a later SUCCEED. */
void bj_entry_release(struct bj_entry *entry);

uint64_t bj_ledger_id(const struct bj_ledger *ledger);
const uint32_t *bj_ledger_ranks(const struct bj_ledger *ledger);

#endif
