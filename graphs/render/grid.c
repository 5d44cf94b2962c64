#include "graphs/render/grid.h"

#include <inttypes.h>

#include "graphs/model/sites.h"

struct grid grid_for(const page *out, int64_t size)
{
    int64_t most = CLAMP((int64_t)page_limit(out, GRID_SIZE), GRID_SIZE / 2, GRID_SIZE);
    return (struct grid){.size = size, .step = MAX((size + most - 1) / most, 1)};
}

void grid_add(struct grid *grid, int64_t row, int64_t column, int64_t value)
{
    values_add(&grid->cells[row / grid->step][column / grid->step], value);
}

static const char *grid_label(page *out, const struct grid *grid, int64_t first)
{
    int64_t last = MIN(first + grid->step, grid->size) - 1;
    return first == last ? page_format(out, "%" PRId64, first)
                         : page_format(out, "%" PRId64 "-%" PRId64, first, last);
}

void grid_write(page *out, const struct grid *grid, const char *corner, enum record_unit unit)
{
    g_autoptr(GString) line = g_string_new(corner);
    for (int64_t column = 0; column < grid->size; column += grid->step)
        g_string_append_printf(line, "\t%s",
                               grid->step == 1 ? grid_label(out, grid, column)
                                               : page_format(out, "%" PRId64 "-", column));
    page_row(out, STYLE_FAINT, "%s", line->str);
    for (int64_t row = 0; row < grid->size; row += grid->step) {
        g_string_assign(line, grid_label(out, grid, row));
        for (int64_t column = 0; column < grid->size; column += grid->step) {
            int64_t value = grid->cells[row / grid->step][column / grid->step];
            g_string_append_printf(line, "\t%s", value ? section_amount(out, unit, value) : ".");
        }
        page_row(out, STYLE_PLAIN, "%s", line->str);
    }
    page_table(out, 2, "lrrrrrrrr");
}
