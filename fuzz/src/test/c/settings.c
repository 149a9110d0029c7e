/* The BLUEJAY_* variables, one on each line of the input. */
#include "settings.h"
#include "check.h"
#include "targets.h"

#define VARIABLES 8
#define SPACES " \t\n\v\f\r"

/* With one rank for each server, the addresses that are dealt out spell the list again, but for white space. */
static void check_servers(const struct bj_settings *settings)
{
    int servers = 1;
    for (const char *next = settings->servers; *next != '\0'; next++) {
        servers += *next == ',';
    }
    const char *rest = settings->servers;
    char address[BJ_TEXT_BYTES];
    for (int rank = 0; rank < servers; rank++) {
        bj_settings_deal(settings->servers, rank, servers, address);
        CHECK_CONTAINS(address, "://");
        size_t length = strlen(address);
        rest += strspn(rest, SPACES);
        CHECK(strncmp(rest, address, length) == 0);
        rest += length + strspn(rest + length, SPACES);
        CHECK(*rest++ == (rank + 1 < servers ? ',' : '\0'));
    }
}

/* A size is its digits times a unit, with nothing lost to overflow. */
static void check_size(const char *entry, const char *name, uint64_t bytes)
{
    const char *value = strncmp(entry, name, strlen(name)) == 0 ? entry + strlen(name) : "";
    if (*value != '\0') {
        long double number = 0;
        for (; *value >= '0' && *value <= '9'; value++) {
            number = number * 10 + (*value - '0');
        }
        CHECK(bytes >= number && bytes <= number * 0x1p40L);
        CHECK(number == 0 || bytes % (uint64_t)number == 0);
    }
}

void fuzz_settings(char *text)
{
    char *environment[VARIABLES + 1] = {NULL};
    int count = 0;
    while (count < VARIABLES && text != NULL) {
        environment[count++] = strsep(&text, "\n");
    }
    struct bj_settings settings;
    bj_settings_read(&settings, environment);

    CHECK(settings.policy.mode <= BJ_MODE_OFF);
    CHECK(settings.connect_timeout_ms >= 1000 && settings.peer_timeout_ms >= 1000);
    CHECK(settings.secret != NULL);
    if (settings.servers != NULL) {
        check_servers(&settings);
    }
    if (settings.bad_value.text[0] != '\0') {
        CHECK_CONTAINS(settings.bad_value.text, "BLUEJAY_");
        CHECK_CONTAINS(settings.bad_value.text, "must be");
    } else if (count > 0) {
        check_size(environment[count - 1], "BLUEJAY_CACHE=", settings.cache_bytes);
    }
    if (settings.unknown_name.text[0] != '\0') {
        CHECK_CONTAINS(settings.unknown_name.text, "did you mean BLUEJAY_");
    }
}
