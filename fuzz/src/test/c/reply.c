/* What a C host reads from its server. */
#include "check.h"
#include "session/wire.h"
#include "targets.h"

#include <ctype.h>

static void check_fault(const struct bj_fault *fault)
{
    CHECK(fault->kind > BJ_FAULT_NONE && fault->kind < BJ_FAULT_KINDS);
    CHECK(strnlen(fault->cause, sizeof fault->cause) < sizeof fault->cause);
    for (const char *next = fault->cause; *next != '\0'; next++) {
        CHECK(isprint((unsigned char)*next));
    }
}

static void check_lanes(const struct bj_further_lanes *lanes)
{
    CHECK(lanes->count < BJ_LANES);
    for (size_t i = 0; i < lanes->count; i++) {
        CHECK(strnlen(lanes->endpoints[i], BJ_TEXT_BYTES) < BJ_TEXT_BYTES);
    }
}

void fuzz_reply(const uint8_t *data, size_t bytes)
{
    struct bj_reply reply;
    struct bj_further_lanes lanes;
    memset(&lanes, 0xff, sizeof lanes);
    bj_wire_decode(data, bytes, &reply, &lanes);
    if (reply.kind == BJ_REPLY_WELCOME) {
        check_lanes(&lanes);
    } else {
        CHECK(lanes.count == SIZE_MAX);
    }
    if (reply.kind == BJ_REPLY_FAILURE || reply.kind == BJ_REPLY_REFUSAL) {
        check_fault(&reply.fault);
    }

    struct bj_reply without_lanes;
    bj_wire_decode(data, bytes, &without_lanes, NULL);
    CHECK(without_lanes.kind == reply.kind && without_lanes.cookie == reply.cookie);
}
