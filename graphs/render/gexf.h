/* Writes a whole graph as GEXF 1.2. Nodes and edges start when the first stack had them. */
#ifndef ODDRANK_RENDER_GEXF_H
#define ODDRANK_RENDER_GEXF_H

#include "graphs/cstg/cstg.h"

#include <stdio.h>

void gexf_write(const cstg *graph, FILE *stream);

#endif
