#include "graphs/analysis/wrappers.h"

#include <string.h>

#include "graphs/render/words.h"

/* A wrapper may try again, or choose between malloc and realloc. A function that allocates on more
 * lines sets up several arrays, and its lines are what tells them apart. */
enum { MOST_WRAPPER_LINES = 2 };

/* How a function takes part in allocations. */
struct role {
    uint32_t lines[MOST_WRAPPER_LINES];
    size_t line_count;                  /* one more than fit, if there are more */
    const struct profile_frame *caller; /* the first that was seen */
    bool has_other_callers;
};

struct wrappers {
    const profile *job;
    GHashTable *roles; /* a frame's routine -> struct role */
    GRegex *allocator_name;
};

/* Without debug information, only its name tells a template of the C++ library from the program. */
static bool is_of_library(const struct profile_frame *frame)
{
    if (frame_is_system(frame) || frame->file)
        return frame_is_system(frame);
    const char *name = frame->function, *space = strchr(name, ' ');
    if (space && space < name + strcspn(name, ":(<")) /* after a plain result type */
        name = space + 1;
    return g_str_has_prefix(name, "std::") || g_str_has_prefix(name, "__gnu_cxx::");
}

static profile_path_id own_from(const profile *job, profile_path_id path)
{
    while (path != PROFILE_ROOT && is_of_library(profile_path_at(job, path)->frame))
        path = profile_path_at(job, path)->parent;
    return path;
}

/* PROFILE_ROOT for main, and for a function that a runtime runs as a thread or a region. */
static profile_path_id own_caller(const profile *job, profile_path_id path)
{
    profile_path_id parent = profile_path_at(job, path)->parent, own = own_from(job, parent);
    for (; parent != own; parent = profile_path_at(job, parent)->parent)
        if (profile_path_at(job, parent)->frame->traits & FRAME_OPENMP)
            return PROFILE_ROOT;
    return own == PROFILE_ROOT || profile_path_at(job, own)->frame->startup ? PROFILE_ROOT : own;
}

static void add_call(wrappers *known, const struct profile_frame *frame,
                     const struct profile_frame *caller)
{
    struct role *role = g_hash_table_lookup(known->roles, frame->routine);
    if (!role)
        g_hash_table_insert(known->roles, (void *)frame->routine, role = g_new0(struct role, 1));
    size_t i = 0;
    while (i < MIN(role->line_count, MOST_WRAPPER_LINES) && role->lines[i] != frame->line)
        i++;
    if (i < MOST_WRAPPER_LINES)
        role->lines[i] = frame->line;
    role->line_count = MAX(role->line_count, i + 1);
    role->has_other_callers |= caller && role->caller && caller != role->caller;
    role->caller = role->caller ? role->caller : caller;
}

wrappers *wrappers_new(const profile *job)
{
    wrappers *known = g_new(wrappers, 1);
    *known = (wrappers){job, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        g_regex_new("(?i:alloc|memalign)|(\\b|_)x?new(\\b|_|[A-Z])", 0, 0, NULL)};
    const struct profile_metric *sites = profile_find_metric(job, ALLOCATION_SITES_METRIC);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; sites && i < profile_series_count(sites); i++) {
        profile_path_id path = own_from(job, profile_series_at(sites, i)->path);
        while (path != PROFILE_ROOT && g_hash_table_add(seen, GUINT_TO_POINTER(path))) {
            profile_path_id caller = own_caller(job, path);
            add_call(known, profile_path_at(job, path)->frame, profile_path_at(job, caller)->frame);
            path = caller;
        }
    }
    return known;
}

void wrappers_free(wrappers *known)
{
    if (!known)
        return;
    g_hash_table_unref(known->roles);
    g_regex_unref(known->allocator_name);
    g_free(known);
}

static bool is_named_allocator(const wrappers *known, const struct profile_frame *frame)
{
    g_autofree char *name = words_function(frame);
    return g_regex_match(known->allocator_name, name, 0, NULL);
}

/* A function is a wrapper if its name says so, or if its one allocation serves several callers.
 * What it allocates through is then one too. */
struct allocation wrappers_pass(const wrappers *known, profile_path_id path)
{
    const profile *job = known->job;
    profile_path_id own = own_from(job, path), caller;
    struct allocation found = {own == PROFILE_ROOT ? path : own, PROFILE_ROOT};
    for (; own != PROFILE_ROOT && (caller = own_caller(job, own)) != PROFILE_ROOT; own = caller) {
        const struct profile_frame *frame = profile_path_at(job, own)->frame;
        const struct role *role = g_hash_table_lookup(known->roles, frame->routine);
        size_t lines = role ? role->line_count : 1;
        bool is_named = is_named_allocator(known, frame);
        if (lines > (is_named ? MOST_WRAPPER_LINES : 1))
            break;
        if (is_named || (role && role->has_other_callers))
            found = (struct allocation){caller, own};
    }
    return found;
}

char *allocation_describe(const profile *job, struct allocation allocation)
{
    g_autofree char *place = words_code(job, allocation.place);
    if (allocation.wrapper == PROFILE_ROOT)
        return g_steal_pointer(&place);
    g_autofree char *wrapper = words_code(job, allocation.wrapper);
    return g_strconcat(place, " through ", wrapper, NULL);
}
