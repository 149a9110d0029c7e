#include "symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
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
void *bj_symbol_find_other(const char *name, const void *unwanted)
{
    for (int index = 0;; index++) {
        struct search search = {.objects_to_skip = index};
        if (dl_iterate_phdr(on_object, &search) == 0) {
            return NULL;
        }
        void *object = dlopen(search.path[0] == '\0' ? NULL : search.path, RTLD_LAZY | RTLD_NOLOAD);
        void *symbol = object != NULL ? dlsym(object, name) : NULL;
        if (symbol != NULL && symbol != unwanted) {
            return symbol; /* and the object stays open, so that it stays loaded */
        }
        if (object != NULL) {
            dlclose(object);
        }
    }
}

void *bj_symbol_find(const char *name)
{
    void *symbol = dlsym(RTLD_DEFAULT, name);
    return symbol != NULL ? symbol : bj_symbol_find_other(name, NULL);
}
