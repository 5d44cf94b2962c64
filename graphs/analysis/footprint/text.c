#include "graphs/analysis/footprint/footprint.h"
#include "graphs/render/sections.h"

enum { RANKS_SHOWN = 8 };

static const char *const titles[FOOTPRINT_COUNTS] = {"data blocks", "data pages",
                                                     "instruction blocks", "instruction pages"};

struct spread {
    int64_t least[FOOTPRINT_COUNTS];
    int64_t most[FOOTPRINT_COUNTS];
    size_t size;
};

static void widen(struct spread *spread, const struct record_footprint *footprint)
{
    for (size_t count = 0; count < FOOTPRINT_COUNTS; count++) {
        int64_t value = footprint_value(footprint, count);
        spread->least[count] = spread->size ? MIN(spread->least[count], value) : value;
        spread->most[count] = MAX(spread->most[count], value);
    }
    spread->size++;
}

static const char *range(page *out, const struct spread *spread, enum footprint_count count)
{
    return section_range(out, RECORD_UNIT_COUNT, spread->least[count], spread->most[count]);
}

static void add_row(page *out, const char *label, const struct spread *spread, unsigned block_bits)
{
    int64_t blocks = spread->most[DATA_BLOCKS];
    int64_t bytes = blocks > INT64_MAX >> block_bits ? INT64_MAX : blocks << block_bits;
    page_row(out, STYLE_PLAIN, "%s\t%s%s\t%s\t%s\t%s\t%s", label, spread->size > 1 ? "up to " : "",
             section_amount(out, RECORD_UNIT_BYTES, bytes), range(out, spread, DATA_BLOCKS),
             range(out, spread, DATA_PAGES), range(out, spread, CODE_BLOCKS),
             range(out, spread, CODE_PAGES));
}

static const struct rank_footprint *rank_at(const footprints *all, size_t index)
{
    return &g_array_index(all->ranks, struct rank_footprint, index);
}

static void write_table(page *out, const footprints *all)
{
    unsigned block_bits = rank_at(all, 0)->whole->block_bits;
    bool has_room = all->ranks->len <= page_limit(out, RANKS_SHOWN);
    struct spread runs = {0}, intervals = {0};
    page_row(out, STYLE_FAINT, "\tdata\tblocks\tpages\tcode blocks\tpages");
    for (guint i = 0; i < all->ranks->len; i++) {
        const struct profile_rank *rank = rank_at(all, i)->rank;
        widen(&runs, rank_at(all, i)->whole);
        if (has_room) {
            add_row(out, page_format(out, "rank %d", rank->header.rank), &runs, block_bits);
            runs = (struct spread){0};
        }
        for (size_t span = 0; span < rank->common->footprint_count; span++)
            if (rank->common->footprints[span].span == RECORD_SPAN_INTERVAL)
                widen(&intervals, &rank->common->footprints[span]);
    }
    if (runs.size)
        add_row(out, page_format(out, "%zu ranks", runs.size), &runs, block_bits);
    if (intervals.size)
        add_row(out,
                page_format(out, "%zu interval%s", intervals.size, words_plural(intervals.size)),
                &intervals, block_bits);
    page_table(out, 2, "lrrrrr");
}

/* Tells whether any rank is odd on that side of the usual count. */
static bool write_odd(page *out, const footprints *all, enum footprint_count count, bool above)
{
    g_autoptr(rankset) ranks = rankset_new();
    struct spread spread = {0};
    for (guint i = 0; i < all->ranks->len; i++) {
        const struct rank_footprint *own = rank_at(all, i);
        if (own->is_odd[count] &&
            (footprint_value(own->whole, count) > all->usual[count]) == above) {
            rankset_add(ranks, own->rank->header.rank);
            widen(&spread, own->whole);
        }
    }
    if (spread.size)
        page_paragraph(out, 2, STYLE_SUSPECT, "The footprint is %s on %s: %s %s, usually %s.",
                       above ? "larger" : "smaller", section_ranks(out, ranks),
                       range(out, &spread, count), titles[count],
                       section_amount(out, RECORD_UNIT_COUNT, all->usual[count]));
    return spread.size > 0;
}

void footprints_write(page *out, const report *found G_GNUC_UNUSED, const void *result)
{
    const footprints *all = result;
    const struct record_footprint *first = rank_at(all, 0)->whole;
    page_heading(out, "Memory footprint%s (blocks of %s bytes, pages of %s)",
                 first->own_code ? " of the program's own code" : "",
                 section_amount(out, RECORD_UNIT_COUNT, INT64_C(1) << first->block_bits),
                 section_amount(out, RECORD_UNIT_COUNT, INT64_C(1) << first->page_bits));
    write_table(out, all);
    /* Pages mostly repeat what blocks say. */
    for (int above = true; above >= false; above--) {
        if (!write_odd(out, all, DATA_BLOCKS, above))
            write_odd(out, all, DATA_PAGES, above);
        if (!write_odd(out, all, CODE_BLOCKS, above))
            write_odd(out, all, CODE_PAGES, above);
    }
}
