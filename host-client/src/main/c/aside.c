#include "aside.h"

#include "base.h"
#include "counters.h"
#include "settings.h"

#include <unistd.h>

bool bj_aside_start(const char *cause)
{
    struct bj_settings settings;
    bj_settings_read(&settings, environ);
    bool has_bad_value = settings.bad_value.text[0] != '\0';
    bool goes_on = !has_bad_value && settings.policy.mode != BJ_MODE_ALWAYS;
    int rank = bj_launcher_rank();
    if (rank == 0 && !goes_on) {
        bj_log("%s", has_bad_value ? settings.bad_value.text : cause);
    } else if (rank == 0 && settings.policy.mode == BJ_MODE_AUTO) {
        bj_log("using the host's MPI, because %s", cause);
    }
    if (goes_on) {
        bj_counters_set_folder(settings.counts_folder, rank);
    }
    return goes_on;
}

void bj_aside_count_call(enum bluejay_collective collective)
{
    bj_counters_add_call(collective, BJ_OTHER_MPI);
}
