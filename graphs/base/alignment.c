#include "graphs/base/alignment.h"

void alignment_find(const GPtrArray *first, const GPtrArray *second,
                    double (*score)(const void *first, const void *second),
                    void (*pair)(void *first, void *second))
{
    if ((size_t)first->len * second->len > ALIGNMENT_MOST_PAIRS) {
        guint i = first->len / 2, j = second->len / 2;
        alignment_find(&(GPtrArray){first->pdata, i}, &(GPtrArray){second->pdata, j}, score, pair);
        alignment_find(&(GPtrArray){first->pdata + i, first->len - i},
                       &(GPtrArray){second->pdata + j, second->len - j}, score, pair);
        return;
    }
    size_t width = (size_t)second->len + 1;
    g_autofree double *best = g_new0(double, (first->len + 1) * width);
    for (size_t i = 1; i <= first->len; i++) {
        for (size_t j = 1; j <= second->len; j++) {
            double *cell = &best[i * width + j];
            double paired = *(cell - width - 1) + score(first->pdata[i - 1], second->pdata[j - 1]);
            *cell = MAX(MAX(cell[-1], *(cell - width)), paired);
        }
    }
    for (size_t i = first->len, j = second->len; i > 0 && j > 0;) {
        const double *cell = &best[i * width + j];
        if (*cell == cell[-1])
            j--;
        else if (*cell == *(cell - width))
            i--;
        else
            pair(first->pdata[--i], second->pdata[--j]);
    }
}
