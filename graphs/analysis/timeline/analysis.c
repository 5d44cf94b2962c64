#include "graphs/analysis/timeline/views.h"

static void *compute(const report *found)
{
    return course_new(found);
}

const struct analysis timeline_analysis = {
    .compute = compute,
    .free = (GDestroyNotify)course_free,
    .computes_ahead = true,
    .text = course_write_text,
    .json = course_add_json,
    .page_data = course_add_page_data,
};
