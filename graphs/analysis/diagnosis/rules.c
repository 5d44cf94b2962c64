#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/exceptions.h"
#include "graphs/analysis/diagnosis/scripts.h"
#include "graphs/base/parallel.h"

enum {
    FINISHED = JOB_SUCCEEDED | JOB_BAD_STATUS,
    FAILED = JOB_FAILED | JOB_IN_ERROR,
    HALTED = JOB_DEADLOCKED | JOB_STUCK,
    WAITING = HALTED | JOB_RUNNING,
    AMISS = JOB_BAD_STATUS | FAILED | HALTED,
    /* It ended as it would if a message or a collective had gone wrong on any rank. */
    MISLED = JOB_BAD_STATUS | JOB_IN_ERROR | JOB_DEADLOCKED,
    /* All ranks have come to MPI_Finalize, where some MPIs abort or hang for what was left undone.
     */
    AT_END = FINISHED | JOB_CUT_OFF << 1,
    ALWAYS = -1,
};

/* A call that went wrong outweighs the failure or the stall that it led to. Signs that only suggest
 * one do so if the job is MISLED, and not if a rank failed or stalled by itself.
 * NAME stands for NAME_rule. The ids are part of the JSON; the roles are those of finding.h. */
/* clang-format off */
#define RULES(ROW) \
    /*  name             id                       applies if               role      weight */ \
    ROW(exit_status,     "exit-status",           JOB_BAD_STATUS,          EVENT,    100) \
    ROW(silent_host,     "host-silent",           JOB_LOST_RANKS,          CAUSE,    95) \
    ROW(exhaustion,      "handles-exhausted",     FAILED | JOB_LOST_RANKS, CAUSE,    92) \
    ROW(fatal_leak,      "memory-leak",           FAILED | JOB_LOST_RANKS, CAUSE,    91) \
    ROW(vanished,        "rank-vanished",         JOB_LOST_RANKS,          CAUSE,    90) \
    ROW(raise,           "exception-raised",      AMISS | JOB_RUNNING,     CAUSE,    89) \
    ROW(exception,       "exception-thrown",      AMISS,                   CAUSE,    89) \
    ROW(concurrent,      "collective-concurrent", ALWAYS,                  CAUSE,    88) \
    ROW(thread_level,    "thread-level",          ALWAYS,                  CAUSE,    87) \
    ROW(outside_mpi,     "call-outside-mpi",      ALWAYS,                  CAUSE,    87) \
    ROW(hdf5_change,     "hdf5-change-differs",   HALTED | JOB_IN_ERROR,   CAUSE,    87) \
    ROW(returned_error,  "error-returned",        ALWAYS,                  CAUSE,    86) \
    ROW(no_epoch,        "access-outside-epoch",  ALWAYS,                  CAUSE,    86) \
    ROW(locked_twice,    "locked-twice",          ALWAYS,                  CAUSE,    86) \
    ROW(epoch_open,      "epoch-left-open",       ALWAYS,                  CAUSE,    86) \
    ROW(beyond_window,   "access-outside-window", FAILED,                  CAUSE,    86) \
    ROW(early_return,    "collective-left-early", AMISS,                   CAUSE,    85) \
    ROW(init_skipped,    "init-skipped",          HALTED,                  CAUSE,    83) \
    ROW(lone_line,       "collective-alone",      HALTED,                  FALLBACK, 82) \
    ROW(script_end,      "script-ended",          HALTED,                  FALLBACK, 81) \
    ROW(mismatch,        "collective-mismatch",   AMISS,                   CAUSE,    80) \
    ROW(collective_sides, "collective-signature",  ALWAYS,                  CAUSE,    79) \
    ROW(thread_deadlock, "thread-deadlock",       WAITING,                 CAUSE,    78) \
    ROW(roots,           "roots-disagree",        AMISS,                   CAUSE,    79) \
    ROW(lock_held,       "lock-held",             WAITING,                 CAUSE,    78) \
    ROW(unready,         "partition-unready",     WAITING,                 CAUSE,    78) \
    ROW(robbed_receive,  "message-race",          WAITING,                 CAUSE,    76) \
    ROW(lost_message,    "message-lost",          AMISS & ~FAILED,         CAUSE,    75) \
    ROW(omission,        "call-omitted",          MISLED,                  CAUSE,    70) \
    ROW(join,            "join-mismatch",         WAITING | FAILED,        CAUSE,    68) \
    ROW(unmatched_epoch, "epoch-unmatched",       WAITING,                 CAUSE,    68) \
    ROW(unstarted,       "start-unmatched",       WAITING,                 CAUSE,    68) \
    ROW(tied_mismatch,   "collective-mismatch",   AMISS,                   CAUSE,    65) \
    ROW(extra_collective, "collective-extra",     MISLED,                  FALLBACK, 62) \
    ROW(bypass,          "collective-bypassed",   MISLED,                  FALLBACK, 60) \
    ROW(astray,          "message-astray",        WAITING,                 FALLBACK, 58) \
    ROW(beaten_send,     "message-race",          WAITING,                 FALLBACK, 57) \
    ROW(wide_collective, "collective-too-wide",   JOB_DEADLOCKED,          FALLBACK, 56) \
    ROW(deserter,        "exchange-skipped",      JOB_DEADLOCKED,          FALLBACK, 56) \
    ROW(out_of_step,     "collective-overtaken",  FAILED,                  CAUSE,    55) \
    ROW(oversized,       "message-too-long",      JOB_IN_ERROR,            CAUSE,    52) \
    ROW(bad_buffer,      "memory-damaged",        JOB_FAILED,              CAUSE,    51) \
    ROW(failure,         "rank-failed",           FAILED,                  CAUSE,    50) \
    ROW(odd_stack,       "peer-lost",             JOB_CUT_OFF,             CAUSE,    50) \
    ROW(long_message,    "message-too-long",      FAILED,                  CAUSE,    45) \
    ROW(omission,        "call-omitted",          JOB_FAILED,              CAUSE,    40) \
    ROW(single_record,   "single-record",         WAITING,                 CAUSE,    36) \
    ROW(all_stopped,     "all-stopped",           WAITING,                 CAUSE,    35) \
    ROW(odd_stack,       "stack-differs",         WAITING,                 FALLBACK, 34) \
    ROW(endless_spin,    "endless-loop",          WAITING,                 FALLBACK, 33) \
    ROW(spinning,        "rank-awaited",          WAITING,                 FALLBACK, 33) \
    ROW(endless_loop,    "endless-loop",          WAITING,                 FALLBACK, 32) \
    ROW(awaited_rank,    "rank-awaited",          WAITING,                 FALLBACK, WEIGHT_OF_STALLS) \
    ROW(lock_in_call,    "lock-held-in-call",     WAITING,                 CAUSE,    WEIGHT_OF_STALLS) \
    ROW(deadlock,        "deadlock",              WAITING,                 FALLBACK, WEIGHT_OF_STALLS) \
    ROW(unrecorded,      "rank-unrecorded",       WAITING,                 FALLBACK, WEIGHT_OF_STALLS) \
    ROW(open_collective, "collective-unfinished", WAITING,                 FALLBACK, WEIGHT_OF_STALLS) \
    ROW(awaited_in_mpi,  "rank-awaited",          WAITING,                 FALLBACK, WEIGHT_OF_STALLS) \
    ROW(polling,         "polling",               WAITING,                 FALLBACK, WEIGHT_OF_STALLS) \
    ROW(no_wait,         "no-wait-known",         HALTED,                  FALLBACK, 25) \
    ROW(memory_leak,     "memory-leak",           ALWAYS,                  ODDITY,   21) \
    ROW(non_finite,      "non-finite",            ALWAYS,                  ODDITY,   20) \
    ROW(slowdown,        "slowdown",              ALWAYS,                  ODDITY,   19) \
    ROW(stragglers,      "stragglers",            ALWAYS,                  ODDITY,   18) \
    ROW(changed_buffer,  "send-buffer-changed",   ALWAYS,                  MISUSE,   18) \
    ROW(alias,           "buffers-alias",         ALWAYS,                  MISUSE,   17) \
    ROW(overlap,         "receives-overlap",      ALWAYS,                  MISUSE,   17) \
    ROW(request_leak,    "request-leak",          ALWAYS,                  MISUSE,   14) \
    ROW(handle_leak,     "handle-leak",           ALWAYS,                  MISUSE,   13) \
    ROW(message_types,   "message-signature",     ALWAYS,                  MISUSE,   16) \
    ROW(unreceived,      "message-unreceived",    AT_END,                  MISUSE,   15) \
    ROW(buffering,       "needs-buffering",       AT_END,                  MISUSE,   14) \
    ROW(past_mismatch,   "collective-mismatch",   ALWAYS,                  MISUSE,   10)
/* clang-format on */

#define DECLARE(name, id, situations, role, weight) extern const struct rule name##_rule;
RULES(DECLARE)

#define LIST(name, id, situations, role, weight)                                                   \
    {&name##_rule, id, situations, FINDING_##role, weight},
static const struct row {
    const struct rule *rule;
    const char *id;
    int situations;
    enum finding_role role;
    int weight;
} rows[] = {RULES(LIST)};

static bool have_all_come_to_end(const struct facts *facts)
{
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++)
        if (state->fate != FATE_FINISHED &&
            !(state->call &&
              path_call_class(facts->job, state->call->path) == RECORD_CALL_FINALIZE))
            return false;
    return true;
}

static bool is_after_script(const struct facts *facts, const struct finding *found)
{
    return script_is_over(facts->job,
                          found->suspects->len ? finding_suspect(found, 0)->path : found->path);
}

/* Of the findings after one that explains the rest, only how the job failed is still told, and
 * misuses in the program's own time. */
static void drop_aftermath(const struct facts *facts, GPtrArray *findings)
{
    const struct finding *cause = NULL;
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *found = findings->pdata[i];
        bool is_failure = facts->failures->len && found->subject == facts->failures->pdata[0];
        if (!cause)
            cause = found->explains_rest ? found : NULL;
        else if (finding_is_aside(found) ? is_after_script(facts, found)
                                         : !is_failure || cause->subject == found->subject)
            g_ptr_array_remove_index(findings, i--);
    }
}

struct search {
    const struct facts *facts;
    int situation;
    GPtrArray *findings[G_N_ELEMENTS(rows)]; /* NULL for a rule that does not apply */
};

/* From the last row, as those for misuses go through all messages of all ranks. */
static void run_rule(void *context, size_t turn)
{
    struct search *search = context;
    size_t i = G_N_ELEMENTS(rows) - 1 - turn;
    if (rows[i].situations & search->situation)
        rows[i].rule->find(search->facts, search->findings[i] = findings_new());
}

GPtrArray *rules_apply(const struct facts *facts)
{
    int situation =
        (int)facts->situation | (have_all_come_to_end(facts) ? (int)(AT_END & ~FINISHED) : 0);
    GPtrArray *findings = findings_new();
    g_autoptr(GHashTable) finders = g_hash_table_new(NULL, NULL);
    struct search search = {.facts = facts, .situation = situation};
    parallel_for(G_N_ELEMENTS(rows), 1, run_rule, &search);
    for (const struct row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        GPtrArray *own = search.findings[row - rows];
        if (!own)
            continue;
        for (guint i = 0; i < own->len; i++) {
            struct finding *found = own->pdata[i];
            found->rule = row->id;
            found->weight = row->weight;
            if (!finding_is_aside(found))
                found->role = row->role;
            g_hash_table_insert(finders, found, (void *)row->rule);
        }
        g_ptr_array_extend_and_steal(findings, own);
    }
    findings_rank(findings);
    drop_aftermath(facts, findings);
    for (guint i = 0; i < findings->len; i++) {
        struct finding *found = findings->pdata[i];
        ((const struct rule *)g_hash_table_lookup(finders, found))->describe(facts, found);
        scripts_tell_caught(facts, found);
        if (!found->summary)
            found->summary = g_strdup(finding_suspect(found, 0)->reason);
        exceptions_attach(facts, found);
    }
    return findings;
}

bool rule_blame(struct finding *found, int32_t rank, profile_path_id path)
{
    for (guint i = 0; i < found->suspects->len; i++)
        if (finding_suspect(found, i)->rank == rank)
            return false;
    return found->suspects->len < SUSPECT_LIMIT && finding_blame(found, rank, path);
}

void rule_reason(struct finding *found, size_t index, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *rest = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct suspect *suspect = finding_suspect(found, index);
    suspect->reason = g_strdup_printf("Rank %" PRId32 " %s", suspect->rank, rest);
}
