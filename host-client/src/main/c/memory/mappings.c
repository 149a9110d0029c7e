#include "memory/mappings.h"

#include "base.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define NO_FILE "00:00 0"

/* How MAP_HUGETLB memory is listed. No other process can open that file. */
#define HUGE_PAGES_PATH "/anon_hugepage (deleted)\n"

struct mapping {
    struct bj_range range;
    bool shared;
    char file[48]; /* its device and inode */
    const char *path;
};

/* A line of /proc/self/maps is "start-end permissions offset device inode path". */
static bool parse_mapping(const char *line, struct mapping *mapping)
{
    char *rest = NULL;
    mapping->range.start = strtoul(line, &rest, 16);
    mapping->range.end = strtoul(rest + 1, &rest, 16);
    char permissions[5];
    char device[20];
    char inode[24];
    int path_offset = 0;
    if (sscanf(rest, "%4s %*s %19s %23s %n", permissions, device, inode, &path_offset) != 3) {
        return false;
    }
    mapping->shared = strchr(permissions, 'p') == NULL;
    snprintf(mapping->file, sizeof mapping->file, "%s %s", device, inode);
    mapping->path = rest + path_offset;
    return true;
}

/* The program's own file holds the first page of its static arrays, and cannot be written to while it runs. */
static bool is_private(const struct mapping *mapping, const struct mapping *program)
{
    return !mapping->shared && (strcmp(mapping->file, NO_FILE) == 0 || strcmp(mapping->file, program->file) == 0 ||
                                strcmp(mapping->path, HUGE_PAGES_PATH) == 0);
}

/* The heap and the newest mappings are listed before the libraries, so this seldom reads far. */
bool bj_mappings_widen_if_private(struct bj_range *range)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (maps == NULL) {
        return false;
    }
    uintptr_t program_headers = getauxval(AT_PHDR);
    struct mapping program = {.file = NO_FILE};
    struct mapping mapping;
    struct bj_range whole = {range->start, range->start};
    char *line = NULL;
    size_t capacity = 0;
    while (whole.end < range->end && getline(&line, &capacity, maps) > 0 && parse_mapping(line, &mapping)) {
        if (mapping.range.start <= program_headers && program_headers < mapping.range.end) {
            program = mapping;
        }
        if (mapping.range.end <= whole.end) {
            continue;
        }
        if (mapping.range.start > whole.end || !is_private(&mapping, &program)) {
            break;
        }
        whole.start = mapping.range.start < whole.start ? mapping.range.start : whole.start;
        whole.end = mapping.range.end;
    }
    free(line);
    fclose(maps);
    bool covered = whole.end >= range->end;
    *range = whole;
    return covered;
}

/* A device may be able to register a GPU's memory, which a copy on the host would crash on. */
static bool is_host_memory(uintptr_t address)
{
    char byte = 0;
    struct iovec near = {.iov_base = &byte, .iov_len = 1};
    struct iovec far = {.iov_base = (void *)address, .iov_len = 1};
    return process_vm_readv(getpid(), &near, 1, &far, 1, 0) == 1 || errno != EFAULT;
}

/* Kernels before 5.14 refuse these two kinds of advice even for an empty range, and can tell less. */
static bool pages_allow(uintptr_t first, size_t bytes, enum bj_access access)
{
    int advice = access == BJ_ACCESS_REMOTE_WRITE ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;
    return madvise((void *)first, bytes, advice) == 0 || errno != EINVAL ||
           (madvise((void *)first, 0, advice) != 0 && is_host_memory(first));
}

bool bj_mappings_allow(uintptr_t address, size_t bytes, enum bj_access access, struct bj_error *error)
{
    uintptr_t page_mask = bj_page_bytes() - 1;
    uintptr_t first = address & ~page_mask;
    uintptr_t last = (address + bytes - 1) & ~page_mask;
    const char *needed = NULL;
    if (msync((void *)first, last - first + 1, MS_ASYNC) != 0 && errno == ENOMEM) {
        needed = "mapped";
    } else if (!pages_allow(first, last - first + 1, access)) {
        needed = access == BJ_ACCESS_REMOTE_WRITE ? "writable" : "readable";
    } else {
        return true;
    }
    snprintf(error->text, sizeof error->text, "the %zu bytes at %p are not all %s; check the buffer and its counts",
             bytes, (void *)address, needed);
    return false;
}
