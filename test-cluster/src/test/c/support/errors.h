/* For cases in which calls fail. */
#ifndef ERRORS_H
#define ERRORS_H

#include <mpi.h>

struct error_text {
    char text[MPI_MAX_ERROR_STRING];
};

/* Returns a duplicate of the world. Until errors_stop, errors on either are returned instead of being fatal. */
MPI_Comm errors_start(void);
void errors_stop(MPI_Comm *comm);

struct error_text error_text(int code);
int error_class(int code);

/* Checks that the code is an error whose text holds these words. */
void check_error_says(int code, const char *words);

#endif
