#include "graphs/base/rankset.h"

#include "graphs/base/error.h"

#include <limits.h>
#include <string.h>

struct rankset {
    GArray *ranges;
};

static struct rank_range *range_at(const rankset *set, size_t index)
{
    return &g_array_index(set->ranges, struct rank_range, index);
}

rankset *rankset_new(void)
{
    rankset *set = g_new(rankset, 1);
    set->ranges = g_array_new(FALSE, FALSE, sizeof(struct rank_range));
    return set;
}

rankset *rankset_copy(const rankset *set)
{
    if (!set)
        return NULL;
    rankset *copy = rankset_new();
    g_array_append_vals(copy->ranges, set->ranges->data, set->ranges->len);
    return copy;
}

void rankset_free(rankset *set)
{
    if (!set)
        return;
    g_array_unref(set->ranges);
    g_free(set);
}

/* The index of the first range that ends at or after `rank`. */
static guint first_reaching(const rankset *set, int rank)
{
    guint low = 0;
    guint high = set->ranges->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (range_at(set, middle)->last < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void rankset_add_range(rankset *set, int first, int last)
{
    g_return_if_fail(0 <= first && first <= last);
    guint start = first_reaching(set, first - 1);
    guint end = start;
    struct rank_range joined = {first, last};
    for (; end < set->ranges->len && range_at(set, end)->first - 1 <= last; end++) {
        joined.first = MIN(joined.first, range_at(set, end)->first);
        joined.last = MAX(joined.last, range_at(set, end)->last);
    }
    if (end == start) {
        g_array_insert_val(set->ranges, start, joined);
        return;
    }
    *range_at(set, start) = joined;
    g_array_remove_range(set->ranges, start + 1, end - start - 1);
}

void rankset_add(rankset *set, int rank)
{
    rankset_add_range(set, rank, rank);
}

void rankset_add_all(rankset *set, const rankset *other)
{
    for (guint i = 0; i < other->ranges->len; i++)
        rankset_add_range(set, range_at(other, i)->first, range_at(other, i)->last);
}

rankset *rankset_difference(const rankset *set, const rankset *other)
{
    rankset *rest = rankset_new();
    for (guint i = 0; i < set->ranges->len; i++) {
        const struct rank_range *range = range_at(set, i);
        gint64 next = range->first;
        for (guint j = first_reaching(other, range->first);
             j < other->ranges->len && range_at(other, j)->first <= range->last; j++) {
            const struct rank_range *hole = range_at(other, j);
            if (next < hole->first)
                rankset_add_range(rest, (int)next, hole->first - 1);
            next = (gint64)hole->last + 1;
        }
        if (next <= range->last)
            rankset_add_range(rest, (int)next, range->last);
    }
    return rest;
}

rankset *rankset_intersection(const rankset *set, const rankset *other)
{
    g_autoptr(rankset) outside = rankset_difference(set, other);
    return rankset_difference(set, outside);
}

gboolean rankset_contains(const rankset *set, int rank)
{
    guint index = first_reaching(set, rank);
    return index < set->ranges->len && range_at(set, index)->first <= rank;
}

int rankset_next(const rankset *set, int rank)
{
    guint index = rank < INT_MAX ? first_reaching(set, rank + 1) : set->ranges->len;
    return index < set->ranges->len ? MAX(range_at(set, index)->first, rank + 1) : -1;
}

gboolean rankset_equal(const rankset *a, const rankset *b)
{
    size_t size = a->ranges->len * sizeof(struct rank_range);
    return a->ranges->len == b->ranges->len &&
           (size == 0 || memcmp(a->ranges->data, b->ranges->data, size) == 0);
}

size_t rankset_count(const rankset *set)
{
    size_t count = 0;
    for (guint i = 0; i < set->ranges->len; i++)
        count += (size_t)(range_at(set, i)->last - range_at(set, i)->first) + 1;
    return count;
}

const struct rank_range *rankset_ranges(const rankset *set, size_t *count)
{
    *count = set->ranges->len;
    return (const struct rank_range *)(void *)set->ranges->data;
}

static gboolean parse_rank(const char **cursor, int *rank)
{
    const char *start = *cursor + strspn(*cursor, " ");
    if (!g_ascii_isdigit(*start))
        return FALSE;
    char *end;
    guint64 value = g_ascii_strtoull(start, &end, 10);
    *cursor = end + strspn(end, " ");
    *rank = (int)value;
    return value <= INT_MAX;
}

static gboolean parse_range(const char **cursor, struct rank_range *range)
{
    if (!parse_rank(cursor, &range->first))
        return FALSE;
    range->last = range->first;
    if (**cursor != '-')
        return TRUE;
    ++*cursor;
    return parse_rank(cursor, &range->last) && range->first <= range->last;
}

rankset *rankset_parse(const char *text, GError **error)
{
    g_autoptr(rankset) set = rankset_new();
    struct rank_range range;
    for (const char *cursor = text; parse_range(&cursor, &range); cursor++) {
        rankset_add_range(set, range.first, range.last);
        if (*cursor == '\0')
            return g_steal_pointer(&set);
        if (*cursor != ',')
            break;
    }
    g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                "\"%.80s\" is not a list of ranks; write it like 0-3,8", text);
    return NULL;
}

/* Returns how many ranks were written. */
static size_t append_ranges(GString *text, const rankset *set, size_t most_ranges)
{
    size_t written = 0;
    for (size_t i = 0; i < MIN(set->ranges->len, most_ranges); i++) {
        const struct rank_range *range = range_at(set, i);
        g_string_append_printf(text, "%s%d", i ? "," : "", range->first);
        if (range->last > range->first)
            g_string_append_printf(text, "-%d", range->last);
        written += (size_t)(range->last - range->first) + 1;
    }
    return written;
}

char *rankset_format(const rankset *set)
{
    GString *text = g_string_new(NULL);
    append_ranges(text, set, G_MAXSIZE);
    return g_string_free(text, FALSE);
}

char *rankset_describe(const rankset *set, size_t most_ranges)
{
    size_t count = rankset_count(set);
    if (count == 0)
        return g_strdup("no rank");
    GString *text = g_string_new(count == 1 ? "rank " : "ranks ");
    size_t written = append_ranges(text, set, most_ranges);
    if (written < count)
        g_string_append_printf(text, " and %zu more", count - written);
    return g_string_free(text, FALSE);
}
