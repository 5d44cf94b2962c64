/* How a bad run differs from a good one, and which ranks began it: asks each analysis, and puts
 * their conclusions together. */
#ifndef ODDRANK_COMPARE_COMPARE_H
#define ODDRANK_COMPARE_COMPARE_H

#include "graphs/analysis/comparison.h"
#include "graphs/analysis/values/pairs.h"

/* `runs` has one good run or more, and then the bad one. The profiles should hold all ranks. They,
 * `only` and `options` must outlive the result. `only` narrows what is told to some ranks of the
 * bad run, and may be NULL. */
comparison *comparison_new(const profile *const *runs, size_t count, const rankset *only,
                           const struct value_options *options, uint64_t now_unix_ns);

void comparison_free(comparison *compared);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_free)

/* Appends one screen of text, or everything if `is_full`. */
void comparison_write_text(const comparison *compared, GString *text, bool colour, bool is_full);

/* New references. The second is cut to what a page has room for. */
json_t *comparison_json(const comparison *compared);
json_t *comparison_page_data(const comparison *compared);

#endif
