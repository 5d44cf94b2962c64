#include "graphs/analysis/diagnosis/holdouts.h"

#include <math.h>

#include "graphs/analysis/diagnosis/circling.h"

/* Residuals of like parts of a mesh differ by less. */
enum { TIMES_THE_NEXT = 10 };

/* A master and its workers may reach one reduction by different paths. */
static const struct record_reduction *find_like(const struct profile_rank *rank,
                                                const struct record_reduction *model)
{
    struct profile_entries entries = profile_rank_entries(rank, RECORD_REDUCTIONS);
    const struct record_reduction *all = entries.start, *like = NULL;
    for (size_t i = 0; i < entries.count; i++) {
        if (all[i].communicator != model->communicator || all[i].operation != model->operation ||
            all[i].count != model->count || !(all[i].flags & RECORD_REDUCTION_HAS_INPUTS))
            continue;
        if (all[i].path == model->path)
            return &all[i];
        if (!like || all[i].position > like->position)
            like = &all[i];
    }
    return like;
}

static double input_of(const GArray *all, size_t index, size_t number)
{
    return g_array_index(all, struct holdout, index).reduction->inputs[number];
}

/* A few ranks say "not yet" with a 0 where the others give the same, or with anything else where
 * the others give 0. */
static bool find_flag(struct holdouts *found, const GArray *all)
{
    const struct record_reduction *model = g_array_index(all, struct holdout, 0).reduction;
    size_t zeros = 0;
    uint32_t longest_same[2] = {0};
    double raised = 0;
    bool are_alike = true;
    for (guint i = 0; i < all->len; i++) {
        double input = input_of(all, i, found->number);
        if (model->flags & RECORD_REDUCTION_IS_REAL && input != 0 && input != 1)
            return false;
        zeros += input == 0;
        are_alike &= input == 0 || raised == 0 || input == raised;
        raised = input == 0 ? raised : input;
        longest_same[input == 0] = MAX(
            longest_same[input == 0], g_array_index(all, struct holdout, i).reduction->same_inputs);
    }
    /* A sum may count those that are done, or those that are not. The holdouts never changed. */
    bool is_sum = model->operation == RECORD_OP_SUM, is_tie = 2 * zeros == all->len;
    if (is_sum && is_tie && longest_same[0] / 2 == longest_same[1] / 2)
        return false;
    bool is_zero = !is_sum  ? reduction_takes_least(model)
                   : is_tie ? longest_same[true] > longest_same[false]
                            : 2 * zeros < all->len;
    size_t count = is_zero ? zeros : all->len - zeros;
    if (!count || 2 * count > all->len || (is_zero && !are_alike))
        return false;
    for (guint i = 0; i < all->len; i++)
        if ((input_of(all, i, found->number) == 0) == is_zero)
            g_array_append_val(found->list, g_array_index(all, struct holdout, i));
    found->others = is_zero ? raised : 0;
    return true;
}

static bool find_extreme(struct holdouts *found, const GArray *all)
{
    const struct record_reduction *model = g_array_index(all, struct holdout, 0).reduction;
    double sign = reduction_takes_least(model) ? -1 : 1, first = -INFINITY, second = -INFINITY;
    size_t index = 0;
    for (guint i = 0; i < all->len; i++) {
        double input = input_of(all, i, found->number);
        if (!isfinite(input) || (input < 0 && model->operation != RECORD_OP_SUM))
            return false;
        double size = sign * fabs(input);
        second = MAX(second, MIN(first, size));
        index = size > first ? i : index;
        first = MAX(first, size);
    }
    if (first == second ||
        MAX(fabs(first), fabs(second)) < TIMES_THE_NEXT * MIN(fabs(first), fabs(second)))
        return false;
    g_array_append_val(found->list, g_array_index(all, struct holdout, index));
    found->others = fabs(second);
    return true;
}

static void measure_streaks(const profile *job, struct holdouts *found, const GArray *all,
                            uint32_t same_results)
{
    const struct profile_metric *first = profile_find_metric(job, "first_seen");
    uint32_t nearest = UINT32_MAX;
    found->least_same = same_results;
    found->steady_ns = INT64_MAX;
    found->have_all_changed = true;
    for (guint i = 0; i < all->len; i++) {
        const struct holdout *one = &g_array_index(all, struct holdout, i);
        const struct record_reduction *own = one->reduction;
        record_ticks now = one->state->record->header.heartbeat;
        int64_t steady_ns = (int64_t)MIN(now - MIN(now, own->inputs_since), INT64_MAX / 2);
        found->least_same = MIN(found->least_same, own->same_inputs);
        found->steady_ns = MIN(found->steady_ns, steady_ns);
        bool has_changed = reduction_had_other_inputs(
            own, profile_series_value(profile_find_series(first, own->path, PROFILE_ROOT),
                                      one->state->rank));
        found->have_changed |= has_changed;
        found->have_all_changed &= has_changed;
        if (own->same_inputs > same_results / 2 && own->same_inputs < nearest) {
            nearest = own->same_inputs;
            found->round_ns = (double)steady_ns / (nearest + 1.0);
        }
    }
}

struct holdouts holdouts_find(const struct facts *facts, const struct record_reduction *reduction)
{
    struct holdouts found = {.list = g_array_new(false, false, sizeof(struct holdout)),
                             .are_rank_numbers = true};
    const struct members *members = members_find(facts->communicators, reduction->communicator);
    if (!members || members->list->len != members->size || members->size < 2 ||
        reduction->operation >= RECORD_OP_REPLACE)
        return found;
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct holdout));
    for (guint i = 0; i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        struct holdout one = {member->state, find_like(member->state->record, reduction)};
        if (!one.reduction)
            return found;
        g_array_append_val(all, one);
        found.are_rank_numbers &= one.reduction->inputs[0] == member->view->rank;
    }
    measure_streaks(facts->job, &found, all, reduction->same_results);
    for (; found.number < MIN(reduction->count, RECORD_REDUCED_NUMBERS); found.number++) {
        if (find_flag(&found, all))
            found.kind = HOLDOUT_FLAG;
        else if (reduction->flags & RECORD_REDUCTION_IS_REAL && find_extreme(&found, all))
            found.kind = HOLDOUT_EXTREME;
        if (found.kind)
            break;
    }
    return found;
}

static const struct record_reduction *find_first_bad(const struct profile_rank *rank,
                                                     uint64_t communicator)
{
    struct profile_entries entries = profile_rank_entries(rank, RECORD_REDUCTIONS);
    const struct record_reduction *all = entries.start, *first = NULL;
    for (size_t i = 0; i < entries.count; i++) {
        bool is_bad = false;
        for (size_t n = 0; n < MIN(all[i].count, RECORD_REDUCED_NUMBERS); n++)
            is_bad |= isnan(all[i].results[n]) ||
                      (isinf(all[i].results[n]) && !reduction_takes_least(&all[i]));
        if (is_bad && all[i].communicator == communicator && all[i].bad_position &&
            (!first || all[i].bad_position < first->bad_position))
            first = &all[i];
    }
    return first;
}

struct holdouts holdouts_find_bad(const struct facts *facts, uint64_t communicator)
{
    struct holdouts found = {.list = g_array_new(false, false, sizeof(struct holdout))};
    const struct members *members = members_find(facts->communicators, communicator);
    uint64_t position = UINT64_MAX;
    for (guint i = 0; members && i < members->list->len; i++) {
        const struct rank_state *state = members_at(members, i)->state;
        struct holdout one = {state, find_first_bad(state->record, communicator)};
        if (!one.reduction || one.reduction->bad_position > position)
            continue;
        if (one.reduction->bad_position < position)
            g_array_set_size(found.list, 0);
        position = one.reduction->bad_position;
        if (one.reduction->flags & RECORD_REDUCTION_GAVE_BAD)
            g_array_append_val(found.list, one);
    }
    /* Halos spread a NaN to the neighbours before any reduction sees it. */
    if (members && found.list->len && found.list->len < MAX(members->size, 2))
        found.kind = HOLDOUT_BAD;
    else
        g_array_set_size(found.list, 0);
    return found;
}
