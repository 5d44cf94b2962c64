#include <math.h>

#include "graphs/analysis/diagnosis/views.h"
#include "graphs/analysis/settings/settings.h"
#include "graphs/analysis/speed/speed.h"
#include "graphs/analysis/values/values_write.h"
#include "graphs/compare/usage.h"
#include "graphs/compare/write.h"

static json_t *number(double value)
{
    return value == floor(value) && value < 0x1p62 ? json_integer((json_int_t)value)
                                                   : json_real(value);
}

static json_t *change_json(const comparison *compared, const struct change *change)
{
    static const char *const kinds[] = {[CHANGE_NEW] = "new",
                                        [CHANGE_GONE] = "gone",
                                        [CHANGE_CALLS] = "calls",
                                        [CHANGE_SIZE] = "size",
                                        [CHANGE_TIME] = "time"};
    static const char *const scopes[] = {[SCOPE_ODD] = "odd",
                                         [SCOPE_COMMON] = "common",
                                         [SCOPE_LENGTH] = "length",
                                         [SCOPE_MOVED] = "moved",
                                         [SCOPE_TIMING] = "timing"};
    const struct site *site = change->site;
    return json_pack("{ss ss so so* so so* sb so}", "change", kinds[change->kind], "scope",
                     scopes[change->scope], "ranks", render_json_ranks(change->ranks), "good",
                     change->good < 0 ? NULL : number(change->good), "bad", number(change->bad),
                     "expected", change->scope == SCOPE_ODD ? number(change->expected) : NULL,
                     "alike", change->alike, "stack",
                     render_json_stack(compared->sites->jobs[site->shown_side], site->shown_path));
}

static json_t *run_json(const comparison *compared, enum side side)
{
    const profile *job = compared->sites->jobs[side];
    return json_pack("{so si ss so so}", "folder", render_json_text(profile_folder(job)), "ranks",
                     profile_world_size(job), "outcome",
                     outcome_name(compared->verdicts[side]->outcome), "missing",
                     render_json_ranks(profile_missing_ranks(job)), "damaged",
                     render_json_ranks(profile_damaged_ranks(job)));
}

static json_t *settings_json(const comparison *compared)
{
    json_t *list = json_array();
    for (guint i = 0; i < compared->settings->len; i++) {
        const struct setting_change *change = compared->settings->pdata[i];
        json_array_append_new(list, json_pack("{ss so ss* ss*}", "name", change->name, "ranks",
                                              render_json_ranks(change->ranks), "good",
                                              change->values[GOOD], "bad", change->values[BAD]));
    }
    return list;
}

static json_t *speed_json(const comparison *compared)
{
    json_t *list = json_array();
    for (guint i = 0; i < compared->speed->len; i++) {
        const struct speed_change *change = &g_array_index(compared->speed, struct speed_change, i);
        const profile *job = compared->sites->jobs[change->side];
        const struct profile_frame *frame = profile_path_at(job, change->path)->frame;
        json_array_append_new(
            list,
            json_pack("{ss so si sI sI ss* so*}", "part", account_part_key(change->part), "ranks",
                      render_json_ranks(change->ranks), "rank", change->rank, "good",
                      (json_int_t)change->values[GOOD], "bad", (json_int_t)change->values[BAD],
                      "function", frame ? frame->routine : NULL, "stack",
                      frame ? render_json_stack(job, change->path) : NULL));
    }
    return list;
}

static json_t *waste_json(const comparison *compared)
{
    json_t *kinds = json_object();
    for (size_t kind = 0; kind < WASTE_KINDS; kind++) {
        const waste *good = compared->waste[kind][GOOD], *bad = compared->waste[kind][BAD];
        if (good && bad)
            json_object_set_new(kinds, waste_kind_key(kind),
                                json_pack("{so so}", "good", waste_estimate_json(&good->whole),
                                          "bad", waste_estimate_json(&bad->whole)));
    }
    return kinds;
}

static json_t *sharing_json(const comparison *compared)
{
    const sharing *good = compared->sharing[GOOD], *bad = compared->sharing[BAD];
    return good && bad ? json_pack("{so so}", "good", sharing_summary_json(&good->whole), "bad",
                                   sharing_summary_json(&bad->whole))
                       : NULL;
}

json_t *comparison_json(const comparison *compared)
{
    json_t *suspects = json_array(), *paths = json_array(), *observations = json_array(),
           *notes = json_array();
    for (guint i = 0; i < compared->suspects->len; i++)
        json_array_append_new(suspects,
                              suspect_json(compared->sites->jobs[BAD],
                                           &g_array_index(compared->suspects, struct suspect, i)));
    for (guint i = 0; i < compared->changes->len; i++) {
        const struct change *change = compared->changes->pdata[i];
        json_array_append_new(change_is_finding(change) ? paths : observations,
                              change_json(compared, change));
    }
    for (guint i = 0; i < compared->notes->len; i++)
        json_array_append_new(notes, render_json_text(compared->notes->pdata[i]));
    return json_pack(
        "{si sb so so so so so so so so so so so so* so* so* so* so}", "schema", JSON_SCHEMA,
        "differs", compared->differs, "summary", render_json_text(compared->summary), "settings",
        settings_json(compared), "good", run_json(compared, GOOD), "bad", run_json(compared, BAD),
        "length", number(compared->length), "suspects", suspects, "followers",
        render_json_ranks(compared->followers), "paths", paths, "observations", observations,
        "speed", speed_json(compared), "waste", waste_json(compared), "sharing",
        sharing_json(compared), "footprint", usage_footprint_json(compared->usage), "functions",
        usage_functions_json(compared->usage), "values",
        compared->values ? value_trace_json(compared->values, compared->ranks) : NULL, "notes",
        notes);
}
