/* Streams the JSON trace event format, which Perfetto opens. Times are in nanoseconds. */
#ifndef ODDRANK_GRAPHS_EXPORT_TRACE_EVENTS_H
#define ODDRANK_GRAPHS_EXPORT_TRACE_EVENTS_H

#include <jansson.h>
#include <stdio.h>

#include "graphs/model/timeline.h"

struct trace {
    FILE *stream;
    int64_t ids;     /* of processes and tracks, so far */
    int64_t process; /* the latest, to which all that follows belongs */
    int64_t track;
    char *track_name; /* until its first event */
    bool has_events;
};

void trace_begin(struct trace *trace, FILE *stream);
void trace_end(struct trace *trace);

/* These take `name`. A track without events is left out. */
void trace_process(struct trace *trace, char *name);
void trace_track(struct trace *trace, char *name);

/* The rest take their JSON object. Slices on one track must not overlap. */
void trace_slice(struct trace *trace, const char *name, struct span span, json_t *details);
void trace_instant(struct trace *trace, const char *name, int64_t when, json_t *details);

/* Each of the object's numbers is a counter of the process, and holds from then on. */
void trace_counters(struct trace *trace, const char *name, int64_t when, json_t *numbers);

#endif
