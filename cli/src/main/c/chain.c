#include "chain.h"

#include "world.h"

#include <mpi.h>

/* As in `ompi_info --param coll libnbc --level 9`. */
#define VARIABLE "coll_libnbc_ibcast_algorithm"
#define CHAIN 3

static MPI_T_cvar_handle variable;
static int first_choice;

static bool find_variable(void)
{
    int provided = 0;
    int index = 0;
    int count = 0;
    /* Open MPI takes this level for the whole process, so it is that of MPI_Init_thread. */
    return PMPI_T_init_thread(MPI_THREAD_SERIALIZED, &provided) == MPI_SUCCESS &&
           PMPI_T_cvar_get_index(VARIABLE, &index) == MPI_SUCCESS &&
           PMPI_T_cvar_handle_alloc(index, NULL, &variable, &count) == MPI_SUCCESS &&
           PMPI_T_cvar_read(variable, &first_choice) == MPI_SUCCESS;
}

bool bj_chain_is_available(void)
{
    static bool has_looked;
    static bool is_available;
    if (!has_looked) {
        has_looked = true;
        is_available = find_variable();
    }
    return is_available;
}

void bj_chain_choose(bool chain)
{
    int wanted = chain ? CHAIN : first_choice;
    int found = -1;
    if (PMPI_T_cvar_write(variable, &wanted) != MPI_SUCCESS || PMPI_T_cvar_read(variable, &found) != MPI_SUCCESS ||
        found != wanted) {
        bj_world_fail("Open MPI does not let " VARIABLE " be set to %d, so its chain cannot be measured", wanted);
    }
}
