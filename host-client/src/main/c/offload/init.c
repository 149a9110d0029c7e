#include "offload/init.h"

#include "base.h"
#include "counters.h"
#include "hostmpi/hostmpi.h"
#include "offload/datatype.h"
#include "offload/fallback.h"
#include "offload/lineage.h"
#include "offload/offload.h"
#include "offload/persistent.h"
#include "offload/profile.h"
#include "offload/route.h"
#include "offload/servers.h"
#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A correct program has nothing unfinished at MPI_Finalize, but its peers may still need a name or a fault from us. */
#define DRAIN_TIMEOUT_NS (2 * BJ_NS_PER_SECOND)

static struct bj_policy policy;
static bool writes_profile;

struct world {
    int rank;
    int ranks;
};

/* MPI_Finalize waits for all ranks, so mpirun kills none before rank 0 has printed the cause. */
static _Noreturn void finalize_and_exit(int rank, const char *cause)
{
    if (rank == 0) {
        bj_log("%s", cause);
    }
    bj_mpi.Finalize();
    exit(EXIT_FAILURE);
}

/* Where offload is impossible: `always` ends the program, and the other modes go on without it. */
static void fall_back_or_exit(const struct bj_settings *settings, int rank, const char *cause)
{
    if (settings->policy.mode == BJ_MODE_ALWAYS) {
        finalize_and_exit(rank, cause);
    }
    if (rank == 0) {
        bj_log("using the host's MPI, because %s", cause);
    }
}

/* Collective. Gives all ranks the text of the lowest rank that has one, and returns that rank, or -1. */
static int share_first_text(struct world world, struct bj_error *message)
{
    int mine = message->text[0] != '\0' ? world.rank : world.ranks;
    int lowest = 0;
    bj_mpi.Allreduce(&mine, &lowest, 1, bj_mpi.integer, bj_mpi.min, bj_mpi.comm_world);
    if (lowest == world.ranks) {
        return -1;
    }
    bj_mpi.Bcast(message, sizeof *message, bj_mpi.byte, lowest, bj_mpi.comm_world);
    return lowest;
}

static void warn_once(struct world world, struct bj_error *warning)
{
    if (share_first_text(world, warning) >= 0 && world.rank == 0) {
        char *rest = NULL;
        for (char *line = strtok_r(warning->text, "\n", &rest); line != NULL; line = strtok_r(NULL, "\n", &rest)) {
            bj_log("%s", line);
        }
    }
}

static void agree_on_settings(struct world world, struct bj_settings *settings)
{
    warn_once(world, &settings->unknown_name);
    if (share_first_text(world, &settings->bad_value) >= 0) {
        finalize_and_exit(world.rank, settings->bad_value.text);
    }
    settings->policy.profiles = settings->profile_folder != NULL;
    struct bj_policy own = settings->policy;
    bj_mpi.Bcast(&settings->policy, sizeof own, bj_mpi.byte, 0, bj_mpi.comm_world);
    struct bj_error difference = {""};
    if (own.mode != settings->policy.mode || own.threshold_bytes != settings->policy.threshold_bytes) {
        snprintf(difference.text, sizeof difference.text, "%s differs between ranks 0 and %d; all use that of rank 0",
                 own.mode != settings->policy.mode ? "BLUEJAY_MODE" : "BLUEJAY_THRESHOLD", world.rank);
    }
    warn_once(world, &difference);
}

static bool learns(void)
{
    return policy.mode == BJ_MODE_AUTO && policy.threshold_bytes == BJ_NO_THRESHOLD;
}

/* Collective. Returns the server of each rank, or NULL if any has none. */
static int *connect_all(struct world world, const struct bj_settings *settings)
{
    struct bj_error error;
    bool can_wait = learns() && settings->servers == NULL && settings->servers_file != NULL;
    int server = (can_wait ? bj_servers_expect : bj_servers_connect)(settings, world.rank, world.ranks, &error);
    if (server >= 0) {
        error.text[0] = '\0';
    }
    int failed_rank = share_first_text(world, &error);
    if (failed_rank < 0) {
        int *server_of = bj_allocate(world.ranks, sizeof(int));
        bj_mpi.Allgather(&server, 1, bj_mpi.integer, server_of, 1, bj_mpi.integer, bj_mpi.comm_world);
        return server_of;
    }
    bj_servers_give_up();
    char cause[2 * BJ_TEXT_BYTES];
    snprintf(cause, sizeof cause, "rank %d cannot reach its server: %s", failed_rank, error.text);
    fall_back_or_exit(settings, world.rank, cause);
    return NULL;
}

static void start_offloading(const struct bj_settings *settings, int *server_of)
{
    bj_mpi.Comm_dup(bj_mpi.comm_self, &bj_mpi.private_self);
    bj_mpi.Comm_set_errhandler(bj_mpi.private_self, bj_mpi.errors_return);
    bj_datatype_start();
    if (policy.mode == BJ_MODE_AUTO) {
        bj_fallback_start();
    }
    bj_lineage_start(learns());
    bj_group_start(server_of);
    bj_route_start(settings->route);
    bj_hostmpi_start_polling(bj_offload_poll);
    bj_offload_enable(&settings->policy);
}

static void stop_offloading(void)
{
    int64_t deadline_ns = bj_clock_ns() + DRAIN_TIMEOUT_NS;
    while (bj_offload_is_busy() && bj_clock_ns() < deadline_ns) {
        bj_hostmpi_progress();
    }
    bj_group_free_deferred();
    if (policy.mode == BJ_MODE_AUTO) {
        bj_offload_listen();
        bj_fallback_stop();
    }
    bj_lock();
    bj_session_leave();
    bj_unlock();
    bj_group_stop();
    bj_offload_poll();
    bj_hostmpi_stop_polling();
    bj_lock();
    bj_servers_close();
    bj_unlock();
    bj_mpi.Comm_free(&bj_mpi.private_self);
}

static int on_finalize(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)value, (void)context;
    if (bj_offload_is_active()) {
        stop_offloading();
    } else if (writes_profile) {
        bj_profile_write();
    }
    bj_offload_disable(BJ_NOT_STARTED);
    bj_counters_write();
    bj_hostmpi_prepare_finalize();
    return MPI_SUCCESS;
}

/*
 * MPI_Finalize, from any language, begins by deleting the attributes of MPI_COMM_SELF, the oldest last. So the
 * program's own callbacks there can still offload.
 */
static void stop_at_finalize(void)
{
    int key = 0;
    bj_mpi.Comm_create_keyval(bj_mpi.comm_null_copy, on_finalize, &key, NULL);
    bj_mpi.Comm_set_attr(bj_mpi.comm_self, key, NULL);
}

/* Spawned processes inherit the variables, but the servers and the counts belong to the ranks of the first world. */
static bool was_spawned(void)
{
    MPI_Comm parent = BJ_NO_HANDLE;
    bj_mpi.Comm_get_parent(&parent);
    return parent != bj_mpi.comm_null;
}

static void join_run(struct bj_settings *settings)
{
    struct world world = {0};
    bj_mpi.Comm_rank(bj_mpi.comm_world, &world.rank);
    bj_mpi.Comm_size(bj_mpi.comm_world, &world.ranks);
    agree_on_settings(world, settings);
    policy = settings->policy;
    bool off = policy.mode == BJ_MODE_OFF || policy.profiles;
    int *server_of = off ? NULL : connect_all(world, settings);
    bj_counters_set_folder(settings->counts_folder, world.rank);
    stop_at_finalize();
    if (server_of != NULL) {
        start_offloading(settings, server_of);
    } else {
        bj_offload_disable(off ? BJ_TURNED_OFF : BJ_NO_SERVERS);
    }
    writes_profile = policy.profiles && settings->profile_folder != NULL;
    if (writes_profile) {
        bj_offload_disable(BJ_PROFILING);
        bj_profile_start(settings->profile_folder, world.rank, world.ranks);
    }
}

void bj_init_after_mpi(bool sees_requests)
{
    struct bj_settings settings;
    bj_settings_read(&settings, environ);
    if (was_spawned()) {
        bj_offload_disable(BJ_BEYOND_WORLD);
    } else {
        join_run(&settings);
    }
    int all_see_requests = sees_requests;
    if (bj_offload_is_active()) {
        bj_mpi.Allreduce(MPI_IN_PLACE, &all_see_requests, 1, bj_mpi.integer, bj_mpi.min, bj_mpi.comm_world);
    }
    if (!all_see_requests) {
        bj_persistent_forbid();
    }
}
