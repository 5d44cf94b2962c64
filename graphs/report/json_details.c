#include "graphs/report/json_parts.h"

static json_t *call_json(const profile *job, const struct rank_view *view,
                         const struct record_call *call)
{
    g_autofree char *arguments = rank_view_arguments(job, view, call->path, &call->arguments);
    return json_pack("{so so sI so* so*}", "site", json_part_site(job, call->path), "arguments",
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
    json_object_set_new(json_part_place(object, job, &thread->place), "last_calls", calls);
    return object;
}

json_t *json_part_details(const report *found)
{
    json_t *list = found->views->len ? json_array() : NULL;
    for (guint v = 0; v < found->views->len; v++) {
        const struct rank_view *view = found->views->pdata[v];
        const struct record_header *header = &view->record->header;
        json_t *threads = json_array();
        for (guint t = 0; t < view->threads->len; t++)
            json_array_append_new(
                threads, thread_json(found->job, view,
                                     &g_array_index(view->threads, struct thread_view, t)));
        json_array_append_new(list,
                              json_pack("{si ss si so}", "rank", header->rank, "host", header->host,
                                        "pid", header->pid, "threads", threads));
    }
    return list;
}
