#include "check.h"
#include "settings.h"

#define READ(...) read_settings((char *[]){__VA_ARGS__, NULL})

static struct bj_settings read_settings(char *const *environment)
{
    struct bj_settings settings;
    bj_settings_read(&settings, environment);
    return settings;
}

static void has_defaults_for_what_is_unset_or_empty(void)
{
    struct bj_settings settings = READ("PATH=/bin", "BLUEJAY_MODE=", "BLUEJAY_SERVERS=");
    CHECK(settings.policy.mode == BJ_MODE_AUTO && settings.servers == NULL && settings.connect_timeout_ms == 30000);
    CHECK(settings.bad_value.text[0] == '\0' && settings.unknown_name.text[0] == '\0');
}

static void reads_sizes_in_binary_units(void)
{
    CHECK(READ("BLUEJAY_THRESHOLD=100").policy.threshold_bytes == 100);
    CHECK(READ("BLUEJAY_THRESHOLD=32K").policy.threshold_bytes == 32768);
    CHECK(READ("BLUEJAY_THRESHOLD=32KiB").policy.threshold_bytes == 32768);
    CHECK(READ("BLUEJAY_THRESHOLD=1mb").policy.threshold_bytes == 1048576);
    CHECK(READ("BLUEJAY_CACHE=5G").cache_bytes == UINT64_C(5) << 30);
    CHECK(READ("BLUEJAY_CACHE=0").cache_bytes == 0);
}

static void names_a_bad_value_and_the_valid_ones(void)
{
    struct bj_settings settings = READ("BLUEJAY_MODE=on");
    CHECK_CONTAINS(settings.bad_value.text, "BLUEJAY_MODE is 'on', but must be auto, always or off");
    char *bad[] = {"BLUEJAY_CACHE=-1",           "BLUEJAY_CACHE=1.5M",         "BLUEJAY_CACHE=K",
                   "BLUEJAY_CACHE=1KiBB",        "BLUEJAY_CACHE=99999999999T", "BLUEJAY_CACHE=99999999999999999999",
                   "BLUEJAY_CONNECT_TIMEOUT=0",  "BLUEJAY_CONNECT_TIMEOUT=5s", "BLUEJAY_SERVERS=dpu:7471",
                   "BLUEJAY_SERVERS=local://a,", "BLUEJAY_SERVERS=local://",   NULL};
    for (char **entry = bad; *entry != NULL; entry++) {
        settings = READ(*entry);
        CHECK_CONTAINS(settings.bad_value.text, strchr(*entry, '=') + 1);
    }
}

static void offers_the_nearest_name_for_an_unknown_one(void)
{
    struct bj_settings settings = READ("BLUEJAY_TRESHOLD=1M");
    CHECK_CONTAINS(settings.unknown_name.text, "BLUEJAY_TRESHOLD; did you mean BLUEJAY_THRESHOLD?");
    settings = READ("BLUEJAY_mode=off");
    CHECK_CONTAINS(settings.unknown_name.text, "did you mean BLUEJAY_MODE?");
    CHECK(READ("BLUEJAY_JAVA=java", "BLUEJAY_RUN_DIR=/run").unknown_name.text[0] == '\0');
}

/* `expected` has the last letter of each rank's server. */
static bool deals(const char *expected)
{
    struct bj_settings settings = READ("BLUEJAY_SERVERS=local://a,local://b,rdmacm://[::1]:c");
    int ranks = (int)strlen(expected);
    for (int rank = 0; rank < ranks; rank++) {
        char address[BJ_TEXT_BYTES];
        bj_settings_deal(settings.servers, rank, ranks, address);
        if (strchr(address, ',') != NULL || address[strlen(address) - 1] != expected[rank]) {
            return false;
        }
    }
    return true;
}

static void deals_ranks_in_consecutive_runs(void)
{
    CHECK(deals("ab"));
    CHECK(deals("aabbcc"));
    CHECK(deals("aaabbcc"));
    CHECK(deals("aaabbbcc"));
}

int main(void)
{
    has_defaults_for_what_is_unset_or_empty();
    reads_sizes_in_binary_units();
    names_a_bad_value_and_the_valid_ones();
    offers_the_nearest_name_for_an_unknown_one();
    deals_ranks_in_consecutive_runs();
    return 0;
}
