/* A job that finished only because MPI buffered a message: had each standard send waited for its
 * receive to be posted, as MPI allows, the calls would have waited for each other in a cycle. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/misuses.h"
#include "graphs/analysis/diagnosis/precedence.h"

struct exchange {
    struct step send, receive;
    struct step obstacle; /* the call that keeps the receiver from getting to its receive */
};

enum mark { UNSEEN, ON_STACK, PREVIOUS_TRIED, NEED_TRIED, DONE };

struct search {
    const struct facts *facts;
    const GArray *steps;
    uint8_t *marks;
    GArray *stack; /* of indices */
};

static uint32_t stack_at(const struct search *search, guint depth)
{
    return g_array_index(search->stack, uint32_t, depth);
}

/* The cycle is the stack from `bottom` up. A step is left by its need once that has been tried. */
static void add(const struct search *search, guint bottom, GPtrArray *findings)
{
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    guint chosen = G_MAXUINT;
    for (guint depth = bottom; depth < search->stack->len; depth++) {
        struct step *step = step_at(search->steps, stack_at(search, depth));
        if (search->marks[stack_at(search, depth)] != NEED_TRIED || !step->rank)
            continue;
        if (step->may_buffer &&
            (chosen == G_MAXUINT || step->path < ((struct step *)waits->pdata[chosen])->path))
            chosen = waits->len;
        g_ptr_array_add(waits, step);
    }
    const struct step *send = chosen == G_MAXUINT ? NULL : waits->pdata[chosen];
    struct finding *found =
        send ? misuses_found_at(search->facts->job, findings, FINDING_PROVEN, send->path) : NULL;
    if (!found)
        return;
    if (!found->details)
        *(struct exchange *)(found->details = g_new(struct exchange, 1)) =
            (struct exchange){*send, *step_at(search->steps, send->need + 1),
                              *(struct step *)waits->pdata[(chosen + 1) % waits->len]};
    for (guint i = 0; i < waits->len; i++)
        rankset_add(found->ranks, step_state(search->facts, waits->pdata[i])->rank);
}

/* Depth first. A cycle ends the search of all that is on the stack, which keeps it linear. */
static void search_from(struct search *search, uint32_t root, GPtrArray *findings)
{
    GArray *stack = g_array_append_val(search->stack, root);
    search->marks[root] = ON_STACK;
    while (stack->len) {
        uint32_t top = stack_at(search, stack->len - 1);
        const struct step *step = step_at(search->steps, top);
        if (++search->marks[top] == DONE) {
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        uint32_t next =
            search->marks[top] == PREVIOUS_TRIED ? step_previous(search->steps, top) : step->need;
        if (search->marks[next] == UNSEEN) {
            search->marks[next] = ON_STACK;
            g_array_append_val(stack, next);
        } else if (search->marks[next] != DONE) {
            guint bottom = 0;
            while (stack_at(search, bottom) != next)
                bottom++;
            add(search, bottom, findings);
            for (guint depth = 0; depth < stack->len; depth++)
                search->marks[stack_at(search, depth)] = DONE;
            g_array_set_size(stack, 0);
        }
    }
}

/* Takes the steps. */
static void find_cycles(const struct facts *facts, GArray *steps, GPtrArray *findings)
{
    g_autofree uint8_t *marks = g_new0(uint8_t, steps->len);
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(uint32_t));
    struct search search = {facts, steps, marks, stack};
    marks[0] = DONE;
    for (uint32_t i = 1, end = steps_may_buffer(steps) ? steps->len : 0; i < end; i++)
        if (marks[step_previous(steps, i)] == DONE && marks[step_at(steps, i)->need] == DONE)
            marks[i] = DONE;
        else if (marks[i] == UNSEEN)
            search_from(&search, i, findings);
    g_array_unref(steps);
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    find_cycles(facts, precedence_of_first_messages(facts), findings);
    find_cycles(facts, precedence_of_recent_calls(facts), findings);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct exchange *exchange = found->details;
    g_autofree char *ranks = words_ranks(found->ranks);
    g_autofree char *send = words_call(facts->job, exchange->send.path);
    g_autofree char *receive = words_call(facts->job, exchange->receive.path);
    g_autofree char *obstacle = words_call(facts->job, exchange->obstacle.path);
    g_autofree char *reason =
        exchange->receive.rank == exchange->send.rank
            ? g_strdup_printf("its own later %s", receive)
            : g_strdup_printf("%s, which rank %" PRId32 " reaches only after its own %s", receive,
                              step_state(facts, &exchange->receive)->rank, obstacle);
    found->summary = g_strdup_printf(
        "%s got through only because MPI buffered a message, and may deadlock with larger ones: "
        "rank %" PRId32 "'s %s needs %s.",
        words_capital(ranks), step_state(facts, &exchange->send)->rank, send, reason);
}

const struct rule buffering_rule = {find, describe};
