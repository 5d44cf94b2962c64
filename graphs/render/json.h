/* Texts, ranks and stacks as JSON. Each function returns a new reference. */
#ifndef ODDRANK_RENDER_JSON_H
#define ODDRANK_RENDER_JSON_H

#include <jansson.h>

#include "graphs/model/profile.h"

/* Any bytes as a string; what is not UTF-8 becomes U+FFFD. */
json_t *render_json_text(const char *text);

/* "0-3,8". */
json_t *render_json_ranks(const rankset *ranks);

/* {"function", "file", "line"}. A frame with no file has a "module". */
json_t *render_json_frame(const struct profile_frame *frame);

/* An array of frames, the outermost first. */
json_t *render_json_stack(const profile *job, profile_path_id path);

/* Takes `value`, and appends it and a newline in ASCII, so that it is safe for a terminal. */
void render_json_append(GString *text, json_t *value);

#endif
