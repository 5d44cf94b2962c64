#include "graphs/analysis/diagnosis/resources.h"

#include <inttypes.h>
#include <signal.h>

#include "graphs/analysis/diagnosis/exceptions.h"
#include "plugin/record/format_limits.h"

/* Linux maps nothing below this address, by default. */
enum { NULL_REACH = 65536 };

/* A function that is on the stack so often, recurses. */
enum { LEAST_RECURSION = 8 };

static const struct record_limits *limits_at(const struct profile_rank *record,
                                             enum record_limits_moment moment)
{
    struct profile_entries entries = profile_rank_entries(record, RECORD_LIMITS);
    const struct record_limits *limits = entries.start;
    for (size_t i = 0; i < entries.count; i++)
        if (limits[i].moment == moment)
            return &limits[i];
    return NULL;
}

/* ---- Memory ---- */

enum measure { ADDRESS_SPACE, DATA, RESIDENT };

static struct record_use use_of(const struct record_limits *limits, enum measure measure)
{
    return measure == ADDRESS_SPACE ? limits->address_space
           : measure == DATA        ? limits->data
                                    : limits->memory;
}

static uint64_t room_in(struct record_use use)
{
    return use.limit ? use.limit - MIN(use.used, use.limit) : UINT64_MAX;
}

static bool is_near(struct record_use use)
{
    return room_in(use) <= use.limit / 10;
}

static char *size_of(uint64_t bytes)
{
    return words_amount(RECORD_UNIT_BYTES, (int64_t)MIN(bytes, INT64_MAX));
}

/* ", against at most 2 GB on the other ranks", or nothing if none of them is known. */
static char *compare_with_peers(const profile *job, const struct profile_rank *record,
                                enum measure measure)
{
    uint64_t most = 0;
    for (size_t r = 0; r < profile_rank_count(job); r++) {
        const struct profile_rank *peer = profile_rank_at(job, r);
        const struct record_limits *limits = limits_at(peer, RECORD_LIMITS_HEARTBEAT);
        if (peer != record)
            most = MAX(most, measure == RESIDENT ? peer->header.resident_bytes
                             : limits            ? use_of(limits, measure).used
                                                 : 0);
    }
    g_autofree char *size = size_of(most);
    return most ? g_strdup_printf(", against at most %s on the other ranks", size) : g_strdup("");
}

static char *describe_use(const profile *job, const struct profile_rank *record,
                          const struct record_limits *limits, enum measure measure)
{
    struct record_use use = use_of(limits, measure);
    g_autofree char *used = size_of(use.used), *limit = size_of(use.limit);
    g_autofree char *peers = compare_with_peers(job, record, measure);
    if (measure != RESIDENT)
        return g_strdup_printf(
            "it had %s of the %s %s allows%s", used, limit,
            measure == DATA ? "of data that ulimit -d" : "of address space that ulimit -v", peers);
    g_autofree char *resident = size_of(limits->resident);
    const char *whose = !limits->moment                          ? "a limit of"
                        : limits->flags & RECORD_LIMITS_OF_GROUP ? "its control group's"
                                                                 : "the host's";
    return g_strdup_printf("it held %s%s, and %s of %s %s were in use", resident, peers, used,
                           whose, limit);
}

char *resources_describe_memory(const profile *job, const struct profile_rank *record)
{
    const struct record_limits *noted = limits_at(record, RECORD_LIMITS_HEARTBEAT);
    struct record_limits limits = noted ? *noted : (struct record_limits){0};
    limits.resident = record->header.resident_bytes;
    limits.memory =
        (struct record_use){record->header.memory_used_bytes, record->header.memory_limit_bytes};
    return describe_use(job, record, &limits, RESIDENT);
}

/* The resource limit with the least room; RESIDENT if there is none. */
static enum measure tightest(const struct record_limits *limits)
{
    if (!limits->address_space.limit && !limits->data.limit)
        return RESIDENT;
    return room_in(limits->data) < room_in(limits->address_space) ? DATA : ADDRESS_SPACE;
}

bool resources_ended_at_ulimit(const struct profile_rank *record)
{
    const struct record_limits *limits = limits_at(record, RECORD_LIMITS_ENDING);
    return limits && (is_near(limits->address_space) || is_near(limits->data));
}

struct room resources_memory_room(const struct profile_rank *record)
{
    struct record_use use = {record->header.memory_used_bytes, record->header.memory_limit_bytes};
    return (struct room){"the memory limit", use.limit, room_in(use), 0};
}

struct room resources_ulimit_room(const struct profile_rank *record)
{
    const struct record_limits *limits = limits_at(record, RECORD_LIMITS_HEARTBEAT);
    enum measure measure = limits ? tightest(limits) : RESIDENT;
    if (measure == RESIDENT)
        return (struct room){0};
    struct record_use use = use_of(limits, measure);
    return (struct room){measure == DATA ? "the ulimit -d" : "the ulimit -v", use.limit,
                         room_in(use), use.used - MIN(use.used, limits->resident)};
}

/* A control group refuses nothing: it kills. So far from any resource limit, it is the size of the
 * request that the kernel objects to. */
static char *describe_refusal(const profile *job, const struct profile_rank *record,
                              const struct record_limits *limits, const char *lead)
{
    enum measure measure = tightest(limits);
    g_autofree char *use = describe_use(job, record, limits, measure);
    g_autofree char *room = size_of(room_in(use_of(limits, measure)));
    if (is_near(use_of(limits, measure)))
        return g_strdup_printf("%s: %s", lead, use);
    if (measure == RESIDENT)
        return g_strdup_printf("%s, likely by asking for too much at once: %s", lead, use);
    return g_strdup_printf("%s, likely by asking for more than %s at once: %s", lead, room, use);
}

static bool is_null_pointer(const struct profile_ending *ending)
{
    return ending->kind == RECORD_ENDING_SIGNAL && ending->code == SIGSEGV &&
           ending->signal_code == SEGV_MAPERR && ending->fault_address < NULL_REACH;
}

/* gfortran calls these when an allocation fails. */
static bool has_failed_to_allocate(const profile *job, profile_path_id path)
{
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent)
        if (g_str_has_prefix(words_callee(job, path), "_gfortran_os_error"))
            return true;
    return false;
}

static bool ended_in_bad_alloc(const profile *job, const struct profile_rank *record)
{
    const struct record_exception *exception = exception_of_ending(job, record);
    return exception && (g_str_equal(exception->latest.type, "St9bad_alloc") ||
                         g_str_equal(exception->cause.type, "St9bad_alloc"));
}

bool resources_ran_out(const profile *job, const struct profile_rank *record)
{
    const struct record_limits *last = limits_at(record, RECORD_LIMITS_ENDING);
    return resources_ended_at_ulimit(record) ||
           (limits_at(record, RECORD_LIMITS_REFUSAL) && ended_in_bad_alloc(job, record)) ||
           has_failed_to_allocate(job, record->header.ending.path) ||
           (last && last->flags & RECORD_LIMITS_NO_MEMORY &&
            (is_near(last->memory) || is_null_pointer(&record->header.ending)));
}

static char *describe_memory(const profile *job, const struct profile_rank *record,
                             const struct record_limits *last)
{
    const struct profile_ending *ending = &record->header.ending;
    const struct record_limits *refusal = limits_at(record, RECORD_LIMITS_REFUSAL);
    const struct record_exception *exception = exception_of_ending(job, record);
    if (refusal && ended_in_bad_alloc(job, record))
        return describe_refusal(job, record, refusal, "It ran out of memory");
    if (has_failed_to_allocate(job, ending->path))
        return describe_refusal(job, record, last, "It ran out of memory");
    /* errno may be left over from long ago, and does not suffice. */
    enum measure measure = tightest(last);
    bool is_at_limit = measure != RESIDENT && is_near(use_of(last, measure));
    if (last->flags & RECORD_LIMITS_NO_MEMORY && !exception &&
        (is_at_limit || is_null_pointer(ending)))
        return describe_refusal(job, record, last,
                                "Its errno was ENOMEM, so it seems to have run out of memory");
    g_autofree char *use = is_at_limit ? describe_use(job, record, last, measure) : NULL;
    return use ? g_strconcat("It was near a limit: ", use, NULL) : NULL;
}

/* ---- Faults ---- */

/* The function of the user's that is most often on the stack, if it recurses. */
static const struct profile_frame *find_recursion(const profile *job, profile_path_id path)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const struct profile_frame *most = NULL;
    guint highest = LEAST_RECURSION - 1;
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent) {
        const struct profile_frame *frame = profile_path_at(job, path)->frame;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, frame)) + 1;
        g_hash_table_insert(counts, (void *)frame, GUINT_TO_POINTER(count));
        if (count > highest && !frame_is_system(frame)) {
            highest = count;
            most = frame;
        }
    }
    return most;
}

static char *describe_overflow(const profile *job, const struct profile_rank *record,
                               struct record_use stack)
{
    const struct profile_ending *ending = &record->header.ending;
    g_autofree char *limit = words_memory(stack.limit), *used = words_memory(stack.used);
    GString *text = g_string_new("Its stack overflowed");
    if (ending->tid == record->header.pid && stack.limit)
        g_string_append_printf(text, " the %s that ulimit -s allows", limit);
    else if (stack.limit)
        g_string_append_printf(text, " the %s that the thread was given", limit);
    const struct profile_frame *frame = find_recursion(job, ending->path);
    if (frame) {
        g_autofree char *name = words_function(frame), *place = words_frame_phrase(frame);
        g_string_append_printf(text, ", as %s recursed%s%s", name, frame->file ? " " : "",
                               frame->file ? place : "");
    } else if (stack.limit && stack.used > stack.limit + stack.limit / 16) {
        g_string_append_printf(text, ": with the local variables there, it needed %s", used);
    } else if (!(record->header.flags & RECORD_DEEP_STACK)) {
        g_string_append(text, ", likely for a large local array");
    }
    return g_string_free(text, false);
}

static const char *name_fault(const struct profile_ending *ending)
{
    static const struct {
        int number, code;
        const char *name;
    } faults[] = {
        {SIGFPE, FPE_INTDIV, "an integer division by zero"},
        {SIGFPE, FPE_INTOVF, "an integer overflow"},
        {SIGFPE, FPE_FLTDIV, "a floating-point division by zero"},
        {SIGFPE, FPE_FLTOVF, "a floating-point overflow"},
        {SIGFPE, FPE_FLTUND, "a floating-point underflow"},
        {SIGFPE, FPE_FLTINV, "an invalid floating-point operation, such as 0/0 or sqrt(-1)"},
        {SIGSEGV, SEGV_ACCERR, "an access to read-only or protected memory"},
        {SIGSEGV, SI_KERNEL, "a wild or misaligned pointer, whose true value is unknown"},
        {SIGBUS, BUS_ADRALN, "a misaligned access"},
        {SIGBUS, BUS_ADRERR, "an access past the end of a mapped file, or to one on a full disk"},
    };
    for (size_t i = 0; ending->kind == RECORD_ENDING_SIGNAL && i < G_N_ELEMENTS(faults); i++)
        if (faults[i].number == ending->code && faults[i].code == ending->signal_code)
            return faults[i].name;
    return is_null_pointer(ending) ? "a null pointer" : NULL;
}

/* Code that has source lines has the tables to find its callers by. */
static bool has_lost_callers(const profile *job, const struct profile_rank *record)
{
    const struct profile_ending *ending = &record->header.ending;
    const struct profile_path *step = profile_path_at(job, ending->path), *inner = NULL;
    for (; step->frame && step->parent != PROFILE_ROOT; step = profile_path_at(job, step->parent))
        inner = step;
    return ending->kind == RECORD_ENDING_SIGNAL && ending->code == SIGSEGV &&
           ending->signal_code > 0 && step->frame && step->frame->kind == PROFILE_FRAME_CUT &&
           !(record->header.flags & RECORD_DEEP_STACK) && inner && inner->frame->line;
}

static void add_sentence(GString *text, char *sentence)
{
    if (sentence)
        g_string_append_printf(text, ". %s", sentence);
    g_free(sentence);
}

char *resources_explain_ending(const profile *job, const struct profile_rank *record, char *ending)
{
    const struct record_limits *last = limits_at(record, RECORD_LIMITS_ENDING);
    const char *fault = name_fault(&record->header.ending);
    GString *text = g_string_new(ending);
    g_free(ending);
    if (last && last->flags & RECORD_LIMITS_STACK_OVERFLOW) {
        add_sentence(text, describe_overflow(job, record, last->stack));
        return g_string_free(text, false);
    }
    if (has_lost_callers(job, record))
        add_sentence(text, g_strdup("Its return address seems to have been overwritten, as by the "
                                    "overflow of a local array"));
    else if (fault && !strstr(text->str, ", within MPI_"))
        g_string_append_printf(text, ": %s", fault);
    if (last)
        add_sentence(text, describe_memory(job, record, last));
    if (last && last->descriptors.limit)
        add_sentence(text, g_strdup_printf("It had run out of file descriptors, of which ulimit -n "
                                           "allows %" PRIu64,
                                           last->descriptors.limit));
    return g_string_free(text, false);
}
