/* What makes an MPI library call collectives of its own. It may then wait for them past libbluejay. */
#include "calls.h"
#include "check.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Open MPI 4.1 and 5.0 crash in it when they use ROMIO, with no libbluejay too. */
#ifdef OPEN_MPI
#define HAS_NONBLOCKING_IO false
#else
#define HAS_NONBLOCKING_IO true
#endif

enum {
    COUNT = 1000
};

static uint64_t calls_offloaded(void)
{
    uint64_t calls = 0;
    for (int collective = 0; collective < COLLECTIVES; collective++) {
        calls += bluejay_collective_counter(collective, BLUEJAY_COUNTER_OFFLOADED);
    }
    return calls;
}

/* The ranks' elements alternate in the file, so that they must exchange them. */
static MPI_File open_interleaved(void)
{
    char path[PATH_MAX];
    make_shared_file(path);
    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    REQUIRE(MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    MPI_Datatype spread;
    MPI_Type_vector(COUNT, 1, world_size(), MPI_INT, &spread);
    MPI_Type_commit(&spread);
    MPI_File_set_view(file, world_rank() * (MPI_Offset)sizeof(int), MPI_INT, spread, "native", MPI_INFO_NULL);
    MPI_Type_free(&spread);
    return file;
}

static void collective_io_offloads_nothing(void)
{
    uint64_t before = calls_offloaded();
    MPI_File file = open_interleaved();
    for (int blocks = !HAS_NONBLOCKING_IO; blocks < 2; blocks++) {
        int written[COUNT];
        int read[COUNT] = {0};
        for (int i = 0; i < COUNT; i++) {
            written[i] = (2 * world_rank() + blocks) * COUNT + i;
        }
        if (blocks) {
            MPI_File_write_at_all(file, 0, written, COUNT, MPI_INT, MPI_STATUS_IGNORE);
        } else {
            MPI_Request request;
            MPI_File_iwrite_at_all(file, 0, written, COUNT, MPI_INT, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        MPI_File_sync(file);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_File_read_at_all(file, 0, read, COUNT, MPI_INT, MPI_STATUS_IGNORE);
        CHECK(memcmp(written, read, sizeof read) == 0, "the file does not hold what was written");
    }
    MPI_File_close(&file);
    CHECK(calls_offloaded() == before, "a call of MPI's own was offloaded");
}

static void making_communicators_offloads_nothing(void)
{
    uint64_t before = calls_offloaded();
    int rank = world_rank();
    int next = (rank + 1) % world_size();
    MPI_Comm made[5];
    MPI_Request request;
    MPI_Comm_idup(MPI_COMM_WORLD, &made[0], &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_split(made[0], rank % 2, 0, &made[1]);
    MPI_Comm_split_type(made[0], MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &made[2]);
    MPI_Dist_graph_create(made[0], 1, &rank, &(int){1}, &next, &(int){1}, MPI_INFO_NULL, false, &made[3]);
    MPI_Intercomm_create(made[1], 0, made[0], 1 - rank % 2, 0, &made[4]);
    for (int i = 0; i < LENGTH(made); i++) {
        MPI_Comm_free(&made[i]);
    }
    CHECK(calls_offloaded() == before, "a call of MPI's own was offloaded");
}

static void a_components_call_stays_on_the_host(void)
{
    uint64_t before = calls_offloaded();
    void *component = dlopen(getenv("TEST_COMPONENT"), RTLD_NOW);
    REQUIRE(component != NULL);
    int (*share)(int) = dlsym(component, "component_share");
    REQUIRE(share != NULL);
    CHECK(share(world_rank()) == world_size() - 1, "its broadcast is wrong");
    CHECK(calls_offloaded() == before, "its broadcast was offloaded");
}

const struct test_case INSIDE_MPI_CASES[] = {
    CASE(a_components_call_stays_on_the_host),
    CASE(collective_io_offloads_nothing),
    CASE(making_communicators_offloads_nothing),
    {0},
};
