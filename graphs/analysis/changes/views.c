#include <math.h>

#include "graphs/analysis/changes/blame.h"
#include "graphs/analysis/changes/site_names.h"
#include "graphs/analysis/changes/variation.h"
#include "graphs/analysis/changes/weights.h"
#include "graphs/analysis/diagnosis/verdict.h"
#include "graphs/analysis/duration/duration.h"
#include "graphs/render/words.h"

#define LEAST_LENGTH_TOLD 0.05

/* Sizes are exact, since a few bytes may be the whole change. */
static char *amount(const struct change *change, double value)
{
    int64_t whole = (int64_t)MIN(value, 0x1p62);
    if (change->kind == CHANGE_TIME)
        return words_amount(RECORD_UNIT_DURATION, whole);
    char *text = words_amount(RECORD_UNIT_COUNT, whole);
    if (value == floor(value))
        return text;
    g_autofree char *units = text;
    int thousandths = (int)CLAMP(round((value - floor(value)) * 1000), 1, 999);
    return g_strdup_printf("%s.%03d", units, thousandths);
}

static bool goes_by_peers(const struct change *change)
{
    return change->scope == SCOPE_ODD && change->expected != change->good;
}

static char *describe_values(const struct change *change)
{
    g_autofree char *now = amount(change, change->bad);
    g_autofree char *other =
        amount(change, goes_by_peers(change) ? change->expected : change->good);
    const char *link = goes_by_peers(change) ? "expected" : "was";
    const char *calls = change->bad == 1 ? "call" : "calls";
    const char *rest = change->alike ? "" : " (first rank)";
    switch (change->kind) {
    case CHANGE_NEW:
        return g_strdup_printf("new: %s %s%s", now, calls, rest);
    case CHANGE_GONE:
        return g_strdup_printf("never, %s %s%s", link, other, rest);
    case CHANGE_CALLS:
        return g_strdup_printf("%s %s, %s %s%s", now, calls, link, other, rest);
    case CHANGE_SIZE:
        return g_strdup_printf("%s bytes a call, %s %s%s", now, link, other, rest);
    default:
        return g_strdup_printf("%s a rank, was %s", now, other);
    }
}

static char *describe_change_at(const char *site, const struct change *change, const rankset *ranks)
{
    g_autofree char *subject = words_capital(words_ranks(ranks));
    if (change->kind == CHANGE_NEW)
        return g_strdup_printf("%s took a new path, to %s.", subject, site);
    if (change->kind == CHANGE_GONE)
        return g_strdup_printf("%s no longer called %s.", subject, site);
    if (!change->alike)
        return g_strdup_printf(change->kind == CHANGE_SIZE
                                   ? "%s passed other sizes to %s."
                                   : "%s made another number of calls to %s.",
                               subject, site);
    g_autofree char *now = amount(change, change->bad);
    g_autofree char *other =
        amount(change, goes_by_peers(change) ? change->expected : change->good);
    const char *source = goes_by_peers(change) ? "going by the other ranks" : "in the good run";
    if (change->kind == CHANGE_SIZE)
        return g_strdup_printf("%s passed %s bytes a call to %s, against %s %s.", subject, now,
                               site, other, source);
    return g_strdup_printf("%s called %s %s time%s, against %s %s.", subject, site, now,
                           change->bad == 1 ? "" : "s", other, source);
}

static char *describe_change(const comparison *compared, const struct change *change,
                             const rankset *ranks)
{
    g_autofree char *site = site_name(compared->sites, change->site);
    return describe_change_at(site, change, ranks);
}

/* It has no stack below it, so its site is named apart from all others. */
static char *describe_shared_change(const comparison *compared, const struct change *change)
{
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    g_ptr_array_add(sites, (void *)change->site);
    for (guint i = 0; i < compared->sites->all->len; i++)
        if (g_str_equal(paired_sites_at(compared->sites, i)->call->function,
                        change->site->call->function))
            g_ptr_array_add(sites, (void *)paired_sites_at(compared->sites, i));
    g_auto(GStrv) names = site_names_apart(compared->sites, sites, 1);
    return describe_change_at(names[0], change, change->ranks);
}

static json_t *number(double value)
{
    return value == floor(value) && value < 0x1p62 ? json_integer((json_int_t)value)
                                                   : json_real(value);
}

/* ---- The conclusion ---- */

static void add_finding(struct conclusion *own, const comparison *compared,
                        const struct change *change)
{
    static const char *const rules[] = {[CHANGE_NEW] = "path-new",
                                        [CHANGE_GONE] = "path-gone",
                                        [CHANGE_CALLS] = "calls-changed",
                                        [CHANGE_SIZE] = "size-changed"};
    /* The numbers are sure, but not that a healthy run would never show them. */
    struct finding *found = findings_add(own->findings, rules[change->kind], FINDING_INFERRED);
    rankset_add_all(found->ranks, change->ranks);
    found->job = compared->sites->jobs[change->site->shown_side];
    found->path = change->site->shown_path;
    found->summary = describe_change(compared, change, change->ranks);
    json_object_update_new(found->values,
                           json_pack("{so* so so*}", "good",
                                     change->good < 0 ? NULL : number(change->good), "bad",
                                     number(change->bad), "expected",
                                     change->scope == SCOPE_ODD ? number(change->expected) : NULL));
}

/* Where no rank leads, what they share explains the rest. NULL if there is no finding. */
static const struct change *find_cause(const struct changes *found)
{
    for (guint i = 0; i < found->all->len; i++) {
        const struct change *change = found->all->pdata[i];
        if (rankset_count(found->leaders) || change->scope == SCOPE_COMMON)
            return change;
    }
    return found->all->len && change_is_finding(found->all->pdata[0]) ? found->all->pdata[0] : NULL;
}

static void conclude_cause(struct conclusion *own, const comparison *compared,
                           const struct changes *found, const struct change *cause)
{
    bool has_leaders = rankset_count(found->leaders) > 0;
    if (!has_leaders && !duration_is_notable(compared) && !cause->is_slight &&
        !(compared->has_failed && compared->verdicts[BAD]->suspects->len))
        summary_add(own->summary, "The ranks changed %s, so none is to blame.",
                    cause->alike ? "alike" : "together");
    g_autofree char *sentence = has_leaders ? describe_change(compared, cause, found->leaders)
                                            : describe_shared_change(compared, cause);
    if (has_leaders || !duration_is_of_more_work(compared))
        summary_add(own->summary, "%s", sentence);
    add_finding(own, compared, cause);
    for (guint i = 0; i < found->all->len; i++)
        if (found->all->pdata[i] != cause && change_is_finding(found->all->pdata[i]))
            add_finding(own, compared, found->all->pdata[i]);
    for (guint i = 0; i < found->culprits->len; i++) {
        const struct culprit *culprit = &g_array_index(found->culprits, struct culprit, i);
        const struct paired_site *site = culprit->first->site;
        g_autoptr(rankset) alone = rankset_new();
        rankset_add(alone, culprit->rank);
        struct suspect suspect = {.rank = culprit->rank,
                                  .reason = describe_change(compared, culprit->first, alone),
                                  .path =
                                      site->shown_side == BAD ? site->shown_path : PROFILE_ROOT};
        g_array_append_val(own->suspects, suspect);
    }
    rankset_add_all(own->followers, found->followers);
}

static void conclude(struct conclusion *own, const comparison *compared, const void *result)
{
    const struct changes *found = result;
    const struct change *cause = find_cause(found);
    own->weight = CONCLUSION_CALLS;
    own->is_fallback = !cause;
    if (cause)
        conclude_cause(own, compared, found, cause);
    else if (comparison_has_calls(compared) && !compared->has_failed)
        summary_add(own->summary, "No rank changed its calls in a way that healthy runs do not.");
    if (fabs(found->length - 1) >= LEAST_LENGTH_TOLD &&
        !paired_sites_have_same_steps(compared->sites) &&
        (!duration_is_notable(compared) || !cause)) {
        g_autofree char *length = words_length(found->length);
        summary_add(own->summary, "Counted in calls, the bad run was %s.", length);
    }
    if (found->chance_sites)
        conclusion_note(own, "Timing or chance explains the differences on %zu call path%s.",
                        found->chance_sites, words_plural(found->chance_sites));
}

/* ---- Text and JSON ---- */

enum { SECTION_SLIGHT = -1 };

static const struct section {
    const char *heading;
    int scope; /* enum change_scope, or SECTION_SLIGHT */
    size_t rows;
} sections[] = {
    {"Changes on some ranks, the likeliest cause first", SCOPE_ODD, 6},
    {"Changes that the ranks share, the weightiest first", SCOPE_COMMON, 3},
    {"Small changes at start-up, as from another input", SECTION_SLIGHT, 1},
    {"Not a finding: loops of another length", SCOPE_LENGTH, 2},
    {"Not a finding: the same work on other ranks", SCOPE_MOVED, 2},
    {"Not a finding: what differs among the good runs too", SCOPE_VARIES, 2},
    {"Not a finding: time in MPI", SCOPE_TIMING, 2},
};

static void write_section(page *out, const comparison *compared, const GPtrArray *all,
                          const struct section *section)
{
    size_t count = 0, limit = page_limit(out, section->rows);
    /* Beside a finding or the account of the time, what is harmless only takes room. */
    if ((compared->differs || duration_is_notable(compared)) && section->scope > SCOPE_COMMON &&
        !page_is_endless(out))
        return;
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        struct change *change = all->pdata[i];
        if ((change->is_slight ? SECTION_SLIGHT : (int)change->scope) != section->scope ||
            count++ >= limit)
            continue;
        g_ptr_array_add(shown, change);
        g_ptr_array_add(sites, (void *)change->site);
    }
    g_auto(GStrv) names = site_names_apart(compared->sites, sites, sites->len);
    if (count)
        page_heading(out, "%s", section->heading);
    for (guint i = 0; i < shown->len; i++) {
        const struct change *change = shown->pdata[i];
        page_row(out, STYLE_PLAIN, "%s\t%s\t%s", comparison_ranks(out, change->ranks),
                 page_keep(out, describe_values(change)), names[i]);
    }
    page_table(out, 2, "lll");
    comparison_rest(out, count, limit);
}

static void write_text(page *out, const comparison *compared, const void *result)
{
    const struct changes *found = result;
    static const struct section unblamed = {"Changes on some ranks, which may follow from that",
                                            SCOPE_ODD, 2};
    if (rankset_count(found->leaders))
        write_section(out, compared, found->all, &sections[0]);
    write_section(out, compared, found->all, &sections[1]);
    if (!rankset_count(found->leaders))
        write_section(out, compared, found->all, &unblamed);
    for (size_t i = 2; i < G_N_ELEMENTS(sections); i++)
        write_section(out, compared, found->all, &sections[i]);
}

static json_t *change_json(const comparison *compared, const struct change *change)
{
    static const char *const kinds[] = {[CHANGE_NEW] = "new",
                                        [CHANGE_GONE] = "gone",
                                        [CHANGE_CALLS] = "calls",
                                        [CHANGE_SIZE] = "size",
                                        [CHANGE_TIME] = "time"};
    static const char *const scopes[] = {
        [SCOPE_ODD] = "odd",     [SCOPE_COMMON] = "common", [SCOPE_LENGTH] = "length",
        [SCOPE_MOVED] = "moved", [SCOPE_VARIES] = "varies", [SCOPE_TIMING] = "timing"};
    const struct paired_site *site = change->site;
    return json_pack("{ss ss so* so so* so so* sb so}", "change", kinds[change->kind], "scope",
                     scopes[change->scope], "slight", change->is_slight ? json_true() : NULL,
                     "ranks", render_json_ranks(change->ranks), "good",
                     change->good < 0 ? NULL : number(change->good), "bad", number(change->bad),
                     "expected", change->scope == SCOPE_ODD ? number(change->expected) : NULL,
                     "alike", change->alike, "stack",
                     render_json_stack(compared->sites->jobs[site->shown_side], site->shown_path));
}

static void add_json(json_t *whole, const comparison *compared, const void *result)
{
    const struct changes *found = result;
    json_t *paths = json_array(), *observations = json_array();
    for (guint i = 0; i < found->all->len; i++) {
        const struct change *change = found->all->pdata[i];
        json_array_append_new(change_is_finding(change) ? paths : observations,
                              change_json(compared, change));
    }
    json_object_update_new(whole, json_pack("{so so so}", "length", number(found->length), "paths",
                                            paths, "observations", observations));
}

static void *compare(const comparison *compared)
{
    struct changes *found = g_new0(struct changes, 1);
    changes_find(found, compared);
    variation_pass_over(found->all, compared);
    weights_assign(found->all, compared);
    blame_assign(found, compared);
    return found;
}

static void free_changes(void *result)
{
    struct changes *found = result;
    g_ptr_array_unref(found->all);
    g_array_unref(found->culprits);
    rankset_free(found->leaders);
    rankset_free(found->followers);
    g_free(found);
}

const struct analysis changes_analysis = {
    .compare = compare,
    .compare_free = free_changes,
    .conclude = conclude,
    .compare_text = write_text,
    .compare_json = add_json,
    .compare_lists = {"paths", "observations"},
};
