#include "graphs/analysis/changes/sentences.h"

#include <math.h>

#include "graphs/render/words.h"

char *sentence_site(const comparison *compared, const struct change *change)
{
    const struct site *site = change->site;
    g_autofree char *text = words_call(compared->sites->jobs[site->shown_side], site->shown_path);
    return g_strconcat(site->call->kind == PROFILE_FRAME_MARK ? "the mark " : "", text, NULL);
}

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

char *sentence_values(const struct change *change)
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

char *sentence_change(const comparison *compared, const struct change *change, const char *subject)
{
    g_autofree char *site = sentence_site(compared, change);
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

char *sentence_speed_place(const comparison *compared, const struct speed_change *change)
{
    static const char *const parts[ACCOUNT_PARTS] = {[ACCOUNT_KERNEL] = "in the kernel",
                                                     [ACCOUNT_BLOCKED] = "blocked outside MPI",
                                                     [ACCOUNT_NO_CORE] = "waiting for a core"};
    if (change->part != ACCOUNT_COMPUTING)
        return g_strdup(parts[change->part]);
    g_autofree char *code = words_code(compared->sites->jobs[change->side], change->path);
    return g_strconcat("in ", code, NULL);
}

static char *speed_amount(const struct speed_change *change, enum side side)
{
    return change->values[side] ? words_amount(change->unit, change->values[side])
                                : g_strdup("none");
}

char *sentence_speed_values(const struct speed_change *change)
{
    g_autofree char *now = speed_amount(change, BAD);
    g_autofree char *before = speed_amount(change, GOOD);
    if (rankset_count(change->ranks) == 1)
        return g_strdup_printf("%s, was %s", now, before);
    return g_strdup_printf("%s, was %s (rank %d)", now, before, change->rank);
}

char *sentence_speed(const comparison *compared, const struct speed_change *change)
{
    g_autofree char *subject = words_ranks(change->ranks);
    g_autofree char *place = sentence_speed_place(compared, change);
    g_autofree char *values = sentence_speed_values(change);
    words_capital(subject);
    return g_strdup_printf("%s spent %s time %s: %s.", subject,
                           change->side == BAD ? "more" : "less", place, values);
}
