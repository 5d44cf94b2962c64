#include "plugin/watch/sharing/line_watch.h"

#include <errno.h>

#include "plugin/watch/sharing/findings.h"
#include "plugin/watch/x86/culprit.h"

enum { LINE_WORDS = LINE_SIZE / ACCESS_WORD, QUIET_PER_STEP = 4, MOST_THINNING = 4 };

static bool arm(struct line_watch *watch, size_t point, uintptr_t address, unsigned size)
{
    watch->addresses[point] = address;
    return watchpoint_arm(&watch->points[point], address, size, true);
}

/* A thread that touches one word of the line is seen only if that word is watched. */
static double scale_for_one_word(const struct line_watch *watch)
{
    return watch->watched_words ? (double)watch->other_words / watch->watched_words : 1;
}

bool line_watch_begin(struct line_watch *watch, const struct touch *store, double weight,
                      uint64_t *random)
{
    unsigned thinning = MINIMUM(1 + watch->quiet_count / QUIET_PER_STEP, MOST_THINNING);
    if (random_next(random) * thinning >= 1)
        return true;
    watch->quiet_count++;
    const uintptr_t line = line_of(store->address);
    uintptr_t others[LINE_WORDS];
    unsigned count = 0;
    for (uintptr_t word = line; word < line + LINE_SIZE; word += ACCESS_WORD) {
        uint64_t unstored = line_bytes(word, ACCESS_WORD) & ~store->bytes;
        if (unstored)
            others[count++] = line + (unsigned)__builtin_ctzll(unstored);
    }
    if (!arm(watch, 0, store->address, 1))
        return errno == EAGAIN;
    watch->store = *store;
    watch->weight = weight * thinning;
    watch->other_words = count;
    watch->watched_words = watch->touched_words = 0;
    for (size_t point = 1; point < WATCHPOINT_LIMIT && count; point++) {
        uintptr_t *chosen = &others[(size_t)(random_next(random) * count)];
        bool is_whole =
            *chosen % ACCESS_WORD == 0 && !(line_bytes(*chosen, ACCESS_WORD) & store->bytes);
        watch->watched_words += arm(watch, point, *chosen, is_whole ? ACCESS_WORD : 1);
        *chosen = others[--count];
    }
    findings_add_watched(watch->weight * scale_for_one_word(watch));
    return true;
}

bool line_watch_has_sent(const struct line_watch *watch, const siginfo_t *info)
{
    for (size_t i = 0; i < WATCHPOINT_LIMIT; i++)
        if (watchpoint_has_sent(&watch->points[i], info))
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
    return (struct touch){.by = self,
                          .address = address,
                          .bytes = line_bytes(address, 1),
                          .path = culprit_path(thread, context, access.instruction),
                          .is_store = access.flags & ACCESS_STORES};
}

static void report(const struct line_watch *watch, const struct touch *access, double scale)
{
    double weight = watch->weight * scale;
    findings_add_loop(findings_add(&watch->store, access, weight),
                      weight * watch->store.loop_scale);
}

static void cancel(struct line_watch *watch)
{
    for (size_t i = 0; i < WATCHPOINT_LIMIT; i++)
        watchpoint_disarm(&watch->points[i]);
    watch->weight = 0;
}

void line_watch_attend(struct line_watch *watch, struct sharer self, struct sampled_thread *thread,
                       struct lookahead *look, const ucontext_t *context)
{
    for (size_t i = 0; i < WATCHPOINT_LIMIT; i++) {
        struct watchpoint *point = &watch->points[i];
        if (!point->is_armed || watchpoint_check(point) != WATCHPOINT_TRIGGERED ||
            culprit_was_masked_off(look, context, watch->addresses[i]))
            continue;
        watch->quiet_count = 0;
        if (i == 0) {
            struct touch access = explain(self, thread, look, context, watch->addresses[i]);
            report(watch, &access, 1);
            cancel(watch);
        } else if (!watch->touched_words++) {
            watch->first_touch = explain(self, thread, look, context, watch->addresses[i]);
        }
    }
}

/* A thread that is seen on several words would hardly have been missed. */
void line_watch_end(struct line_watch *watch)
{
    if (watch->weight > 0 && watch->touched_words)
        report(watch, &watch->first_touch,
               watch->touched_words == 1 ? scale_for_one_word(watch) : 1);
    cancel(watch);
}

void line_watch_close(struct line_watch *watch)
{
    for (size_t i = 0; i < WATCHPOINT_LIMIT; i++)
        watchpoint_close(&watch->points[i]);
    watch->weight = 0;
    watch->quiet_count = 0;
}
