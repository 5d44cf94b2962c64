#include "graphs/render/words.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "graphs/base/text.h"
#include "graphs/model/sites.h"
#include "graphs/render/short_name.h"
#include "plugin/record/format_python.h"

#define HOUR_NS 3.6e12

enum { LONGEST_TEXT = 40, RANGES_SHOWN = 6 };

char *words_ranks(const rankset *ranks)
{
    return rankset_describe(ranks, RANGES_SHOWN);
}

char *words_duration(uint64_t ns)
{
    double seconds = (double)ns / SECOND_NS;
    if (seconds >= 72 * 3600)
        return g_strdup_printf("%.1f days", seconds / (24 * 3600));
    if (seconds >= 3 * 3600)
        return g_strdup_printf("%.1f h", seconds / 3600);
    if (seconds >= 600)
        return g_strdup_printf("%.0f min", seconds / 60);
    return g_strdup_printf("%.*f s", seconds < 9.95 ? 1 : 0, seconds);
}

char *words_scaled(double value, const char *const *units)
{
    for (; ABS(value) >= 999.5 && units[1]; units++)
        value /= 1000;
    return g_strdup_printf(ABS(value) < 999.5 ? "%.3g %s" : "%.0f %s", value, *units);
}

char *words_amount(enum record_unit unit, int64_t value)
{
    if (unit == RECORD_UNIT_BYTES)
        return words_scaled((double)value,
                            (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
    bool is_time = unit == RECORD_UNIT_DURATION || unit == RECORD_UNIT_MOMENT;
    if (is_time && (double)value >= 2 * HOUR_NS)
        return g_strdup_printf("%.1f h", (double)value / HOUR_NS);
    if (is_time)
        return words_scaled((double)value, (const char *const[]){"ns", "us", "ms", "s", NULL});
    GString *digits = g_string_new(NULL);
    g_string_printf(digits, "%" PRId64, value);
    for (gssize at = (gssize)digits->len - 3; at > (value < 0); at -= 3)
        g_string_insert_c(digits, at, ',');
    return g_string_free(digits, false);
}

char *words_count(uint64_t count, const char *thing)
{
    g_autofree char *amount = words_amount(RECORD_UNIT_COUNT, (int64_t)count);
    return g_strconcat(amount, " ", thing, words_plural(count), NULL);
}

char *words_memory(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = (g_bit_storage(bytes) - 1) / 10;
    double size = (double)bytes / (double)(UINT64_C(1) << 10 * unit);
    int decimals = size < 100 && size != (double)(uint64_t)size;
    return g_strdup_printf("%.*f %s", decimals, size, units[unit]);
}

const char *words_memory_kind(enum record_memory memory)
{
    static const char *const words[] = {"other", "stack", "heap", "static", "mapped"};
    return words[(unsigned)memory < G_N_ELEMENTS(words) ? memory : 0];
}

char *words_share(uint64_t part, uint64_t whole)
{
    return whole ? g_strdup_printf("%.1f%%", 100 * (double)part / (double)whole) : g_strdup("-");
}

char *words_length(double ratio)
{
    if (ratio >= 1.5)
        return g_strdup_printf("%.*f times as long", fabs(ratio - round(ratio)) < 0.05 ? 0 : 1,
                               ratio);
    return g_strdup_printf("%.3g%% %s", fabs(ratio - 1) * 100, ratio > 1 ? "longer" : "shorter");
}

const char *words_operation(enum record_operation operation)
{
    static const char *const operations[] = {
        "no operation", "MPI_SUM",    "MPI_MAX",    "MPI_MIN",     "MPI_PROD",
        "MPI_LAND",     "MPI_BAND",   "MPI_LOR",    "MPI_BOR",     "MPI_LXOR",
        "MPI_BXOR",     "MPI_MAXLOC", "MPI_MINLOC", "MPI_REPLACE", "an operation of its own"};
    return operations[MIN(operation, RECORD_OP_OTHER)];
}

char *words_tag(int32_t tag)
{
    return tag == RECORD_ANY ? g_strdup("any tag") : g_strdup_printf("tag %" PRId32, tag);
}

/* The line that made it also used it, which a call of Comm.Dup hardly does. */
bool words_is_mpi4py_copy(const profile *job, const struct profile_communicator *view)
{
    if (!view || !g_str_equal(words_callee(job, view->common->made_at), "MPI_Comm_dup"))
        return false;
    const struct profile_path *line =
        profile_path_at(job, profile_path_at(job, view->common->made_at)->parent);
    if (!line->frame || !(line->frame->traits & FRAME_PYTHON))
        return false;
    for (profile_path_id call = line->first_child; call;
         call = profile_path_at(job, call)->next_sibling)
        if (g_strv_contains(
                (const char *const[]){"MPI_Send", "MPI_Recv", "MPI_Sendrecv", "MPI_Isend", NULL},
                words_callee(job, call)))
            return true;
    return false;
}

char *words_communicator(const profile *job, const struct profile_communicator *view)
{
    if (!view)
        return g_strdup("an unknown communicator");
    const char *kind = view->common->kind == RECORD_WINDOW ? "window"
                       : view->common->kind == RECORD_FILE ? "file"
                                                           : "communicator";
    if (g_str_has_prefix(view->common->name, "MPI_COMM_"))
        return g_strdup(view->common->name);
    if (words_is_mpi4py_copy(job, view))
        return g_strdup("mpi4py's own communicator");
    if (*view->common->name)
        return g_strdup_printf("the %s \"%s\"", kind, view->common->name);
    g_autofree char *site = words_in_own_code(job, view->common->made_at);
    return *site ? g_strdup_printf("the %s made%s", kind, site)
                 : g_strdup_printf("an unnamed %s", kind);
}

GPtrArray *words_frames(const profile *job, profile_path_id path)
{
    const struct profile_path *step = profile_path_at(job, path);
    GPtrArray *frames = g_ptr_array_new();
    g_ptr_array_set_size(frames, (int)step->depth);
    for (; step->frame; step = profile_path_at(job, step->parent))
        frames->pdata[step->depth - 1] = (void *)step->frame;
    guint start = 0;
    while (start + 1 < frames->len && ((struct profile_frame *)frames->pdata[start])->startup)
        start++;
    return start ? g_ptr_array_remove_range(frames, 0, start) : frames;
}

const char *words_callee(const profile *job, profile_path_id path)
{
    return path == PROFILE_ROOT ? "an unknown call" : profile_path_at(job, path)->frame->function;
}

profile_path_id words_own_path(const profile *job, profile_path_id path)
{
    while (path != PROFILE_ROOT && frame_is_system(profile_path_at(job, path)->frame))
        path = profile_path_at(job, path)->parent;
    return path;
}

profile_path_id words_named_path(const profile *job, profile_path_id path)
{
    const struct profile_frame *frame = profile_path_at(job, path)->frame;
    if (!frame || frame->kind != PROFILE_FRAME_UNNAMED || frame->traits & FRAME_OPENMP)
        return path;
    for (profile_path_id at = path; (at = words_own_path(job, profile_path_at(job, at)->parent));)
        if (profile_path_at(job, at)->frame->kind == PROFILE_FRAME_FUNCTION)
            return at;
    return path;
}

static bool is_interpreters(const struct profile_frame *frame, const char *work)
{
    return frame->traits & FRAME_PYTHON && !frame->file && g_str_equal(frame->function, work);
}

static profile_path_id find_work(const profile *job, profile_path_id path, const char *work)
{
    while (path != PROFILE_ROOT && !is_interpreters(profile_path_at(job, path)->frame, work))
        path = profile_path_at(job, path)->parent;
    return path;
}

profile_path_id words_collector(const profile *job, profile_path_id path)
{
    return find_work(job, path, RECORD_PYTHON_COLLECTOR);
}

profile_path_id words_interpreter_exit(const profile *job, profile_path_id path)
{
    return find_work(job, path, RECORD_PYTHON_EXIT);
}

bool words_is_python(const profile *job, profile_path_id path)
{
    while (path != PROFILE_ROOT && !(profile_path_at(job, path)->frame->traits & FRAME_PYTHON))
        path = profile_path_at(job, path)->parent;
    return path != PROFILE_ROOT;
}

static bool starts_thread(const struct profile_frame *frame)
{
    return g_str_equal(frame->file, "threading.py") &&
           (strstr(frame->function, "_bootstrap") || g_str_has_suffix(frame->function, "run"));
}

/* Whether a user of the library would know the name: not glue, which is mostly generated. */
static bool is_library_call(const struct profile_frame *frame)
{
    static const char *const glue[] = {"__pyx_", "__Pyx_",   "ffi_",       "_ctypes_", "PyCFuncPtr",
                                       "_call_", "pybind11", "cdata_call", "MPI_"};
    if (frame->kind != PROFILE_FRAME_FUNCTION || !(frame->traits & (FRAME_USER | FRAME_PACKAGE)))
        return false;
    if (frame->traits & FRAME_PYTHON)
        return frame->file && *frame->file != '<' && !starts_thread(frame) &&
               !strstr(frame->function, "<locals>");
    for (size_t i = 0; i < G_N_ELEMENTS(glue); i++)
        if (g_str_has_prefix(frame->function, glue[i]))
            return false;
    return true;
}

/* What lies outside the interpreter's exit is only the way there. */
static struct own_place find_python_place(const profile *job, profile_path_id path)
{
    struct own_place own = {PROFILE_ROOT, PROFILE_ROOT};
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent) {
        const struct profile_frame *frame = profile_path_at(job, path)->frame;
        if (frame->startup || is_interpreters(frame, RECORD_PYTHON_EXIT))
            break;
        if (!frame_is_system(frame) && frame->file && frame->line)
            return (struct own_place){path, own.library_call};
        if (is_library_call(frame))
            own.library_call = path;
    }
    return own;
}

struct own_place words_own_place(const profile *job, profile_path_id path)
{
    if (words_is_python(job, path))
        return find_python_place(job, path);
    profile_path_id innermost = words_own_path(job, path), callee = PROFILE_ROOT;
    for (path = innermost; path != PROFILE_ROOT;
         path = words_own_path(job, profile_path_at(job, path)->parent)) {
        const struct profile_frame *frame = profile_path_at(job, path)->frame;
        if (frame->file && frame->line) {
            bool is_in_library = frame->module != profile_path_at(job, innermost)->frame->module;
            return is_in_library ? (struct own_place){path, callee}
                                 : (struct own_place){innermost, PROFILE_ROOT};
        }
        /* A tool's wrapper has the name of the call that it stands in front of. */
        callee = g_str_has_prefix(frame->function, "MPI_") ? innermost : path;
    }
    return (struct own_place){innermost, PROFILE_ROOT};
}

static char *name_library_call(const profile *job, profile_path_id path)
{
    const struct profile_frame *frame = profile_path_at(job, path)->frame;
    if (frame->traits & FRAME_PYTHON && g_str_equal(frame->function, "<module>"))
        return g_strdup("an import");
    return short_name(frame->function);
}

static char *name_own_place(const profile *job, struct own_place own)
{
    g_autofree char *callee = own.library_call ? name_library_call(job, own.library_call) : NULL;
    if (own.path == PROFILE_ROOT)
        return g_steal_pointer(&callee);
    const struct profile_frame *frame = profile_path_at(job, own.path)->frame;
    g_autofree char *name = short_name(frame->function);
    if (!frame->file || !frame->line)
        return g_steal_pointer(&name);
    return g_strdup_printf("%s%s%s (%s:%" PRIu32 ")", callee ? callee : "", callee ? " from " : "",
                           name, frame->file, frame->line);
}

/* " during garbage collection", " at interpreter exit", or nothing. */
static const char *name_occasion(const profile *job, profile_path_id path)
{
    return words_interpreter_exit(job, path) ? " at interpreter exit"
           : words_collector(job, path)      ? " during garbage collection"
                                             : "";
}

char *words_own_code(const profile *job, profile_path_id path)
{
    g_autofree char *place = name_own_place(job, words_own_place(job, path));
    const char *occasion = name_occasion(job, path);
    return place       ? g_strconcat(place, occasion, NULL)
           : *occasion ? g_strdup("the interpreter's clean-up")
                       : NULL;
}

char *words_in_own_code(const profile *job, profile_path_id path)
{
    g_autofree char *place = name_own_place(job, words_own_place(job, path));
    return g_strconcat(place ? " in " : "", place ? place : "", name_occasion(job, path), NULL);
}

char *words_line_phrase(const profile *job, profile_path_id path)
{
    struct own_place own = words_own_place(job, path);
    if (!own.library_call && !words_is_python(job, path))
        return words_caller_phrase(job, path);
    g_autofree char *line =
        own.path ? words_frame_phrase(profile_path_at(job, own.path)->frame) : g_strdup("");
    return g_strchug(g_strconcat(line, name_occasion(job, path), NULL));
}

char *words_call(const profile *job, profile_path_id path)
{
    g_autofree char *site = words_in_own_code(job, path);
    return g_strconcat(words_callee(job, path), site, NULL);
}

static char *abridged(const char *text)
{
    g_autofree char *printable = text_printable(text);
    return text_abridged(printable, LONGEST_TEXT);
}

char *words_function(const struct profile_frame *frame)
{
    if (frame->kind == PROFILE_FRAME_FUNCTION)
        return short_name(frame->function);
    g_autofree char *name = abridged(frame->function);
    return g_strconcat(frame->kind == PROFILE_FRAME_MARK ? "mark " : "", name, NULL);
}

char *words_routine(const struct profile_frame *frame)
{
    struct profile_frame whole = *frame;
    whole.function = frame->routine;
    return words_function(&whole);
}

char *words_location(const struct profile_frame *frame)
{
    bool is_in_binary = frame->kind == PROFILE_FRAME_FUNCTION && !(frame->traits & FRAME_PYTHON);
    if (!frame->file)
        return abridged(is_in_binary && frame->module ? frame->module : "");
    g_autofree char *file = abridged(frame->file);
    return frame->line ? g_strdup_printf("%s:%" PRIu32, file, frame->line) : g_strdup(file);
}

char *words_caller(const profile *job, profile_path_id path)
{
    const struct profile_frame *caller = site_caller(job, path);
    if (!caller)
        return g_strdup("");
    return caller->file ? words_location(caller) : words_function(caller);
}

char *words_frame_phrase(const struct profile_frame *frame)
{
    g_autofree char *place = frame->file ? words_location(frame) : words_function(frame);
    return g_strconcat(frame->file ? "at " : "in ", place, NULL);
}

char *words_caller_phrase(const profile *job, profile_path_id path)
{
    const struct profile_frame *caller = site_caller(job, path);
    return caller ? words_frame_phrase(caller) : g_strdup("");
}

char *words_site(const profile *job, profile_path_id path)
{
    const struct profile_frame *frame = profile_path_at(job, path)->frame;
    g_autofree char *function = words_routine(frame);
    g_autofree char *place = site_keeps_caller(frame) ? words_caller_phrase(job, path) : NULL;
    return g_strchomp(g_strconcat(function, " ", place, NULL));
}

const char *words_block_function(const struct profile_frame *frame)
{
    static const char *const functions[] = {"memset", "memcpy", "memmove"};
    const char *name = frame->function + strspn(frame->function, "_");
    for (size_t i = 0; frame_is_system(frame) && i < G_N_ELEMENTS(functions); i++)
        if (g_str_has_prefix(name, functions[i]))
            return functions[i];
    return NULL;
}

static void append_frame(GString *text, const char *link, const struct profile_frame *frame)
{
    g_autofree char *function = words_routine(frame), *location = words_location(frame);
    const char *block = words_block_function(frame);
    g_string_append_printf(text, "%s%s", link, block ? block : function);
    if (frame->file && !frame_is_system(frame))
        g_string_append_printf(text, " (%s)", location);
}

char *words_code_and_callers(const profile *job, profile_path_id id, size_t most_callers)
{
    const struct profile_path *path = profile_path_at(job, id);
    GString *text = g_string_new(NULL);
    append_frame(text, "", path->frame);
    bool has_own_frame = !frame_is_system(path->frame);
    const char *link = ", from ";
    for (size_t count = 0; count < most_callers || !has_own_frame;) {
        path = profile_path_at(job, path->parent);
        if (!path->frame || path->frame->startup)
            break;
        if (frame_is_system(path->frame))
            continue;
        append_frame(text, link, path->frame);
        has_own_frame = true;
        link = ", ";
        count++;
    }
    return g_string_free(text, false);
}
