/* Writes a whole graph as DOT, in the layout of the original tools. */
#ifndef ODDRANK_RENDER_CSTG_DOT_H
#define ODDRANK_RENDER_CSTG_DOT_H

#include "graphs/cstg/cstg.h"

#include <stdio.h>

void cstg_dot_write(const cstg *graph, FILE *stream);

#endif
