/* The parts about samples, threads' time and waste. */
#include "graphs/render/words.h"
#include "graphs/report/json_parts.h"

static json_t *whole_number(double value)
{
    return json_integer((json_int_t)MIN(value + 0.5, 0x1p62));
}

static json_t *unless_empty(json_t *container)
{
    if (json_array_size(container) || json_object_size(container))
        return container;
    json_decref(container);
    return NULL;
}

static json_t *slow_ranks_json(const report *found)
{
    json_t *list = json_array();
    for (guint i = 0; i < found->samples->slow->len; i++) {
        const struct slow_ranks *slow = &g_array_index(found->samples->slow, struct slow_ranks, i);
        json_array_append_new(
            list,
            json_pack("{so si sI sI ss sI so so}", "ranks", render_json_ranks(slow->ranks),
                      "slowest", slow->slowest, "computing", (json_int_t)slow->work,
                      "usual_computing", (json_int_t)found->samples->usual_work, "function",
                      profile_path_at(found->job, slow->path)->frame->routine, "self",
                      (json_int_t)slow->at_site, "usual_self", whole_number(slow->usual_at_site),
                      "stack", render_json_stack(found->job, slow->path)));
    }
    return list;
}

json_t *json_part_samples(const report *found)
{
    const sample_summary *summary = found->samples;
    if (!summary)
        return NULL;
    json_t *self = json_object(), *with_callees = json_object();
    for (guint i = 0; i < summary->functions->len; i++) {
        const struct hot_function *function =
            &g_array_index(summary->functions, struct hot_function, i);
        if (function->self > 0)
            json_object_set_new(self, function->frame->routine, json_integer(function->self));
        json_object_set_new(with_callees, function->frame->routine,
                            json_integer(function->with_callees));
    }
    return json_pack(
        "{sI so* ss* so so so}", "total", (json_int_t)summary->total, "period_ns",
        summary->scale.unit == RECORD_UNIT_DURATION ? whole_number(summary->scale.period) : NULL,
        "event", summary->scale.event, "self", self, "with_callees", with_callees, "slow_ranks",
        slow_ranks_json(found));
}

const char *report_json_account_key(enum account_part part)
{
    static const char *const keys[ACCOUNT_PARTS] = {"computing", "mpi",     "openmp_wait",
                                                    "kernel",    "blocked", "no_core"};
    return keys[part];
}

static json_t *thread_json(const struct profile_rank *rank, const struct record_task *task)
{
    struct account account = account_of_task(rank, task);
    json_t *times = json_pack("{so}", "wall", whole_number(account.wall));
    for (size_t part = 0; part < ACCOUNT_PARTS; part++)
        json_object_set_new(times, report_json_account_key(part),
                            whole_number(account.parts[part]));
    g_autofree char *cores = account_format_cores(task);
    json_t *thread = task->tid ? json_pack("{si si ss ss}", "rank", rank->header.rank, "tid",
                                           task->tid, "name", task->name, "cores", cores)
                               : json_pack("{si so}", "rank", rank->header.rank, "ended",
                                           whole_number(account.threads));
    json_object_set_new(thread, "involuntary_switches",
                        whole_number((double)task->involuntary_switches));
    json_object_set_new(thread, "time_ns", times);
    return thread;
}

json_t *json_part_thread_times(const report *found)
{
    json_t *list = json_array();
    for (size_t i = 0; i < profile_rank_count(found->job); i++) {
        const struct profile_rank *rank = profile_rank_at(found->job, i);
        for (size_t t = 0;
             t < rank->task_count && rankset_contains(found->shown, rank->header.rank); t++)
            json_array_append_new(list, thread_json(rank, &rank->tasks[t]));
    }
    return unless_empty(list);
}

json_t *json_part_crowding(const report *found)
{
    static const char *const causes[CROWDING_CAUSES] = {"threads", "ranks", "outside"};
    json_t *list = json_array();
    for (size_t cause = 0; cause < CROWDING_CAUSES; cause++) {
        const struct crowding *crowd = &found->crowding[cause];
        if (!crowd->worst)
            continue;
        g_autofree char *ranks = words_ranks(crowd->ranks);
        g_autofree char *warning = crowding_describe(crowd, cause, ranks);
        json_array_append_new(list, json_pack("{ss so sf ss}", "cause", causes[cause], "ranks",
                                              render_json_ranks(crowd->ranks), "waiting",
                                              crowd->waiting, "warning", warning));
    }
    return unless_empty(list);
}

json_t *report_json_estimate(const struct waste_estimate *estimate)
{
    return estimate->is_known
               ? json_pack("{sf sf}", "fraction", estimate->fraction, "margin", estimate->margin)
               : json_pack("{sb}", "too_few_samples", true);
}

static json_t *waste_json(const profile *job, const waste *wasted)
{
    json_t *object = report_json_estimate(&wasted->whole), *pairs = json_array();
    json_object_set_new(object, "weight", json_string(wasted->weight));
    if (wasted->is_sampled)
        json_object_set_new(object, "samples", whole_number(wasted->whole.samples));
    if (wasted->has_approximate && wasted->whole.is_known)
        json_object_set_new(object, "approximate_fraction", json_real(wasted->whole.approximate));
    if (rankset_count(wasted->odd_ranks)) {
        json_t *odd = report_json_estimate(&wasted->odd);
        json_object_set_new(odd, "ranks", render_json_ranks(wasted->odd_ranks));
        json_object_set_new(odd, "usual_fraction", json_real(wasted->usual_fraction));
        json_object_set_new(object, "odd_ranks", odd);
    }
    for (guint i = 0; i < wasted->pairs->len; i++) {
        const struct waste_pair *pair = &g_array_index(wasted->pairs, struct waste_pair, i);
        json_array_append_new(
            pairs, json_pack("{sf so* so so so}", "share", pair->share, "approximate_share",
                             wasted->has_approximate ? json_real(pair->approximate_share) : NULL,
                             "site", report_json_estimate(&pair->site), "first",
                             render_json_stack(job, pair->first), "second",
                             render_json_stack(job, pair->second)));
    }
    json_object_set_new(object, "pairs", pairs);
    return object;
}

json_t *json_part_waste(const report *found)
{
    json_t *kinds = json_object();
    for (size_t kind = 0; kind < WASTE_KINDS; kind++)
        if (found->waste[kind])
            json_object_set_new(kinds, waste_kind_key(kind),
                                waste_json(found->job, found->waste[kind]));
    return unless_empty(kinds);
}
