/* Holds the encoder and the decoder to the golden bytes, whose file is the first argument. */
#include "check.h"
#include "host.pb-c.h"
#include "session/wire.h"

#define GROUP ((UINT64_C(1) << 32) + 2)
#define MOST_MESSAGES 16

struct encoded {
    uint8_t data[BJ_MESSAGE_BYTES];
    size_t bytes;
};

static const char *golden_path;
static struct encoded sent[MOST_MESSAGES];
static int sent_count;

static void record(const uint8_t *encoded, size_t bytes)
{
    CHECK(sent_count < MOST_MESSAGES && bytes > 0 && bytes <= BJ_MESSAGE_BYTES);
    memcpy(sent[sent_count].data, encoded, bytes);
    sent[sent_count++].bytes = bytes;
}

static struct encoded golden(const char *name)
{
    FILE *file = fopen(golden_path, "r");
    CHECK(file != NULL);
    char line[1024];
    do {
        CHECK(fgets(line, sizeof line, file) != NULL);
    } while (strncmp(line, name, strlen(name)) != 0 || line[strlen(name)] != ' ');
    fclose(file);
    struct encoded encoded = {0};
    for (const char *digits = line + strlen(name) + 1; strcspn(digits, "\n") >= 2; digits += 2) {
        encoded.data[encoded.bytes++] = (uint8_t)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
    }
    return encoded;
}

static bool sent_exactly(const char *name)
{
    struct encoded expected = golden(name);
    bool same =
        sent_count == 1 && sent[0].bytes == expected.bytes && memcmp(sent[0].data, expected.data, expected.bytes) == 0;
    sent_count = 0;
    return same;
}

static struct bj_further_lanes lanes;

static struct bj_reply decode(struct encoded encoded)
{
    struct bj_reply reply;
    bj_wire_decode(encoded.data, encoded.bytes, &reply, &lanes);
    return reply;
}

static void encodes_the_golden_session_messages(void)
{
    bj_wire_hello(record, "sesame", 3, 8);
    CHECK(sent_exactly("hello"));
    bj_wire_join(record, "sesame", 3, 1);
    CHECK(sent_exactly("join"));
    bj_wire_open_group(record, GROUP, 3, (uint32_t[]){3, 0, 200}, (uint32_t[]){1, 0, 7});
    CHECK(sent_exactly("open-group"));
    bj_wire_find_server(record, 7);
    CHECK(sent_exactly("find-server"));
    bj_wire_open_data_lane(record, "sesame", 3, 1, 7);
    CHECK(sent_exactly("open-data-lane"));
    bj_wire_close_group(record, 9);
    CHECK(sent_exactly("close-group"));
    bj_wire_goodbye(record);
    CHECK(sent_exactly("goodbye"));
}

static void encodes_the_golden_requests(void)
{
    uint64_t block = UINT64_C(1) << 32;
    struct bj_wire_buffer send = {
        .address = 0x7f0000001000, .length = 3 * block, .key_count = 1, .keys = (uint64_t[]){0x1234}, .count = block};
    struct bj_wire_buffer receive = {
        .address = 0x7f0400001000, .length = 3 * block, .key_count = 1, .keys = (uint64_t[]){0x5678}, .count = block};
    bj_wire_request(record, 0x12345678, GROUP, &send, &receive, (struct bj_wire_route){0}, (struct bj_wire_terms){0});
    CHECK(sent_exactly("request"));

    send = (struct bj_wire_buffer){
        4096, 1000, 0, 3, (uint64_t[]){0, 300, 5}, (uint64_t[]){0, 700, 0}, 1, (uint64_t[]){1}, 0};
    receive =
        (struct bj_wire_buffer){8192, 12, 0, 3, (uint64_t[]){4, 4, 4}, (uint64_t[]){8, 4, 0}, 1, (uint64_t[]){2}, 0};
    bj_wire_request(record, 2, 9, &send, &receive, (struct bj_wire_route){0}, (struct bj_wire_terms){0});
    CHECK(sent_exactly("uneven-request"));

    send = (struct bj_wire_buffer){8191, 2, 1, .key_count = 4, .keys = (uint64_t[]){1, 2, 3, 4}, .piece_bytes = 4096};
    receive = (struct bj_wire_buffer){16384, 2, 1, .key_count = 2, .keys = (uint64_t[]){5, 6}};
    bj_wire_request(record, 1, 0, &send, &receive, (struct bj_wire_route){0}, (struct bj_wire_terms){0});
    CHECK(sent_exactly("pieced-request"));

    send = (struct bj_wire_buffer){1, 2, 1, .key_count = 1, .keys = (uint64_t[]){3}};
    bj_wire_request(record, 1, 0, &send, &send, (struct bj_wire_route){.direct = true}, (struct bj_wire_terms){0});
    CHECK(sent_exactly("direct-request"));
    bj_wire_request(record, 1, 0, &send, &send, (struct bj_wire_route){.obstacle = "far"}, (struct bj_wire_terms){0});
    CHECK(sent_exactly("obstructed-request"));

    bj_wire_bad_request(record, 3, 9, &(struct bj_fault){BJ_FAULT_NO_MEMORY, "cannot pin"});
    CHECK(sent_exactly("bad-request"));
}

static void encodes_the_golden_terms(void)
{
    struct bj_wire_buffer buffer = {1, 2, 1, .key_count = 1, .keys = (uint64_t[]){3}};
    struct bj_wire_route staged = {0};
    bj_wire_request(record, 1, 0, &buffer, &buffer, staged,
                    (struct bj_wire_terms){.collective = BLUEJAY_BROADCAST, .root = 2});
    CHECK(sent_exactly("broadcast-request"));
    bj_wire_request(record, 1, 0, &buffer, &buffer, staged, (struct bj_wire_terms){.collective = BLUEJAY_ALLGATHER});
    CHECK(sent_exactly("allgather-request"));
    bj_wire_request(record, 1, 0, &buffer, &buffer, staged, (struct bj_wire_terms){.keep = true});
    CHECK(sent_exactly("kept-request"));
    bj_wire_repeat(record, 0x12345678, GROUP);
    CHECK(sent_exactly("repeat"));
}

static void decodes_the_golden_replies(void)
{
    struct bj_reply reply = decode(golden("welcome"));
    CHECK(reply.kind == BJ_REPLY_WELCOME && reply.version == 1 && reply.server == 2);
    CHECK(decode(golden("welcome-with-lanes")).kind == BJ_REPLY_WELCOME && lanes.count == 2);
    CHECK(strcmp(lanes.endpoints[0], "a:1") == 0 && strcmp(lanes.endpoints[1], "b:2") == 0);
    CHECK(!reply.has_direct_route && decode(golden("welcome-with-direct-route")).has_direct_route);
    CHECK(!decode(golden("welcome-with-ballots")).has_collectives);
    CHECK(decode(golden("welcome-with-collectives")).has_collectives);
    reply = decode(golden("server-address"));
    CHECK(reply.kind == BJ_REPLY_SERVER_ADDRESS && strcmp(reply.endpoint, "a:1") == 0);
    reply = decode(golden("rerouted"));
    CHECK(reply.kind == BJ_REPLY_REROUTED && reply.cookie == 3 && strcmp(reply.fault.cause, "since far") == 0);
    reply = decode(golden("failure"));
    CHECK(reply.kind == BJ_REPLY_FAILURE && reply.cookie == 3 && reply.fault.kind == BJ_FAULT_PEER_LOST);
    CHECK(strcmp(reply.fault.cause, "rank 1 was lost") == 0);
    reply = decode(golden("refusal"));
    CHECK(reply.kind == BJ_REPLY_REFUSAL && strcmp(reply.fault.cause, "wrong secret") == 0);
}

static void takes_a_cut_reply_for_garbage(void)
{
    struct encoded failure = golden("failure");
    while (failure.bytes-- > 0) {
        CHECK(decode(failure).kind == BJ_REPLY_GARBAGE);
    }
    CHECK(decode((struct encoded){{0x12, 0x02, 0x08, 0x03}, 4}).kind == BJ_REPLY_GARBAGE); /* a failure with no fault */
}

static Bluejay__HostMessage *join_fragments(void)
{
    static uint8_t joined[MOST_MESSAGES * BJ_MESSAGE_BYTES];
    size_t bytes = 0;
    for (int i = 0; i < sent_count; i++) {
        Bluejay__HostMessage *message = bluejay__host_message__unpack(NULL, sent[i].bytes, sent[i].data);
        CHECK(message != NULL && message->body_case == BLUEJAY__HOST_MESSAGE__BODY_FRAGMENT);
        CHECK(message->fragment->last == (i == sent_count - 1));
        memcpy(joined + bytes, message->fragment->data.data, message->fragment->data.len);
        bytes += message->fragment->data.len;
        bluejay__host_message__free_unpacked(message, NULL);
    }
    return bluejay__host_message__unpack(NULL, bytes, joined);
}

/* Secrets of every length around one lane's worth and two fragments' worth. */
static void cuts_only_what_a_lane_cannot_carry(void)
{
    static char secret[3 * BJ_MESSAGE_BYTES];
    const size_t overhead = 12;
    for (size_t length = BJ_MESSAGE_BYTES - 64; length < sizeof secret; length++) {
        memset(secret, 'a' + (int)(length % 26), length);
        bj_wire_hello(record, secret, 3, 8);
        CHECK((sent_count == 1) == (length + overhead <= BJ_MESSAGE_BYTES));
        Bluejay__HostMessage *message =
            sent_count == 1 ? bluejay__host_message__unpack(NULL, sent[0].bytes, sent[0].data) : join_fragments();
        CHECK(message != NULL && strcmp(message->hello->secret, secret) == 0 && message->hello->ranks == 8);
        bluejay__host_message__free_unpacked(message, NULL);
        sent_count = 0;
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    golden_path = argv[1];
    encodes_the_golden_session_messages();
    encodes_the_golden_requests();
    encodes_the_golden_terms();
    decodes_the_golden_replies();
    takes_a_cut_reply_for_garbage();
    cuts_only_what_a_lane_cannot_carry();
    return 0;
}
