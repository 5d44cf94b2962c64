/* A table that is described once, and shown as text, as JSON and on the page. */
#ifndef ODDRANK_RENDER_TABLE_H
#define ODDRANK_RENDER_TABLE_H

#include "graphs/render/json.h"
#include "graphs/render/page.h"

struct table_row {
    const profile *job;
    page *out;     /* keeps the cells' texts */
    GArray *cells; /* for the functions below */
};

struct table {
    const char *key; /* of its list in JSON */
    const char *heading;
    const char *thing; /* what a row is, for "3 more things" */
    size_t usual_rows; /* in text */
    bool has_titles;   /* in text; the page always has them */
    const char *tab;   /* on the page; or NULL for the overview, unless the run failed */
    void (*describe)(struct table_row *row, const void *item); /* adds the same cells to each row */
};

/* A cell with a `key` is in JSON, and one with a `title` in text and on the page. */
void table_text(struct table_row *row, const char *key, const char *title, const char *text);
void table_amount(struct table_row *row, const char *key, const char *title, enum record_unit unit,
                  int64_t value);
void table_share(struct table_row *row, const char *key, const char *title, double share);
void table_site(struct table_row *row, const char *key, const char *title, profile_path_id path);

/* No ranks leave the cell empty, and its key out. */
void table_ranks(struct table_row *row, const char *key, const char *title, const rankset *ranks);

/* For JSON alone. Takes `value`. */
void table_value(struct table_row *row, const char *key, json_t *value);

/* Gives the cell just added another text, such as "-". JSON and the page keep its value. */
void table_show_as(struct table_row *row, const char *text);

/* Without the heading. A column of empty cells has no title. */
void table_write(page *out, const struct table *table, const profile *job, const GArray *items);

json_t *table_json(const struct table *table, const profile *job, const GArray *items);

/* Adds the first `most` rows to the "tables" of a report or a comparison in a page's data. */
void table_add_to_page(json_t *whole, const struct table *table, const profile *job,
                       const GArray *items, size_t most);

#endif
