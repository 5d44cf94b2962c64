/* Turns a graph into the DOT of a picture that people can read, for layout_render(). */
#ifndef ODDRANK_RENDER_PICTURE_H
#define ODDRANK_RENDER_PICTURE_H

#include "graphs/render/selection.h"

/* What the legend calls things. */
struct picture_captions {
    const char *title;
    const char *first; /* the sides of a diff */
    const char *second;
};

/* The caller frees these. */
char *picture_dot(const cstg *graph, const selection *chosen,
                  const struct picture_captions *captions);

/* "showing 80 of 412 edges: ...", or NULL if nothing was pruned. */
char *picture_describe_pruning(const cstg *graph, const selection *chosen);

#endif
