/* A set of ranks (0 to INT_MAX), kept as sorted ranges and written as "0-3,8". */
#ifndef ODDRANK_GRAPHS_RANKSET_H
#define ODDRANK_GRAPHS_RANKSET_H

#include <glib.h>

typedef struct rankset rankset;

struct rank_range {
    int first;
    int last; /* included */
};

rankset *rankset_new(void);
rankset *rankset_copy(const rankset *set); /* passes NULL on */
void rankset_free(rankset *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rankset, rankset_free)

/* Takes ranges in any order, with spaces around numbers. An empty text is an error. */
rankset *rankset_parse(const char *text, GError **error);

/* The caller frees the text, which is empty for an empty set. */
char *rankset_format(const rankset *set);

/* For people: "rank 5" or "ranks 0-3,8". Ranges past `most_ranges` become "and 12 more". */
char *rankset_describe(const rankset *set, size_t most_ranges);

/* Adding is cheapest in rising order; the cost follows what is added, not the set's size. */
void rankset_add(rankset *set, int rank);
void rankset_add_range(rankset *set, int first, int last);
void rankset_add_all(rankset *set, const rankset *other);

/* A new set of the ranks in `set` that are not in `other`. */
rankset *rankset_difference(const rankset *set, const rankset *other);

/* A new set of the ranks that are in both. */
rankset *rankset_intersection(const rankset *set, const rankset *other);

gboolean rankset_contains(const rankset *set, int rank);
gboolean rankset_equal(const rankset *a, const rankset *b);
size_t rankset_count(const rankset *set);

/* The lowest rank above `rank`; -1 if there is none. */
int rankset_next(const rankset *set, int rank);

static inline int rankset_first(const rankset *set)
{
    return rankset_next(set, -1);
}

/* Rising, and never touching each other. Valid until the set changes. */
const struct rank_range *rankset_ranges(const rankset *set, size_t *count);

#endif
