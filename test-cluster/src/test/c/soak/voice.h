/* What a rank tells the soak. RankReport.java gives the format. */
#ifndef VOICE_H
#define VOICE_H

/* On another machine there is no such pipe, and the rank speaks through mpirun. */
void voice_open(const char *pipe);

void voice_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says how much memory is resident and pinned, and how many descriptors are open. */
void voice_say_footprint(void);

#endif
