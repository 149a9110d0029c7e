#include "voice.h"

#include "check.h"

#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static int fd;
static int rank;

void voice_open(const char *pipe)
{
    rank = world_rank();
    fd = open(pipe, O_WRONLY | O_CLOEXEC);
    if (fd < 0) {
        fd = STDOUT_FILENO;
    }
}

/* One write for each line keeps the ranks' lines apart. */
void voice_say(const char *format, ...)
{
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    REQUIRE(dprintf(fd, "soak %d %s\n", rank, text) > 0);
}

static long status_bytes(const char *field)
{
    FILE *status = fopen("/proc/self/status", "re");
    REQUIRE(status != NULL);
    long kib = 0;
    for (char line[256]; fgets(line, sizeof line, status) != NULL;) {
        if (strncmp(line, field, strlen(field)) == 0) {
            kib = strtol(line + strlen(field), NULL, 10);
        }
    }
    fclose(status);
    return kib * KIB;
}

static int count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    REQUIRE(folder != NULL);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        count += entry->d_name[0] != '.';
    }
    closedir(folder);
    return count;
}

/* The kernel counts only what a verbs device has pinned. The library's own count shows a leak on any transport. */
void voice_say_footprint(void)
{
    malloc_trim(0); /* or the resident size would follow the largest round so far */
    long pinned = status_bytes("VmPin:");
    long registered = (long)bluejay_counter(BLUEJAY_COUNTER_REGISTERED_BYTES);
    voice_say("holds %ld %ld %d", status_bytes("VmRSS:"), MAX(pinned, registered), count_descriptors());
}
