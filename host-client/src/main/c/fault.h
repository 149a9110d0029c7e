/* Why a call failed, in the terms of the protocol. */
#ifndef BJ_FAULT_H
#define BJ_FAULT_H

#include "transport.h"

#include <stdbool.h>

enum bj_fault_kind {
    BJ_FAULT_NONE = 0,
    BJ_FAULT_BAD_REQUEST = 1,
    BJ_FAULT_SIZES_DISAGREE = 2,
    BJ_FAULT_NO_MEMORY = 3,
    BJ_FAULT_PEER_LOST = 4,
    BJ_FAULT_KINDS
};

struct bj_fault {
    enum bj_fault_kind kind;
    char cause[BJ_TEXT_BYTES];
};

/* Returns false, so that a function that fails can end with it. */
bool bj_fault_set(struct bj_fault *fault, enum bj_fault_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
