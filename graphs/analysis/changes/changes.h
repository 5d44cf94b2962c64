/* Goes through the sites of two runs, and tells findings from what healthy runs may do. */
#ifndef ODDRANK_CHANGES_CHANGES_H
#define ODDRANK_CHANGES_CHANGES_H

#include "graphs/analysis/comparison.h"

enum change_kind { CHANGE_NEW, CHANGE_GONE, CHANGE_CALLS, CHANGE_SIZE, CHANGE_TIME };

enum change_scope {
    SCOPE_ODD,    /* these ranks changed, unlike their peers */
    SCOPE_COMMON, /* the ranks changed together, so none is to blame */
    SCOPE_LENGTH, /* a loop ran more or less often */
    SCOPE_MOVED,  /* the same work went to other ranks */
    SCOPE_VARIES, /* among the good runs too */
    SCOPE_TIMING,
};

/* Some ranks that changed in one way at one site. Values are calls, bytes for each call, or
 * nanoseconds, and are those of the first of the ranks unless they are `alike`. */
struct change {
    const struct paired_site *site;
    enum change_kind kind;
    enum change_scope scope;
    rankset *ranks;
    double good; /* below 0 if these ranks have no counterpart */
    double bad;
    double expected; /* for SCOPE_ODD */
    bool alike;
    int64_t first_seen; /* the change came no earlier, in nanoseconds from the start */
    double weight;      /* its share of a rank's calls, or of its bytes */
    bool is_slight;     /* a few bytes at start-up, as from another input, beside a larger change */
};

static inline bool change_is_finding(const struct change *change)
{
    return change->scope <= SCOPE_COMMON;
}

/* A rank that may have begun the difference. */
struct culprit {
    int32_t rank;
    const struct change *first;
};

struct changes {
    GPtrArray *all;      /* of struct change: findings with the cause first, then observations */
    double length;       /* how many times as often BAD went through its busiest loop; else 1 */
    size_t chance_sites; /* where differences were put down to timing or chance */
    GArray *culprits;    /* likeliest first, without those that BAD's verdict names */
    rankset *leaders; /* those blamed most, and equally: the first change is theirs; may be empty */
    rankset *followers; /* changed only in what they received or waited for */
};

extern const struct analysis changes_analysis;

/* Sets `all`, in no order, `length` and `chance_sites`. */
void changes_find(struct changes *found, const comparison *compared);

#endif
