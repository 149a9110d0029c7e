#include "offload/init.h"

#include "base.h"
#include "counters.h"
#include "hostmpi/hostmpi.h"
#include "hostmpi/release_hook.h"
#include "memory/allocation.h"
#include "offload/group.h"
#include "offload/progress.h"
#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A correct program has nothing unfinished at MPI_Finalize, but its peers may still need a name or a fault from us. */
#define DRAIN_TIMEOUT_NS (2 * BJ_NS_PER_SECOND)

struct world {
    int rank;
    int ranks;
};

static enum bj_outcome prospect = BJ_NOT_STARTED;
static struct bj_policy policy;
static MPI_Comm quiet_comm;

enum bj_outcome bj_lifecycle_prospect(void)
{
    return prospect;
}

const struct bj_policy *bj_lifecycle_policy(void)
{
    return &policy;
}

/* MPI_Finalize waits for all ranks, so mpirun kills none before rank 0 has had its say. */
static _Noreturn void give_up(int rank, const char *cause)
{
    if (rank == 0) {
        bj_say("%s", cause);
    }
    bj_mpi.Finalize();
    exit(EXIT_FAILURE);
}

/* Collective. Gives all ranks the text of the lowest rank that has one, and returns that rank, or -1. */
static int share_complaint(struct world world, struct bj_error *complaint)
{
    int mine = complaint->text[0] != '\0' ? world.rank : world.ranks;
    int lowest = 0;
    bj_mpi.Allreduce(&mine, &lowest, 1, bj_mpi.integer, bj_mpi.min, bj_mpi.comm_world);
    if (lowest == world.ranks) {
        return -1;
    }
    bj_mpi.Bcast(complaint, sizeof *complaint, bj_mpi.byte, lowest, bj_mpi.comm_world);
    return lowest;
}

static void warn_once(struct world world, struct bj_error *warning)
{
    if (share_complaint(world, warning) >= 0 && world.rank == 0) {
        bj_say("%s", warning->text);
    }
}

static void agree_on_settings(struct world world, struct bj_settings *settings)
{
    warn_once(world, &settings->unknown_name);
    if (share_complaint(world, &settings->bad_value) >= 0) {
        give_up(world.rank, settings->bad_value.text);
    }
    policy = settings->policy;
    bj_mpi.Bcast(&policy, sizeof policy, bj_mpi.byte, 0, bj_mpi.comm_world);
    struct bj_error difference = {""};
    if (policy.mode != settings->policy.mode || policy.threshold_bytes != settings->policy.threshold_bytes) {
        snprintf(difference.text, sizeof difference.text, "%s differs between ranks 0 and %d; all use that of rank 0",
                 policy.mode != settings->policy.mode ? "BLUEJAY_MODE" : "BLUEJAY_THRESHOLD", world.rank);
    }
    warn_once(world, &difference);
}

static int connect_to_server(struct world world, const struct bj_settings *settings, struct bj_error *error)
{
    if (settings->servers == NULL) {
        snprintf(error->text, sizeof error->text, "BLUEJAY_SERVERS is not set; start the program with bluejay run");
        return -1;
    }
    char address[BJ_TEXT_BYTES];
    bj_settings_server_of(settings, world.rank, world.ranks, address);
    struct bj_session_options options = {
        .address = address,
        .secret = settings->secret,
        .rank = world.rank,
        .ranks = world.ranks,
        .timeout_ms = settings->connect_timeout_ms,
        .peer_timeout_ms = settings->peer_timeout_ms,
        .listener = &bj_request_listener,
    };
    bj_request_start();
    return bj_session_open(&options, error);
}

/* Collective. Returns the server of each rank, or NULL if any has none. */
static int *connect_all(struct world world, const struct bj_settings *settings)
{
    struct bj_error error;
    int server = connect_to_server(world, settings, &error);
    if (server >= 0) {
        error.text[0] = '\0';
    }
    int stranded = share_complaint(world, &error);
    if (stranded < 0) {
        int *server_of = bj_allocate(world.ranks, sizeof(int));
        bj_mpi.Allgather(&server, 1, bj_mpi.integer, server_of, 1, bj_mpi.integer, bj_mpi.comm_world);
        return server_of;
    }
    bj_session_leave();
    bj_session_close();
    char cause[2 * BJ_TEXT_BYTES];
    snprintf(cause, sizeof cause, "rank %d cannot reach its server: %s", stranded, error.text);
    if (policy.mode == BJ_MODE_ALWAYS) {
        give_up(world.rank, cause);
    }
    if (world.rank == 0) {
        bj_say("using the host's MPI, because %s", cause);
    }
    return NULL;
}

static void start_offloading(int *server_of, uint64_t cache_bytes)
{
    bj_mpi.Comm_dup(bj_mpi.comm_self, &quiet_comm);
    bj_mpi.Comm_set_errhandler(quiet_comm, bj_mpi.errors_return);
    bj_datatype_start(quiet_comm);
    bj_packing_start(quiet_comm);
    bj_cache_open(bj_session_transport(), cache_bytes, cache_bytes > 0 && bj_release_hook_install());
    bj_group_start(server_of);
    bj_progress_start();
}

static void stop_offloading(void)
{
    int64_t deadline_ns = bj_clock_ns() + DRAIN_TIMEOUT_NS;
    while (bj_progress_is_due() && bj_clock_ns() < deadline_ns) {
        bj_mpi.progress();
    }
    bj_group_free_deferred();
    bj_lock();
    bj_session_leave();
    bj_unlock();
    bj_group_stop();
    bj_progress_stop();
    bj_lock();
    bj_allocation_unpin_all();
    bj_cache_close();
    bj_session_close();
    bj_unlock();
    bj_release_hook_remove();
    bj_mpi.Comm_free(&quiet_comm);
}

static int on_finalize(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)value, (void)context;
    if (prospect == BJ_OFFLOADED) {
        stop_offloading();
    }
    prospect = BJ_NOT_STARTED;
    bj_tally_write();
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

/* Not even a rank can be asked of an MPI whose handles we do not know. */
static int rank_from_launcher(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", NULL};
    for (const char *const *name = names; *name != NULL; name++) {
        const char *value = getenv(*name);
        if (value != NULL) {
            return (int)strtol(value, NULL, 10);
        }
    }
    return 0;
}

static enum bj_outcome stand_aside(const struct bj_settings *settings)
{
    int rank = rank_from_launcher();
    if (settings->bad_value.text[0] != '\0') {
        give_up(rank, settings->bad_value.text);
    }
    if (settings->policy.mode == BJ_MODE_ALWAYS) {
        give_up(rank, bj_mpi.mismatch.text);
    }
    if (rank == 0) {
        bj_say("using the host's MPI, because %s", bj_mpi.mismatch.text);
    }
    bj_tally_start(settings->tally_folder, rank);
    return BJ_OTHER_MPI;
}

/* Spawned processes inherit the variables, but the servers and the tally belong to the ranks of the first world. */
static bool was_spawned(void)
{
    MPI_Comm parent = NULL;
    bj_mpi.Comm_get_parent(&parent);
    return parent != bj_mpi.comm_null;
}

static enum bj_outcome join_run(struct bj_settings *settings)
{
    struct world world = {0};
    bj_mpi.Comm_rank(bj_mpi.comm_world, &world.rank);
    bj_mpi.Comm_size(bj_mpi.comm_world, &world.ranks);
    agree_on_settings(world, settings);
    int *server_of = policy.mode == BJ_MODE_OFF ? NULL : connect_all(world, settings);
    bj_tally_start(settings->tally_folder, world.rank);
    stop_at_finalize();
    if (server_of == NULL) {
        return policy.mode == BJ_MODE_OFF ? BJ_TURNED_OFF : BJ_NO_SERVERS;
    }
    start_offloading(server_of, settings->cache_bytes);
    return BJ_OFFLOADED;
}

void bj_lifecycle_start(void)
{
    /* Some MPIs build their Fortran MPI_Init on the C one. */
    if (prospect != BJ_NOT_STARTED) {
        return;
    }
    bj_mpi_load();
    struct bj_settings settings;
    bj_settings_read(&settings, environ);
    if (!bj_mpi.usable) {
        prospect = stand_aside(&settings);
    } else {
        prospect = was_spawned() ? BJ_BEYOND_WORLD : join_run(&settings);
    }
}
