/* A profile's frames and call paths, each kept once. */
#ifndef ODDRANK_MODEL_TREE_H
#define ODDRANK_MODEL_TREE_H

#include "graphs/model/profile.h"

typedef struct path_tree path_tree;

path_tree *path_tree_new(void);
void path_tree_free(path_tree *tree);

/* The path of `frame` called from `parent`. The strings are copied; `file`, `traits` and
 * `index` are worked out here, and so is a `routine` that is NULL. */
profile_path_id path_tree_extend(path_tree *tree, profile_path_id parent,
                                 struct profile_frame frame);

size_t path_tree_frame_count(const path_tree *tree);
size_t path_tree_path_count(const path_tree *tree);

/* Valid until the tree is extended. */
const struct profile_path *path_tree_at(const path_tree *tree, profile_path_id path);

#endif
