/* Finds symbols in libraries that the program has loaded, even with RTLD_LOCAL. Never loads one. */
#ifndef BJ_SYMBOLS_H
#define BJ_SYMBOLS_H

/* Returns a handle for dlsym on the first loaded object that has `name` or depends on one that does, or NULL. */
void *bj_symbol_scope(const char *name);

/* Looks where the dynamic linker would: among the global symbols, and then in `scope`, which may be NULL. */
void *bj_symbol_find(void *scope, const char *name);

/* The definition that follows this library's, or NULL. Also NULL if another libbluejay follows, which must stay idle.
 */
void *bj_symbol_next(const char *name);

/* The file of a definition that hides this library's, or NULL. */
const char *bj_symbol_hider(const char *name);

#endif
