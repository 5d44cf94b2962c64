#include "graphs/report/json_parts.h"

static json_t *add_counts(json_t *object, const struct record_footprint *footprint)
{
    for (size_t count = 0; count < FOOTPRINT_COUNTS; count++)
        json_object_set_new(object, footprint_count_name(count),
                            json_integer(footprint_value(footprint, count)));
    json_object_set_new(object, "instructions", json_integer((json_int_t)footprint->instructions));
    return object;
}

static void add_unless_empty(json_t *object, const char *key, json_t *list)
{
    if (json_array_size(list))
        json_object_set(object, key, list);
    json_decref(list);
}

static json_t *rank_json(const struct rank_footprint *own)
{
    json_t *object = add_counts(json_pack("{si}", "rank", own->rank->header.rank), own->whole);
    json_object_update_new(object, json_pack("{sI sI sb}", "block_bytes",
                                             (json_int_t)1 << own->whole->block_bits, "page_bytes",
                                             (json_int_t)1 << own->whole->page_bits, "own_code",
                                             own->whole->own_code));
    json_t *odd = json_array(), *intervals = json_array();
    for (size_t count = 0; count < FOOTPRINT_COUNTS; count++)
        if (own->is_odd[count])
            json_array_append_new(odd, json_string(footprint_count_name(count)));
    for (size_t i = 0; i < own->rank->footprint_count; i++)
        if (own->rank->footprints[i].span == RECORD_SPAN_INTERVAL)
            json_array_append_new(intervals, add_counts(json_object(), &own->rank->footprints[i]));
    add_unless_empty(object, "differs_in", odd);
    add_unless_empty(object, "intervals", intervals);
    return object;
}

json_t *json_part_footprint(const report *found)
{
    if (!found->footprints)
        return NULL;
    const GArray *ranks = found->footprints->ranks;
    json_t *list = json_array();
    for (guint i = 0; i < ranks->len; i++)
        json_array_append_new(list, rank_json(&g_array_index(ranks, struct rank_footprint, i)));
    return list;
}
