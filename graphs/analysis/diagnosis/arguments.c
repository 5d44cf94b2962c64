#include "graphs/analysis/diagnosis/arguments.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/misuses.h"
#include "graphs/analysis/diagnosis/printed.h"

/* No slip of one or two gives a number below this. */
enum { SURELY_OVERFLOWED = -100000 };

/* A fault within this of a buffer's start is at its first access. */
enum { FIRST_ACCESS = 128 };

static const struct record_misuse *find_misuse(const struct rank_state *state,
                                               enum record_misuse_kind kind, profile_path_id path)
{
    struct profile_entries all = profile_rank_entries(state->record, RECORD_MISUSES);
    const struct record_misuse *entries = all.start;
    for (size_t i = 0; i < all.count; i++)
        if (entries[i].kind == kind && entries[i].path == path)
            return &entries[i];
    return NULL;
}

static char *describe_amount(const char *what, int64_t value, int64_t index)
{
    g_autofree char *number = words_amount(RECORD_UNIT_COUNT, value);
    g_autofree char *whose =
        index < 0 ? g_strdup("") : g_strdup_printf(" for rank %" PRId64, index);
    return g_strdup_printf(
        "names a negative %s%s, %s%s", what, whose, number,
        value < SURELY_OVERFLOWED && value >= INT32_MIN ? ", as if it had overflowed 32 bits" : "");
}

static char *describe_null_origin(const profile *job, const struct rank_state *state)
{
    const struct record_misuse *given = misuses_latest(state, RECORD_MISUSE_NULL_COMMUNICATOR);
    g_autofree char *call = given ? words_call(job, given->path) : NULL;
    return call ? g_strdup_printf("; %s had left this rank out, and given it MPI_COMM_NULL", call)
                : g_strdup("");
}

static char *describe_handle(const profile *job, const struct rank_state *state,
                             const struct record_misuse *bad)
{
    const int64_t *values = bad->values;
    if (values[1] == RECORD_INTRACOMMUNICATOR && values[0] == RECORD_BAD_NULL_HANDLE) {
        g_autofree char *origin = describe_null_origin(job, state);
        return g_strdup_printf("names MPI_COMM_NULL%s",
                               *origin ? origin : ", so it was freed or never set");
    }
    g_autofree char *freeing = words_call(job, bad->other_path);
    if (bad->other_path)
        return g_strdup_printf("names a handle that %s has freed", freeing);
    return g_strdup(values[1] == RECORD_FILE ? "names a file that is not open"
                    : values[1] == RECORD_WINDOW
                        ? "names a window that was freed or never made"
                        : "names a communicator that was freed or never made");
}

static char *describe_buffer(const struct rank_state *state, const int64_t *values)
{
    const char *use = values[0] == RECORD_BAD_SEND_BUFFER ? "send" : "receive";
    const struct profile_ending *ending = &state->record->header.ending;
    uint64_t address = (uint64_t)values[1];
    if (!address)
        return g_strdup_printf("names a %s buffer that is a null pointer", use);
    if (ending->fault_address < address + FIRST_ACCESS)
        return g_strdup_printf("names a %s buffer at 0x%" PRIx64 ", where it has no memory to %s",
                               use, address,
                               values[0] == RECORD_BAD_SEND_BUFFER ? "read" : "write");
    g_autofree char *offset =
        words_amount(RECORD_UNIT_BYTES, (int64_t)(ending->fault_address - address));
    g_autofree char *named = words_amount(RECORD_UNIT_BYTES, values[2]);
    if (!values[2])
        return g_strdup_printf(
            "names a %s buffer whose memory ends within %s: that is too small for the counts, or "
            "the address is not the buffer's",
            use, offset);
    return g_strdup_printf("names %s of a %s buffer, but the memory there ends within %s: the "
                           "buffer is too small, or the address is not the buffer's",
                           named, use, offset);
}

static char *describe_values(const profile *job, const struct rank_state *state,
                             const struct record_misuse *bad)
{
    const int64_t *values = bad->values;
    switch (values[0]) {
    case RECORD_BAD_DESTINATION:
    case RECORD_BAD_SOURCE:
    case RECORD_BAD_ROOT:
        return g_strdup_printf("names rank %" PRId64 " in a group of %" PRId64 " as its %s",
                               values[1], values[2],
                               values[0] == RECORD_BAD_ROOT     ? "root"
                               : values[0] == RECORD_BAD_SOURCE ? "source"
                                                                : "destination");
    case RECORD_BAD_TAG:
        return g_strdup_printf("names tag %" PRId64 ", %s", values[1],
                               values[1] < SURELY_OVERFLOWED ? "as if it had overflowed 32 bits"
                               : values[1] < 0               ? "though a tag may not be negative"
                                                             : "above this MPI's MPI_TAG_UB");
    case RECORD_BAD_COUNT:
        return describe_amount("count", values[1], values[2]);
    case RECORD_BAD_DISPLACEMENT:
        return describe_amount("displacement", values[1], values[2]);
    case RECORD_BAD_NULL_HANDLE:
    case RECORD_BAD_HANDLE:
        return describe_handle(job, state, bad);
    case RECORD_BAD_NULL_TYPE:
        return g_strdup("names MPI_DATATYPE_NULL, as a datatype becomes once it is freed");
    case RECORD_BAD_TYPE:
        return g_strdup("names a datatype that was not committed with MPI_Type_commit, or is none");
    case RECORD_BAD_OPERATION:
        return values[1] > RECORD_OP_NONE && values[1] < RECORD_OP_OTHER
                   ? g_strdup_printf("names %s, with a datatype for which that is not defined",
                                     words_operation((enum record_operation)values[1]))
                   : g_strdup("names an operation that was freed or never made");
    case RECORD_BAD_ALIAS:
        return g_strdup("names one buffer to send from and to receive into, in place of "
                        "MPI_IN_PLACE");
    case RECORD_BAD_SEND_BUFFER:
    case RECORD_BAD_RECEIVE_BUFFER:
        return describe_buffer(state, values);
    case RECORD_BAD_PENDING_BUFFER: {
        g_autofree char *request = words_call(job, bad->other_path);
        return g_strdup_printf(
            "works on the pending %s: that buffer was freed before a wait, or is too small",
            request);
    }
    case RECORD_BAD_IN_PLACE:
        return g_strdup(values[1] ? "names MPI_IN_PLACE, as only the root may"
                                  : "names MPI_IN_PLACE for the wrong buffer");
    case RECORD_BAD_REQUEST:
        return values[2] == 1
                   ? g_strdup("names a request that no call has made, or that is complete")
                   : g_strdup_printf("names %" PRId64 " requests, of which number %" PRId64
                                     ", counted from 0, was made by no call or is complete",
                                     values[2], values[1]);
    case RECORD_BAD_NULL_REQUEST:
        return g_strdup(
            "names MPI_REQUEST_NULL, as a request becomes once a wait or a test has completed it");
    case RECORD_BAD_GRID:
        return g_strdup_printf("names a grid of %" PRId64 " places for a group of %" PRId64,
                               values[1], values[2]);
    default:
        return NULL;
    }
}

/* From the call's own entry, which is all that some records have. */
static char *describe_peer(const struct rank_state *state, profile_path_id path)
{
    const struct record_call *call = state->call && state->call->path == path ? state->call : NULL;
    const struct profile_communicator *view =
        call ? members_view(state, call->arguments.communicator) : NULL;
    if (!view)
        return NULL;
    int32_t size = view->common->remote_size ? view->common->remote_size : view->common->size;
    int32_t peer = MAX(call->arguments.destination, call->arguments.source);
    return peer < size
               ? NULL
               : g_strdup_printf("names rank %" PRId32 " in a group of %" PRId32, peer, size);
}

char *arguments_describe(const profile *job, const struct rank_state *state, profile_path_id path)
{
    const struct record_misuse *bad = find_misuse(state, RECORD_MISUSE_ARGUMENT, path);
    g_autofree char *clause = bad ? describe_values(job, state, bad) : describe_peer(state, path);
    return clause ? g_strconcat(", which ", clause, NULL) : g_strdup("");
}

/* "MPI_Reduce" for mpi_reduce_, pmpi_reduce and PMPI_Reduce; else NULL. */
static char *name_function(const struct profile_frame *frame)
{
    static GRegex *form;
    g_auto(GStrv) parts =
        printed_match(&form, "(?i)^[po]?mpi_(\\w+?)(_f08(ts)?|_f)?_*$", frame->function);
    if (!parts || !(frame->traits & FRAME_MPI) || g_str_has_prefix(frame->function, "ompi_mpi_") ||
        (frame->function[0] == 'o' && !g_str_has_suffix(frame->function, "_f")))
        return NULL;
    g_autofree char *rest = words_capital(g_ascii_strdown(parts[1], -1));
    return g_strconcat("MPI_", rest, NULL);
}

/* The one that the program called; NULL if the stack has none. */
static char *name_outermost(const profile *job, profile_path_id path)
{
    char *name = NULL;
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent) {
        char *outer = name_function(profile_path_at(job, path)->frame);
        if (outer) {
            g_free(name);
            name = outer;
        }
    }
    return name;
}

static char *name_local_call(const profile *job, const struct rank_state *state)
{
    const struct record_misuse *failed = misuses_latest(state, RECORD_MISUSE_LOCAL_CALL_FAILED);
    char *name = name_outermost(job, state->record->header.ending.path);
    return name ? name : g_strdup(failed ? failed->text : "an MPI function");
}

static char *describe_stage(const profile *job, const struct rank_state *state)
{
    if (misuses_latest(state, RECORD_MISUSE_BEFORE_INIT))
        return g_strdup(" before MPI_Init");
    const struct record_misuse *late = misuses_latest(state, RECORD_MISUSE_AFTER_FINALIZE);
    const struct record_misuse *again = misuses_latest(state, RECORD_MISUSE_SECOND_INIT);
    if (!late && !again)
        return NULL;
    g_autofree char *before = words_call(job, late ? late->other_path : again->other_path);
    return g_strdup_printf(late ? " after %s" : " a second time, after %s", before);
}

/* The recorded call in which the rank ended, or the root. A poll has no entry until it returns, so
 * the entry of a failed one tells nothing of that. */
static profile_path_id last_call(const profile *job, const struct rank_state *state)
{
    profile_path_id end = state->record->header.ending.path;
    if (path_call_flags(job, end) & RECORD_CALL_POLLS)
        return end;
    return state->call && !state->call->failed_poll ? state->call->path : PROFILE_ROOT;
}

char *arguments_describe_error(const profile *job, const struct rank_state *state)
{
    const struct profile_ending *ending = &state->record->header.ending;
    profile_path_id path = last_call(job, state);
    g_autofree char *call = path ? g_strdup(words_callee(job, path)) : name_local_call(job, state);
    g_autofree char *site = words_in_own_code(job, ending->path);
    g_autofree char *stage = describe_stage(job, state);
    if (stage)
        return g_strdup_printf("called %s%s%s", call, site, stage);
    g_autofree char *argument = !path && strcasestr(ending->text, "invalid communicator")
                                    ? describe_null_origin(job, state)
                                    : arguments_describe(job, state, path);
    return g_strdup_printf("had a fatal error (%s) from %s%s%s", ending->text, call, site,
                           argument);
}

/* A binding touches little but its arguments, and of those only ierror is easily left out. */
static char *describe_local_crash(const profile *job, const struct profile_ending *ending)
{
    g_autofree char *name = name_outermost(job, ending->path);
    const char *module = name ? profile_path_at(job, ending->path)->frame->module : NULL;
    bool is_binding = module && (strstr(module, "mpifh") || strstr(module, "mpifort"));
    return name ? g_strdup_printf(
                      ", within %s%s", name,
                      is_binding
                          ? ", whose Fortran binding seems to lack an argument, such as ierror"
                          : ", which seems to have been given an invalid handle or pointer")
                : g_strdup("");
}

char *arguments_describe_crash(const profile *job, const struct rank_state *state)
{
    profile_path_id path = last_call(job, state);
    if (!path || !state->thread || state->thread->tid != state->record->header.ending.tid)
        return describe_local_crash(job, &state->record->header.ending);
    g_autofree char *argument = arguments_describe(job, state, path);
    const struct record_misuse *unmapped = find_misuse(state, RECORD_MISUSE_UNMAPPED, path);
    if (!*argument && unmapped) {
        g_autofree char *start = words_amount(RECORD_UNIT_COUNT, unmapped->values[0]);
        g_autofree char *end = words_amount(RECORD_UNIT_COUNT, unmapped->values[1]);
        return g_strdup_printf(", within %s, whose datatype or displacements put the data from "
                               "byte %s to %s of its buffer, where there is no memory",
                               words_callee(job, path), start, end);
    }
    return g_strdup_printf(", within %s%s", words_callee(job, path), argument);
}
