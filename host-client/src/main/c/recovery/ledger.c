#include "recovery/ledger.h"

#include "base.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct statement {
    uint64_t id;
    int32_t members;
    int32_t from;
    int32_t to;
    int32_t is_to_all; /* if not, it is an answer, and needs none */
    uint64_t end; /* the member has offloaded no call from this one on, and every earlier one that any member did */
    uint64_t held[];
};

/* A call that some statements hold. */
struct holding {
    uint64_t call; /* first, since it is what the tree compares */
    int holders;
};

struct bj_ledger {
    uint64_t id; /* first, likewise */
    struct bj_ledgers *ledgers;
    int member;
    int members;
    uint32_t *ranks; /* NULL while others have asked, but this member has not yet used the group */
    bool closed;
    uint64_t end;
    TAILQ_HEAD(, bj_entry) entries;

    /* The rest is set from the freeze on. */
    struct statement *own;
    size_t own_bytes;
    bool told_all;
    int statements;
    uint64_t *ends; /* each member's, plus 1; 0 until its statement is in */
    void *holdings;
};

static struct bj_ledger *find_or_add(struct bj_ledgers *ledgers, uint64_t id, int member, int members)
{
    struct bj_ledger *ledger = bj_tree_find(&ledgers->tree, id);
    if (ledger == NULL) {
        ledger = bj_allocate(1, sizeof *ledger);
        *ledger = (struct bj_ledger){.id = id, .ledgers = ledgers, .member = member, .members = members};
        TAILQ_INIT(&ledger->entries);
        bj_tree_add(&ledgers->tree, ledger);
    }
    return ledger;
}

struct bj_ledger *bj_ledgers_open(struct bj_ledgers *ledgers, uint64_t id, int member, int members,
                                  const uint32_t *ranks)
{
    struct bj_ledger *ledger = find_or_add(ledgers, id, member, members);
    ledger->ranks = memcpy(bj_allocate(members, sizeof *ranks), ranks, members * sizeof *ranks);
    return ledger;
}

static void destroy(struct bj_ledger *ledger)
{
    bj_tree_remove(&ledger->ledgers->tree, ledger->id);
    tdestroy(ledger->holdings, free);
    free(ledger->ends);
    free(ledger->own);
    free(ledger->ranks);
    free(ledger);
}

static bool is_settled(const struct bj_ledger *ledger)
{
    return ledger->statements == ledger->members;
}

/* A member that has not heard of the group answers that it has offloaded nothing, so only such a one may forget it. */
static void retire_if_unused(struct bj_ledger *ledger)
{
    if (!ledger->closed || !TAILQ_EMPTY(&ledger->entries)) {
        return;
    }
    if (ledger->own != NULL ? ledger->told_all && is_settled(ledger) : ledger->end == 0) {
        destroy(ledger);
    } else if (ledger->own == NULL) {
        ledger->ledgers->retire(ledger->ledgers, ledger->id, ledger->members);
    }
}

void bj_ledger_close(struct bj_ledger *ledger)
{
    ledger->closed = true;
    retire_if_unused(ledger);
}

void bj_ledgers_forget(struct bj_ledgers *ledgers, uint64_t id)
{
    struct bj_ledger *ledger = bj_tree_find(&ledgers->tree, id);
    if (ledger != NULL && ledger->own == NULL) {
        destroy(ledger);
    }
}

static enum bj_fate fate_of(const struct bj_ledger *ledger, uint64_t call)
{
    const struct holding *holding = bj_tree_find(&ledger->holdings, call);
    if (holding == NULL) {
        return BJ_FATE_HOST;
    }
    int posters = 0;
    for (int i = 0; i < ledger->members; i++) {
        posters += call + 1 < ledger->ends[i];
    }
    return posters > holding->holders ? BJ_FATE_SUCCEED : BJ_FATE_REDO;
}

static void decide_entries(struct bj_ledger *ledger)
{
    for (struct bj_entry *entry = TAILQ_FIRST(&ledger->entries); entry != NULL; entry = TAILQ_NEXT(entry, link)) {
        if (entry->fate == BJ_FATE_UNKNOWN) {
            entry->fate = fate_of(ledger, entry->call);
            TAILQ_INSERT_TAIL(&ledger->ledgers->decided, entry, decided_link);
        }
    }
}

static void take_statement(struct bj_ledger *ledger, const struct statement *statement, size_t bytes)
{
    if (ledger->ends[statement->from] != 0) {
        return;
    }
    ledger->ends[statement->from] = statement->end + 1;
    for (size_t i = 0; i < (bytes - sizeof *statement) / sizeof(uint64_t); i++) {
        struct holding *holding = bj_tree_find(&ledger->holdings, statement->held[i]);
        if (holding == NULL) {
            holding = bj_allocate(1, sizeof *holding);
            holding->call = statement->held[i];
            bj_tree_add(&ledger->holdings, holding);
        }
        holding->holders++;
    }
    if (++ledger->statements == ledger->members) {
        decide_entries(ledger);
    }
}

static void freeze(struct bj_ledger *ledger)
{
    if (ledger->own != NULL) {
        return;
    }
    ledger->ledgers->close_lanes(ledger->ledgers);
    size_t count = 0;
    for (struct bj_entry *entry = TAILQ_FIRST(&ledger->entries); entry != NULL; entry = TAILQ_NEXT(entry, link)) {
        count++;
    }
    ledger->own_bytes = sizeof *ledger->own + count * sizeof(uint64_t);
    ledger->own = bj_allocate(1, ledger->own_bytes);
    *ledger->own =
        (struct statement){.id = ledger->id, .members = ledger->members, .from = ledger->member, .end = ledger->end};
    for (struct bj_entry *entry = TAILQ_FIRST(&ledger->entries); entry != NULL; entry = TAILQ_NEXT(entry, link)) {
        ledger->own->held[--count] = entry->call;
    }
    ledger->ends = bj_allocate(ledger->members, sizeof *ledger->ends);
    take_statement(ledger, ledger->own, ledger->own_bytes);
}

static void tell(struct bj_ledger *ledger, int member, int rank)
{
    ledger->own->to = member;
    ledger->own->is_to_all = ledger->told_all;
    ledger->ledgers->send(ledger->ledgers, rank, ledger->own, ledger->own_bytes);
}

void bj_ledger_settle(struct bj_ledger *ledger)
{
    freeze(ledger);
    if (ledger->told_all) {
        return;
    }
    ledger->told_all = true;
    for (int member = 0; member < ledger->members; member++) {
        if (member != ledger->member) {
            tell(ledger, member, (int)ledger->ranks[member]);
        }
    }
}

void bj_ledgers_on_statement(struct bj_ledgers *ledgers, int sender, const void *message, size_t bytes)
{
    const struct statement *statement = message;
    struct bj_ledger *ledger = find_or_add(ledgers, statement->id, statement->to, statement->members);
    freeze(ledger);
    if (statement->is_to_all && !ledger->told_all) {
        tell(ledger, statement->from, sender);
    }
    take_statement(ledger, statement, bytes);
    retire_if_unused(ledger);
}

struct bj_entry *bj_ledgers_take_decided(struct bj_ledgers *ledgers)
{
    struct bj_entry *entry = TAILQ_FIRST(&ledgers->decided);
    if (entry != NULL) {
        TAILQ_REMOVE(&ledgers->decided, entry, decided_link);
    }
    return entry;
}

enum bj_fate bj_ledger_admit(struct bj_ledger *ledger, struct bj_entry *entry, uint64_t call, bool can_offload)
{
    enum bj_fate fate = BJ_FATE_OFFLOAD;
    if (ledger->own != NULL || !can_offload) {
        bj_ledger_settle(ledger);
        fate = is_settled(ledger) ? fate_of(ledger, call) : BJ_FATE_UNKNOWN;
    }
    if (fate == BJ_FATE_OFFLOAD || fate == BJ_FATE_REDO) {
        *entry = (struct bj_entry){.call = call, .ledger = ledger, .fate = fate};
        TAILQ_INSERT_TAIL(&ledger->entries, entry, link);
        ledger->end = call + 1;
    }
    return fate;
}

/* A frozen member has stated that it holds the call, so not even a success may end it before the others have heard. */
enum bj_fate bj_entry_on_outcome(struct bj_entry *entry, enum bj_outcome outcome)
{
    struct bj_ledger *ledger = entry->ledger;
    if (ledger->own != NULL || outcome == BJ_OUTCOME_LOST) {
        bj_ledger_settle(ledger);
        entry->fate = is_settled(ledger) ? fate_of(ledger, entry->call) : BJ_FATE_UNKNOWN;
    } else {
        entry->fate = outcome == BJ_OUTCOME_SUCCESS ? BJ_FATE_SUCCEED : BJ_FATE_REDO;
    }
    if (entry->fate == BJ_FATE_SUCCEED) {
        bj_entry_release(entry);
    }
    return entry->fate;
}

void bj_entry_release(struct bj_entry *entry)
{
    TAILQ_REMOVE(&entry->ledger->entries, entry, link);
    retire_if_unused(entry->ledger);
}

uint64_t bj_ledger_id(const struct bj_ledger *ledger)
{
    return ledger->id;
}

const uint32_t *bj_ledger_ranks(const struct bj_ledger *ledger)
{
    return ledger->ranks;
}
