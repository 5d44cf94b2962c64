/* What is sampled: the meaning of ODDRANK_SAMPLE. The offline tools check a setting with it too. */
#ifndef ODDRANK_SAMPLE_EVENT_H
#define ODDRANK_SAMPLE_EVENT_H

#include <linux/perf_event.h>
#include <stdbool.h>

struct sample_event {
    bool is_off;
    bool is_clock;   /* then the period is in nanoseconds of a thread's CPU time */
    bool is_default; /* then the rate may fall */
    struct perf_event_attr attributes;
    char problem[256]; /* why the text was refused */
};

/* `text` is NULL or empty for the default, "off", a rate in Hz, or EVENT@PERIOD. If it is refused,
 * the result is false and `event` is the default. */
bool sample_event_parse(struct sample_event *event, const char *text);

#endif
