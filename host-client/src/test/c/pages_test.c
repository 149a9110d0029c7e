/* The kernel's reports of changed pages: what can be watched, and the races with threads and children. */
#include "base.h"
#include "check.h"
#include "memory/pages.h"
#include "memory/watch.h"

#include <fcntl.h>
#include <linux/mman.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGES 8
#define RACES 300

static size_t page;
static atomic_bool stopping;

static char *map_with(int flags, int fd)
{
    char *memory = mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, flags, fd, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

static char *map_private(void)
{
    return map_with(MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static bool subscribe(const void *memory, size_t pages)
{
    return bj_pages_subscribe((uintptr_t)memory, pages * page);
}

static struct bj_watch *watch_page(const char *memory)
{
    CHECK(subscribe(memory, 1));
    return bj_watch_add((uintptr_t)memory, page);
}

/* As the cache decides it. */
static bool is_trusted(const struct bj_watch *watch, const char *memory)
{
    return bj_pages_confirm((uintptr_t)memory, page) && !bj_watch_has_tripped(watch);
}

static void trips_only_for_the_watched_pages(void)
{
    char *memory = map_private();
    struct bj_watch *watch = watch_page(memory + page);
    munmap(memory, page);
    madvise(memory + 2 * page, page, MADV_DONTNEED);
    CHECK(is_trusted(watch, memory + page));
    syscall(SYS_munmap, memory + page, (PAGES - 1) * page);
    bj_pages_settle();
    CHECK(bj_watch_has_tripped(watch));
    bj_watch_remove(watch);
}

static void watches_the_heap_the_stack_and_static_arrays(void)
{
    static char static_array[1 << 20];
    char on_stack = 0;
    char *on_heap = malloc(page);
    CHECK(bj_pages_subscribe((uintptr_t)on_heap, page) && bj_pages_subscribe((uintptr_t)&on_stack, 1));
    CHECK(subscribe(static_array + sizeof static_array / 2, 1));
    free(on_heap);
}

static void refuses_what_another_process_could_take_away(void)
{
    int file = memfd_create("pages", MFD_CLOEXEC);
    CHECK(ftruncate(file, (off_t)(PAGES * page)) == 0);
    CHECK(!subscribe(map_with(MAP_SHARED | MAP_ANONYMOUS, -1), 1));
    CHECK(!subscribe(map_with(MAP_SHARED, file), 1) && !subscribe(map_with(MAP_PRIVATE, file), 1));
    char *mixed = map_private();
    CHECK(mmap(mixed + 2 * page, page, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED);
    munmap(mixed + 4 * page, page);
    CHECK(subscribe(mixed, 2) && !subscribe(mixed, 3) && !subscribe(mixed + 3 * page, 3));
    close(file);
}

static void refuses_what_another_library_watches(void)
{
    int other = (int)syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY);
    char *memory = map_private();
    struct uffdio_api api = {.api = UFFD_API};
    struct uffdio_register request = {.range = {(uintptr_t)memory, page}, .mode = UFFDIO_REGISTER_MODE_WP};
    CHECK(ioctl(other, UFFDIO_API, &api) == 0 && ioctl(other, UFFDIO_REGISTER, &request) == 0);
    CHECK(!subscribe(memory, 2) && subscribe(memory + page, 1));
    close(other);
    munmap(memory, PAGES * page);
}

static void lets_the_program_grow_a_mapping_that_holds_a_buffer(void)
{
    char *memory = map_private();
    CHECK(subscribe(memory + 2 * page, 2));
    char *grown = mremap(memory, PAGES * page, page * PAGES * 100, MREMAP_MAYMOVE);
    CHECK(grown != MAP_FAILED);
    munmap(grown, page * PAGES * 100);
}

static void notices_a_segment_in_any_page_of_a_range_that_spans_mappings(void)
{
    for (size_t replaced = 0; replaced < PAGES; replaced++) {
        char *memory = map_private();
        CHECK(mprotect(memory + 3 * page, 2 * page, PROT_READ) == 0);
        CHECK(subscribe(memory, PAGES) && bj_pages_confirm((uintptr_t)memory, PAGES * page));
        char *place = memory + replaced * page;
        struct bj_watch *watch = watch_page(place);
        int segment = shmget(IPC_PRIVATE, page, 0600);
        long attached = syscall(SYS_shmat, segment, place, SHM_REMAP);
        shmctl(segment, IPC_RMID, NULL);
        CHECK(attached == (long)place && !bj_pages_confirm((uintptr_t)memory, PAGES * page));

        CHECK(mmap(place, page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == place);
        CHECK(!is_trusted(watch, place) && subscribe(place, 1) && !is_trusted(watch, place));
        bj_watch_remove(watch);
        munmap(memory, PAGES * page);
    }
}

/* They are never touched, so none need be reserved. A size that the machine lacks cannot be mapped. */
static void watches_a_buffer_inside_a_huge_page_of_each_size(void)
{
    for (int shift = 16; shift <= 30; shift++) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_HUGETLB | shift << MAP_HUGE_SHIFT;
        char *memory = mmap(NULL, (size_t)1 << shift, PROT_READ | PROT_WRITE, flags, -1, 0);
        if (memory == MAP_FAILED) {
            continue;
        }
        struct bj_watch *watch = watch_page(memory + page);
        CHECK(is_trusted(watch, memory + page) && munmap(memory, (size_t)1 << shift) == 0);
        bj_pages_settle();
        CHECK(bj_watch_has_tripped(watch));
        bj_watch_remove(watch);
    }
}

static void *unmap_page(void *memory)
{
    munmap(memory, page);
    return NULL;
}

/* The address is free again before the kernel has reported it, and before the other thread's munmap has returned. */
static void distrusts_an_address_that_another_thread_has_just_freed(void)
{
    char *memory = map_private() + page;
    for (int race = 0; race < RACES; race++) {
        struct bj_watch *watch = watch_page(memory);
        pthread_t other;
        CHECK(pthread_create(&other, NULL, unmap_page, memory) == 0);
        while (mmap(memory, page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != memory) {
            sched_yield();
        }
        CHECK(!is_trusted(watch, memory));
        pthread_join(other, NULL);
        bj_watch_remove(watch);
    }
}

/* Above 32 MiB, malloc maps each block by itself. */
static void *free_in_a_loop(void *unused)
{
    while (!stopping) {
        char *block = malloc((size_t)33 << 20);
        subscribe(block, 1);
        free(block);
    }
    return unused;
}

static void goes_on_beside_threads_that_free_and_children_that_unmap(void)
{
    char *memory = map_private();
    struct bj_watch *watch = watch_page(memory);
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        CHECK(pthread_create(&threads[i], NULL, free_in_a_loop, NULL) == 0);
    }
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0) {
            _exit(munmap(memory, page));
        }
        int status = -1;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
        is_trusted(watch, memory);
    }
    stopping = true;
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
    }
    CHECK(is_trusted(watch, memory));
}

/* The process ends only once the reader has, and the unmapping would wait for ever for one that had merely gone. */
static _Noreturn void leaves_no_thread_and_no_subscription(void)
{
    char *memory = map_private();
    CHECK(subscribe(memory, 1));
    bj_pages_stop();
    munmap(memory, page);
    pthread_exit(NULL);
}

static bool kernel_can_watch(void)
{
    int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY);
    struct uffdio_api api = {.api = UFFD_API, .features = UFFD_FEATURE_PAGEFAULT_FLAG_WP | UFFD_FEATURE_EXACT_ADDRESS};
    bool can = ioctl(fd, UFFDIO_API, &api) == 0 && (api.features & UFFD_FEATURE_PAGEFAULT_FLAG_WP) != 0;
    close(fd);
    return can;
}

int main(void)
{
    page = bj_page_bytes();
    if (!kernel_can_watch()) {
        puts("pages_test is skipped, as this system has no userfaultfd that watches pages");
        return 0;
    }
    struct bj_error error = {"it has started"};
    check(bj_pages_start(&error), error.text, __FILE__, __LINE__, __func__);
    trips_only_for_the_watched_pages();
    watches_the_heap_the_stack_and_static_arrays();
    refuses_what_another_process_could_take_away();
    refuses_what_another_library_watches();
    lets_the_program_grow_a_mapping_that_holds_a_buffer();
    notices_a_segment_in_any_page_of_a_range_that_spans_mappings();
    watches_a_buffer_inside_a_huge_page_of_each_size();
    distrusts_an_address_that_another_thread_has_just_freed();
    goes_on_beside_threads_that_free_and_children_that_unmap();
    leaves_no_thread_and_no_subscription();
}
