/* Writes DOT whose nodes are boxes of rows. Texts may be the user's, and are taken and freed. */
#ifndef ODDRANK_RENDER_BOXES_H
#define ODDRANK_RENDER_BOXES_H

#include "graphs/model/profile.h"
#include "graphs/render/dot.h"

enum box_look { BOX_PLAIN, BOX_IN_MPI, BOX_SUSPECT };

/* End with dot_finish(). */
dot_writer *boxes_begin(const char *title, const char *outcome, const char *headline);

/* A box is headed by its ranks. */
void box_begin(dot_writer *dot, guint number, const rankset *ranks, enum box_look look);
void box_add_frame(dot_writer *dot, const struct profile_frame *frame);
void box_add_remark(dot_writer *dot, char *text);
void box_end(dot_writer *dot);

/* A node that is only a sentence. */
void boxes_add_aside(dot_writer *dot, char *text);

void boxes_add_arrow(dot_writer *dot, guint from, guint to, const char *attributes);

#define BOXES_ALARM "color=\"#cf222e\" penwidth=2"

#endif
