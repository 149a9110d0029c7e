/*
 * Linked into the sanitized cases. Open MPI leaks, and calls the library from its progress loop, so a leak is judged
 * by its allocator's direct caller alone.
 */

const char *__asan_default_options(void)
{
    return "malloc_context_size=2:print_suppressions=0";
}

const char *__lsan_default_suppressions(void)
{
    return "leak:libmpi.so\n"
           "leak:libopen-\n"
           "leak:libmca_\n"
           "leak:/mca_\n"
           "leak:pmix\n"
           "leak:hwloc\n"
           "leak:libevent\n"
           "leak:libc.so\n"
           "leak:ld-linux\n";
}

/* Open MPI's components stay loaded, so that their leaks can be told by name. */
int dlclose(void *library)
{
    (void)library;
    return 0;
}
