/* A target gives bytes to a reader. readers.c has those that stop there, and whole.c those that
 * pass what was read to all that uses it. A program links one of the two. */
#ifndef ODDRANK_TESTS_FUZZ_TARGETS_H
#define ODDRANK_TESTS_FUZZ_TARGETS_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

struct fuzz_target {
    const char *name;
    bool is_binary;
    /* Works in the current folder. False if the reader refused the input; aborts on a fault. */
    bool (*run)(const char *bytes, size_t size);
};

/* Ends with one that has no name. */
extern const struct fuzz_target fuzz_targets[];

/* Ends the program if there is none of that name. */
const struct fuzz_target *fuzz_target_find(const char *name);

/* Readers take a path. fuzz.sh gives them a folder in memory. */
void fuzz_put(const char *path, const char *bytes, size_t size);

/* Aborts unless there is either a result or an error with a message. */
bool fuzz_is_refused(const void *result, const GError *error);

/* Aborts unless the text is fit for a terminal. */
void fuzz_check_text(const char *text, size_t length);

#endif
