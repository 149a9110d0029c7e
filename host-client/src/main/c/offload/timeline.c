#include "offload/timeline.h"

#include "base.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct stretch {
    int64_t from;
    int64_t to;
};

/* When a call was exposed, and what the work clock read meanwhile. That clock stands still in exposed time. */
struct exposure {
    struct stretch time;
    int64_t work_clock;
};

/* Only the sum of a call's exposed time is known. It is put as late as the calls in flight with it leave room. */
static void place_exposures(const struct bj_timed_call *calls, int count, int64_t since_ns, struct exposure *exposures)
{
    int64_t edge = INT64_MAX;
    int64_t first_later_post = INT64_MAX;
    for (int i = count - 1; i >= 0; i--) {
        int64_t ended = calls[i].ended_ns;
        int64_t to = ended <= first_later_post ? ended : MIN(ended, edge);
        edge = to - calls[i].exposed_ns;
        exposures[i].time = (struct stretch){edge, to};
        first_later_post = MIN(first_later_post, calls[i].posted_ns);
    }
    int64_t now = since_ns;
    int64_t work_clock = 0;
    for (int i = 0; i < count; i++) {
        struct stretch *time = &exposures[i].time;
        time->from = MAX(time->from, now);
        time->to = MAX(time->to, now);
        work_clock += time->from - now;
        exposures[i].work_clock = work_clock;
        now = time->to;
    }
}

static int64_t work_clock_at_post(const struct exposure *exposures, int index, int64_t posted_ns)
{
    while (index > 0 && exposures[index - 1].time.to > posted_ns) {
        index--;
    }
    int64_t ahead = MAX(0, exposures[index].time.from - posted_ns);
    return MAX(0, exposures[index].work_clock - ahead);
}

/*
 * Takes up to `wanted` of the earliest work in the window that is not yet taken, which leaves the most to the calls
 * that end later. `taken` is sorted, and ends within the window. Returns how much it got.
 */
static int64_t take_work(struct stretch *taken, int *count, struct stretch window, int64_t wanted)
{
    int first = *count;
    while (first > 0 && taken[first - 1].to >= window.from) {
        first--;
    }
    struct stretch merged = {first < *count ? MIN(taken[first].from, window.from) : window.from, window.from};
    int64_t left = wanted;
    int next = first;
    for (; next < *count && taken[next].from - merged.to <= left; next++) {
        left -= MAX(0, taken[next].from - merged.to);
        merged.to = taken[next].to;
    }
    int64_t rest = MIN(left, window.to - merged.to);
    merged.to += rest;
    memmove(&taken[first + 1], &taken[next], (size_t)(*count - next) * sizeof *taken);
    taken[first] = merged;
    *count += first + 1 - next;
    return wanted - left + rest;
}

void bj_timeline_settle(struct bj_timed_call *calls, int count, int64_t since_ns)
{
    struct exposure *exposures = bj_allocate(count, sizeof *exposures);
    struct stretch *taken = bj_allocate(count, sizeof *taken);
    int taken_count = 0;
    place_exposures(calls, count, since_ns, exposures);
    for (int i = 0; i < count; i++) {
        struct stretch window = {work_clock_at_post(exposures, i, calls[i].posted_ns), exposures[i].work_clock};
        calls[i].work_ns = window.to - window.from;
        calls[i].hideable_ns = calls[i].work_ns > 0 ? take_work(taken, &taken_count, window, calls[i].exposed_ns) : 0;
    }
    free(taken);
    free(exposures);
}
