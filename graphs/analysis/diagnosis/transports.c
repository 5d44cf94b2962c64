#include "graphs/analysis/diagnosis/transports.h"

#include <string.h>

#include "graphs/analysis/diagnosis/exceptions.h"
#include "graphs/analysis/diagnosis/printed.h"

/* ---- Waits ---- */

enum meaning {
    MEANS_NOTHING,
    MEANS_WORKERS, /* the rank talks to processes of its own */
    MEANS_LIBRARY, /* it waits there if it sleeps */
    MEANS_WAIT,    /* it waits there even if it spins */
};

/* Parts of a frame's function, module or file. A wait for a GPU is where NCCL's waits show. */
static const struct {
    const char *part;
    enum meaning meaning;
} names[] = {
    {"libnccl", MEANS_WAIT},
    {"librccl", MEANS_WAIT},
    {"WorkNCCL::", MEANS_WAIT},
    {"Work::wait", MEANS_WAIT},
    {"Buffer::waitRecv", MEANS_WAIT},
    {"Buffer::waitSend", MEANS_WAIT},
    {"StreamSynchronize", MEANS_WAIT},
    {"DeviceSynchronize", MEANS_WAIT},
    {"EventSynchronize", MEANS_WAIT},
    {"CtxSynchronize", MEANS_WAIT},
    {"cudaMemcpy", MEANS_WAIT},
    {"hipMemcpy", MEANS_WAIT},
    {"c10d::", MEANS_LIBRARY},
    {"gloo::", MEANS_LIBRARY},
    {"libgloo", MEANS_LIBRARY},
    {"tensorpipe", MEANS_LIBRARY},
    {"/torch/distributed/", MEANS_LIBRARY},
    {"/horovod/", MEANS_LIBRARY},
    {"libzmq", MEANS_LIBRARY},
    {"/multiprocessing/queues.py", MEANS_WORKERS},
    {"/subprocess.py", MEANS_WORKERS},
    {"/dataloader.py", MEANS_WORKERS},
};

static bool has_part(const char *text, const char *part)
{
    return text && strstr(text, part);
}

/* Of the frames from the user's own inwards. Those further out may only have called it back. */
static enum meaning meaning_of(const profile *job, profile_path_id path)
{
    enum meaning found = MEANS_NOTHING;
    profile_path_id own = words_own_place(job, path).path;
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent) {
        const struct profile_frame *frame = profile_path_at(job, path)->frame;
        const char *file = frame_is_system(frame) ? frame->file_path : NULL;
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            if (has_part(frame->function, names[i].part) ||
                has_part(frame->module, names[i].part) || has_part(file, names[i].part))
                found = MAX(found, names[i].meaning);
        if (path == own)
            break;
    }
    return found;
}

/* A poll of several descriptors does not say what they are. */
static bool is_on_socket(const struct record_blocker *blocker)
{
    return blocker->object == RECORD_OBJECT_SOCKET || blocker->kind == RECORD_BLOCKER_ACCEPT ||
           blocker->kind == RECORD_BLOCKER_CONNECT ||
           (blocker->kind == RECORD_BLOCKER_POLL && !blocker->object);
}

enum transport transport_of_wait(const profile *job, profile_path_id path,
                                 const struct record_blocker *blocker)
{
    enum meaning meaning = meaning_of(job, path);
    bool is_on_file = blocker && blocker->object && blocker->object != RECORD_OBJECT_SOCKET;
    if (meaning == MEANS_WAIT || (meaning == MEANS_LIBRARY && blocker && !is_on_file))
        return TRANSPORT_LIBRARY;
    return blocker && meaning != MEANS_WORKERS && is_on_socket(blocker) ? TRANSPORT_SOCKET
                                                                        : TRANSPORT_NONE;
}

/* ---- Failures ---- */

static bool says(GRegex **compiled, const char *pattern, const char *text)
{
    g_auto(GStrv) found = printed_match(compiled, pattern, text);
    return found;
}

static enum transport read_error(const char *text, enum transport_error *error)
{
    static GRegex *library, *mismatch, *lost, *late;
    bool is_library = says(&library, "(?i)gloo|nccl|c10d|DistNetworkError|DistStoreError", text);
    if (is_library && says(&mismatch, "preamble\\.length|(?i)message truncated", text))
        *error = TRANSPORT_MISMATCH;
    else if (says(&lost,
                  "(?i)connection ?(was |is )?(closed|reset|aborted|lost|broken)|broken ?pipe"
                  "|(socket|peer) (has |was |is )?(closed|gone|hung up)|closed (the|by) "
                  "(connection|peer)|lost (the )?(connection|peer)|remote process exited"
                  "|EOFError|IncompleteRead|unpack requires a buffer|unexpected (EOF|end of stream)"
                  "|disconnected",
                  text))
        *error = TRANSPORT_PEER_LOST;
    else if (says(&late, "(?i)timed out|(socket|operation) timeout", text))
        *error = TRANSPORT_TIMED_OUT;
    else
        return TRANSPORT_NONE;
    return is_library ? TRANSPORT_LIBRARY : TRANSPORT_SOCKET;
}

static enum transport read_throw(const struct record_throw *thrown, enum transport_error *error)
{
    g_autofree char *bytes = g_strjoin(" ", thrown->type, thrown->message, NULL);
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    return read_error(text, error);
}

/* Only its last line counts, since it may have got over an earlier error. */
static enum transport read_last_words(const struct rank_state *state, enum transport_error *error)
{
    g_autoptr(GArray) lines = printed_lines(state);
    const struct printed_line *last = lines->len ? printed_at(lines, lines->len - 1) : NULL;
    return last && last->age_ns < QUIET_NS ? read_error(last->text, error) : TRANSPORT_NONE;
}

enum transport transport_of_failure(const profile *job, const struct rank_state *state,
                                    enum transport_error *error)
{
    const struct record_exception *exception = exception_of_ending(job, state->record);
    if (!exception)
        return state->fate == FATE_CRASHED || rank_state_uses_mpi(state)
                   ? TRANSPORT_NONE
                   : read_last_words(state, error);
    enum transport transport = read_throw(&exception->latest, error);
    return transport ? transport : read_throw(&exception->cause, error);
}

const char *transport_name_error(enum transport_error error)
{
    static const char *const errors[] = {[TRANSPORT_PEER_LOST] = "a lost connection",
                                         [TRANSPORT_TIMED_OUT] = "a wait timed out",
                                         [TRANSPORT_MISMATCH] = "a message of the wrong size",
                                         [TRANSPORT_UNTOLD] = "ranks failed after one had gone"};
    return errors[error];
}
