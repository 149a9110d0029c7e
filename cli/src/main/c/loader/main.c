/*
 * libexec/bluejay-bench. It links no MPI, so that it can measure any: it loads the first libmpi of BJ_BENCH_LIBMPI that
 * there is, and then the measuring program of that MPI's family from beside itself.
 */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* MPICH's bound, which is the larger. */
#define VERSION_BYTES 8192
#define OPEN_MPI_PREFIX "Open MPI v"

static _Noreturn void fail(const char *action, const char *remedy)
{
    const char *cause = dlerror();
    fprintf(stderr, "bluejay: cannot %s: %s; %s\n", action, cause != NULL ? cause : "not found", remedy);
    exit(EXIT_FAILURE);
}

static void *load_mpi(void)
{
    const char *given = getenv("BJ_BENCH_LIBMPI");
    char names[2 * PATH_MAX];
    snprintf(names, sizeof names, "%s", given != NULL ? given : "libmpi.so.40");
    char *rest = NULL;
    for (char *name = strtok_r(names, ":", &rest); name != NULL; name = strtok_r(NULL, ":", &rest)) {
        void *library = dlopen(name, RTLD_LAZY | RTLD_GLOBAL);
        if (library != NULL) {
            return library;
        }
    }
    fail("load the libmpi that goes with mpirun", "put its folder in LD_LIBRARY_PATH");
}

static void name_family(void *mpi, char *family, size_t capacity)
{
    int (*get_version)(char *, int *) = dlsym(mpi, "PMPI_Get_library_version");
    if (get_version == NULL) {
        fail("ask MPI for its version", "use one of MPI 3 or later");
    }
    static char version[VERSION_BYTES];
    int length = 0;
    get_version(version, &length);
    if (strncmp(version, OPEN_MPI_PREFIX, strlen(OPEN_MPI_PREFIX)) != 0) {
        snprintf(family, capacity, "mpich");
        return;
    }
    long major = strtol(version + strlen(OPEN_MPI_PREFIX), NULL, 10);
    snprintf(family, capacity, major == 4 || major == 5 ? "openmpi" : "openmpi%ld", major);
}

int main(int argc, char **argv)
{
    char family[32];
    name_family(load_mpi(), family, sizeof family);
    char file[64];
    snprintf(file, sizeof file, "$ORIGIN/bench-%s.so", family);
    void *program = dlopen(file, RTLD_NOW);
    int (*run)(int, char **) = program != NULL ? dlsym(program, "bj_bench_main") : NULL;
    if (run == NULL) {
        fail("load the benchmark for this MPI", "add it with bluejay-rebuild /path/to/mpicc");
    }
    return run(argc, argv);
}
