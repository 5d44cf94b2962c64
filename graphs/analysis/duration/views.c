#include <math.h>

#include "graphs/analysis/duration/duration.h"
#include "graphs/render/words.h"

enum { CAUSES_SHOWN = 5 };

/* The others' work fell by this share of the pace setters' gain, if it has only moved. */
#define MOVED_SHARE 0.25
#define LEAST_SIZE_RATIO 1.25

static char *describe_time(double ns)
{
    return ns < 1e6 ? g_strdup("none")
                    : words_amount(RECORD_UNIT_DURATION, (int64_t)MIN(ns, 0x1p62));
}

static const struct cause *cause_at(const struct duration *found, guint index)
{
    return &g_array_index(found->causes, struct cause, index);
}

/* The run in which a cause took longer, unless only the other has its path. */
static enum side shown_side(const struct cause *cause)
{
    enum side side = cause_gap(cause) > 0 ? BAD : GOOD;
    return !cause->node || cause->node->paths[side] ? side : !side;
}

static char *name_node(const struct time_node *node)
{
    struct profile_frame frame = *node->frame;
    const char *block = words_block_function(&frame);
    frame.routine = node->name;
    return block ? g_strdup(block) : words_routine(&frame);
}

/* "relax (heat.c:24)", or "MPI_Allreduce in dot (cg.c:8)". */
static char *describe_place(const comparison *compared, const struct cause *cause)
{
    const profile *job = compared->sites->jobs[shown_side(cause)];
    profile_path_id path = cause->node->paths[shown_side(cause)];
    g_autofree char *name = name_node(cause->node);
    if (!path)
        return g_steal_pointer(&name);
    const struct profile_frame *frame = profile_path_at(job, path)->frame;
    if (site_keeps_caller(frame))
        return words_call(job, path);
    if (frame->line) {
        g_autofree char *location = words_location(frame);
        return g_strdup_printf("%s (%s)", name, location);
    }
    struct own_place own = words_own_place(job, path);
    g_autofree char *caller =
        own.path && profile_path_at(job, own.path)->frame->line ? words_code(job, own.path) : NULL;
    return g_strconcat(name, caller ? ", from " : NULL, caller, NULL);
}

static char *describe_ratio(double ratio, const char *things)
{
    if (ratio >= 1.5)
        return g_strdup_printf("%.*f times as many %s", ratio < 10, ratio, things);
    return g_strdup_printf("%.0f%% %s %s", fabs(ratio - 1) * 100, ratio > 1 ? "more" : "fewer",
                           things);
}

/* 0 unless it is an MPI call that passed notably more or less. */
static double bytes_ratio(const struct cause *cause)
{
    const double *bytes = cause->node->bytes;
    bool has_changed =
        MAX(bytes[GOOD], bytes[BAD]) >= LEAST_SIZE_RATIO * MIN(bytes[GOOD], bytes[BAD]);
    return site_keeps_caller(cause->node->frame) && !cause->turns && bytes[GOOD] > 0 && has_changed
               ? bytes[BAD] / bytes[GOOD]
               : 0;
}

/* "in relax (heat.c:24)", "in the kernel", "in 3.0 times as many turns in solve (cg.c:30)". */
static char *describe_cause(const comparison *compared, const struct duration *found,
                            const struct cause *cause)
{
    if (!cause->node)
        return g_strdup(account_part_phrase(cause->part));
    g_autofree char *place = describe_place(compared, cause);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "in %s", place);
    if (cause->turns) {
        g_autofree char *turns = describe_ratio(cause->turns, "turns");
        g_string_append_printf(text, ", which took %s%s", turns,
                               found->has_same_steps ? " in as many steps" : "");
    } else if (bytes_ratio(cause)) {
        g_autofree char *bytes = describe_ratio(bytes_ratio(cause), "bytes");
        g_string_append_printf(text, ", with %s", bytes);
    }
    if (cause->mostly_in && !cause->turns) {
        g_autofree char *callee = name_node(cause->mostly_in);
        g_string_append_printf(text, ", much of it in %s", callee);
    }
    return g_string_free(text, false);
}

/* ---- The conclusion ---- */

static char *describe_wall_times(const struct duration *found)
{
    const struct run_times *wall = &found->wall;
    g_autofree char *bad = words_amount(RECORD_UNIT_DURATION, (int64_t)MIN(wall->ns[BAD], 0x1p62));
    g_autofree char *least =
        words_amount(RECORD_UNIT_DURATION, (int64_t)MIN(wall->least_good, 0x1p62));
    g_autofree char *most =
        words_amount(RECORD_UNIT_DURATION, (int64_t)MIN(wall->most_good, 0x1p62));
    g_autofree char *good =
        g_str_equal(least, most) ? g_strdup(least) : g_strconcat(least, " to ", most, NULL);
    if (!found->causes)
        return g_strdup_printf("The bad run took %s, against %s.", bad, good);
    g_autofree char *length = words_length(wall->ns[BAD] / wall->ns[GOOD]);
    return g_strdup_printf("The bad run took %s, against %s: %s.", bad, good, length);
}

static bool is_of_all_ranks(const comparison *compared, const struct duration *found)
{
    return rankset_count(found->setters.ranks) == profile_rank_count(compared->sites->jobs[BAD]);
}

static void tell_waiting(GString *summary, const comparison *compared, const struct duration *found)
{
    const struct pace_setters *setters = &found->setters;
    const struct paired_site *site = setters->waiting_site;
    enum side longer = found->longer;
    g_autofree char *ranks = words_ranks(setters->ranks);
    g_autofree char *call =
        site ? words_call(compared->sites->jobs[site->shown_side], site->shown_path) : NULL;
    summary_add(summary, "%s waited longer for %s%s%s.",
                longer == BAD ? "The others" : "In the good run, the others", ranks,
                call ? ", most of all in " : "", call ? call : "");
    if (setters->others_work[!longer] - setters->others_work[longer] <
        MOVED_SHARE * (setters->work[longer] - setters->work[!longer]))
        return;
    g_autofree char *own = describe_time(setters->work[longer]);
    g_autofree char *others = describe_time(setters->others_work[longer]);
    summary_add(summary,
                "The work was spread less evenly: %s had %s of it, and the others %s each.", ranks,
                own, others);
}

static void suspect_setters(struct conclusion *own, const comparison *compared,
                            const struct duration *found, const struct cause *first)
{
    const rankset *ranks = found->setters.ranks;
    if (!ranks_are_few((int64_t)rankset_count(ranks), (int64_t)rankset_count(compared->ranks)))
        return;
    for (int rank = -1; (rank = rankset_next(ranks, rank)) >= 0;) {
        struct suspect suspect = {
            .rank = rank,
            .reason = g_strdup_printf("The others waited longer for rank %d.", rank),
            .path = first->node ? first->node->paths[BAD] : PROFILE_ROOT};
        g_array_append_val(own->suspects, suspect);
    }
}

static void conclude(struct conclusion *own, const comparison *compared, const void *result)
{
    const struct duration *found = result;
    g_autofree char *wall_times = describe_wall_times(found);
    if (!found->is_notable) {
        own->weight = CONCLUSION_ASIDE;
        own->is_fallback = !found->causes;
        summary_add(own->summary, "%s", wall_times);
        return;
    }
    own->weight = CONCLUSION_TIME;
    own->heading = found->longer == BAD ? "SLOWER" : "FASTER";
    if (found->longer == BAD)
        own->lead = g_steal_pointer(&wall_times);
    else
        summary_add(own->summary, "%s", wall_times);
    if (found->setters.are_waited_for)
        tell_waiting(own->summary, compared, found);
    const struct cause *first = found->causes->len ? cause_at(found, 0) : NULL;
    if (!first || cause_gap(first) * duration_gap(found) < 0) {
        summary_add(own->summary, "No one place accounts for that.");
        return;
    }
    bool is_of_all = rankset_count(found->setters.ranks) > 1 && is_of_all_ranks(compared, found);
    g_autofree char *subject =
        is_of_all ? g_strdup("The ranks") : words_capital(words_ranks(found->setters.ranks));
    g_autofree char *gap = describe_time(fabs(cause_gap(first)));
    g_autofree char *cause = describe_cause(compared, found, first);
    summary_add(own->summary, "%s spent %s %s %s.", subject, gap,
                cause_gap(first) > 0 ? "more" : "less", cause);
    if (found->setters.are_waited_for && found->longer == BAD)
        suspect_setters(own, compared, found, first);
    if (first->node && first->node->frame->kind == PROFILE_FRAME_UNNAMED && !first->node->is_named)
        conclusion_note(own, "%s has no names. Install its debug package, and compare again.",
                        first->node->frame->module ? first->node->frame->module : "The program");
    if (first->node) {
        own->job = compared->sites->jobs[shown_side(first)];
        own->path = first->node->paths[shown_side(first)];
    }
}

/* ---- Text and JSON ---- */

static const char *format_gap(page *out, double gap)
{
    return page_format(out, "%c%s", gap < 0 ? '-' : '+', page_keep(out, describe_time(fabs(gap))));
}

static void write_text(page *out, const comparison *compared, const void *result)
{
    const struct duration *found = result;
    bool is_beside_the_point =
        found->is_notable ? found->longer == GOOD && compared->suspects->len : compared->differs;
    if (!found->causes || !found->causes->len || (is_beside_the_point && !page_is_endless(out)))
        return;
    if (is_of_all_ranks(compared, found))
        page_heading(out, "Where the time differs, for the mean rank");
    else
        page_heading(
            out, "Where the time differs, on %s%s", comparison_ranks(out, found->setters.ranks),
            rankset_equal(found->setters.ranks, compared->ranks) ? "" : ", with the most work");
    double rest = duration_gap(found);
    for (guint i = 0; i < MIN(found->causes->len, page_limit(out, CAUSES_SHOWN)); i++) {
        const struct cause *cause = cause_at(found, i);
        page_row(out, STYLE_PLAIN, "%s\t%s", format_gap(out, cause_gap(cause)),
                 page_keep(out, describe_cause(compared, found, cause)));
        rest -= cause_gap(cause);
    }
    if (fabs(rest) >= 0.01 * fabs(duration_gap(found)))
        page_row(out, STYLE_FAINT, "%s\telsewhere", format_gap(out, rest));
    page_table(out, 2, "rl");
}

static json_t *whole_ns(double ns)
{
    return json_integer((json_int_t)CLAMP(ns, 0, 0x1p62));
}

static json_t *cause_json(const comparison *compared, const struct duration *found,
                          const struct cause *cause)
{
    const struct time_node *node = cause->node;
    const char *kind = !node                                     ? account_part_key(cause->part)
                       : cause->turns                            ? "turns"
                       : node->frame->kind == PROFILE_FRAME_CALL ? "mpi"
                                                                 : "function";
    g_autofree char *summary = describe_cause(compared, found, cause);
    enum side side = shown_side(cause);
    return json_pack(
        "{ss so so so so* so* so* so*}", "cause", kind, "summary", render_json_text(summary),
        "good_ns", whole_ns(cause->ns[GOOD]), "bad_ns", whole_ns(cause->ns[BAD]), "turns",
        cause->turns ? json_real(cause->turns) : NULL, "function",
        node ? render_json_text(node->name) : NULL, "mostly_in",
        cause->mostly_in ? render_json_text(cause->mostly_in->name) : NULL, "stack",
        node ? render_json_stack(compared->sites->jobs[side], node->paths[side]) : NULL);
}

static void add_json(json_t *whole, const comparison *compared, const void *result)
{
    const struct duration *found = result;
    json_t *causes = json_array();
    for (guint i = 0; found->causes && i < found->causes->len; i++)
        json_array_append_new(causes, cause_json(compared, found, cause_at(found, i)));
    const struct paired_site *site = found->setters.waiting_site;
    json_object_set_new(
        whole, "time",
        json_pack(
            "{so so ss* so* so* so* so}", "good_ns", whole_ns(found->wall.ns[GOOD]), "bad_ns",
            whole_ns(found->wall.ns[BAD]), "change",
            !found->is_notable     ? "none"
            : found->longer == BAD ? "slower"
                                   : "faster",
            "ranks", found->causes ? render_json_ranks(found->setters.ranks) : NULL, "waited_for",
            found->setters.are_waited_for ? render_json_ranks(found->setters.ranks) : NULL,
            "waiting_stack",
            site ? render_json_stack(compared->sites->jobs[site->shown_side], site->shown_path)
                 : NULL,
            "causes", causes));
}

const struct analysis duration_analysis = {
    .compare = duration_compare,
    .compare_free = duration_free,
    .conclude = conclude,
    .compare_text = write_text,
    .compare_json = add_json,
};
