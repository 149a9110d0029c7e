#include "settings.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define PREFIX "BLUEJAY_"
#define NAME_BYTES 64
#define LONGEST_TIMEOUT_SECONDS 86400
#define SPACES " \t\n\v\f\r"
#define SECONDS "a whole number of seconds from 1 to 86400"
#define SIZES "a number of bytes, or a size such as 64K, 64KiB, 1M or 2G"
#define ADDRESSES "addresses such as rdmacm://10.0.0.1:7471 or local://NAME, with commas between"

struct variable {
    const char *name;
    bool (*parse)(const char *value, void *field); /* NULL for one that is read elsewhere */
    size_t field_offset;
    const char *valid_values;
};

static bool parse_size(const char *value, void *bytes)
{
    static const char units[] = "KMGT";
    char *rest = NULL;
    errno = 0;
    uint64_t number = strtoull(value, &rest, 10);
    if (!isdigit((unsigned char)value[0]) || errno != 0) {
        return false;
    }
    rest += strspn(rest, " ");
    const char *unit = *rest == '\0' ? NULL : strchr(units, toupper((unsigned char)*rest));
    uint64_t scale = 1;
    if (unit != NULL) {
        scale <<= 10 * (unit - units + 1);
        rest += strcasecmp(rest + 1, "iB") == 0 ? 2 : 1;
    }
    return (*rest == '\0' || strcasecmp(rest, "B") == 0) && !__builtin_mul_overflow(number, scale, (uint64_t *)bytes);
}

/* Returns the place of a word in a list that ends in NULL, or -1. */
static int find_word(const char *value, const char *const *words)
{
    for (int i = 0; words[i] != NULL; i++) {
        if (strcasecmp(value, words[i]) == 0) {
            return i;
        }
    }
    return -1;
}

static bool parse_mode(const char *value, void *field)
{
    static const char *const names[] = {
        [BJ_MODE_AUTO] = "auto", [BJ_MODE_ALWAYS] = "always", [BJ_MODE_OFF] = "off", NULL};
    int mode = find_word(value, names);
    *(enum bj_mode *)field = mode < 0 ? BJ_MODE_AUTO : (enum bj_mode)mode;
    return mode >= 0;
}

static bool parse_route(const char *value, void *field)
{
    static const char *const names[] = {
        [BJ_ROUTE_AUTO] = "auto", [BJ_ROUTE_STAGED] = "staged", [BJ_ROUTE_DIRECT] = "direct", NULL};
    int route = find_word(value, names);
    *(enum bj_route *)field = route < 0 ? BJ_ROUTE_AUTO : (enum bj_route)route;
    return route >= 0;
}

static bool parse_timeout(const char *value, void *timeout_ms)
{
    char *rest = NULL;
    long seconds = strtol(value, &rest, 10);
    if (*rest != '\0' || seconds < 1 || seconds > LONGEST_TIMEOUT_SECONDS) {
        return false;
    }
    *(int *)timeout_ms = (int)seconds * 1000;
    return true;
}

static bool parse_text(const char *value, void *field)
{
    *(const char **)field = value;
    return true;
}

static bool parse_servers(const char *value, void *field)
{
    for (const char *address = value;; address++) {
        size_t length = strcspn(address, ",");
        const char *separator = memmem(address, length, "://", 3);
        if (separator == NULL || separator == address || separator + 3 == address + length || length >= BJ_TEXT_BYTES) {
            return false;
        }
        address += length;
        if (*address == '\0') {
            return parse_text(value, field);
        }
    }
}

static bool parse_numbers(const char *value, void *field)
{
    const char *next = value;
    for (size_t digits = 0; (digits = strspn(next, "0123456789")) > 0 && digits < 10; next += digits + 1) {
        if (next[digits] != ',') {
            return next[digits] == '\0' && parse_text(value, field);
        }
    }
    return false;
}

#define FIELD(name) offsetof(struct bj_settings, name)

static const struct variable variables[] = {
    {"BLUEJAY_MODE", parse_mode, FIELD(policy.mode), "auto, always or off"},
    {"BLUEJAY_ROUTE", parse_route, FIELD(route), "auto, staged or direct"},
    {"BLUEJAY_THRESHOLD", parse_size, FIELD(policy.threshold_bytes), SIZES},
    {"BLUEJAY_CACHE", parse_size, FIELD(cache_bytes), SIZES},
    {"BLUEJAY_CONNECT_TIMEOUT", parse_timeout, FIELD(connect_timeout_ms), SECONDS},
    {"BLUEJAY_PEER_TIMEOUT", parse_timeout, FIELD(peer_timeout_ms), SECONDS},
    {"BLUEJAY_SERVERS", parse_servers, FIELD(servers), ADDRESSES},
    {"BLUEJAY_SERVERS_FILE", parse_text, FIELD(servers_file), NULL},
    {"BLUEJAY_SERVER_NUMBERS", parse_numbers, FIELD(server_numbers), "numbers with commas between"},
    {"BLUEJAY_PROFILE", parse_text, FIELD(profile_folder), NULL},
    {"BLUEJAY_SECRET", parse_text, FIELD(secret), NULL},
    {"BLUEJAY_TALLY", parse_text, FIELD(counts_folder), NULL},
    {"BLUEJAY_MAX_REGION_MIB", NULL, 0, NULL},
    {"BLUEJAY_EXCHANGE", NULL, 0, NULL},
    {"BLUEJAY_JAVA", NULL, 0, NULL},
    {"BLUEJAY_SITE", NULL, 0, NULL},
    {"BLUEJAY_RUN_DIR", NULL, 0, NULL},
    {NULL, NULL, 0, NULL},
};

/* Levenshtein's, one row at a time. `known` is shorter than NAME_BYTES. */
static size_t edit_distance(const char *name, const char *known)
{
    size_t length = strlen(known);
    size_t row[NAME_BYTES] = {0};
    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (; *name != '\0'; name++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (toupper((unsigned char)*name) != known[j - 1]);
            diagonal = row[j];
            size_t added_or_dropped = MIN(row[j], row[j - 1]) + 1;
            row[j] = MIN(replaced, added_or_dropped);
        }
    }
    return row[length];
}

static const struct variable *nearest_to(const char *name)
{
    const struct variable *nearest = variables;
    for (const struct variable *next = variables; next->name != NULL; next++) {
        if (edit_distance(name, next->name) < edit_distance(name, nearest->name)) {
            nearest = next;
        }
    }
    return nearest;
}

static void read_variable(struct bj_settings *settings, const char *name, const char *value)
{
    const struct variable *variable = nearest_to(name);
    if (strcmp(name, variable->name) != 0) {
        char *lines = settings->unknown_name.text;
        size_t used = strlen(lines);
        int added = snprintf(lines + used, BJ_TEXT_BYTES - used, "ignoring the unknown variable %s; did you mean %s?\n",
                             name, variable->name);
        lines[used + added < BJ_TEXT_BYTES ? used + added : used] = '\0'; /* a whole line or none */
        return;
    }
    bool valid =
        variable->parse == NULL || *value == '\0' || variable->parse(value, (char *)settings + variable->field_offset);
    if (!valid && settings->bad_value.text[0] == '\0') {
        snprintf(settings->bad_value.text, BJ_TEXT_BYTES, "%s is '%.200s', but must be %s", name, value,
                 variable->valid_values);
    }
}

void bj_settings_read(struct bj_settings *settings, char *const *environment)
{
    *settings = (struct bj_settings){
        .policy = {.mode = BJ_MODE_AUTO, .threshold_bytes = BJ_NO_THRESHOLD},
        .cache_bytes = UINT64_C(1) << 30,
        .peer_timeout_ms = 30 * 1000,
        .secret = "",
    };
    for (char *const *next = environment; next != NULL && *next != NULL; next++) {
        const char *entry = *next;
        const char *equals = strchr(entry, '=');
        if (equals != NULL && strncmp(entry, PREFIX, strlen(PREFIX)) == 0) {
            char name[NAME_BYTES];
            snprintf(name, sizeof name, "%.*s", (int)(equals - entry), entry);
            read_variable(settings, name, equals + 1);
        }
    }
    settings->late_connect_timeout_ms = settings->connect_timeout_ms;
    if (settings->connect_timeout_ms == 0) {
        settings->connect_timeout_ms = 30 * 1000;
        settings->late_connect_timeout_ms = 4 * 1000;
    }
}

/* Consecutive runs, of which the first ranks % servers are one longer. */
static int deal(int rank, int ranks, int servers)
{
    int short_run = ranks / servers;
    int long_runs = ranks % servers;
    int in_long_runs = long_runs * (short_run + 1);
    return rank < in_long_runs ? rank / (short_run + 1) : long_runs + (rank - in_long_runs) / short_run;
}

void bj_settings_deal(const char *list, int rank, int ranks, char item[BJ_TEXT_BYTES])
{
    int servers = 1;
    for (const char *next = list; *next != '\0'; next++) {
        servers += *next == ',';
    }
    const char *start = list;
    for (int skipped = deal(rank, ranks, servers); skipped > 0; skipped--) {
        start += strcspn(start, ",") + 1;
    }
    start += strspn(start, SPACES);
    int length = (int)strcspn(start, ",");
    while (strchr(SPACES, start[length - 1]) != NULL) {
        length--;
    }
    snprintf(item, BJ_TEXT_BYTES, "%.*s", length, start);
}
