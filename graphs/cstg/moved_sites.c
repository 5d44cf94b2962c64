/* Within each function, the sites of the two graphs are paired in the order of their lines, where
 * they call the same function. A file counts as edited only if that pairs several sites more than
 * their lines do: one site that differs is more likely another branch of the same build. */
#include "graphs/cstg/moved_sites.h"

#include "graphs/base/alignment.h"
#include "graphs/cstg/names.h"

#include <string.h>

enum { LEAST_GAIN = 2 };

struct line_site {
    const struct cstg_node *node;
    uint32_t line;
    GHashTable *callees;             /* the names of their functions */
    const struct line_site *partner; /* set in the second graph only */
};

/* One function in one file. */
struct function {
    char *file;
    GPtrArray *sites[2];
};

static void site_free(void *data)
{
    struct line_site *site = data;
    g_hash_table_unref(site->callees);
    g_free(site);
}

static void function_free(void *data)
{
    struct function *function = data;
    g_free(function->file);
    g_ptr_array_unref(function->sites[0]);
    g_ptr_array_unref(function->sites[1]);
    g_free(function);
}

static struct line_site *add_site(GHashTable *functions, const struct cstg_node *node, int side)
{
    struct node_site parts;
    if (!node_name_split_site(node->name, &parts))
        return NULL;
    g_autofree char *place = g_strndup(node->name, parts.place_length);
    struct function *function = g_hash_table_lookup(functions, place);
    if (!function) {
        function = g_new(struct function, 1);
        function->file = g_strdup(place + (parts.file - node->name));
        function->sites[0] = g_ptr_array_new_with_free_func(site_free);
        function->sites[1] = g_ptr_array_new_with_free_func(site_free);
        g_hash_table_insert(functions, g_steal_pointer(&place), function);
    }
    struct line_site *site = g_new(struct line_site, 1);
    *site = (struct line_site){node, parts.line,
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), NULL};
    g_ptr_array_add(function->sites[side], site);
    return site;
}

static void collect_sites(GHashTable *functions, const cstg *graph, int side)
{
    g_autofree struct line_site **sites = g_new(struct line_site *, graph->nodes->len + 1);
    for (guint i = 0; i < graph->nodes->len; i++)
        sites[i] = add_site(functions, graph->nodes->pdata[i], side);
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct cstg_edge *edge = graph->edges->pdata[i];
        struct line_site *site = sites[edge->caller->index];
        if (site)
            g_hash_table_add(site->callees, node_name_function(edge->callee->name));
    }
}

static bool call_alike(const struct line_site *a, const struct line_site *b)
{
    GHashTableIter callees;
    void *callee;
    g_hash_table_iter_init(&callees, a->callees);
    while (g_hash_table_iter_next(&callees, &callee, NULL))
        if (g_hash_table_contains(b->callees, callee))
            return true;
    return g_hash_table_size(a->callees) == 0 && g_hash_table_size(b->callees) == 0;
}

static int compare_lines(const void *a, const void *b)
{
    const struct line_site *const *left = a, *const *right = b;
    return ((*left)->line > (*right)->line) - ((*left)->line < (*right)->line);
}

/* Every pair outweighs all distances, which only choose between equally many pairs. */
static double pair_score(const void *first, const void *second)
{
    const struct line_site *a = first, *b = second;
    return call_alike(a, b) ? 0x1p42 - ABS((double)a->line - b->line) : 0;
}

static void pair_up(void *old, void *new)
{
    ((struct line_site *)new)->partner = old;
}

/* Returns how many more pairs there are than equal lines give. */
static int pair_sites(const struct function *function)
{
    GPtrArray *old = function->sites[0], *new = function->sites[1];
    /* Aligning in pieces could part sites that their lines pair well. */
    if ((size_t)old->len * new->len > ALIGNMENT_MOST_PAIRS)
        return 0;
    g_ptr_array_sort(old, compare_lines);
    g_ptr_array_sort(new, compare_lines);
    alignment_find(old, new, pair_score, pair_up);
    int gain = 0;
    for (guint j = 0; j < new->len; j++) {
        const struct line_site *site = new->pdata[j];
        gain += site->partner != NULL;
        for (guint i = 0; i < old->len; i++)
            gain -= ((struct line_site *)old->pdata[i])->line == site->line &&
                    call_alike(old->pdata[i], site);
    }
    return gain;
}

static void rename_sites(const struct function *function, const cstg *first, const cstg *second,
                         GPtrArray *names)
{
    for (guint i = 0; i < function->sites[1]->len; i++) {
        const struct line_site *site = function->sites[1]->pdata[i];
        GString *name = g_string_new(site->partner ? site->partner->node->name : site->node->name);
        /* A new site may stand on the line that another had before the edit. */
        if (!site->partner && cstg_find_node(first, name->str)) {
            do
                g_string_append_c(name, '\'');
            while (cstg_find_node(first, name->str) || cstg_find_node(second, name->str));
        }
        g_free(names->pdata[site->node->index]);
        names->pdata[site->node->index] = g_string_free(name, FALSE);
    }
}

GPtrArray *moved_sites_rename(const cstg *first, const cstg *second)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < second->nodes->len; i++)
        g_ptr_array_add(names, g_strdup(((struct cstg_node *)second->nodes->pdata[i])->name));
    if (first->node_kind != CSTG_NODES_SITES || second->node_kind != CSTG_NODES_SITES)
        return names;

    g_autoptr(GHashTable) functions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, function_free);
    collect_sites(functions, first, 0);
    collect_sites(functions, second, 1);
    g_autoptr(GList) all = g_hash_table_get_values(functions);
    g_autoptr(GHashTable) gain_by_file = g_hash_table_new(g_str_hash, g_str_equal);
    for (const GList *item = all; item; item = item->next) {
        const struct function *function = item->data;
        int gain = GPOINTER_TO_INT(g_hash_table_lookup(gain_by_file, function->file));
        gain += pair_sites(function);
        g_hash_table_insert(gain_by_file, function->file, GINT_TO_POINTER(gain));
    }
    for (const GList *item = all; item; item = item->next) {
        const struct function *function = item->data;
        if (GPOINTER_TO_INT(g_hash_table_lookup(gain_by_file, function->file)) >= LEAST_GAIN)
            rename_sites(function, first, second, names);
    }
    return names;
}
