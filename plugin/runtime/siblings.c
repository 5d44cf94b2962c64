#include "plugin/runtime/siblings.h"

#include "plugin/record/roster.h"
#include "plugin/runtime/options.h"

#define HEARTBEAT_SLACK_NS (3 * NS_PER_SECOND)
#define RECENT_NS (400 * NS_PER_MS)

enum { LEAST_LOOKS = 16, CALLS_PER_SWEEP = 8 };

/* What the folder was last found to hold, by the rank in the files' names. */
static struct listed {
    uint32_t host; /* 0 without a host file */
    bool has_own_file;
    bool is_visited;
} * listing;
static int listed_size;

static bool add_to_listing(struct file_name name, void *unused)
{
    (void)unused;
    if (name.rank < listed_size && name.host)
        listing[name.rank].host = name.host;
    else if (name.rank < listed_size)
        listing[name.rank].has_own_file = true;
    return true;
}

static void list_files(void)
{
    pages_free(listing, (size_t)listed_size * sizeof *listing);
    listing = pages_new((size_t)record_header->world_size * sizeof *listing);
    listed_size = listing ? record_header->world_size : 0;
    job_folder_list(storage_job_folder(), add_to_listing, NULL);
}

/* A test of each rank in a file, until one passes. */
struct search {
    bool (*test)(const struct record_header *header, struct search *search);
    void *argument;
    struct file_name file;
    bool is_seen, is_found;
    struct record_header found;
};

static bool try_header(const struct record_header *header, void *argument)
{
    struct search *search = argument;
    /* To a rank that uses MPI, one that has not got so far is not there yet. */
    if (record_is_without_mpi(header) && LOAD(record_header->flags) & RECORD_USES_MPI)
        return true;
    search->is_seen = true;
    search->is_found = search->test(header, search);
    if (search->is_found)
        search->found = *header;
    return !search->is_found;
}

static bool search_file(struct search *search, struct file_name file)
{
    search->file = file;
    job_folder_read_headers(storage_job_folder(), file, try_header, search);
    return search->is_found;
}

/* Without a listing, each rank is taken to have its own file. */
static bool search_files_of(struct search *search, int rank)
{
    struct listed files =
        listing && rank < listed_size ? listing[rank] : (struct listed){.has_own_file = true};
    search->is_seen = search->is_found = false;
    return (files.has_own_file && search_file(search, (struct file_name){rank, 0})) ||
           (files.host && search_file(search, (struct file_name){rank, files.host}));
}

static bool is_rank(const struct record_header *header, struct search *search)
{
    return header->rank == *(const int *)search->argument;
}

bool sibling_read_in(struct file_name file, int rank, struct record_header *header)
{
    struct search search = {.test = is_rank, .argument = &rank};
    search_file(&search, file);
    *header = search.found;
    return search.is_found;
}

bool sibling_read(int rank, struct record_header *header)
{
    return sibling_read_in((struct file_name){rank, 0}, rank, header);
}

struct visit {
    sibling_visitor *function;
    void *argument;
};

static bool visit_once(const struct record_header *header, struct search *search)
{
    const struct visit *visit = search->argument;
    if (header->rank >= 0 && header->rank < listed_size &&
        !EXCHANGE(listing[header->rank].is_visited, true))
        visit->function(search->file, header, visit->argument);
    return false;
}

int siblings_visit(sibling_visitor *visit, void *argument)
{
    list_files();
    struct search search = {.test = visit_once, .argument = &(struct visit){visit, argument}};
    for (int rank = 0; rank < listed_size; rank++)
        search_files_of(&search, rank);
    for (int rank = 0; rank < record_header->world_size; rank++)
        if (rank >= listed_size || !listing[rank].is_visited)
            return rank;
    return -1;
}

bool sibling_has_left(const struct record_header *header)
{
    return header->flags & RECORD_FINALIZED || header->ending.kind != RECORD_ENDING_NONE;
}

uint64_t sibling_longest_silence_ns(const struct record_header *header)
{
    return header->heartbeat_interval_ms * NS_PER_MS + HEARTBEAT_SLACK_NS;
}

bool sibling_is_present(const struct record_header *header)
{
    return !sibling_has_left(header) &&
           header->heartbeat_unix_ns + sibling_longest_silence_ns(header) >
               clock_ns(CLOCK_REALTIME);
}

static bool is_present(const struct record_header *header, struct search *search)
{
    (void)search;
    return sibling_is_present(header);
}

/* If the clocks of hosts disagree, several ranks merely think so. */
bool siblings_are_all_above(void)
{
    if (roster && !listing)
        list_files();
    struct search search = {.test = is_present, .is_seen = true};
    for (int rank = (roster ? roster->file.rank : record_header->rank) - 1;
         rank >= 0 && (listing || search.is_seen); rank--)
        if (search_files_of(&search, rank))
            return false;
    return true;
}

/* A snapshot is sure to be renewed only when the timeout passes. */
static bool seems_to_work(const struct record_header *header, struct search *search)
{
    if (header->rank == record_header->rank || header->flags & RECORD_LINKED ||
        !sibling_is_present(header))
        return false;
    if (header->flags & RECORD_SNAPSHOT)
        return header->idle_ns < option_patience_ns(*(const uint64_t *)search->argument);
    return header->idle_ns < RECENT_NS;
}

bool siblings_have_worked(uint64_t timeout_ns)
{
    static int cursor;
    int size = record_header->world_size;
    bool may_have_hosts = LOAD(record_header->flags) & RECORD_SNAPSHOT && size > 1;
    struct search search = {.test = seems_to_work, .argument = &timeout_ns};
    for (int looks = MINIMUM(size, LEAST_LOOKS + size / CALLS_PER_SWEEP); looks > 0; looks--) {
        if (may_have_hosts && (!listing || cursor == size))
            list_files();
        cursor %= size;
        if (search_files_of(&search, cursor))
            return true;
        cursor++;
    }
    return false;
}
