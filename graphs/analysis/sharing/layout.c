#include "graphs/analysis/sharing/layout.h"

#include "graphs/render/words.h"

/* Advice to pad and align holds for any parts, so the other faults need clear evidence. */
#define NEARLY_ALL 0.9

enum { LINE = 64, LINES_PER_THREAD = 3 };

static bool is_one_place(const struct profile_frame *a, const struct profile_frame *b)
{
    return a->routine == b->routine && a->file == b->file && a->line == b->line;
}

/* Threads start in different ways, so only the frames that both have in the program count. */
static bool is_same_code(const profile *job, const struct record_conflict *conflict)
{
    const struct profile_path *a = profile_path_at(job, words_own_path(job, conflict->store));
    const struct profile_path *b = profile_path_at(job, words_own_path(job, conflict->access));
    for (; a->frame && b->frame && !frame_is_system(a->frame) && !frame_is_system(b->frame);
         a = profile_path_at(job, a->parent), b = profile_path_at(job, b->parent))
        if (!is_one_place(a->frame, b->frame))
            return false;
    return true;
}

/* Those on a stack and in unknown memory have none. */
static bool has_offsets(const struct record_conflict *conflict)
{
    return conflict->stored.path != PROFILE_ROOT;
}

static unsigned holder_shift(const struct record_conflict *conflict)
{
    return (unsigned)((conflict->layout.in_line - conflict->stored.offset) % LINE);
}

static bool has_whole_lines(const struct record_conflict *conflict)
{
    return conflict->layout.stride && conflict->layout.stride % LINE == 0;
}

/* For parts too large to be seen whole: the two places would lie in two lines of an aligned holder.
 */
static bool is_holders_fault(const struct record_conflict *conflict)
{
    return has_offsets(conflict) && conflict->layout.is_known &&
           conflict->stored.offset / LINE != conflict->accessed.offset / LINE;
}

/* The last word before a multiple of a line, and the first after it. */
static bool is_at_edge(uint64_t lower, uint64_t upper)
{
    return upper % LINE == 0 && upper - lower <= sizeof(uint64_t);
}

static struct layout misaligned(const struct record_conflict *conflict)
{
    const struct record_layout *seen = &conflict->layout;
    if (!has_whole_lines(conflict))
        return (struct layout){.fault = LAYOUT_MISALIGNED, .shift = holder_shift(conflict)};
    return (struct layout){.fault = LAYOUT_MISALIGNED,
                           .stride = seen->stride,
                           .shift = (unsigned)(seen->in_line - seen->in_part) % LINE,
                           .is_holder_aligned = has_offsets(conflict) && !holder_shift(conflict),
                           .is_inset = has_offsets(conflict) &&
                                       (conflict->stored.offset - seen->in_part) % LINE};
}

/* The conflicts that have some trait. */
struct evidence {
    double volume;
    const struct record_conflict *heaviest;
};

static void weigh(struct evidence *evidence, const struct record_conflict *conflict, bool has_trait)
{
    if (!has_trait)
        return;
    evidence->volume += (double)conflict->volume_ns;
    if (!evidence->heaviest || conflict->volume_ns > evidence->heaviest->volume_ns)
        evidence->heaviest = conflict;
}

static bool prevails(const struct evidence *evidence, const struct evidence *among)
{
    return evidence->heaviest && evidence->volume >= NEARLY_ALL * among->volume;
}

struct layout layout_of(const profile *job, const struct shared_object *object)
{
    struct evidence all = {0}, strided = {0}, whole_lines = {0}, holders = {0}, wide = {0};
    struct evidence other_code = {0}, at_edge = {0};
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < object->conflicts->len; i++) {
        const struct record_conflict *conflict = object->conflicts->pdata[i];
        weigh(&all, conflict, true);
        weigh(&strided, conflict, conflict->layout.stride);
        weigh(&whole_lines, conflict, has_whole_lines(conflict));
        weigh(&holders, conflict, is_holders_fault(conflict));
        uint64_t a = conflict->stored.offset, b = conflict->accessed.offset;
        weigh(&at_edge, conflict, is_at_edge(MIN(a, b), MAX(a, b)));
        weigh(&wide, conflict, conflict->layout.width >= LINE);
        weigh(&other_code, conflict, !is_same_code(job, conflict));
        g_hash_table_add(lines, GSIZE_TO_POINTER(conflict->stored.offset / LINE));
    }
    bool has_parts = strided.volume > all.volume / 2;
    if (has_parts && prevails(&whole_lines, &strided))
        return misaligned(whole_lines.heaviest);
    if (!has_parts && prevails(&holders, &all) && at_edge.heaviest && wide.volume > all.volume / 2)
        return misaligned(holders.heaviest);
    if (!has_parts && prevails(&other_code, &all)) {
        uint64_t a = other_code.heaviest->stored.offset, b = other_code.heaviest->accessed.offset;
        return (struct layout){.fault = LAYOUT_FIELDS, .offsets = {MIN(a, b), MAX(a, b)}};
    }
    bool is_everywhere =
        g_hash_table_size(lines) > LINES_PER_THREAD * (size_t)rankset_count(object->threads);
    return (struct layout){.fault =
                               is_everywhere && !has_parts ? LAYOUT_INTERLEAVED : LAYOUT_UNPADDED};
}

const char *layout_name(enum layout_fault fault)
{
    static const char *const names[] = {"unpadded", "misaligned", "fields", "interleaved"};
    return names[fault];
}
