#include "graphs/html/paths.h"

#include <string.h>

#include "graphs/cstg/names.h"
#include "graphs/html/sources.h"
#include "graphs/model/pair.h"
#include "graphs/render/words.h"

struct known_frame {
    const struct profile_frame *frame;
    uint64_t run_unix_ns;
    guint number; /* its place in `used` plus 1; 0 until a path has it */
};

struct html_paths {
    GHashTable *known;    /* of struct known_frame, by frame_key() */
    GPtrArray *used;      /* of those */
    GHashTable *children; /* by parent and frame */
    GHashTable *added;    /* by struct profile_path */
    json_t *parents, *frames;
    struct known_frame small_callees;
};

static const struct profile_frame small_callees = {
    .function = "[small callees]", .routine = "[small callees]", .kind = PROFILE_FRAME_CUT};

html_paths *html_paths_new(void)
{
    html_paths *paths = g_new(html_paths, 1);
    *paths = (html_paths){
        .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .used = g_ptr_array_new(),
        .children = g_hash_table_new(pair_hash, NULL),
        .added = g_hash_table_new(NULL, NULL),
        .parents = json_pack("[i]", 0),
        .frames = json_pack("[i]", -1),
        .small_callees = {.frame = &small_callees},
    };
    return paths;
}

void html_paths_free(html_paths *paths)
{
    if (!paths)
        return;
    g_hash_table_unref(paths->known);
    g_ptr_array_unref(paths->used);
    g_hash_table_unref(paths->children);
    g_hash_table_unref(paths->added);
    json_decref(paths->parents);
    json_decref(paths->frames);
    g_free(paths);
}

/* Holds what a frame's JSON holds, and no more. */
static char *frame_key(const char *function, const char *file, uint32_t line, const char *module)
{
    const char *place = file ? file : module;
    return g_strdup_printf("%u %zu %s%s", file ? line : 0, strlen(function), function,
                           place ? place : "");
}

static char *key_of(const struct profile_frame *frame)
{
    return frame_key(frame->function, frame->file, frame->line, frame->module);
}

void html_paths_learn(html_paths *paths, const profile *job)
{
    g_autofree bool *is_seen = g_new0(bool, profile_frame_count(job) + 1);
    for (profile_path_id id = PROFILE_ROOT + 1; id < profile_path_count(job); id++) {
        const struct profile_frame *frame = profile_path_at(job, id)->frame;
        g_autofree char *key = is_seen[frame->index] ? NULL : key_of(frame);
        is_seen[frame->index] = true;
        if (!key || g_hash_table_contains(paths->known, key))
            continue;
        struct known_frame *known = g_new(struct known_frame, 1);
        *known = (struct known_frame){frame, profile_rank_at(job, 0)->header.start_unix_ns, 0};
        g_hash_table_insert(paths->known, g_steal_pointer(&key), known);
    }
}

static int add_child(html_paths *paths, int parent, struct known_frame *known)
{
    if (!known->number) {
        g_ptr_array_add(paths->used, known);
        known->number = paths->used->len;
    }
    void *key = pair_key((uint32_t)parent, known->number);
    int child = GPOINTER_TO_INT(g_hash_table_lookup(paths->children, key));
    if (child)
        return child;
    child = (int)json_array_size(paths->parents);
    json_array_append_new(paths->parents, json_integer(parent));
    json_array_append_new(paths->frames, json_integer(known->number - 1));
    g_hash_table_insert(paths->children, key, GINT_TO_POINTER(child));
    return child;
}

static int add_frame(html_paths *paths, int parent, const struct profile_frame *frame)
{
    g_autofree char *key = key_of(frame);
    return add_child(paths, parent, g_hash_table_lookup(paths->known, key));
}

/* 0 for a path that is all start-up. */
static int add_callers(html_paths *paths, const profile *job, const struct profile_path *step)
{
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    for (; step->frame && !g_hash_table_contains(paths->added, step);
         step = profile_path_at(job, step->parent))
        g_ptr_array_add(fresh, (void *)step);
    int path = GPOINTER_TO_INT(g_hash_table_lookup(paths->added, step));
    for (guint i = fresh->len; i-- > 0;) {
        step = fresh->pdata[i];
        if (path || !step->frame->startup)
            path = add_frame(paths, path, step->frame);
        g_hash_table_insert(paths->added, (void *)step, GINT_TO_POINTER(path));
    }
    return path;
}

int html_paths_add(html_paths *paths, const profile *job, profile_path_id path)
{
    const struct profile_path *end = profile_path_at(job, path);
    int added = add_callers(paths, job, end);
    return added || !end->frame ? added : add_frame(paths, 0, end->frame);
}

int html_paths_add_small_callees(html_paths *paths, const profile *job, profile_path_id path)
{
    return add_child(paths, add_callers(paths, job, profile_path_at(job, path)),
                     &paths->small_callees);
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* -1 unless it is a list of known frames. */
static int add_stack(html_paths *paths, const json_t *stack)
{
    int path = 0;
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const json_t *frame = json_array_get(stack, i);
        if (!text_at(frame, "function"))
            return -1;
        g_autofree char *key = frame_key(
            text_at(frame, "function"), text_at(frame, "file"),
            (uint32_t)json_integer_value(json_object_get(frame, "line")), text_at(frame, "module"));
        struct known_frame *known = g_hash_table_lookup(paths->known, key);
        if (!known)
            return -1;
        path = add_child(paths, path, known);
    }
    return json_is_array(stack) ? path : -1;
}

void html_paths_replace_stacks(html_paths *paths, json_t *told)
{
    static const char *const stack_keys[] = {"stack", "site", "first", "second", "allocated", NULL};
    for (size_t i = 0; i < json_array_size(told); i++)
        html_paths_replace_stacks(paths, json_array_get(told, i));
    for (void *at = json_object_iter(told); at; at = json_object_iter_next(told, at)) {
        json_t *value = json_object_iter_value(at);
        int path =
            g_strv_contains(stack_keys, json_object_iter_key(at)) ? add_stack(paths, value) : -1;
        if (path < 0)
            html_paths_replace_stacks(paths, value);
        else
            json_object_iter_set_new(told, at, json_integer(path));
    }
}

/* As in the graphs, Python's <module> and <lambda> go by their files. */
static char *whole_name(const struct profile_frame *frame)
{
    /* A mark's tag may be the name of a function. */
    if (frame->kind == PROFILE_FRAME_MARK)
        return g_strconcat("mark ", frame->routine, NULL);
    g_autofree char *node = node_name_from_frame(frame, CSTG_NODES_FUNCTIONS);
    size_t length;
    return node_name_find_file(node, &length) ? node_name_to_text(node) : g_strdup(frame->routine);
}

static int function_number(GHashTable *numbers, json_t *functions,
                           const struct profile_frame *frame)
{
    static const char *const kinds[] = {[PROFILE_FRAME_FUNCTION] = "code",
                                        [PROFILE_FRAME_UNNAMED] = "unnamed",
                                        [PROFILE_FRAME_CALL] = "mpi",
                                        [PROFILE_FRAME_MARK] = "mark",
                                        [PROFILE_FRAME_CUT] = "unnamed"};
    char *name = whole_name(frame);
    int number = GPOINTER_TO_INT(g_hash_table_lookup(numbers, name));
    if (!number) {
        g_autofree char *brief = words_routine(frame);
        json_array_append_new(functions, json_pack("[sss]", name, brief, kinds[frame->kind]));
        number = (int)json_array_size(functions);
    }
    g_hash_table_insert(numbers, name, GINT_TO_POINTER(number));
    return number - 1;
}

/* Unnamed code goes by the offset of its function, so its own offset is its place in that. */
static char *location_of(const struct profile_frame *frame)
{
    const char *offset = strrchr(frame->function, '+');
    bool is_within = frame->kind == PROFILE_FRAME_UNNAMED && !frame->file && offset &&
                     !g_str_equal(frame->function, frame->routine);
    return is_within ? g_strconcat("at ", offset, NULL) : words_location(frame);
}

json_t *html_paths_json(const html_paths *paths, bool with_source)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(html_sources) sources = html_sources_new();
    json_t *functions = json_array(), *frames = json_array();
    for (guint i = 0; i < paths->used->len; i++) {
        const struct known_frame *known = paths->used->pdata[i];
        const struct profile_frame *frame = known->frame;
        g_autofree char *location = location_of(frame);
        int source = with_source ? html_sources_add(sources, frame, known->run_unix_ns) : -1;
        json_array_append_new(
            frames, json_pack("[i s I i i]", function_number(numbers, functions, frame), location,
                              (json_int_t)frame->line, source, frame->installed));
    }
    return json_pack("{so so sO sO so}", "functions", functions, "frames", frames, "parents",
                     paths->parents, "path_frames", paths->frames, "sources",
                     html_sources_json(sources));
}
