#include "graphs/export/trace_events.h"

#include <inttypes.h>

#include "graphs/base/text.h"

/* Takes `value`. */
static void write_json(FILE *stream, json_t *value)
{
    g_autofree char *text =
        json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
    fputs(text, stream);
    json_decref(value);
}

static json_t *printable(const char *text)
{
    g_autofree char *safe = text_printable(text);
    return json_string(safe);
}

/* The format counts in microseconds. */
static void write_time(FILE *stream, const char *key, int64_t ns)
{
    ns = MAX(ns, 0);
    fprintf(stream, ",\"%s\":%" PRId64, key, ns / 1000);
    if (ns % 1000)
        fprintf(stream, ".%03d", (int)(ns % 1000));
}

static void open_event(struct trace *trace, char phase, int64_t track, const char *name,
                       int64_t when)
{
    fprintf(trace->stream, "%s\n{\"ph\":\"%c\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"name\":",
            trace->has_events ? "," : "", phase, trace->process, track);
    trace->has_events = true;
    write_json(trace->stream, printable(name));
    write_time(trace->stream, "ts", when);
}

static void close_event(struct trace *trace, json_t *details)
{
    fputs(",\"args\":", trace->stream);
    write_json(trace->stream, details);
    putc('}', trace->stream);
}

static void write_name(struct trace *trace, const char *kind, int64_t track, const char *name)
{
    open_event(trace, 'M', track, kind, 0);
    close_event(trace, json_pack("{so}", "name", printable(name)));
}

static void open_on_track(struct trace *trace, char phase, const char *name, int64_t when)
{
    g_autofree char *track_name = g_steal_pointer(&trace->track_name);
    if (track_name) {
        trace->track = ++trace->ids;
        write_name(trace, "thread_name", trace->track, track_name);
    }
    open_event(trace, phase, trace->track, name, when);
}

void trace_begin(struct trace *trace, FILE *stream)
{
    *trace = (struct trace){.stream = stream};
    fputs("{\"traceEvents\":[", stream);
}

void trace_end(struct trace *trace)
{
    g_free(trace->track_name);
    fputs("\n]}\n", trace->stream);
}

/* The job's own ids repeat from host to host, so they cannot serve. */
void trace_process(struct trace *trace, char *name)
{
    trace->process = ++trace->ids;
    write_name(trace, "process_name", trace->process, name);
    g_free(name);
}

void trace_track(struct trace *trace, char *name)
{
    g_free(trace->track_name);
    trace->track_name = name;
}

void trace_slice(struct trace *trace, const char *name, struct span span, json_t *details)
{
    open_on_track(trace, 'X', name, span.from);
    write_time(trace->stream, "dur", span.to - span.from);
    close_event(trace, details);
}

void trace_instant(struct trace *trace, const char *name, int64_t when, json_t *details)
{
    open_on_track(trace, 'i', name, when);
    fputs(",\"s\":\"t\"", trace->stream);
    close_event(trace, details);
}

void trace_counters(struct trace *trace, const char *name, int64_t when, json_t *numbers)
{
    open_event(trace, 'C', trace->process, name, when);
    close_event(trace, numbers);
}
