/* audit TRUTH [RECORD]: holds the record of a killed programs/victim.c against its own counts.
 * Prints how far the victim had come, or fails. */
#include <stdio.h>
#include <string.h>

#include "graphs/io/record/record.h"
#include "tests/storage/programs/truth.h"

static bool is_sound = true;

static void expect_between(const char *what, int64_t least, int64_t value, int64_t most)
{
    if (value >= least && value <= most)
        return;
    g_printerr("%s: %" G_GINT64_FORMAT ", not from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT "\n",
               what, value, least, most);
    is_sound = false;
}

static int64_t total(const record *stored, const char *metric)
{
    int64_t sum = 0;
    for (size_t i = 0; i < stored->value_count; i++) {
        const struct record_value *value = &stored->values[i];
        const struct record_frame *frame = &stored->frames[value->path - 1];
        if (frame->kind == RECORD_FRAME_CALL &&
            g_str_equal(stored->texts[frame->object], "MPI_Sendrecv") &&
            g_str_equal(stored->metrics[value->metric - 1].name, metric))
            sum += value->value;
    }
    return sum;
}

static void check(const record *stored, const struct truth *truth)
{
    const struct rank_evidence *rank = &stored->rank;
    int64_t calls = total(stored, "calls"), messages = total(stored, "bytes") / MESSAGE_SIZE;
    int64_t sent = rank->peer_count ? (int64_t)rank->peers->sent.messages : 0;
    int64_t received = rank->peer_count ? (int64_t)rank->peers->received.messages : 0;

    /* A snapshot reads its counters one after another, while other threads go on. */
    bool is_exact = !(rank->header.flags & RECORD_SNAPSHOT);
    int64_t least = is_exact ? truth->finished : truth->saved;
    expect_between("calls", least, calls, truth->begun);
    expect_between("sent", least, sent, is_exact ? calls : truth->begun);
    expect_between("bytes, in messages", least, messages, is_exact ? sent : truth->begun);
    expect_between("received", least, received, is_exact ? messages : truth->begun);
    expect_between("references that lead nowhere", 0, (int64_t)stored->flaws, 0);
    expect_between("lost calls", 0, (int64_t)rank->header.lost.calls, 0);
    expect_between("ending", RECORD_ENDING_NONE, rank->header.ending.kind, RECORD_ENDING_NONE);
    expect_between("initialized", truth->initialized,
                   (rank->header.flags & RECORD_INITIALIZED) != 0, 1);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree struct truth *truth = NULL;
    g_autoptr(record) stored = NULL;
    if (!g_file_get_contents(argv[1], (char **)&truth, NULL, &error) ||
        (argc > 2 && !(stored = record_read(argv[2], &error)))) {
        g_printerr("%s\n", error->message);
        return 1;
    }
    expect_between("records", truth->initialized, argc - 2, 1);
    if (stored)
        check(stored, truth);
    puts(!stored ? "before its record" : truth->initialized ? "at work" : "in MPI_Init");
    return !is_sound;
}
