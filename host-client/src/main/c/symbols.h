/* Finds symbols in libraries that the program has loaded, even with RTLD_LOCAL. Never loads one. */
#ifndef BJ_SYMBOLS_H
#define BJ_SYMBOLS_H

/* Looks among the global symbols, and then in each loaded object. Returns NULL if there is none. */
void *bj_symbol_find(const char *name);

/* The first definition that a loaded object has or depends on, other than `unwanted`; or NULL. */
void *bj_symbol_find_other(const char *name, const void *unwanted);

#endif
