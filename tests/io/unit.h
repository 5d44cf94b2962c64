/* What this folder's unit tests share. */
#ifndef ODDRANK_TESTS_IO_UNIT_H
#define ODDRANK_TESTS_IO_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "graphs/base/error.h"
#include "graphs/io/load.h"
#include "graphs/io/record/folders.h"
#include "tests/io/synthetic.h"

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

static inline void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

static inline void assert_ranks(const rankset *ranks, const char *expected)
{
    g_autofree char *text = rankset_format(ranks);
    assert_string_equal(text, expected);
}

/* One of the notes contains `part`. With NULL, there are none. */
static inline void assert_noted(const profile *job, const char *part)
{
    g_autofree char *notes = g_strjoinv("\n", (char **)profile_notes(job));
    if (part)
        assert_contains(notes, part);
    else
        assert_string_equal(notes, "");
}

static inline void assert_refused(const char *source, int code, const char *part)
{
    g_autoptr(GError) error = NULL;
    assert_null(profile_load(source, NULL, &error));
    assert_contains(error->message, source);
    assert_contains(error->message, part);
    assert_true(g_error_matches(error, GRAPHS_ERROR, code));
}

/* As "^_start;main@heat.c:12;MPI_Send", where "^" marks a start-up frame. For g_free(). */
static inline char *path_text(const profile *job, profile_path_id id)
{
    GString *text = g_string_new(NULL);
    for (; id != PROFILE_ROOT; id = profile_path_at(job, id)->parent) {
        const struct profile_frame *frame = profile_path_at(job, id)->frame;
        g_autofree char *place =
            frame->file ? g_strdup_printf("@%s:%u", frame->file, frame->line) : g_strdup("");
        g_autofree char *name = g_strconcat(frame->startup ? "^" : "", frame->function, place,
                                            text->len ? ";" : "", NULL);
        g_string_prepend(text, name);
    }
    return g_string_free(text, FALSE);
}

static inline void assert_path(const profile *job, profile_path_id id, const char *expected)
{
    g_autofree char *text = path_text(job, id);
    assert_string_equal(text, expected);
}

/* Fails unless the metric has values on exactly one path of that text. */
static inline const struct profile_series *series_on(const profile *job, const char *metric_name,
                                                     const char *path)
{
    const struct profile_metric *metric = profile_find_metric(job, metric_name);
    assert_non_null(metric);
    const struct profile_series *found = NULL;
    for (size_t i = 0; i < profile_series_count(metric); i++) {
        g_autofree char *text = path_text(job, profile_series_at(metric, i)->path);
        if (strcmp(text, path) == 0) {
            assert_null(found);
            found = profile_series_at(metric, i);
        }
    }
    if (!found)
        fail_msg("no %s on %s", metric_name, path);
    return found;
}

static inline int64_t total_on(const profile *job, const char *metric, const char *path)
{
    return profile_series_total(profile_find_metric(job, metric), series_on(job, metric, path));
}

static inline void write_file(const char *path, const void *bytes, size_t size)
{
    remove(path);
    assert_true(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

/* A rank that has made one call. */
static inline synthetic_rank *plain_rank(synthetic_job *job, int number)
{
    synthetic_rank *rank = synthetic_rank_new(job, number);
    synthetic_call(rank, synthetic_path(rank, "main;MPI_Send"), synthetic_no_arguments);
    return rank;
}

#endif
