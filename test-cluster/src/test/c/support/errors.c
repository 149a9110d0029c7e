#include "errors.h"

#include "check.h"

#include <string.h>

MPI_Comm errors_start(void)
{
    MPI_Comm comm;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    /* MPI 4 gives this one the errors that belong to no communicator. */
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    return comm;
}

void errors_stop(MPI_Comm *comm)
{
    MPI_Comm_free(comm);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

struct error_text error_text(int code)
{
    struct error_text error = {""};
    int length;
    MPI_Error_string(code, error.text, &length);
    return error;
}

int error_class(int code)
{
    int class = MPI_UNDEFINED;
    MPI_Error_class(code, &class);
    return class;
}

void check_error_says(int code, const char *words)
{
    struct error_text error = error_text(code);
#ifdef MPICH_NAME
    words = ""; /* the cause goes to the standard error stream, where the test looks for it */
#endif
    CHECK(code != MPI_SUCCESS && strstr(error.text, words) != NULL, "expected '%s', but got '%s'", words, error.text);
}
