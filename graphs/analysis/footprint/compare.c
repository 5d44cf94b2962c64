#include "graphs/analysis/footprint/footprint.h"
#include "graphs/analysis/usage.h"

enum { LEAST_PIECES = 32 };

static struct usage_method method_of(const struct profile_rank *rank)
{
    const struct record_footprint *own = footprint_of(rank);
    return own ? (struct usage_method){true, own->own_code, own->block_bits, own->page_bits}
               : (struct usage_method){0};
}

static void compare_rank(struct usage_search *search,
                         const profile *const jobs[SIDES] G_GNUC_UNUSED,
                         const struct profile_rank *const ranks[SIDES],
                         GHashTable *rebuilt G_GNUC_UNUSED)
{
    struct usage_change found = {.rank = ranks[BAD]->header.rank};
    for (enum side side = GOOD; side < SIDES; side++) {
        const struct record_footprint *footprint = footprint_of(ranks[side]);
        for (size_t count = 0; count < FOOTPRINT_COUNTS; count++)
            found.values[side][count] = footprint_value(footprint, count);
        found.values[side][FOOTPRINT_COUNTS] = value_bounded(footprint->instructions);
    }
    usage_consider(search, &found, 0);
}

static const struct usage_subject subject = {
    .key = "footprint",
    .noun = "footprint",
    .heading = "the footprint",
    .figures = {{"data_blocks", "data blocks", RECORD_UNIT_COUNT, LEAST_PIECES},
                {"data_pages", "data pages", RECORD_UNIT_COUNT, LEAST_PIECES},
                {"instruction_blocks", "code blocks", RECORD_UNIT_COUNT, LEAST_PIECES},
                {"instruction_pages", "code pages", RECORD_UNIT_COUNT, LEAST_PIECES},
                {"instructions", "instructions", RECORD_UNIT_COUNT, USAGE_UNTOLD}},
    .method = method_of,
    .compare_rank = compare_rank,
};

void *footprint_compare(const comparison *compared)
{
    return usage_compare(compared, &subject);
}
