/* A coalesced stack trace graph: equal frames are one node, and an edge weighs the stacks that
 * pass from caller to callee. The graph owns its nodes and edges, which never move. */
#ifndef ODDRANK_GRAPHS_CSTG_CSTG_H
#define ODDRANK_GRAPHS_CSTG_CSTG_H

#include "graphs/cstg/tally.h"
#include "graphs/model/timeline.h"

enum cstg_nodes {
    CSTG_NODES_UNSTATED, /* whatever the input had */
    CSTG_NODES_FUNCTIONS,
    CSTG_NODES_SITES,
};

/* Which inputs of a diff have a node. */
enum cstg_side { CSTG_BOTH, CSTG_ONLY_FIRST, CSTG_ONLY_SECOND };

struct cstg_node {
    char *name;   /* see names.h */
    guint index;  /* in `nodes` */
    bool startup; /* the record said so */
    double since; /* the time of the first stack that has it, or NAN */
    enum cstg_side side;
    uint32_t second_line; /* in a diff, where this site is in the second build; 0 if unmoved */
};

struct cstg_edge {
    struct cstg_node *caller;
    struct cstg_node *callee;
    struct tally weight;
    /* The part of the weight that other ranks decide: polls, or of sampled time, that in MPI. */
    struct tally waiting;
    double since;
    int64_t first_weight; /* in a diff, the weights that were compared */
    int64_t second_weight;
};

struct cstg_metric {
    const char *name; /* interned; NULL if the input did not say */
    enum record_unit unit;
    enum record_combine combine;
    bool depends_on_timing;
    int64_t sample_ns;     /* the time that a sample stands for; 0 if that is unknown */
    int64_t sample_weight; /* so many were counted for one that was taken; 0 means 1 */
};

typedef struct cstg {
    GPtrArray *nodes;
    GPtrArray *edges;
    struct cstg_metric metric;
    enum cstg_nodes node_kind;
    rankset *ranks;   /* all that were measured; NULL if the edges do not tell ranks apart */
    struct span span; /* the part of the run that was measured; all 0 if that is not stated */
    bool is_diff;
    struct span second_span; /* in a diff */
    GHashTable *node_by_name;
    GHashTable *edge_by_ends;
} cstg;

/* How DOT files and options spell enum cstg_nodes, record_unit and record_combine. NULL ends each.
 */
extern const char *const cstg_nodes_words[];
extern const char *const cstg_unit_words[];
extern const char *const cstg_combine_words[];

/* And the waiting part of a weight. */
static inline const char *cstg_waiting_word(const struct cstg_metric *metric, bool by_rank)
{
    if (metric->depends_on_timing)
        return by_rank ? "in_mpi_by_rank" : "in_mpi";
    return by_rank ? "polls_by_rank" : "polls";
}

/* The index of `word` in such a list, or 0 if it is not there. */
unsigned cstg_word_index(const char *const *words, const char *word);

/* The text of --nodes. Without one, *kind stays as it is. */
gboolean cstg_parse_nodes(const char *text, enum cstg_nodes *kind, GError **error);

cstg *cstg_new(void);
void cstg_free(cstg *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cstg, cstg_free)

/* These add the node or edge if it is new. */
struct cstg_node *cstg_node(cstg *graph, const char *name);
struct cstg_edge *cstg_edge(cstg *graph, struct cstg_node *caller, struct cstg_node *callee);

/* NULL if there is none. */
struct cstg_node *cstg_find_node(const cstg *graph, const char *name);

static inline bool cstg_is_of_span(const cstg *graph)
{
    return graph->span.to > 0;
}

void cstg_forget_ranks(cstg *graph);

/* Sorts nodes and edges by name and settles their tallies. Whoever changes a graph calls this
 * before passing it on. `origin` names the input in an error. */
gboolean cstg_finish(cstg *graph, const char *origin, GError **error);

/* Reports that the edge's weight does not fit in 64 bits, and returns FALSE. */
gboolean cstg_fail_overflow(const struct cstg_edge *edge, const char *origin, GError **error);

/* "CALLER -> CALLEE", short enough for a message. */
char *cstg_edge_describe(const struct cstg_edge *edge);

/* The size of a weight, without its sign. */
static inline uint64_t cstg_magnitude(int64_t weight)
{
    return weight < 0 ? -(uint64_t)weight : (uint64_t)weight;
}

/* From 0 to 1 on a logarithmic scale, for the width of a line. */
double cstg_log_share(int64_t weight, uint64_t heaviest);

#endif
