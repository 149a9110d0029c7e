/* Memory that a host shares with its server, with no name in any file system. */
#ifndef BJ_LOCAL_SHARED_MEMORY_H
#define BJ_LOCAL_SHARED_MEMORY_H

#include "support.h"

/* Returns the descriptor of new zeroed memory whose size is sealed, or a negative errno. */
int bj_shared_memory_create(const char *name, size_t bytes, struct bj_error *error);

/* Returns NULL on failure. It refuses memory that the peer could shrink, since touching that would raise SIGBUS. */
void *bj_shared_memory_map(int fd, size_t bytes, int protection, struct bj_error *error);

#endif
