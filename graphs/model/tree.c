#include "graphs/model/tree.h"

#include <string.h>

#include "graphs/model/pair.h"

enum { RECENT_STRINGS = 4096 };

struct node {
    struct profile_path path;
    profile_path_id last_child;
};

struct path_tree {
    GStringChunk *strings;
    GHashTable *frames;   /* a set of struct profile_frame */
    GArray *nodes;        /* struct node */
    GHashTable *children; /* a pair of path and frame index -> path */
    const char
        *recent[RECENT_STRINGS]; /* kept strings, by the address that they were copied from */
};

static guint hash_frame(const void *data)
{
    const struct profile_frame *frame = data;
    return (g_direct_hash(frame->function) * 31 + g_direct_hash(frame->file_path)) * 31 +
           frame->line;
}

static gboolean equal_frames(const void *a, const void *b)
{
    const struct profile_frame *left = a, *right = b;
    return left->function == right->function && left->routine == right->routine &&
           left->file_path == right->file_path && left->module == right->module &&
           left->line == right->line && left->call_class == right->call_class &&
           left->kind == right->kind && left->startup == right->startup &&
           left->installed == right->installed;
}

path_tree *path_tree_new(void)
{
    path_tree *tree = g_new(path_tree, 1);
    *tree = (path_tree){g_string_chunk_new(4096),
                        g_hash_table_new_full(hash_frame, equal_frames, g_free, NULL),
                        g_array_new(FALSE, TRUE, sizeof(struct node)),
                        g_hash_table_new(pair_hash, NULL),
                        {NULL}};
    g_array_set_size(tree->nodes, PROFILE_ROOT + 1);
    return tree;
}

void path_tree_free(path_tree *tree)
{
    if (!tree)
        return;
    g_string_chunk_free(tree->strings);
    g_hash_table_unref(tree->frames);
    g_array_unref(tree->nodes);
    g_hash_table_unref(tree->children);
    g_free(tree);
}

/* A template's name has thousands of bytes, and comparing is much faster than hashing. */
static const char *keep_string(path_tree *tree, const char *string)
{
    if (!string)
        return NULL;
    const char **recent = &tree->recent[pair_hash(string) % RECENT_STRINGS];
    if (!*recent || strcmp(*recent, string) != 0)
        *recent = g_string_chunk_insert_const(tree->strings, string);
    return *recent;
}

static const struct profile_frame *keep_frame(path_tree *tree, struct profile_frame frame)
{
    frame.function = keep_string(tree, frame.function);
    frame.routine = frame.routine ? keep_string(tree, frame.routine) : frame.function;
    frame.file_path = keep_string(tree, frame.file_path);
    frame.module = keep_string(tree, frame.module);
    struct profile_frame *kept = g_hash_table_lookup(tree->frames, &frame);
    if (!kept) {
        const char *slash = frame.file_path ? strrchr(frame.file_path, '/') : NULL;
        frame.file = slash ? keep_string(tree, slash + 1) : frame.file_path;
        frame.traits = frame_find_traits(&frame);
        frame.index = g_hash_table_size(tree->frames);
        kept = g_new(struct profile_frame, 1);
        *kept = frame;
        g_hash_table_add(tree->frames, kept);
    }
    return kept;
}

static struct node *node_at(const path_tree *tree, profile_path_id path)
{
    return &g_array_index(tree->nodes, struct node, path);
}

profile_path_id path_tree_extend(path_tree *tree, profile_path_id parent,
                                 struct profile_frame frame)
{
    const struct profile_frame *kept = keep_frame(tree, frame);
    void *key = pair_key(parent, kept->index);
    profile_path_id path = GPOINTER_TO_UINT(g_hash_table_lookup(tree->children, key));
    if (path)
        return path;

    path = tree->nodes->len;
    struct node *caller = node_at(tree, parent);
    if (caller->last_child)
        node_at(tree, caller->last_child)->path.next_sibling = path;
    else
        caller->path.first_child = path;
    caller->last_child = path;
    struct node node = {.path = {.frame = kept, .parent = parent, .depth = caller->path.depth + 1}};
    g_array_append_val(tree->nodes, node);
    g_hash_table_insert(tree->children, key, GUINT_TO_POINTER(path));
    return path;
}

size_t path_tree_frame_count(const path_tree *tree)
{
    return g_hash_table_size(tree->frames);
}

size_t path_tree_path_count(const path_tree *tree)
{
    return tree->nodes->len;
}

const struct profile_path *path_tree_at(const path_tree *tree, profile_path_id path)
{
    return &node_at(tree, path)->path;
}
