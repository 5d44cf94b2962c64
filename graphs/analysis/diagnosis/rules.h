/* The rules of the diagnosis. Each has a file in rules/, and a row in the table of rules.c. */
#ifndef ODDRANK_DIAGNOSIS_RULES_H
#define ODDRANK_DIAGNOSIS_RULES_H

#include "graphs/analysis/diagnosis/facts.h"

/* More than a reader would follow up. */
enum { SUSPECT_LIMIT = 16 };

/* That of the rules that follow the waits to their end. */
enum { WEIGHT_OF_STALLS = 30 };

/* Rules look side by side, on all cores, so `find` changes nothing but its own findings. */
struct rule {
    /* Adds what the facts show to an empty array, the likeliest first, without words. */
    void (*find)(const struct facts *facts, GPtrArray *findings);
    /* Gives each suspect its reason. The first of those is the summary, unless it writes one. */
    void (*describe)(const struct facts *facts, struct finding *found);
};

/* All findings, ranked and then put into words. Their subjects go with the facts. */
GPtrArray *rules_apply(const struct facts *facts);

/* ---- For the rules ---- */

/* The rule's row gives it its id, its weight and, unless it is made an aside, its role. */
static inline struct finding *rule_found(GPtrArray *findings, enum certainty certainty)
{
    return findings_add(findings, NULL, certainty);
}

/* That a job was slow says nothing about why it failed or hung. */
static inline enum finding_role rule_role_of_speed(const struct facts *facts)
{
    bool is_sound = facts->situation == JOB_SUCCEEDED || facts->situation == JOB_RUNNING ||
                    (facts->outcome == OUTCOME_KILLED && !facts->stalls->len);
    return is_sound ? FINDING_ODDITY : FINDING_NOTE;
}

/* Adds a suspect, unless the finding has that one, or enough. Returns whether it did. */
bool rule_blame(struct finding *found, int32_t rank, profile_path_id path);

/* The same with the place where the rank is. */
static inline bool rule_blame_rank(struct finding *found, const struct rank_state *state)
{
    return rule_blame(found, state->rank, rank_state_place(state).path);
}

/* NULL for a suspect that has no record. */
static inline const struct rank_state *rule_suspect(const struct facts *facts,
                                                    const struct finding *found, size_t index)
{
    return facts_find(facts, finding_suspect(found, index)->rank);
}

/* Sets the reason of a suspect to "Rank 5 " and the rest of a sentence. */
void rule_reason(struct finding *found, size_t index, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
