/* How a bad run differs from a good one, and which ranks began it. docs/diff.md has the rules.
 * Texts may hold the user's text. */
#ifndef ODDRANK_GRAPHS_COMPARE_COMPARISON_H
#define ODDRANK_GRAPHS_COMPARE_COMPARISON_H

#include "graphs/analysis/diagnosis/verdict.h"
#include "graphs/analysis/sharing/sharing.h"
#include "graphs/analysis/values/trace.h"
#include "graphs/analysis/waste/waste.h"
#include "graphs/compare/sites.h"

enum change_kind { CHANGE_NEW, CHANGE_GONE, CHANGE_CALLS, CHANGE_SIZE, CHANGE_TIME };

enum change_scope {
    SCOPE_ODD,    /* these ranks changed, unlike their peers */
    SCOPE_COMMON, /* the ranks changed together, so none is to blame */
    SCOPE_LENGTH, /* a loop ran more or less often */
    SCOPE_MOVED,  /* the same work went to other ranks */
    SCOPE_TIMING,
};

/* Some ranks that changed in one way at one site. Values are calls, bytes for each call, or
 * nanoseconds, and are those of the first of the ranks unless they are `alike`. */
struct change {
    const struct site *site;
    enum change_kind kind;
    enum change_scope scope;
    rankset *ranks;
    double good; /* below 0 if these ranks have no counterpart */
    double bad;
    double expected; /* for SCOPE_ODD */
    bool alike;
    int64_t first_seen; /* the change came no earlier, in nanoseconds from the start */
};

static inline bool change_is_finding(const struct change *change)
{
    return change->scope <= SCOPE_COMMON;
}

typedef struct comparison {
    struct sites *sites;
    struct verdict *verdicts[SIDES];
    rankset *ranks;      /* those of BAD that were compared */
    bool by_role;        /* the runs do not have the same ranks */
    double length;       /* how many times as often BAD went through its busiest loop; else 1 */
    size_t chance_sites; /* where differences were put down to timing or chance */
    GPtrArray *changes;  /* of struct change: findings with the cause first, then observations */
    GArray *suspects;    /* of struct suspect, likeliest first; paths are BAD's */
    rankset *followers;  /* changed only in what they received or waited for */
    bool differs;        /* there is a finding */
    GPtrArray *settings; /* of struct setting_change */
    GArray *speed;       /* of struct speed_change */
    waste *waste[WASTE_KINDS][SIDES]; /* NULL where the analysis did not run */
    sharing *sharing[SIDES];          /* likewise */
    struct usage_changes *usage;
    value_trace *values; /* NULL if the data was not compared */
    char *summary;
    GPtrArray *notes; /* of char * */
} comparison;

/* The profiles should hold all ranks, and must outlive the result. `only` narrows what is told to
 * some ranks of `bad`, and may be NULL. */
comparison *comparison_new(const profile *good, const profile *bad, const rankset *only,
                           const struct value_options *options, uint64_t now_unix_ns);

void comparison_free(comparison *compared);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_free)

static inline bool comparison_is_whole(const comparison *compared, enum side side)
{
    return compared->verdicts[side]->outcome == OUTCOME_FINISHED;
}

static inline bool comparison_has_failed(const comparison *compared)
{
    return !comparison_is_whole(compared, BAD) &&
           compared->verdicts[BAD]->outcome != OUTCOME_RUNNING;
}

#endif
