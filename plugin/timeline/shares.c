#include "plugin/timeline/shares.h"

#include "plugin/record/region.h"

/* Code that one place calls is one function, but for calls through a pointer and tail calls. */
enum { SAME_FUNCTION_BYTES = 16384 };

static void absorb(struct share *into, struct share other)
{
    into->amount += other.amount;
    into->calls += other.calls;
}

static double draw_fraction(void)
{
    static uint64_t draws;
    return (double)(hash_add(hash_add(0, draws++), 0) >> 11) / (double)(UINT64_C(1) << 53);
}

/* A newcomer that finds no room joins the lightest entry, and a lot that is weighted by their
 * amounts decides whose path stays. So no part of the tree is favoured, however late it comes. */
void shares_add(struct shares *all, struct share share)
{
    struct share *lightest = all->entries;
    for (struct share *entry = all->entries; entry < all->entries + all->count; entry++) {
        if (entry->path == share.path) {
            absorb(entry, share);
            return;
        }
        if (entry->amount < lightest->amount)
            lightest = entry;
    }
    if (all->count < SHARES_ROOM) {
        all->entries[all->count++] = share;
        return;
    }
    absorb(lightest, share);
    if (draw_fraction() * lightest->amount < share.amount)
        lightest->path = share.path;
}

void shares_add_list(struct shares *all, const struct record_share *list, const float *calls,
                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (list[i].amount > 0 || (calls && calls[i] > 0))
            shares_add(all, (struct share){list[i].path, list[i].amount, calls ? calls[i] : 0});
}

/* ---- Folding into callers ---- */

struct node {
    struct share share;
    struct record_frame frame; /* zeros for path 0 */
    size_t depth;
};

struct tree {
    size_t count;
    struct node nodes[SHARES_ROOM];
};

static struct record_frame frame_of(record_ref path)
{
    return path ? *(const struct record_frame *)region_entry(path) : (struct record_frame){0};
}

/* The nearest in the same function, which is the likeliest to be in the same inlined one too. Else
 * the caller, if that has a node. */
static struct node *find_heir(struct tree *tree, const struct node *own)
{
    struct node *heir = NULL;
    uint64_t least_gap = SAME_FUNCTION_BYTES;
    for (struct node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        if (node->share.path == own->frame.parent && !heir)
            heir = node;
        if (node == own || !node->share.path || node->frame.parent != own->frame.parent ||
            node->frame.object != own->frame.object || node->share.amount < own->share.amount)
            continue;
        uint64_t gap = MINIMUM(node->frame.address - own->frame.address,
                               own->frame.address - node->frame.address);
        if (gap < least_gap) {
            least_gap = gap;
            heir = node;
        }
    }
    return heir;
}

/* Deeper nodes go first, so that many light ones meet in their common caller and stay there. */
static void fold_light(struct tree *tree, double light, size_t depth, size_t room)
{
    for (; depth > 0; depth--) {
        for (size_t i = tree->count; i-- > 0 && tree->count > room;) {
            struct node *node = &tree->nodes[i];
            if (node->depth != depth || node->share.amount > light)
                continue;
            struct node *heir = find_heir(tree, node);
            if (heir) {
                absorb(&heir->share, node->share);
                *node = tree->nodes[--tree->count];
            } else {
                node->share.path = node->frame.parent;
                node->frame = frame_of(node->share.path);
                node->depth--;
            }
        }
    }
}

void shares_to_list(const struct shares *all, struct record_share *list, float *calls, size_t room)
{
    struct tree tree = {.count = all->count};
    double total = 0;
    size_t deepest = 0;
    for (size_t i = 0; i < all->count; i++) {
        struct node *node = &tree.nodes[i];
        *node = (struct node){all->entries[i], frame_of(all->entries[i].path), 0};
        for (record_ref path = node->share.path; path && all->count > room; node->depth++)
            path = frame_of(path).parent;
        deepest = node->depth > deepest ? node->depth : deepest;
        total += node->share.amount;
    }
    /* Fewer than `room` can be heavier than a `room`th of the total. */
    for (size_t quarters = 1; quarters <= 4 && tree.count > room; quarters++)
        fold_light(&tree, total * (double)quarters / 4 / (double)room, deepest, room);
    for (size_t i = 0; i < room; i++) {
        struct share share = i < tree.count ? tree.nodes[i].share : (struct share){0};
        list[i] = (struct record_share){share.path, (float)share.amount};
        if (calls)
            calls[i] = (float)share.calls;
    }
}
