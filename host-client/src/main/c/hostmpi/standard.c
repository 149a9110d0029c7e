#include "hostmpi/standard.h"

#include "hostmpi/hostmpi.h"
#include "symbols.h"

#include <stdlib.h>

struct bj_mpi bj_mpi;

static const char *missing;

void *bj_standard_need(const char *name)
{
    void *symbol = bj_symbol_find(name);
    if (symbol == NULL) {
        missing = name;
    }
    return symbol;
}

const char *bj_standard_load(void)
{
#define BJ_FIND(name) bj_mpi.name = bj_standard_need("PMPI_" #name);
    BJ_MPI_FUNCTIONS(BJ_FIND)
#undef BJ_FIND
    bj_mpi.Type_get_envelope_c = bj_symbol_find("PMPI_Type_get_envelope_c");
    bj_mpi.Type_get_contents_c = bj_symbol_find("PMPI_Type_get_contents_c");
    return missing;
}

int bj_standard_free_state(void *state)
{
    free(state);
    return MPI_SUCCESS;
}

int bj_standard_refuse_to_cancel(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_ERR_REQUEST;
}
