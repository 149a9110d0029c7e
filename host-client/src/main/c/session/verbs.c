#include "session/verbs.h"

#include <dlfcn.h>
#include <stdio.h>

/*
 * The Makefile lists in verbs.inc the functions that the transport calls, and each gets a stand-in here. They take and
 * return only integers and pointers, which x86-64 and Arm pass a word each, so one signature can forward them all.
 */
typedef uintptr_t word;
typedef word any_function(word, word, word, word, word, word, word, word);

#define VERB(name)                                                                                                     \
    static any_function *real_##name;                                                                                  \
    word name(word a, word b, word c, word d, word e, word f, word g, word h)                                          \
    {                                                                                                                  \
        return real_##name(a, b, c, d, e, f, g, h);                                                                    \
    }
#include "verbs.inc"
#undef VERB

static const struct verb {
    const char *name;
    any_function **real;
} verbs[] = {
#define VERB(name) {#name, &real_##name},
#include "verbs.inc"
#undef VERB
};

static bool fail(struct bj_error *error)
{
    snprintf(error->text, sizeof error->text, "cannot load rdma-core: %s; install librdmacm and libibverbs", dlerror());
    return false;
}

bool bj_verbs_load(struct bj_error *error)
{
    void *library = dlopen("librdmacm.so.1", RTLD_NOW); /* which brings libibverbs */
    if (library == NULL) {
        return fail(error);
    }
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++) {
        *verbs[i].real = dlsym(library, verbs[i].name);
        if (*verbs[i].real == NULL) {
            return fail(error);
        }
    }
    return true;
}
