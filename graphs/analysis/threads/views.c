#include <stdlib.h>

#include "graphs/analysis/diagnosis/places.h"
#include "graphs/analysis/threads/threads.h"
#include "graphs/render/sections.h"
#include "plugin/record/format_reductions.h"

/* For a suspect, and for a rank that was asked for. */
enum { THREADS_SHOWN = 4, CALLS_SHOWN = 6, CALLERS_SHOWN = 1 };
enum { ASKED_THREADS_SHOWN = 16, ASKED_FRAMES_SHOWN = 16, ASKED_REQUESTS_SHOWN = 16 };
enum { ASKED_REDUCTIONS_SHOWN = 8 };
enum { MOST_RANKS_ON_A_PAGE = 16 };

static const struct thread_view *thread_at(const struct rank_view *view, size_t index)
{
    return &g_array_index(view->threads, struct thread_view, index);
}

static const char *name_threads(page *out, const struct thread_view *thread, size_t count)
{
    return page_format(out, "%d%s%s", thread->tid,
                       *thread->name ? page_format(out, " (%s)", thread->name) : "",
                       count > 1 ? page_format(out, " and %zu more", count - 1) : "");
}

/* "blocked in read, from load (io.c:12)". */
static const char *describe_place(page *out, const profile *job, const struct place *place)
{
    const struct profile_frame *frame = profile_path_at(job, place->path)->frame;
    if (!frame)
        return place->state;
    const char *innermost = page_keep(out, words_function(frame));
    const char *site = page_keep(out, words_own_code(job, place->path));
    const char *where = !site ? innermost
                        : g_str_has_prefix(site, innermost)
                            ? site
                            : page_format(out, "%s, from %s", innermost, site);
    if (place->is_last_call)
        return page_format(out, "%s, after %s", place->state, where);
    return g_str_equal(place->state, "in MPI") ? page_format(out, "in %s", where)
                                               : page_format(out, "%s in %s", place->state, where);
}

/* What it waits for says more than the system's function in which it does. */
static const char *describe_thread(page *out, const profile *job, const struct thread_view *thread)
{
    const char *site = page_keep(out, words_in_own_code(job, thread->place.path));
    if (thread->blocker && *site)
        return page_format(out, "%s%s, %s", thread->place.state, site, thread->blocker);
    return page_format(out, "%s%s%s", describe_place(out, job, &thread->place),
                       thread->blocker ? ", " : "", thread->blocker ? thread->blocker : "");
}

/* How many threads are where this one is; 0 if an earlier one is among them. */
static size_t count_alike(const struct rank_view *view, size_t index)
{
    size_t count = 0;
    for (size_t i = 0; i < view->threads->len; i++) {
        if (!place_equal(&thread_at(view, i)->place, &thread_at(view, index)->place) ||
            g_strcmp0(thread_at(view, i)->blocker, thread_at(view, index)->blocker) != 0)
            continue;
        if (i < index)
            return 0;
        count++;
    }
    return count;
}

/* Helpers are shown only to one who asks for all. */
static size_t count_shown(page *out, const report *found, const struct rank_view *view)
{
    size_t count = 0;
    for (size_t i = 0; i < view->threads->len; i++)
        count += !thread_at(view, i)->is_helper || report_is_thorough(out, found);
    return count;
}

static void write_threads(page *out, const report *found, const struct rank_view *view)
{
    size_t limit = page_limit(out, found->is_focused ? ASKED_THREADS_SHOWN : THREADS_SHOWN);
    size_t places = 0, shown = 0;
    for (guint i = 0; i < view->threads->len && places < limit; i++) {
        const struct thread_view *thread = thread_at(view, i);
        size_t count = count_alike(view, i);
        if (count == 0 || (thread->is_helper && !report_is_thorough(out, found)))
            continue;
        places++;
        shown += count;
        page_row(out, STYLE_PLAIN, "Thread %s\t%s", name_threads(out, thread, count),
                 describe_thread(out, found->job, thread));
        if (report_is_thorough(out, found)) {
            page_table(out, 2, "ll");
            section_stack(out, 6, found->job, thread->place.path, ASKED_FRAMES_SHOWN);
        }
    }
    page_table(out, 2, "ll");
    section_rest(out, count_shown(out, found, view), shown, "thread");
}

static void add_call(page *out, const profile *job, const struct rank_view *view,
                     profile_path_id path, record_ticks start,
                     const struct record_arguments *arguments, const char *length)
{
    page_row(out, STYLE_PLAIN, "%.6f s\t%s\t%s\t%s\t%s", (double)start / 1e9,
             words_callee(job, path), page_keep(out, words_caller(job, path)), length,
             page_keep(out, rank_view_arguments(job, view, path, arguments)));
}

static const char *name_length(page *out, const struct record_call *call)
{
    if (call->failed_poll)
        return "found nothing";
    if (!call->end)
        return "not returned";
    return section_amount(out, RECORD_UNIT_DURATION,
                          (int64_t)(call->end - MIN(call->start, call->end)));
}

static void write_calls(page *out, const report *found, const struct rank_view *view,
                        const struct thread_view *thread)
{
    const struct profile_thread *calls = thread->calls;
    size_t limit = page_limit(out, found->is_focused ? RECORD_RECENT_CALLS : CALLS_SHOWN);
    page_heading(out, "Last calls of rank %d%s", view->record->header.rank,
                 view->record->thread_count > 1 ? page_format(out, ", thread %d", thread->tid)
                                                : "");
    for (size_t i = calls->recent_count - MIN(calls->recent_count, limit); i < calls->recent_count;
         i++) {
        const struct record_call *call = &calls->recent[i];
        add_call(out, found->job, view, call->path, call->start, &call->arguments,
                 name_length(out, call));
    }
    page_table(out, 2, "rllrl");
}

static void write_requests(page *out, const profile *job, const struct rank_view *view)
{
    size_t limit = page_limit(out, ASKED_REQUESTS_SHOWN), count = 0;
    for (size_t i = 0; i < view->record->request_count; i++) {
        const struct record_request *request = &view->record->requests[i];
        if (request->state == RECORD_REQUEST_PENDING && count++ < limit)
            add_call(out, job, view, request->path, request->start, &request->arguments, "");
    }
    if (count)
        page_heading(out, "Pending requests of rank %d", view->record->header.rank);
    page_table(out, 2, "rllrl");
    section_rest(out, count, limit, "request");
}

static const char *name_numbers(page *out, const double *numbers,
                                const struct record_reduction *reduction, unsigned side)
{
    if (!(reduction->flags & side))
        return "-";
    const char *text = "";
    for (size_t i = 0; i < reduction->count; i++)
        text = page_format(out, "%s%s%.*g", text, i ? ", " : "",
                           reduction->flags & RECORD_REDUCTION_IS_REAL ? 6 : 15, numbers[i]);
    return reduction->flags & RECORD_REDUCTION_IS_CUT ? page_format(out, "%s, ...", text) : text;
}

static int by_latest(const void *first, const void *second)
{
    const struct record_reduction *a = first, *b = second;
    if (a->communicator != b->communicator)
        return a->communicator < b->communicator ? -1 : 1;
    return (a->position < b->position) - (a->position > b->position);
}

static void write_reductions(page *out, const profile *job, const struct profile_rank *record)
{
    struct profile_entries entries = profile_rank_entries(record, RECORD_REDUCTIONS);
    if (!entries.count)
        return;
    g_autofree struct record_reduction *all = g_memdup2(entries.start, entries.count * sizeof *all);
    qsort(all, entries.count, sizeof *all, by_latest);
    size_t limit = page_limit(out, ASKED_REDUCTIONS_SHOWN);
    page_heading(out, "Latest small reductions of rank %d", record->header.rank);
    for (const struct record_reduction *one = all; one < all + MIN(entries.count, limit); one++)
        page_row(out, STYLE_PLAIN, "%s\t%s\t%s\tgave %s\t%s %s", words_callee(job, one->path),
                 page_keep(out, words_caller(job, one->path)), words_operation(one->operation),
                 name_numbers(out, one->inputs, one, RECORD_REDUCTION_HAS_INPUTS),
                 one->flags & RECORD_REDUCTION_IS_PENDING ? "before, got" : "got",
                 name_numbers(out, one->results, one, RECORD_REDUCTION_HAS_RESULTS));
    page_table(out, 2, "lllll");
    section_rest(out, entries.count, limit, "reduction");
}

static void write_rank(page *out, const report *found, const struct rank_view *view)
{
    const struct profile_header *header = &view->record->header;
    bool is_thorough = report_is_thorough(out, found);
    if (is_thorough || count_shown(out, found, view) > 1) {
        page_heading(out, "Threads of rank %d (%s, pid %d)", header->rank, header->host,
                     header->pid);
        write_threads(out, found, view);
    }
    size_t limit = page_limit(out, is_thorough ? ASKED_THREADS_SHOWN : CALLERS_SHOWN);
    for (size_t i = 0; i < MIN(view->threads->len, limit); i++)
        if (thread_at(view, i)->calls && thread_at(view, i)->calls->recent_count)
            write_calls(out, found, view, thread_at(view, i));
    if (is_thorough) {
        write_requests(out, found->job, view);
        write_reductions(out, found->job, view->record);
    }
}

static void write_text(page *out, const report *found, const void *result)
{
    const GPtrArray *views = result;
    for (guint i = 0; i < views->len; i++)
        if (i == 0 || report_is_thorough(out, found))
            write_rank(out, found, views->pdata[i]);
}

static json_t *call_json(const profile *job, const struct rank_view *view,
                         const struct record_call *call)
{
    g_autofree char *arguments = rank_view_arguments(job, view, call->path, &call->arguments);
    return json_pack("{so so sI so* so*}", "site", render_json_site(job, call->path), "arguments",
                     render_json_text(arguments), "start_ns", (json_int_t)call->start, "end_ns",
                     call->end ? json_integer((json_int_t)call->end) : NULL, "failed_poll",
                     call->failed_poll ? json_true() : NULL);
}

static json_t *thread_json(const profile *job, const struct rank_view *view,
                           const struct thread_view *thread)
{
    json_t *calls = json_array();
    for (size_t i = 0; thread->calls && i < thread->calls->recent_count; i++)
        json_array_append_new(calls, call_json(job, view, &thread->calls->recent[i]));
    json_t *object =
        json_pack("{si ss*}", "tid", thread->tid, "name", *thread->name ? thread->name : NULL);
    if (thread->blocker)
        json_object_set_new(object, "blocked_on", render_json_text(thread->blocker));
    if (thread->is_helper)
        json_object_set_new(object, "helper", json_true());
    json_object_set_new(place_json(object, job, &thread->place), "last_calls", calls);
    return object;
}

static void add_json(json_t *whole, const report *found, const void *result)
{
    const GPtrArray *views = result;
    json_t *list = json_array();
    for (guint v = 0; v < views->len; v++) {
        const struct rank_view *view = views->pdata[v];
        const struct profile_header *header = &view->record->header;
        json_t *threads = json_array();
        for (guint t = 0; t < view->threads->len; t++)
            json_array_append_new(threads, thread_json(found->job, view, thread_at(view, t)));
        json_array_append_new(list,
                              json_pack("{si ss si so}", "rank", header->rank, "host", header->host,
                                        "pid", header->pid, "threads", threads));
    }
    render_json_put(whole, "details", list);
}

/* The ranks that were asked for, or else the suspects. */
static void *compute(const report *found)
{
    GPtrArray *views = g_ptr_array_new_with_free_func((GDestroyNotify)rank_view_free);
    const GArray *suspects = found->verdict->suspects;
    for (guint i = 0; found->is_focused && i < found->records->len; i++)
        g_ptr_array_add(views, rank_view_new(found, found->records->pdata[i]));
    for (guint i = 0; !found->is_focused && i < suspects->len; i++) {
        int32_t rank = g_array_index(suspects, struct suspect, i).rank;
        if (rankset_contains(found->shown, rank))
            g_ptr_array_add(views, rank_view_new(found, profile_find_rank(found->job, rank)));
    }
    return views;
}

const struct analysis threads_analysis = {
    .compute = compute,
    .free = (GDestroyNotify)g_ptr_array_unref,
    .text = write_text,
    .json = add_json,
    .page_list = {"details", MOST_RANKS_ON_A_PAGE},
};
