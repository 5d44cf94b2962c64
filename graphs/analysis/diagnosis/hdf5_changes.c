#include "graphs/analysis/diagnosis/hdf5_changes.h"

#include <string.h>

#include "graphs/analysis/diagnosis/mismatches.h"
#include "graphs/analysis/diagnosis/printed.h"
#include "graphs/analysis/diagnosis/scripts.h"
#include "graphs/base/source_text.h"

enum { LARGEST_FILE = 1 << 20, LINES_NAMED = 3 };

static bool is_in_hdf5(const profile *job, profile_path_id path)
{
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent) {
        const char *module = profile_path_at(job, path)->frame->module;
        if (module && g_str_has_prefix(module, "libhdf5"))
            return true;
    }
    return false;
}

static bool part_within(const profile *job, profile_path_id one, profile_path_id other)
{
    return one != other && script_line(job, one) &&
           script_line(job, one) == script_line(job, other) && is_in_hdf5(job, one) &&
           is_in_hdf5(job, other);
}

static bool has_parted(const struct facts *facts, profile_path_id path)
{
    for (guint i = 0; i < facts->mismatches->len; i++) {
        const struct mismatch *mismatch = mismatch_at(facts, i);
        const struct record_collective *usual =
            members_collective(mismatch->usual->view, mismatch->position);
        if (usual && part_within(facts->job, path, usual->path))
            return true;
    }
    for (size_t i = 0; i < facts->count; i++)
        if (facts->states[i].call && part_within(facts->job, path, facts->states[i].call->path))
            return true;
    return false;
}

static bool matches(GRegex **kept, const char *pattern, const char *line)
{
    g_auto(GStrv) found = printed_match(kept, pattern, line);
    return found;
}

enum guard { UNGUARDED, BY_CONDITION, BY_RANK, GUARDS };

struct block {
    size_t indent;
    enum guard guard;
};

/* `blocks` are the statements that enclose the line before. An `else` goes on with its `if`. */
static enum guard enter_line(GArray *blocks, const char *line)
{
    static GRegex *branch, *rank;
    struct block own = {strspn(line, " \t"), UNGUARDED};
    bool goes_on = g_str_has_prefix(line + own.indent, "el");
    for (; blocks->len; g_array_set_size(blocks, blocks->len - 1)) {
        struct block last = g_array_index(blocks, struct block, blocks->len - 1);
        if (last.indent < own.indent || (last.indent == own.indent && goes_on)) {
            own.guard = last.guard;
            break;
        }
    }
    if (matches(&branch, "^\\s*(el)?if\\b", line))
        own.guard =
            MAX(own.guard,
                matches(&rank, "(?i)^[^:]*(rank|root|master)", line) ? BY_RANK : BY_CONDITION);
    g_array_append_val(blocks, own);
    return own.guard;
}

/* Adds "FILE:LINE" for each change, to the list for its guard. */
static void find_changes(const struct profile_frame *frame, uint64_t run_unix_ns,
                         GPtrArray *const *changes)
{
    static GRegex *change;
    const char *doubt;
    g_autofree char *text = source_text_read(frame->file_path, LARGEST_FILE, run_unix_ns, &doubt);
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(struct block));
    struct profile_frame place = *frame;
    place.line = 1;
    for (const char *at = text; !doubt && *at; at = source_text_next(at), place.line++) {
        g_autofree char *line = source_text_copy(at);
        line[strcspn(line, "#")] = '\0';
        if (!*g_strchomp(line))
            continue;
        enum guard guard = enter_line(blocks, line);
        if (matches(&change,
                    "\\.((create|require)_(\\w*dataset\\w*|group)|resize|attrs\\.(create|modify|"
                    "update))\\(|\\.attrs\\[.*\\]\\s*=[^=]",
                    line))
            g_ptr_array_add(changes[guard], words_location(&place));
    }
}

/* In the files of the stack: the changes that a test of the rank guards, or else any other test. */
static char *name_guarded_changes(const profile *job, profile_path_id path, uint64_t run_unix_ns)
{
    GPtrArray *changes[GUARDS];
    for (size_t i = 0; i < GUARDS; i++)
        changes[i] = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent) {
        const struct profile_frame *frame = profile_path_at(job, path)->frame;
        if (frame->traits & FRAME_PYTHON && !frame_is_system(frame) &&
            g_hash_table_add(files, (void *)frame->file_path))
            find_changes(frame, run_unix_ns, changes);
    }
    GPtrArray *best = changes[changes[BY_RANK]->len ? BY_RANK : BY_CONDITION];
    g_ptr_array_set_size(best, (int)MIN(best->len, LINES_NAMED));
    g_ptr_array_add(best, NULL);
    g_autofree char *lines = g_strjoinv(", ", (char **)best->pdata);
    char *sentence =
        *lines ? g_strdup_printf(" The source does so under %s at %s.",
                                 best == changes[BY_RANK] ? "a test of the rank" : "a condition",
                                 lines)
               : g_strdup("");
    for (size_t i = 0; i < GUARDS; i++)
        g_ptr_array_unref(changes[i]);
    return sentence;
}

void hdf5_changes_explain(const struct facts *facts, struct finding *found)
{
    struct suspect *suspect = found->suspects->len ? finding_suspect(found, 0) : NULL;
    const struct rank_state *state = suspect ? facts_find(facts, suspect->rank) : NULL;
    if (!state || !has_parted(facts, suspect->path))
        return;
    g_autofree char *lines =
        name_guarded_changes(facts->job, suspect->path, state->record->header.start_unix_ns);
    g_autofree char *reason = suspect->reason;
    suspect->reason = g_strconcat(reason,
                                  " Ranks part like this in HDF5 if they have not all made the "
                                  "same datasets, groups and attributes.",
                                  lines, NULL);
}
