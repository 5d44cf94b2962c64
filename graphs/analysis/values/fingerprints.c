#include "graphs/analysis/values/fingerprints.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "graphs/render/words.h"

const double *fingerprint_numbers(const struct profile_rank *rank,
                                  const struct record_fingerprint *print)
{
    if (print->number_count == 0 || print->number_count > RECORD_KEPT_NUMBERS)
        return NULL;
    if (print->number_count <= RECORD_OWN_NUMBERS)
        return print->numbers;
    bool is_kept =
        print->more_numbers && print->more_numbers <= rank->common->fingerprints.numbers_count;
    return is_kept ? rank->common->fingerprints.numbers[print->more_numbers - 1].numbers : NULL;
}

bool fingerprint_is_flipped(const struct record_fingerprint *print,
                            const struct record_fingerprint *good)
{
    uint32_t bit = print->parity ^ good->parity, change = print->checksum - good->checksum;
    return print->flags & good->flags & RECORD_HAS_CHECKSUMS && print->bytes == good->bytes &&
           bit && !(bit & (bit - 1)) && (change == bit || change == -bit);
}

int fingerprint_compare_age(const struct record_fingerprint *a, const struct record_fingerprint *b)
{
    if (a->epoch != b->epoch)
        return a->epoch < b->epoch ? -1 : 1;
    return (a->call > b->call) - (a->call < b->call);
}

char *fingerprint_describe(const profile *job, const struct record_fingerprint *print)
{
    GString *text = g_string_new(NULL);
    if (fingerprint_is_collective(print))
        g_string_append(text, fingerprint_is_received(print) ? "result of " : "input to ");
    g_string_append_printf(text, print->role == RECORD_SHOWN ? "value \"%s\"" : "%s",
                           words_callee(job, print->path));
    if (print->position)
        g_string_append_printf(text, " #%" PRIu64, print->position);
    if (fingerprint_is_collective(print) && print->tag)
        g_string_append_printf(text, " (start %" PRId32 ")", print->tag);
    if (fingerprint_is_message(print) && print->peer >= 0)
        g_string_append_printf(text, " %s rank %" PRId32,
                               fingerprint_is_received(print) ? "from" : "to", print->peer);
    if (fingerprint_is_message(print))
        g_string_append_printf(text, " (tag %" PRId32 ")", print->tag);
    return g_string_free(text, FALSE);
}

char *fingerprint_describe_site(const profile *job, const struct record_fingerprint *print)
{
    g_autofree char *what = fingerprint_describe(job, print);
    g_autofree char *site = words_own_code(job, print->path);
    return g_strconcat(what, site ? " in " : NULL, site, NULL);
}

char *fingerprint_format_number(const struct record_fingerprint *print, double number)
{
    bool is_single = print->flags & RECORD_OF_FLOATS && (float)number == number;
    char text[G_ASCII_DTOSTR_BUF_SIZE], format[8];
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        g_snprintf(format, sizeof format, "%%.%dg", digits);
        double read = g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, number), NULL);
        if (is_single ? (float)read == number : read == number)
            break;
    }
    return g_strdup(isnan(number) ? "nan" : text);
}

bool fingerprints_exist(const profile *job)
{
    for (size_t i = 0; i < profile_rank_count(job); i++)
        if (profile_rank_at(job, i)->common->fingerprints.state.capacity)
            return true;
    return false;
}

struct record_fingerprinting fingerprints_total(const profile *job, rankset *full)
{
    struct record_fingerprinting total = {0};
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_rank *rank = profile_rank_at(job, i);
        total.calls += rank->common->fingerprints.state.calls;
        total.unreadable += rank->common->fingerprints.state.unreadable;
        total.unfollowed += rank->common->fingerprints.state.unfollowed;
        if (full && rank->common->fingerprints.state.is_full)
            rankset_add(full, rank->header.rank);
    }
    return total;
}
