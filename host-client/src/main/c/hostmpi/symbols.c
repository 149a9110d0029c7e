#include "hostmpi/symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>

struct search {
    int objects_to_skip;
    char path[PATH_MAX];
};

static int on_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    if (search->objects_to_skip-- > 0) {
        return 0;
    }
    snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
    return 1;
}

/* One walk for each object, because dlopen inside a walk takes the loader's two locks in the wrong order. */
void *bj_symbol_scope(const char *name)
{
    for (int index = 0;; index++) {
        struct search search = {.objects_to_skip = index};
        if (dl_iterate_phdr(on_object, &search) == 0) {
            return NULL;
        }
        bool is_program = search.path[0] == '\0';
        void *scope = dlopen(is_program ? NULL : search.path, RTLD_LAZY | RTLD_NOLOAD);
        if (scope != NULL && dlsym(scope, name) != NULL) {
            return scope;
        }
        if (scope != NULL) {
            dlclose(scope);
        }
    }
}

void *bj_symbol_find(void *scope, const char *name)
{
    void *symbol = dlsym(RTLD_DEFAULT, name);
    return symbol != NULL || scope == NULL ? symbol : dlsym(scope, name);
}
