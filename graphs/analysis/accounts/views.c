#include "graphs/analysis/accounts/accounts.h"
#include "graphs/analysis/accounts/crowding.h"
#include "graphs/render/rank_column.h"
#include "graphs/render/sections.h"

#define SHORTEST_RUN_NS 1e9
#define LEAST_SPREAD 0.1 /* of the wall time, between the ranks that are shown as extremes */

static bool has_mpi(const report *found)
{
    const struct profile_metric *calls = profile_find_metric(found->job, "calls");
    return (calls && profile_series_count(calls)) ||
           profile_rank_at(found->job, 0)->header.flags & RECORD_USES_MPI;
}

static void add_row(page *out, const report *found, const char *ranks, const char *threads,
                    const struct account *account, const char *cores)
{
    if (account->threads <= 0)
        return;
    g_autoptr(GString) shares = g_string_new(NULL);
    for (size_t part = 0; part < ACCOUNT_PARTS; part++)
        if (part != ACCOUNT_MPI || has_mpi(found))
            g_string_append_printf(shares, "%.0f%%\t", 100 * account_share(account, part));
    page_row(out, STYLE_PLAIN, "%s\t%s\t%s\t%s%s", ranks, threads,
             section_amount(out, RECORD_UNIT_DURATION,
                            (int64_t)MIN(account->wall / account->threads, 0x1p62)),
             shares->str, cores);
}

static void add_threads(page *out, const report *found, const struct profile_rank *rank)
{
    for (size_t i = 0; i < rank->task_count; i++) {
        const struct record_task *task = &rank->tasks[i];
        struct account account = account_of_task(rank, task);
        g_autofree char *name = g_strdelimit(g_strdup(task->name), "\t", ' ');
        add_row(out, found, i == 0 ? page_format(out, "rank %d", rank->header.rank) : "",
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

static void add_team(page *out, const report *found, const char *ranks, const struct team *team)
{
    add_row(out, found, ranks, "main", &team->main, "");
    add_row(out, found, "",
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
    for (guint i = 0; i < found->records->len; i++) {
        const struct profile_rank *rank = found->records->pdata[i];
        struct team own = {.rank = rank->header.rank};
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
    add_team(out, found,
             count == 1 ? section_ranks(out, found->shown) : page_format(out, "%zu ranks", count),
             &view->all);
    if (mpi_share(&view->most) - mpi_share(&view->least) < LEAST_SPREAD)
        return;
    add_team(out, found, page_format(out, "rank %d (least MPI)", view->least.rank), &view->least);
    add_team(out, found, page_format(out, "rank %d (most MPI)", view->most.rank), &view->most);
}

static void write_text(page *out, const report *found, const void *result)
{
    const struct crowding *crowding = result;
    if (!report_wants_speed(out, found, true))
        return;
    struct overview view = survey(found);
    const struct account *main = &view.all.main;
    bool is_long = main->wall >= SHORTEST_RUN_NS * main->threads;
    for (size_t cause = 0; cause < CROWDING_CAUSES; cause++)
        is_long |= crowding[cause].worst != NULL;
    if (main->wall <= 0 || !report_wants_speed(out, found, is_long))
        return;
    bool lists_threads = report_is_thorough(out, found);
    page_heading(out, "Time by thread");
    for (size_t cause = 0; cause < CROWDING_CAUSES; cause++)
        if (crowding[cause].worst)
            page_paragraph(
                out, 2, STYLE_SUSPECT, "%s",
                page_keep(out, crowding_describe(&crowding[cause], cause,
                                                 section_ranks(out, crowding[cause].ranks))));
    page_row(out, STYLE_FAINT,
             "Ranks\tThreads\tWall\tComputing\t%sOpenMP wait\tKernel\tBlocked\tNo core%s",
             has_mpi(found) ? "MPI\t" : "", lists_threads ? "\tCores" : "");
    if (!found->is_focused)
        add_overview(out, found, &view);
    for (guint i = 0; lists_threads && i < found->records->len; i++)
        add_threads(out, found, found->records->pdata[i]);
    page_table(out, 2, has_mpi(found) ? "llrrrrrrrl" : "llrrrrrrl");
}

static json_t *thread_json(const struct profile_rank *rank, const struct record_task *task)
{
    struct account account = account_of_task(rank, task);
    json_t *times = json_pack("{so}", "wall", render_json_rounded(account.wall));
    for (size_t part = 0; part < ACCOUNT_PARTS; part++)
        json_object_set_new(times, account_part_key(part),
                            render_json_rounded(account.parts[part]));
    g_autofree char *cores = account_format_cores(task);
    json_t *thread = task->tid ? json_pack("{si si ss ss}", "rank", rank->header.rank, "tid",
                                           task->tid, "name", task->name, "cores", cores)
                               : json_pack("{si so}", "rank", rank->header.rank, "ended",
                                           render_json_rounded(account.threads));
    json_object_set_new(thread, "involuntary_switches",
                        render_json_rounded((double)task->involuntary_switches));
    json_object_set_new(thread, "time_ns", times);
    return thread;
}

static json_t *threads_json(const report *found)
{
    json_t *list = json_array();
    for (guint i = 0; i < found->records->len; i++) {
        const struct profile_rank *rank = found->records->pdata[i];
        profile_rank_use(rank, RECORD_TASKS);
        for (size_t t = 0; t < rank->task_count; t++)
            json_array_append_new(list, thread_json(rank, &rank->tasks[t]));
    }
    return list;
}

static json_t *crowding_json(const struct crowding *crowding)
{
    static const char *const causes[CROWDING_CAUSES] = {"threads", "ranks", "outside"};
    json_t *list = json_array();
    for (size_t cause = 0; cause < CROWDING_CAUSES; cause++) {
        const struct crowding *crowd = &crowding[cause];
        if (!crowd->worst)
            continue;
        g_autofree char *ranks = words_ranks(crowd->ranks);
        g_autofree char *warning = crowding_describe(crowd, cause, ranks);
        json_array_append_new(list, json_pack("{ss so sf ss}", "cause", causes[cause], "ranks",
                                              render_json_ranks(crowd->ranks), "waiting",
                                              crowd->waiting, "warning", warning));
    }
    return list;
}

static void add_json(json_t *whole, const report *found, const void *result)
{
    render_json_put(whole, "thread_times", threads_json(found));
    render_json_put(whole, "crowding", crowding_json(result));
}

/* How each rank's main thread spent its time, in microseconds. */
static json_t *time_columns(const report *found)
{
    struct rank_column columns[ACCOUNT_PARTS] = {0};
    for (guint i = 0; i < found->records->len; i++) {
        const struct profile_rank *record = found->records->pdata[i];
        int32_t rank = record->header.rank;
        struct account first = {0}, others = {0};
        account_add_rank(record, &first, &others);
        for (size_t part = 0; part < ACCOUNT_PARTS; part++)
            rank_column_put(&columns[part],
                            (struct profile_run){
                                rank, rank, (int64_t)CLAMP(first.parts[part] / 1000, 0, 0x1p62)});
    }
    json_t *times = json_object();
    for (size_t part = 0; part < ACCOUNT_PARTS; part++)
        render_json_put(times, account_part_key(part), rank_column_finish(&columns[part]));
    return times;
}

static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    add_json(data->report, found, result);
    render_json_limit(data->report, "thread_times", PAGE_MOST_ROWS);
    render_json_put(data->run, "time_us", time_columns(found));
}

const struct analysis accounts_analysis = {
    .compute = crowding_find,
    .free = crowding_free,
    .computes_ahead = true,
    .text = write_text,
    .json = add_json,
    .page_data = add_page_data,
};
