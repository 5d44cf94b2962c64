/* One rank of a Python program made a collective call from a line that no other has run, and the
 * others have no line of their own to match it, as they would in the `else` of a root's branch.
 * MPI's calls alone do not show this: the parts of two different calls of mpi4py's may match. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/absences.h"
#include "graphs/analysis/diagnosis/mismatches.h"
#include "graphs/analysis/diagnosis/scripts.h"

/* For each script_line(), the ranks that have called MPI from it. */
static GHashTable *find_runners(const profile *job, const struct profile_metric *calls)
{
    GHashTable *runners = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)rankset_free);
    for (size_t i = 0; i < profile_series_count(calls); i++) {
        const struct profile_series *series = profile_series_at(calls, i);
        void *line = GUINT_TO_POINTER(script_line(job, series->path));
        if (!g_hash_table_contains(runners, line))
            g_hash_table_insert(runners, line, rankset_new());
        for (size_t r = 0; r < series->run_count; r++)
            for (int32_t rank = profile_series_run(series, r).first;
                 rank <= profile_series_run(series, r).last; rank++)
                rankset_add(g_hash_table_lookup(runners, line), rank);
    }
    return runners;
}

struct lines {
    const struct facts *facts;
    const struct profile_metric *calls;
    GHashTable *runners;
};

static const rankset *runners_of(const struct lines *lines, profile_path_id path)
{
    profile_path_id line = script_line(lines->facts->job, path);
    return line ? g_hash_table_lookup(lines->runners, GUINT_TO_POINTER(line)) : NULL;
}

static bool is_lone(const struct lines *lines, profile_path_id path)
{
    const rankset *runners = runners_of(lines, path);
    return runners && rankset_count(runners) == 1;
}

static bool is_back(const struct lines *lines, const struct rank_state *state)
{
    return !state->call || !is_lone(lines, state->call->path);
}

static bool is_point_to_point(const profile *job, profile_path_id path)
{
    return path_sends(job, path) || path_call_class(job, path) == RECORD_CALL_RECEIVE;
}

static bool has_counterpart(const struct lines *lines, int32_t rank, profile_path_id path)
{
    const profile *job = lines->facts->job;
    for (size_t i = 0; i < profile_series_count(lines->calls); i++) {
        profile_path_id other = profile_series_at(lines->calls, i)->path;
        bool is_alike = words_callee(job, other) == words_callee(job, path) ||
                        (is_point_to_point(job, other) && is_point_to_point(job, path));
        const rankset *runners = is_alike ? runners_of(lines, other) : NULL;
        if (runners && !rankset_contains(runners, rank))
            return true;
    }
    return false;
}

/* Another member, if the rank is more than just ahead of them: it has come back to a common line,
 * or they all agree on where to be. */
static const struct rank_state *find_witness(const struct lines *lines,
                                             const struct rank_state *state, uint64_t communicator)
{
    const profile *job = lines->facts->job;
    const struct members *members = members_find(lines->facts->communicators, communicator);
    const struct rank_state *witness = NULL;
    for (size_t i = 0; members && i < members->list->len; i++) {
        const struct rank_state *other = members_at(members, i)->state;
        if (other == state)
            continue;
        profile_path_id path = rank_state_place(other).path;
        witness = witness ? witness : other;
        if (!is_back(lines, state) &&
            (is_lone(lines, path) || script_has_left_early(lines->facts, other) ||
             script_line(job, path) != script_line(job, rank_state_place(witness).path)))
            return NULL;
    }
    return witness;
}

/* Whether a mismatch is another rank's, or shows that very line against another of the script. */
static bool is_told_by_mismatch(const struct facts *facts, const struct rank_state *state,
                                profile_path_id path)
{
    const struct mismatch *first = facts->mismatches->len ? mismatch_at(facts, 0) : NULL;
    if (!first || first->is_outlived || first->is_tie)
        return false;
    const struct member *odd = first->odd->pdata[0];
    const struct record_collective *own = members_collective(odd->view, first->position);
    const struct record_collective *usual = members_collective(first->usual->view, first->position);
    if (usual && !script_line(facts->job, usual->path))
        return false;
    return odd->state != state ||
           (own && script_line(facts->job, own->path) == script_line(facts->job, path));
}

/* The earliest on record. */
static const struct record_call *find_call(const struct lines *lines,
                                           const struct rank_state *state)
{
    const profile *job = lines->facts->job;
    for (size_t i = 0; i < state->thread->recent_count; i++) {
        const struct record_call *call = &state->thread->recent[i];
        if ((call->arguments.position || script_is_reducing(job, state, call)) &&
            is_lone(lines, call->path) && !has_counterpart(lines, state->rank, call->path) &&
            find_witness(lines, state, call->arguments.communicator))
            return call;
    }
    return NULL;
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    const struct profile_metric *calls = profile_find_metric(facts->job, "calls");
    if (!calls || !scripts_all_wait(facts))
        return;
    g_autoptr(GHashTable) runners = find_runners(facts->job, calls);
    const struct lines lines = {facts, calls, runners};
    const struct rank_state *odd = NULL;
    const struct record_call *lone = NULL;
    /* A rank that is back among the others is surer than one that may just be ahead. */
    for (int wants_back = true; !lone && wants_back >= 0; wants_back--)
        for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
             state++) {
            const struct record_call *call =
                is_back(&lines, state) == wants_back ? find_call(&lines, state) : NULL;
            if (call && lone)
                return;
            odd = call ? state : odd;
            lone = call ? call : lone;
        }
    if (!lone || is_told_by_mismatch(facts, odd, lone->path))
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    found->subject = find_witness(&lines, odd, lone->arguments.communicator);
    found->acquits = true;
    rule_blame(found, odd->rank, lone->path);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const profile *job = facts->job;
    const struct rank_state *state = rule_suspect(facts, found, 0), *witness = found->subject;
    profile_path_id path = finding_suspect(found, 0)->path;
    g_autofree char *site = words_in_own_code(job, path);
    const char *call = path_call_class(job, path) == RECORD_CALL_COLLECTIVE
                           ? words_callee(job, path)
                           : "a reduction";
    g_autofree char *own = g_strconcat(call, site, NULL);
    g_autofree char *theirs = words_own_code(job, rank_state_place(witness).path);
    g_autofree char *now = words_own_code(job, rank_state_place(state).path);
    bool is_there = state->call && script_line(job, state->call->path) == script_line(job, path);
    g_autofree char *since = is_there ? g_strdup("It is still there")
                             : script_has_ended(job, state)
                                 ? g_strdup("It has since reached the end of its program")
                                 : g_strconcat("It has gone on to ", now, NULL);
    g_autoptr(rankset) others = scripts_find_alike(facts, witness, state);
    g_autofree char *named = words_ranks(others);
    g_autofree char *other =
        script_has_ended(job, witness)
            ? g_strconcat(words_verb(others, "has", "have"), " reached the end of the program",
                          NULL)
            : g_strconcat(words_verb(others, "waits", "wait"), " in ", theirs, NULL);
    g_autofree char *fork = absences_fork(job, state->rank, path, rank_state_place(witness).path);
    rule_reason(found, 0,
                "made a collective call that no other rank has made: %s. %s, and %s %s.%s", own,
                since, named, other, fork);
}

const struct rule lone_line_rule = {find, describe};
