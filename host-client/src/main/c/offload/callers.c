#include "offload/callers.h"

#include "hostmpi/hostmpi.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

#define COMPONENT_PREFIX "mca_"

/* A prime, so that call sites spread over it. */
#define KNOWN_SITES 251

static const void *_Atomic program_sites[KNOWN_SITES];

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            return true;
        }
    }
    return false;
}

/* Ends the walk at the caller's object, with 1 if that is MPI's and otherwise -1. */
static int on_object(struct dl_phdr_info *object, size_t size, void *caller)
{
    (void)size;
    if (!holds(object, (uintptr_t)caller)) {
        return 0;
    }
    bool is_component = strncmp(basename(object->dlpi_name), COMPONENT_PREFIX, strlen(COMPONENT_PREFIX)) == 0;
    bool is_library = object->dlpi_name[0] != '\0' && holds(object, (uintptr_t)bj_mpi.Finalize);
    return is_component || is_library ? 1 : -1;
}

bool bj_caller_is_mpi(const void *caller)
{
    const void *_Atomic *known = &program_sites[(uintptr_t)caller % KNOWN_SITES];
    if (*known == caller) {
        return false;
    }
    if (dl_iterate_phdr(on_object, (void *)caller) == 1) {
        return true;
    }
    *known = caller;
    return false;
}
