/* What the families' files share. */
#ifndef BJ_STANDARD_H
#define BJ_STANDARD_H

/* Finds a symbol of the program's MPI. If there is none, bj_standard_load says so. */
void *bj_standard_need(const char *name);

/* Fills in the functions that all MPIs have. Returns NULL, or a symbol that this or an earlier search has missed. */
const char *bj_standard_load(void);

/* The callbacks of a generalized request. */
int bj_standard_free_state(void *state);
int bj_standard_refuse_to_cancel(void *state, int complete);

#endif
