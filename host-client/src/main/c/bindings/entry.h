/* What the entry points of a family's library are made with. */
#ifndef BJ_ENTRY_H
#define BJ_ENTRY_H

#include "base.h"
#include "bindings/table.h"
#include "hostmpi/hostmpi.h"

_Static_assert(sizeof(MPI_Fint) == sizeof(int), "Fortran's integers are read as int");

extern bj_next_finder *bj_find_next;

/* Set while a Fortran collective, or a start, goes on to the host. If a wrapper calls us with it again, it has been
 * decided. */
extern BJ_THREAD_LOCAL bool bj_passing_on;

/* clang-format off */

/* What follows the entry point bj_entry_MPI_Name, which must be declared and have its type. */
#define BJ_NEXT(Name) BJ_NEXT_OF(MPI_##Name)
#define BJ_NEXT_OF(symbol) ((__typeof__(bj_entry_##symbol) *)BJ_KEPT(bj_find_next(#symbol)))

/* What follows us for a function that takes only integers, handles and pointers, and need not be declared. */
#define BJ_NEXT_UNTYPED(Name) ((int (*)())BJ_KEPT(bj_find_next("MPI_" #Name)))

/* Declares that entry point with the type that mpi.h gives it. */
#define BJ_AS_IN_MPI(Name) __typeof__(PMPI_##Name) bj_entry_MPI_##Name

/*
 * Makes the entry points of a Fortran subroutine from a function `name`, which takes the spelling's number first.
 *
 * One function serves mpif.h, `use mpi` and `use mpi_f08`: a handle of the last is a record of one integer, so it is
 * passed alike, and only its `ierror` may be absent. Where mpi_f08 passes buffers as descriptors, as MPICH's does, its
 * subroutines have other names, and call the C entry points.
 */
#define BJ_FORTRAN(name, NAME, parameters, arguments) \
    BJ_SPELLINGS(BJ_FORTRAN_SPELLING, name, NAME, fortran_##name, parameters, arguments)
#define BJ_MPIX_FORTRAN(name, NAME, parameters, arguments) \
    BJ_MPIX_SPELLINGS(BJ_FORTRAN_SPELLING, name, NAME, fortran_##name, parameters, arguments)
#define BJ_FORTRAN_SPELLING(spelling, symbol, function, parameters, arguments) \
    void bj_entry_##symbol parameters { function(spelling, BJ_LIST arguments); }

/* What follows that spelling of a subroutine. All its arguments are pointers. */
#define BJ_SPELLING_TEXT(spelling, symbol, ...) #symbol,
#define BJ_NEXT_FORTRAN(name, NAME, spelling) \
    ({ \
        static const char *const symbols[] = { \
            BJ_SPELLINGS(BJ_SPELLING_TEXT, name, NAME, ) BJ_MPIX_SPELLINGS(BJ_SPELLING_TEXT, name, NAME, )}; \
        static void *_Atomic kept[BJ_SPELLING_COUNT]; \
        void *known = kept[spelling]; \
        if (known == NULL) { \
            kept[spelling] = known = bj_find_next(symbols[spelling]); \
        } \
        (void (*)()) known; \
    })

/* clang-format on */

static inline void bj_fortran_report(int status, MPI_Fint *ierror)
{
    if (ierror != NULL) {
        *ierror = status;
    }
}

#endif
