#include "graphs/analysis/accounts/accounts.h"
#include "graphs/report/sections.h"

#define SHORTEST_RUN_NS 1e9
#define LEAST_SPREAD 0.1 /* of the wall time, between the ranks that are shown as extremes */

static void add_row(page *out, const char *ranks, const char *threads,
                    const struct account *account, const char *cores)
{
    if (account->threads <= 0)
        return;
    g_autoptr(GString) shares = g_string_new(NULL);
    for (size_t part = 0; part < ACCOUNT_PARTS; part++)
        g_string_append_printf(shares, "%.0f%%\t", 100 * account_share(account, part));
    page_row(out, STYLE_PLAIN, "%s\t%s\t%s\t%s%s", ranks, threads,
             section_amount(out, RECORD_UNIT_DURATION,
                            (int64_t)MIN(account->wall / account->threads, 0x1p62)),
             shares->str, cores);
}

static void add_threads(page *out, const struct profile_rank *rank)
{
    for (size_t i = 0; i < rank->task_count; i++) {
        const struct record_task *task = &rank->tasks[i];
        struct account account = account_of_task(rank, task);
        g_autofree char *name = g_strdelimit(g_strdup(task->name), "\t", ' ');
        add_row(out, i == 0 ? page_format(out, "rank %d", rank->header.rank) : "",
                task->tid ? page_format(out, "%d %s", task->tid, name)
                          : page_format(out, "%.0f ended", account.threads),
                &account, page_keep(out, account_format_cores(task)));
    }
}

/* Some ranks' main threads, and their other threads. */
struct team {
    int32_t rank; /* if it is just one */
    struct account main;
    struct account others;
};

static void add_team(page *out, const char *ranks, const struct team *team)
{
    add_row(out, ranks, "main", &team->main, "");
    add_row(out, "",
            page_format(out, "%.0f other%s", team->others.threads,
                        team->others.threads == 1 ? "" : "s"),
            &team->others, "");
}

static double mpi_share(const struct team *team)
{
    return account_share(&team->main, ACCOUNT_MPI);
}

struct overview {
    struct team all;
    struct team least; /* of the time in MPI */
    struct team most;
};

static struct overview survey(const report *found)
{
    struct overview view = {0};
    for (size_t i = 0; i < profile_rank_count(found->job); i++) {
        const struct profile_rank *rank = profile_rank_at(found->job, i);
        struct team own = {.rank = rank->header.rank};
        if (!rankset_contains(found->shown, own.rank))
            continue;
        account_add_rank(rank, &view.all.main, &view.all.others);
        account_add_rank(rank, &own.main, &own.others);
        if (own.main.wall <= 0)
            continue;
        if (view.least.main.wall <= 0 || mpi_share(&own) < mpi_share(&view.least))
            view.least = own;
        if (view.most.main.wall <= 0 || mpi_share(&own) > mpi_share(&view.most))
            view.most = own;
    }
    return view;
}

static void add_overview(page *out, const report *found, const struct overview *view)
{
    size_t count = rankset_count(found->shown);
    add_team(out,
             count == 1 ? section_ranks(out, found->shown) : page_format(out, "%zu ranks", count),
             &view->all);
    if (mpi_share(&view->most) - mpi_share(&view->least) < LEAST_SPREAD)
        return;
    add_team(out, page_format(out, "rank %d (least MPI)", view->least.rank), &view->least);
    add_team(out, page_format(out, "rank %d (most MPI)", view->most.rank), &view->most);
}

void section_accounts(page *out, const report *found)
{
    struct overview view = survey(found);
    const struct account *main = &view.all.main;
    bool is_long = main->wall >= SHORTEST_RUN_NS * main->threads;
    for (size_t cause = 0; cause < CROWDING_CAUSES; cause++)
        is_long |= found->crowding[cause].worst != NULL;
    if (main->wall <= 0 || !section_wants_speed(out, found, is_long))
        return;
    bool lists_threads = found->has_asked_views || page_is_endless(out);
    page_heading(out, "Time by thread");
    for (size_t cause = 0; cause < CROWDING_CAUSES; cause++)
        if (found->crowding[cause].worst)
            page_paragraph(out, 2, STYLE_SUSPECT, "%s",
                           page_keep(out, crowding_describe(
                                              &found->crowding[cause], cause,
                                              section_ranks(out, found->crowding[cause].ranks))));
    page_row(out, STYLE_FAINT,
             "Ranks\tThreads\tWall\tComputing\tMPI\tOpenMP wait\tKernel\tBlocked\tNo core%s",
             lists_threads ? "\tCores" : "");
    if (!found->has_asked_views)
        add_overview(out, found, &view);
    for (size_t i = 0; lists_threads && i < profile_rank_count(found->job); i++)
        if (rankset_contains(found->shown, profile_rank_at(found->job, i)->header.rank))
            add_threads(out, profile_rank_at(found->job, i));
    page_table(out, 2, "llrrrrrrrl");
}
