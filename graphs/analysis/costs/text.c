#include "graphs/render/words.h"
#include "graphs/report/sections.h"

enum { SITES_SHOWN = 6, FINISHED_SITES_SHOWN = 12 };

static const char *duration(page *out, int64_t ns)
{
    return section_amount(out, RECORD_UNIT_DURATION, ns);
}

static void write_total(page *out, const report *found)
{
    const mpi_costs *costs = found->costs;
    const struct time_spread *time = &costs->time;
    const char *extremes = time->least == time->most
                               ? ""
                               : page_format(out, "; least %s on rank %d, most %s on rank %d",
                                             duration(out, time->least), time->least_rank,
                                             duration(out, time->most), time->most_rank);
    page_paragraph(out, 2, STYLE_PLAIN, "A rank spent %s of %s in MPI (%.0f%%)%s.",
                   duration(out, time->mean), duration(out, costs->run_ns),
                   100 * (double)time->mean / (double)costs->run_ns, extremes);
    if (rankset_count(costs->late))
        page_paragraph(out, 2, STYLE_PLAIN, "The others seem to have waited for %s.",
                       section_ranks(out, costs->late));
}

static void add_site(page *out, const profile *job, const struct site_cost *cost)
{
    profile_path_id path = cost->site->path;
    const char *site =
        page_keep(out, page_is_endless(out) ? words_own_code(job, path) : words_caller(job, path));
    page_row(out, STYLE_PLAIN, "%s\t%s\t%zu\t%s\t%s\t%s\t%s\t%s\t%s",
             section_function(out, cost->site->frame), site ? site : "", cost->rank_count,
             section_amount(out, RECORD_UNIT_COUNT, cost->calls),
             cost->bytes ? section_amount(out, RECORD_UNIT_BYTES, cost->bytes) : "-",
             duration(out, cost->time.mean), duration(out, cost->time.most),
             cost->rank_count > 1
                 ? page_format(out, "%.0f%%", 100 * time_spread_imbalance(&cost->time))
                 : "-",
             rankset_count(cost->late) ? section_ranks(out, cost->late) : "");
}

void section_costs(page *out, const report *found)
{
    const GArray *sites = found->costs->sites;
    if (found->costs->time.total == 0)
        return;
    bool is_finished = found->verdict->outcome == OUTCOME_FINISHED;
    page_heading(out, "MPI by call site%s",
                 is_finished ? "" : " (time of the calls that returned)");
    if (is_finished && found->costs->run_ns > 0)
        write_total(out, found);
    size_t limit = page_limit(out, is_finished ? FINISHED_SITES_SHOWN : SITES_SHOWN);
    bool has_late = false;
    for (guint i = 0; i < MIN(sites->len, limit); i++)
        has_late |= rankset_count(g_array_index(sites, struct site_cost, i).late) > 0;
    page_row(out, STYLE_FAINT, "Call\tSite\tRanks\tCalls\tBytes\tAvg time\tMax time\tImbalance%s",
             has_late ? "\tLate" : "");
    for (guint i = 0; i < MIN(sites->len, limit); i++)
        add_site(out, found->job, &g_array_index(sites, struct site_cost, i));
    page_table(out, 2, "llrrrrrrl");
    section_rest(out, sites->len, limit, "site");
}
