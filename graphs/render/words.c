#include "graphs/render/words.h"

#include <inttypes.h>
#include <string.h>

#include "graphs/analysis/accounts/accounts.h"
#include "graphs/base/text.h"
#include "graphs/model/plumbing.h"
#include "graphs/render/short_name.h"
#include "graphs/report/sites.h"

#define HOUR_NS 3.6e12

enum { LONGEST_TEXT = 40 };

static char *abridged(const char *text)
{
    g_autofree char *printable = text_printable(text);
    return text_abridged(printable, LONGEST_TEXT);
}

char *words_function(const struct profile_frame *frame)
{
    if (frame->kind == PROFILE_FRAME_FUNCTION)
        return short_name(frame->function);
    g_autofree char *name = abridged(frame->function);
    return g_strconcat(frame->kind == PROFILE_FRAME_MARK ? "mark " : "", name, NULL);
}

static char *words_routine(const struct profile_frame *frame)
{
    struct profile_frame whole = *frame;
    whole.function = frame->routine;
    return words_function(&whole);
}

char *words_location(const struct profile_frame *frame)
{
    if (!frame->file)
        return abridged(frame->kind == PROFILE_FRAME_FUNCTION && frame->module ? frame->module
                                                                               : "");
    g_autofree char *file = abridged(frame->file);
    return frame->line ? g_strdup_printf("%s:%" PRIu32, file, frame->line) : g_strdup(file);
}

static const struct profile_frame *caller_of(const profile *job, profile_path_id path)
{
    return profile_path_at(job, profile_path_at(job, path)->parent)->frame;
}

char *words_caller(const profile *job, profile_path_id path)
{
    const struct profile_frame *caller = caller_of(job, path);
    if (!caller)
        return g_strdup("");
    return caller->file ? words_location(caller) : words_function(caller);
}

char *words_caller_phrase(const profile *job, profile_path_id path)
{
    const struct profile_frame *caller = caller_of(job, path);
    g_autofree char *place = words_caller(job, path);
    return g_strconcat(!caller ? "" : caller->file ? "at " : "in ", place, NULL);
}

char *words_site(const profile *job, profile_path_id path)
{
    const struct profile_frame *frame = profile_path_at(job, path)->frame;
    g_autofree char *function = words_routine(frame);
    g_autofree char *place = site_keeps_caller(frame) ? words_caller_phrase(job, path) : NULL;
    return g_strchomp(g_strconcat(function, " ", place, NULL));
}

char *words_state(const struct place *place)
{
    return g_strconcat(place->state, place->is_last_call ? ", after this call" : "", NULL);
}

static char *scaled(double value, const char *const *units)
{
    for (; ABS(value) >= 999.5 && units[1]; units++)
        value /= 1000;
    return g_strdup_printf(ABS(value) < 999.5 ? "%.3g %s" : "%.0f %s", value, *units);
}

char *words_amount(enum record_unit unit, int64_t value)
{
    if (unit == RECORD_UNIT_BYTES)
        return scaled((double)value, (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
    bool is_time = unit == RECORD_UNIT_DURATION || unit == RECORD_UNIT_MOMENT;
    if (is_time && (double)value >= 2 * HOUR_NS)
        return g_strdup_printf("%.1f h", (double)value / HOUR_NS);
    if (is_time)
        return scaled((double)value, (const char *const[]){"ns", "us", "ms", "s", NULL});
    GString *digits = g_string_new(NULL);
    g_string_printf(digits, "%" PRId64, value);
    for (gssize at = (gssize)digits->len - 3; at > (value < 0); at -= 3)
        g_string_insert_c(digits, at, ',');
    return g_string_free(digits, false);
}

const char *words_block_function(const struct profile_frame *frame)
{
    static const char *const functions[] = {"memset", "memcpy", "memmove"};
    const char *name = frame->function + strspn(frame->function, "_");
    for (size_t i = 0; plumbing_is_system(frame) && i < G_N_ELEMENTS(functions); i++)
        if (g_str_has_prefix(name, functions[i]))
            return functions[i];
    return NULL;
}

static void append_frame(GString *text, const char *link, const struct profile_frame *frame)
{
    g_autofree char *function = words_routine(frame), *location = words_location(frame);
    const char *block = words_block_function(frame);
    g_string_append_printf(text, "%s%s", link, block ? block : function);
    if (frame->file && !plumbing_is_system(frame))
        g_string_append_printf(text, " (%s)", location);
}

char *words_code_and_callers(const profile *job, profile_path_id id, size_t most_callers)
{
    const struct profile_path *path = profile_path_at(job, id);
    GString *text = g_string_new(NULL);
    append_frame(text, "", path->frame);
    bool has_own_frame = !plumbing_is_system(path->frame);
    const char *link = ", from ";
    for (size_t count = 0; count < most_callers || !has_own_frame;) {
        path = profile_path_at(job, path->parent);
        if (!path->frame || path->frame->startup)
            break;
        if (plumbing_is_system(path->frame))
            continue;
        append_frame(text, link, path->frame);
        has_own_frame = true;
        link = ", ";
        count++;
    }
    return g_string_free(text, false);
}

char *words_estimate(const struct waste_estimate *estimate)
{
    if (!estimate->is_known)
        return g_strdup("too few samples");
    if (estimate->margin == 0)
        return g_strdup_printf("%.1f%%", 100 * estimate->fraction);
    int digits = estimate->margin < 0.01;
    return g_strdup_printf("%.*f%% (+/- %.*f)", digits, 100 * estimate->fraction, digits,
                           MAX(100 * estimate->margin, 0.1));
}

char *words_crowding(const struct crowding *crowd, enum crowding_cause cause, const char *ranks)
{
    const struct record_header *worst = &crowd->worst->header;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Too few cores for %s: ", ranks);
    g_autofree char *who =
        rankset_count(crowd->ranks) == 1 ? g_strdup("it") : g_strdup_printf("rank %d", worst->rank);
    if (crowd->waiting > 0)
        g_string_append_printf(text, "%s waited for one %.0f%% of the time", who,
                               100 * crowd->waiting);
    else
        g_string_append_printf(text, "%s lost its core %.0f times a second", who,
                               crowd->switches_per_second);
    if (cause == CROWDED_BY_OUTSIDERS) {
        g_string_append_printf(
            text,
            ", although the job has enough. Look for other processes on %s, or for a CPU quota.",
            worst->host);
        return g_string_free(text, false);
    }
    g_autofree char *cores = account_format_cores(crowd->task);
    g_string_append_printf(text,
                           cause == CROWDED_BY_THREADS
                               ? ", as its %zu busy threads share core%s %s of %s. "
                               : ", as %zu busy threads of several ranks share core%s %s of %s. ",
                           crowd->threads, words_plural(crowd->cores), cores, worst->host);
    if (cause == CROWDED_BY_RANKS)
        g_string_append(text, "Start fewer ranks or threads on each host, or bind the ranks to "
                              "cores of their own (mpirun --bind-to core, srun --cpu-bind=cores).");
    else if (crowding_rank_cores(crowd->worst) >= crowd->threads)
        g_string_append(
            text,
            "Spread them over the rank's other cores (OMP_PLACES=cores OMP_PROC_BIND=spread).");
    else
        g_string_append_printf(text,
                               "Give each rank %zu cores (mpirun --map-by slot:PE=%zu, srun -c "
                               "%zu), or lower OMP_NUM_THREADS.",
                               crowd->threads, crowd->threads, crowd->threads);
    return g_string_free(text, false);
}
