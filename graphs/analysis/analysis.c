#include "graphs/analysis/analysis.h"

#include "graphs/base/parallel.h"

enum metric_use metric_use(const struct profile_metric *metric)
{
    FOR_EACH_ANALYSIS (analysis)
        for (const struct owned_metric *own = analysis->metrics; own && own->name; own++)
            if (g_str_equal(own->name, metric->name))
                return own->use;
    return METRIC_GENERAL;
}

struct result {
    gsize is_known; /* for g_once_init_enter() */
    void *value;
    GDestroyNotify free;
};

struct results {
    size_t count;
    struct result of[]; /* in the order of `analyses` */
};

static size_t index_of(const struct analysis *analysis)
{
    size_t index = 0;
    for (; analyses[index] != analysis; index++)
        g_assert(analyses[index]);
    return index;
}

struct results *results_new(void)
{
    size_t count = index_of(NULL);
    struct results *all = g_malloc0(sizeof *all + count * sizeof *all->of);
    all->count = count;
    return all;
}

void results_free(struct results *all)
{
    for (size_t i = 0; all && i < all->count; i++)
        if (all->of[i].value && all->of[i].free)
            all->of[i].free(all->of[i].value);
    g_free(all);
}

static void settle(struct result *result, void *value, GDestroyNotify free)
{
    result->value = value;
    result->free = free;
    g_once_init_leave(&result->is_known, 1);
}

const void *report_result(const report *found, const struct analysis *analysis)
{
    struct result *result = &found->results->of[index_of(analysis)];
    if (analysis->compute && g_once_init_enter(&result->is_known))
        settle(result, analysis->compute(found), analysis->free);
    return result->value;
}

static void compute_ahead(void *found, size_t index)
{
    if (analyses[index]->computes_ahead)
        report_result(found, analyses[index]);
}

void report_compute_ahead(const report *found)
{
    parallel_for(found->results->count, 1, compute_ahead, (void *)found);
}

const void *results_compare(struct results *all, const struct analysis *analysis,
                            const struct comparison *compared)
{
    struct result *result = &all->of[index_of(analysis)];
    if (analysis->compare && g_once_init_enter(&result->is_known))
        settle(result, analysis->compare(compared), analysis->compare_free);
    return result->value;
}
