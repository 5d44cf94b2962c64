#include "graphs/report/json_parts.h"

json_t *json_part_site(const profile *job, profile_path_id path)
{
    const struct profile_path *end = profile_path_at(job, path);
    const struct profile_frame *caller = profile_path_at(job, end->parent)->frame;
    json_t *site = json_array();
    if (caller && site_keeps_caller(end->frame))
        json_array_append_new(site, render_json_frame(caller));
    if (end->frame)
        json_array_append_new(site, render_json_frame(end->frame));
    return site;
}

json_t *json_part_place(json_t *object, const profile *job, const struct place *place)
{
    json_object_set_new(object, "state", json_string(place->state));
    if (place->is_last_call)
        json_object_set_new(object, "last_call_only", json_true());
    json_object_set_new(object, "stack", render_json_stack(job, place->path));
    return object;
}

json_t *report_json_suspect(const profile *job, const struct suspect *suspect)
{
    const struct profile_rank *record = profile_find_rank(job, suspect->rank);
    return json_pack(
        "{si ss* so* so so}", "rank", suspect->rank, "host", record ? record->header.host : NULL,
        "pid", record ? json_integer(record->header.pid) : NULL, "reason",
        render_json_text(suspect->reason), "stack", render_json_stack(job, suspect->path));
}

static json_t *suspects_json(const report *found)
{
    const GArray *suspects = found->verdict->suspects;
    json_t *list = json_array();
    for (guint i = 0; i < suspects->len; i++)
        json_array_append_new(
            list, report_json_suspect(found->job, &g_array_index(suspects, struct suspect, i)));
    return list;
}

static json_t *groups_json(const report *found)
{
    json_t *list = json_array();
    for (guint i = 0; i < found->groups->len; i++) {
        const struct stack_group *group = found->groups->pdata[i];
        json_t *object = json_pack("{so}", "ranks", render_json_ranks(group->ranks));
        json_array_append_new(list, json_part_place(object, found->job, &group->place));
    }
    return list;
}

static json_t *waits_json(const report *found)
{
    const GArray *waits = found->verdict->waits;
    json_t *list = waits->len ? json_array() : NULL;
    for (guint i = 0; i < waits->len; i++) {
        const struct wait_group *wait = &g_array_index(waits, struct wait_group, i);
        json_array_append_new(list,
                              json_pack("{so so sb so so}", "ranks", render_json_ranks(wait->ranks),
                                        "for", render_json_ranks(wait->targets), "any",
                                        wait->is_for_any, "call", render_json_text(wait->call),
                                        "stack", render_json_stack(found->job, wait->path)));
    }
    return list;
}

static json_t *cycle_json(const report *found)
{
    const GArray *cycle = found->verdict->cycle;
    json_t *list = cycle->len ? json_array() : NULL;
    for (guint i = 0; i < cycle->len; i++)
        json_array_append_new(list, json_integer(g_array_index(cycle, int32_t, i)));
    return list;
}

static json_t *notes_json(const report *found)
{
    json_t *list = json_array();
    for (guint i = 0; i < found->verdict->notes->len; i++)
        json_array_append_new(list, render_json_text(found->verdict->notes->pdata[i]));
    for (const char *const *note = profile_notes(found->job); *note; note++)
        json_array_append_new(list, render_json_text(*note));
    return list;
}

json_t *json_part_ranks(const rankset *ranks)
{
    return rankset_count(ranks) ? render_json_ranks(ranks) : NULL;
}

static json_t *missing_json(const report *found)
{
    return json_part_ranks(profile_missing_ranks(found->job));
}

static json_t *damaged_json(const report *found)
{
    return json_part_ranks(profile_damaged_ranks(found->job));
}

static json_t *snapshots_json(const report *found)
{
    const blind_spots *spots = found->blind_spots;
    if (rankset_count(spots->snapshots) == 0)
        return NULL;
    return json_pack("{so sI sI}", "ranks", render_json_ranks(spots->snapshots), "least_age_ns",
                     (json_int_t)spots->least_age_ns, "most_age_ns",
                     (json_int_t)spots->most_age_ns);
}

static json_t *lost_json(const report *found)
{
    const blind_spots *spots = found->blind_spots;
    if (rankset_count(spots->lossy) == 0)
        return NULL;
    return json_pack("{so sI sI sI sI}", "ranks", render_json_ranks(spots->lossy), "calls",
                     (json_int_t)spots->lost_calls, "requests", (json_int_t)spots->lost_requests,
                     "communicators", (json_int_t)spots->lost_communicators, "messages",
                     (json_int_t)spots->lost_messages);
}

/* A part that returns NULL is left out. */
static const struct part {
    const char *key;
    json_t *(*build)(const report *found);
} parts[] = {
    {"suspects", suspects_json},
    {"groups", groups_json},
    {"waits", waits_json},
    {"cycle", cycle_json},
    {"details", json_part_details},
    {"calls", json_part_calls},
    {"mpi_time", json_part_mpi_time},
    {"sites", json_part_sites},
    {"classes", json_part_classes},
    {"outliers", json_part_outliers},
    {"samples", json_part_samples},
    {"thread_times", json_part_thread_times},
    {"crowding", json_part_crowding},
    {"values", json_part_values},
    {"waste", json_part_waste},
    {"sharing", json_part_sharing},
    {"traffic", json_part_traffic},
    {"footprint", json_part_footprint},
    {"functions", json_part_functions},
    {"missing_ranks", missing_json},
    {"damaged_ranks", damaged_json},
    {"snapshots", snapshots_json},
    {"lost", lost_json},
    {"notes", notes_json},
};

json_t *report_json(const report *found)
{
    json_t *whole =
        json_pack("{si si ss so}", "schema", REPORT_JSON_SCHEMA, "ranks",
                  profile_world_size(found->job), "outcome", outcome_name(found->verdict->outcome),
                  "summary", render_json_text(found->verdict->summary));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        json_t *part = parts[i].build(found);
        if (part)
            json_object_set_new(whole, parts[i].key, part);
    }
    return whole;
}
