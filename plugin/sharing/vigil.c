#include "plugin/sharing/vigil.h"

#include "plugin/sharing/findings.h"
#include "plugin/watch/culprit.h"

enum { LINE_WORDS = LINE_SIZE / ACCESS_WORD, QUIET_PER_STEP = 4, MOST_THINNING = 4 };

static bool arm(struct vigil *vigil, size_t point, uintptr_t address, unsigned size)
{
    vigil->addresses[point] = address;
    return watchpoint_arm(&vigil->points[point], address, size, true);
}

bool vigil_begin(struct vigil *vigil, const struct touch *store, double weight, uint64_t *random)
{
    unsigned thinning = MINIMUM(1 + vigil->quiet_count / QUIET_PER_STEP, MOST_THINNING);
    if (random_next(random) * thinning >= 1)
        return true;
    vigil->quiet_count++;
    const uintptr_t line = line_of(store->address);
    uintptr_t others[LINE_WORDS];
    unsigned count = 0;
    for (uintptr_t word = line; word < line + LINE_SIZE; word += ACCESS_WORD) {
        uint64_t unstored = line_bytes(word, ACCESS_WORD) & ~store->bytes;
        if (unstored)
            others[count++] = line + (unsigned)__builtin_ctzll(unstored);
    }
    if (!arm(vigil, 0, store->address, 1))
        return false;
    vigil->store = *store;
    vigil->weight = weight * thinning;
    vigil->other_words = count;
    vigil->watched_words = vigil->touched_words = 0;
    for (size_t point = 1; point < WATCHPOINT_LIMIT && count; point++) {
        uintptr_t *chosen = &others[(size_t)(random_next(random) * count)];
        bool is_whole =
            *chosen % ACCESS_WORD == 0 && !(line_bytes(*chosen, ACCESS_WORD) & store->bytes);
        vigil->watched_words += arm(vigil, point, *chosen, is_whole ? ACCESS_WORD : 1);
        *chosen = others[--count];
    }
    return true;
}

bool vigil_has_sent(const struct vigil *vigil, const siginfo_t *info)
{
    for (size_t i = 0; i < WATCHPOINT_LIMIT; i++)
        if (watchpoint_has_sent(&vigil->points[i], info))
            return true;
    return false;
}

/* Of the accesses that cannot be told, nearly all are loads. */
static struct touch explain(struct sharer self, struct sampled_thread *thread,
                            struct lookahead *look, const ucontext_t *context, uintptr_t address)
{
    struct access access = {0};
    bool is_found = culprit_find(look, context, address, &access);
    if (!is_found)
        access = (struct access){.instruction = arch_registers(context).ip};
    return (struct touch){self, address, line_bytes(address, 1),
                          culprit_path(thread, context, access.instruction),
                          access.flags & ACCESS_STORES};
}

static void cancel(struct vigil *vigil)
{
    for (size_t i = 0; i < WATCHPOINT_LIMIT; i++)
        watchpoint_disarm(&vigil->points[i]);
    vigil->weight = 0;
}

void vigil_attend(struct vigil *vigil, struct sharer self, struct sampled_thread *thread,
                  struct lookahead *look, const ucontext_t *context)
{
    for (size_t i = 0; i < WATCHPOINT_LIMIT; i++) {
        struct watchpoint *point = &vigil->points[i];
        if (!point->is_armed || watchpoint_check(point) != WATCHPOINT_TRIGGERED)
            continue;
        vigil->quiet_count = 0;
        if (i == 0) {
            struct touch access = explain(self, thread, look, context, vigil->addresses[i]);
            findings_add(&vigil->store, &access, vigil->weight);
            cancel(vigil);
        } else if (!vigil->touched_words++) {
            vigil->first_touch = explain(self, thread, look, context, vigil->addresses[i]);
        }
    }
}

/* A thread that touches one word of the line is seen only if that word is watched. One that is seen
 * on several would hardly have been missed. */
void vigil_end(struct vigil *vigil)
{
    if (vigil->weight > 0 && vigil->touched_words) {
        double scale =
            vigil->touched_words == 1 ? (double)vigil->other_words / vigil->watched_words : 1;
        findings_add(&vigil->store, &vigil->first_touch, vigil->weight * scale);
    }
    cancel(vigil);
}

void vigil_close(struct vigil *vigil)
{
    for (size_t i = 0; i < WATCHPOINT_LIMIT; i++)
        watchpoint_close(&vigil->points[i]);
    vigil->weight = 0;
    vigil->quiet_count = 0;
}
