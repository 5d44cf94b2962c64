#include "graphs/export/perfetto.h"

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/threads/threads.h"
#include "graphs/base/text.h"
#include "graphs/export/trace_events.h"
#include "graphs/model/steps.h"
#include "graphs/render/json.h"

/* The words for a path, which many ranks and windows share. */
struct label {
    char *name;
    json_t *stack;
};

struct writer {
    struct trace trace;
    const report *found;
    const profile *job;
    const timeline *course; /* NULL if no record has a window */
    struct label *labels;   /* by path */
    const int64_t *starts;  /* of each rank, on the axis */
};

static json_t *stack_text(const profile *job, profile_path_id path)
{
    g_autoptr(GPtrArray) frames = words_frames(job, path);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < frames->len; i++) {
        g_autofree char *function = words_function(frames->pdata[i]);
        g_autofree char *location = words_location(frames->pdata[i]);
        g_string_append_printf(text, "%s%s", i ? " > " : "", function);
        if (*location)
            g_string_append_printf(text, " (%s)", location);
    }
    g_autofree char *printable = text_printable(text->str);
    return json_string(printable);
}

static const struct label *label_of(const struct writer *out, profile_path_id path)
{
    struct label *label = &out->labels[path];
    if (!label->name) {
        const struct profile_frame *frame = profile_path_at(out->job, path)->frame;
        *label = (struct label){frame ? words_function(frame) : g_strdup("[other paths]"),
                                stack_text(out->job, path)};
    }
    return label;
}

/* A moment of a rank, on the job's axis. Sums of two do not overflow, whatever a record holds. */
static int64_t on_axis(const struct writer *out, size_t rank, record_ticks moment)
{
    return out->starts[rank] + (int64_t)MIN(moment, INT64_MAX / 4);
}

/* ---- The timeline ---- */

static struct span window_span(const struct writer *out, size_t rank,
                               const struct record_window *window)
{
    return (struct span){on_axis(out, rank, window->start), on_axis(out, rank, window->end)};
}

static void write_window_counters(struct trace *trace, const struct record_window *window,
                                  int64_t when, double length)
{
    double percent = 100 / length, per_second = 1e9 / length;
    trace_counters(trace, "% of time", when,
                   json_pack("{sf sf sf sf}", "in MPI", (double)window->mpi_ns * percent,
                             "computing", (double)window->computing_ns * percent, "blocked",
                             (double)window->blocked_ns * percent, "without a core",
                             (double)window->coreless_ns * percent));
    trace_counters(trace, "Per second:", when,
                   json_pack("{sf sf sf sf}", "calls", (double)window->calls * per_second,
                             "collectives", (double)window->collectives * per_second, "bytes read",
                             (double)window->read_bytes * per_second, "bytes written",
                             (double)window->written_bytes * per_second));
}

static void write_counters(struct writer *out, size_t rank)
{
    PROFILE_SKIM(profile_rank_at(out->job, rank));
    size_t count;
    const struct record_window *windows = timeline_windows(out->job, rank, &count);
    for (size_t w = 0; w < count; w++) {
        struct span span = window_span(out, rank, &windows[w]);
        write_window_counters(&out->trace, &windows[w], span.from, span_length(span));
        trace_counters(
            &out->trace, "Resident", span.to,
            json_pack("{sI}", "bytes", (json_int_t)value_bounded(windows[w].resident_bytes)));
        /* Or its last rates would seem to go on until the last rank ends. */
        if (w + 1 == count)
            write_window_counters(&out->trace, &(struct record_window){0}, span.to, 1);
    }
}

static void collect(void *shares, struct timeline_share share)
{
    g_array_append_val(shares, share);
}

static int heaviest_first(const void *a, const void *b)
{
    const struct timeline_share *left = a, *right = b;
    return (left->amount < right->amount) - (left->amount > right->amount);
}

/* A slice is as long as its path's time, so that a viewer's sums are right. The time of several
 * threads, and bytes, are scaled to fill the window. */
static void write_shares(struct writer *out, const GArray *shares, enum timeline_list list,
                         struct span window)
{
    double total = 0, passed = 0;
    for (guint i = 0; i < shares->len; i++)
        total += g_array_index(shares, struct timeline_share, i).amount;
    double whole = list == TIMELINE_GROWING ? total : MAX(total, span_length(window));
    /* In whole microseconds, lest a reader's rounding make neighbours overlap. */
    int64_t first = window.from / 1000, room = window.to / 1000 - first, at = 0;
    for (guint i = 0; i < shares->len; i++) {
        const struct timeline_share *share = &g_array_index(shares, struct timeline_share, i);
        if (share->amount <= 0)
            break;
        passed += share->amount;
        int64_t end = MIN(room, (int64_t)(passed / whole * (double)room + 0.5));
        if (end == at)
            continue;
        const struct label *label = label_of(out, share->path);
        trace_slice(&out->trace, label->name,
                    (struct span){(first + at) * 1000, (first + end) * 1000},
                    json_pack("{so so* sO}", list == TIMELINE_GROWING ? "bytes" : "ns",
                              render_json_rounded(share->amount), "calls",
                              list == TIMELINE_WAITING ? render_json_rounded(share->calls) : NULL,
                              "stack", label->stack));
        at = end;
    }
}

static void write_heavy_paths(struct writer *out, size_t rank, enum timeline_list list)
{
    static const char *const names[] = {[TIMELINE_SAMPLED] = "Shares of time outside MPI",
                                        [TIMELINE_WAITING] = "Shares of time in MPI",
                                        [TIMELINE_GROWING] = "Shares of memory growth"};
    trace_track(&out->trace, g_strdup(names[list]));
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(struct timeline_share));
    PROFILE_SKIM(profile_rank_at(out->job, rank));
    size_t count;
    const struct record_window *windows = timeline_windows(out->job, rank, &count);
    for (size_t w = 0; w < count; w++) {
        struct span span = window_span(out, rank, &windows[w]);
        g_array_set_size(shares, 0);
        timeline_visit(out->course, rank, span, list, collect, shares);
        g_array_sort(shares, heaviest_first);
        write_shares(out, shares, list, span);
    }
}

/* ---- Last calls ---- */

static record_ticks last_sign_of_life(const struct rank_state *state)
{
    return state->seen_unix_ns - state->record->header.start_unix_ns;
}

static void write_calls(struct writer *out, size_t rank, const struct rank_state *state,
                        const struct rank_view *view, const struct profile_thread *thread)
{
    const struct record_call *wait = rank_state_wait_of(state, thread);
    int64_t earliest = 0;
    for (size_t i = 0; i < thread->recent_count; i++) {
        const struct record_call *call = &thread->recent[i];
        bool is_open = !call->end || call == wait;
        record_ticks end = is_open ? last_sign_of_life(state) : call->end;
        if (i + 1 < thread->recent_count)
            end = MIN(end, call[1].start);
        int64_t start = MAX(earliest, on_axis(out, rank, call->start));
        earliest = MAX(start, on_axis(out, rank, end));
        g_autofree char *arguments =
            rank_view_arguments(out->job, view, call->path, &call->arguments);
        g_autofree char *printable = text_printable(arguments);
        const struct label *label = label_of(out, call->path);
        trace_slice(&out->trace, call->path ? label->name : words_callee(out->job, call->path),
                    (struct span){start, earliest},
                    json_pack("{ss* sO so* so*}", "arguments", *printable ? printable : NULL,
                              "stack", label->stack, "in_progress", is_open ? json_true() : NULL,
                              "failed_poll", call->failed_poll ? json_true() : NULL));
    }
}

static void write_threads(struct writer *out, size_t rank, const struct rank_state *state)
{
    struct rank_view *view = rank_view_new(out->found, state->record);
    for (size_t t = 0; t < state->record->thread_count; t++) {
        const struct profile_thread *thread = &state->record->threads[t];
        trace_track(&out->trace, g_strdup_printf("Last calls of thread %d", thread->tid));
        write_calls(out, rank, state, view, thread);
    }
    rank_view_free(view);
}

static void write_ending(struct writer *out, size_t rank, const struct rank_state *state)
{
    const struct profile_ending *ending = &state->record->header.ending;
    if (!ending->kind || state->fate == FATE_FINISHED)
        return;
    g_autofree char *how = activity_describe_ending(out->job, state);
    trace_track(&out->trace, g_strdup("Ending"));
    trace_instant(&out->trace, how,
                  on_axis(out, rank, ending->when ? ending->when : last_sign_of_life(state)),
                  json_pack("{sO}", "stack", label_of(out, ending->path)->stack));
}

static void write_rank(struct writer *out, size_t rank)
{
    const struct profile_rank *record = profile_rank_at(out->job, rank);
    trace_process(&out->trace, g_strdup_printf("Rank %d (%s, pid %d)", record->header.rank,
                                               record->header.host, record->header.pid));
    write_counters(out, rank);
    for (enum timeline_list list = TIMELINE_SAMPLED; list <= TIMELINE_GROWING; list++)
        write_heavy_paths(out, rank, list);
    struct rank_state state;
    rank_state_read(&state, out->job, record, out->found->now_unix_ns);
    write_threads(out, rank, &state);
    write_ending(out, rank, &state);
}

/* ---- The job as a whole ---- */

static void write_steps(struct writer *out)
{
    const timeline *course = out->course;
    struct steps steps = steps_find(course);
    for (size_t w = 0; steps.path && w < course->count; w++) {
        struct span span = course->windows[w];
        trace_counters(
            &out->trace, "Per second:", span.from,
            json_pack("{sf}", "steps", steps_in(course, steps, span) * 1e9 / span_length(span)));
    }
}

static void write_findings(struct writer *out)
{
    const GPtrArray *findings = out->found->verdict->findings;
    trace_track(&out->trace, g_strdup("Findings"));
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *found = findings->pdata[i];
        if (!found->since_ns)
            continue;
        g_autofree char *summary = text_printable(found->summary);
        trace_instant(&out->trace, found->rule, found->since_ns,
                      json_pack("{ss so*}", "summary", summary, "ranks",
                                render_json_any_ranks(found->ranks)));
    }
}

void export_perfetto(const report *found, FILE *stream)
{
    const profile *job = found->job;
    g_autoptr(timeline) course = timeline_new(job);
    g_autofree struct label *labels = g_new0(struct label, profile_path_count(job));
    g_autofree int64_t *starts = timeline_starts(job);
    struct writer out = {
        .found = found, .job = job, .course = course, .labels = labels, .starts = starts};

    trace_begin(&out.trace, stream);
    trace_process(&out.trace, g_strdup("Job"));
    if (course)
        write_steps(&out);
    write_findings(&out);
    for (size_t i = 0; i < profile_rank_count(job) && !ferror(stream); i++)
        if (rankset_contains(found->shown, profile_rank_at(job, i)->header.rank))
            write_rank(&out, i);
    trace_end(&out.trace);

    for (size_t path = 0; path < profile_path_count(job); path++) {
        g_free(labels[path].name);
        json_decref(labels[path].stack);
    }
}
