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

void *bj_symbol_next(const char *name)
{
    return dlsym(RTLD_NEXT, "bluejay_counter") == NULL ? dlsym(RTLD_NEXT, name) : NULL;
}

/* A program that takes a function's address may have a stub for it, which defines nothing. */
const char *bj_symbol_hider(const char *name)
{
    Dl_info own;
    Dl_info first;
    const ElfW(Sym) *entry = NULL;
    bool found = dladdr((void *)bj_symbol_hider, &own) != 0 &&
                 dladdr1(dlsym(RTLD_DEFAULT, name), &first, (void **)&entry, RTLD_DL_SYMENT) != 0;
    return found && first.dli_fbase != own.dli_fbase && entry != NULL && entry->st_shndx != SHN_UNDEF ? first.dli_fname
                                                                                                      : NULL;
}
