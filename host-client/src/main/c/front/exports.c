/* All that libbluejay.so exports. Each function finds its target at its first call, and from then on is one jump. */
#include "base.h"
#include "bindings/table.h"
#include "bluejay.h"
#include "front/handover.h"

#define TARGET(symbol) ((__typeof__(symbol) *)BJ_KEPT(bj_handover_target(#symbol)))

/* A Fortran collective may come back as a C one, and counts once. */
static BJ_THREAD_LOCAL int collectives_under_way;

/* clang-format off */

/* Fortran's subroutines return nothing, and their callers ignore what these do. */
#define FORWARD(spelling, symbol, parameters, arguments) \
    int symbol parameters { return TARGET(symbol)(BJ_LIST arguments); }

#define FORWARD_AND_COUNT(spelling, symbol, collective, parameters, arguments) \
    int symbol parameters \
    { \
        __typeof__(symbol) *target = TARGET(symbol); \
        if (bj_handover_count_call == NULL) { \
            return target arguments; \
        } \
        if (collectives_under_way++ == 0) { \
            bj_handover_count_call(collective); \
        } \
        int status = target arguments; \
        collectives_under_way--; \
        return status; \
    }

#define IN_FORTRAN(parameters, arguments) (BJ_LIST parameters, bj_word ierror), (BJ_LIST arguments, ierror)
#define IN_BOTH_LANGUAGES(Name, name, NAME, parameters, arguments) \
    FORWARD(, MPI_##Name, parameters, arguments) \
    BJ_SPELLINGS(FORWARD, name, NAME, IN_FORTRAN(parameters, arguments))

#define COUNTED(Name, name, NAME, collective, parameters, arguments) \
    FORWARD_AND_COUNT(, MPI_##Name, collective, parameters, arguments) \
    FORWARD_AND_COUNT(, MPI_##Name##_c, collective, parameters, arguments) \
    BJ_SPELLINGS(FORWARD_AND_COUNT, name, NAME, collective, IN_FORTRAN(parameters, arguments))
#define COUNTED_WITH_MPIX(Name, name, NAME, collective, parameters, arguments) \
    COUNTED(Name, name, NAME, collective, parameters, arguments) \
    FORWARD_AND_COUNT(, MPIX_##Name, collective, parameters, arguments) \
    BJ_MPIX_SPELLINGS(FORWARD_AND_COUNT, name, NAME, collective, IN_FORTRAN(parameters, arguments))

#define PARAMETER(type, side, field) bj_word side##_##field,
#define PARAMETERS(KIND, FORM) BJ_PARAMETERS_##KIND(FORM, PARAMETER, , ) bj_word comm
#define ARGUMENTS(KIND, FORM) BJ_PARAMETERS_##KIND(FORM, BJ_ARGUMENT, , ) comm
#define COLLECTIVE(Name, name, NAME, KIND, FORM, IF_REQUEST) \
    COUNTED(Name, name, NAME, BLUEJAY_##KIND, (PARAMETERS(KIND, FORM) IF_REQUEST(, bj_word request)), \
            (ARGUMENTS(KIND, FORM) IF_REQUEST(, request)))
BJ_COLLECTIVES(COLLECTIVE)

#define PERSISTENT_COLLECTIVE(Name, name, NAME, KIND, FORM) \
    COUNTED_WITH_MPIX(Name, name, NAME, BLUEJAY_##KIND, (PARAMETERS(KIND, FORM), bj_word info, bj_word request), \
                      (ARGUMENTS(KIND, FORM), info, request))
BJ_PERSISTENT_COLLECTIVES(PERSISTENT_COLLECTIVE)

#define CONSTRUCTOR(Name, name, NAME, between) \
    IN_BOTH_LANGUAGES(Name, name, NAME, (bj_word parent BJ_WORDS_##between(bj_word), bj_word made), \
                      (parent BJ_WORDS_##between(), made))
BJ_CONSTRUCTORS(CONSTRUCTOR)

#define OTHER(Name, name, NAME, more) \
    IN_BOTH_LANGUAGES(Name, name, NAME, (bj_word first BJ_WORDS_##more(bj_word)), (first BJ_WORDS_##more()))
BJ_COMMUNICATOR_CALLS(OTHER)
BJ_REQUEST_CALLS(OTHER)

#define POINT_TO_POINT(Name, more) \
    FORWARD(, MPI_##Name, (bj_word first BJ_WORDS_##more(bj_word)), (first BJ_WORDS_##more()))
BJ_POINT_TO_POINT(POINT_TO_POINT)

#define FORTRAN_INIT(spelling, symbol, parameters, arguments) \
    void symbol(BJ_LIST parameters int *ierror) \
    { \
        int status = 0; \
        TARGET(symbol)(BJ_LIST arguments &status); \
        bj_handover_after_init(status); \
        if (ierror != NULL) { \
            *ierror = status; \
        } \
    }
BJ_SPELLINGS(FORTRAN_INIT, init, INIT, (), ())
BJ_SPELLINGS(FORTRAN_INIT, init_thread, INIT_THREAD, (int *required, int *provided,), (required, provided,))

/* clang-format on */

int MPI_Init(int *argc, char ***argv)
{
    return bj_handover_after_init(TARGET(MPI_Init)(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return bj_handover_after_init(TARGET(MPI_Init_thread)(argc, argv, required, provided));
}

#define IN_CORE(symbol) ((__typeof__(symbol) *)BJ_KEPT(bj_handover_core_symbol(#symbol)))

int bluejay_last_call_offloaded(void)
{
    int (*function)(void) = IN_CORE(bluejay_last_call_offloaded);
    return function != NULL ? function() : 0;
}

uint64_t bluejay_counter(enum bluejay_counter counter)
{
    uint64_t (*function)(enum bluejay_counter) = IN_CORE(bluejay_counter);
    return function != NULL ? function(counter) : 0;
}

uint64_t bluejay_collective_counter(enum bluejay_collective collective, enum bluejay_counter counter)
{
    __typeof__(bluejay_collective_counter) *function = IN_CORE(bluejay_collective_counter);
    return function != NULL ? function(collective, counter) : 0;
}

void *bluejay_alloc(size_t bytes)
{
    void *(*function)(size_t) = IN_CORE(bluejay_alloc);
    return function != NULL ? function(bytes) : NULL;
}

void bluejay_free(void *memory)
{
    void (*function)(void *) = IN_CORE(bluejay_free);
    if (function != NULL) {
        function(memory);
    }
}
