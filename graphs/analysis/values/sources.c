#include "graphs/analysis/values/sources.h"

#include "graphs/analysis/values/fingerprints.h"

static guint hash_collective(const void *data)
{
    const struct record_fingerprint *key = ((const struct source *)data)->key;
    return (guint)(key->communicator * 31 + key->position) * 8191 + (guint)key->tag;
}

static gboolean equal_collectives(const void *first, const void *second)
{
    const struct record_fingerprint *a = ((const struct source *)first)->key;
    const struct record_fingerprint *b = ((const struct source *)second)->key;
    return a->communicator == b->communicator && a->position == b->position && a->tag == b->tag;
}

void job_pairs_init(struct job_pairs *all, const struct paired_sites *sites,
                    const struct value_options *options)
{
    const profile *const *jobs = sites->jobs;
    *all = (struct job_pairs){
        .jobs = {jobs[GOOD], jobs[BAD]},
        .ranks = g_new(struct pairs, profile_rank_count(jobs[BAD])),
        .by_rank = g_hash_table_new(NULL, NULL),
        .collectives = g_hash_table_new_full(hash_collective, equal_collectives, g_free, NULL)};
    struct pairing shared;
    pairing_init(&shared, sites, options);
    for (size_t i = 0; i < profile_rank_count(jobs[BAD]); i++) {
        const struct profile_rank *bad = profile_rank_at(jobs[BAD], i);
        const struct profile_rank *good = profile_find_rank(jobs[GOOD], bad->header.rank);
        if (!good || !good->common->fingerprints.state.capacity ||
            !bad->common->fingerprints.state.capacity)
            continue;
        struct pairs *pairs = &all->ranks[all->count++];
        pairs_init(pairs, &shared, good, bad);
        g_hash_table_insert(all->by_rank, GINT_TO_POINTER(bad->header.rank), pairs);
    }
    pairing_clear(&shared);
}

void job_pairs_clear(struct job_pairs *all)
{
    for (size_t i = 0; i < all->count; i++)
        pairs_clear(&all->ranks[i]);
    g_free(all->ranks);
    g_hash_table_unref(all->by_rank);
    g_hash_table_unref(all->collectives);
}

struct pairs *job_pairs_find(const struct job_pairs *all, int32_t rank)
{
    return g_hash_table_lookup(all->by_rank, GINT_TO_POINTER(rank));
}

static void gather_collectives(GHashTable *collectives, const struct pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        struct source wanted = {.key = pairs_bad(pairs, i)};
        if (!fingerprint_is_collective(wanted.key))
            continue;
        struct source *source = g_hash_table_lookup(collectives, &wanted);
        if (!source) {
            source = g_memdup2(&wanted, sizeof wanted);
            g_hash_table_add(collectives, source);
        }
        if (fingerprint_is_received(wanted.key)) {
            source->has_same_result |= pairs->likeness[i] == LIKE_SAME;
            continue;
        }
        source->count++;
        if (pairs->likeness[i] > source->likeness) {
            source->likeness = pairs->likeness[i];
            source->rank = pairs_rank(pairs);
            source->given = wanted.key;
        }
    }
}

void sources_update(struct job_pairs *all)
{
    g_hash_table_remove_all(all->collectives);
    for (size_t i = 0; i < all->count; i++)
        gather_collectives(all->collectives, &all->ranks[i]);
}

struct source source_find(const struct job_pairs *all, int32_t rank,
                          const struct record_fingerprint *received)
{
    struct source source = {.key = received, .likeness = LIKE_UNKNOWN, .rank = received->peer};
    if (fingerprint_is_collective(received)) {
        source = *(const struct source *)g_hash_table_lookup(all->collectives, &source);
        if (source.likeness <= LIKE_UNKNOWN && (int64_t)source.count < received->peer)
            source = (struct source){.likeness = LIKE_UNKNOWN, .rank = RECORD_NOBODY};
        return source;
    }
    struct record_fingerprint sent = *received;
    sent.role = RECORD_SENT;
    sent.peer = rank;
    const struct pairs *sender = job_pairs_find(all, received->peer);
    size_t index = sender ? pairs_find(sender, &sent) : 0;
    if (sender && index < sender->count) {
        source.likeness = sender->likeness[index];
        source.given = pairs_bad(sender, index);
    }
    return source;
}
