#include "graphs/analysis/finding.h"

#include "graphs/render/json.h"

static void clear_suspect(void *suspect)
{
    g_free(((struct suspect *)suspect)->reason);
    g_strfreev(((struct suspect *)suspect)->output);
    json_decref(((struct suspect *)suspect)->exception);
}

GArray *suspects_new(void)
{
    GArray *suspects = g_array_new(false, false, sizeof(struct suspect));
    g_array_set_clear_func(suspects, clear_suspect);
    return suspects;
}

static void free_finding(void *element)
{
    struct finding *found = element;
    rankset_free(found->ranks);
    g_array_unref(found->suspects);
    g_clear_pointer(&found->paths, g_array_unref);
    json_decref(found->values);
    g_free(found->details);
    g_free(found->summary);
    g_free(found->caveat);
    g_strfreev(found->output);
    json_decref(found->exception);
    g_free(found);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func(free_finding);
}

struct finding *findings_add(GPtrArray *findings, const char *rule, enum certainty certainty)
{
    struct finding *found = g_new(struct finding, 1);
    *found = (struct finding){.rule = rule,
                              .certainty = certainty,
                              .ranks = rankset_new(),
                              .suspects = suspects_new(),
                              .values = json_object()};
    g_ptr_array_add(findings, found);
    return found;
}

struct suspect *finding_blame(struct finding *found, int32_t rank, profile_path_id path)
{
    rankset_add(found->ranks, rank);
    g_array_append_vals(found->suspects, &(struct suspect){.rank = rank, .path = path}, 1);
    return finding_suspect(found, found->suspects->len - 1);
}

void finding_set(struct finding *found, const char *name, int64_t value)
{
    json_object_set_new(found->values, name, json_integer(value));
}

int64_t finding_get(const struct finding *found, const char *name)
{
    return json_integer_value(json_object_get(found->values, name));
}

static int compare_findings(const void *first, const void *second)
{
    const struct finding *a = *(const struct finding *const *)first;
    const struct finding *b = *(const struct finding *const *)second;
    int order = finding_is_aside(a) - finding_is_aside(b);
    if (!order)
        order = (b->role == FINDING_ODDITY) - (a->role == FINDING_ODDITY);
    return order ? order : (a->weight < b->weight) - (a->weight > b->weight);
}

void findings_rank(GPtrArray *findings)
{
    int explained_below = G_MININT;
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *found = findings->pdata[i];
        if (found->role < FINDING_EVENT)
            explained_below = MAX(explained_below, found->weight);
    }
    for (guint i = findings->len; i-- > 0;) {
        struct finding *found = findings->pdata[i];
        if (found->weight < explained_below && found->role == FINDING_ODDITY)
            found->role = FINDING_NOTE;
        else if (found->weight < explained_below && found->role == FINDING_FALLBACK)
            g_ptr_array_remove_index(findings, i);
    }
    g_ptr_array_sort(findings, compare_findings); /* which is stable */
}

static json_t *finding_json(const profile *job, const struct finding *found)
{
    job = found->job ? found->job : job;
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(profile_path_id));
    for (guint i = 0; i < found->suspects->len; i++)
        g_array_append_val(own, finding_suspect(found, i)->path);
    const GArray *paths = found->paths ? found->paths : own;
    json_t *stacks = paths->len > 1 ? json_array() : NULL;
    for (guint i = 0; stacks && i < paths->len; i++)
        json_array_append_new(stacks,
                              render_json_stack(job, g_array_index(paths, profile_path_id, i)));
    profile_path_id path = paths->len ? g_array_index(paths, profile_path_id, 0) : found->path;
    json_t *object =
        json_pack("{ss ss so so so sO*}", "rule", found->rule, "certainty",
                  found->certainty == FINDING_PROVEN ? "proven" : "inferred", "ranks",
                  render_json_ranks(found->ranks), "summary", render_json_text(found->summary),
                  stacks ? "stacks" : "stack", stacks ? stacks : render_json_stack(job, path),
                  "values", json_object_size(found->values) ? found->values : NULL);
    if (found->since_ns)
        json_object_set_new(object, "since_ns", json_integer(found->since_ns));
    render_json_put(object, "exception", json_incref(found->exception));
    render_json_put(object, "output", render_json_lines(found->output));
    if (found->output)
        json_object_set_new(object, "printed_by", json_integer(found->printed_by));
    return object;
}

json_t *findings_json(const profile *job, const GPtrArray *findings)
{
    json_t *list = json_array();
    for (guint i = 0; i < findings->len; i++)
        json_array_append_new(list, finding_json(job, findings->pdata[i]));
    return list;
}

void findings_cut_for_page(json_t *whole)
{
    enum { MOST_FINDINGS = 100 };
    render_json_limit(whole, "findings", MOST_FINDINGS);
    json_t *list = json_object_get(whole, "findings");
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *found = json_array_get(list, i);
        json_t *first = json_array_get(json_object_get(found, "stacks"), 0);
        if (first)
            json_object_set(found, "stack", first);
        json_object_del(found, "stacks");
    }
}
