/* Ranks mostly share their stacks, so they are merged by address first, which costs one look-up
 * for each frame. Only a stack that is new, and that something refers to, is then named. */
#include "graphs/io/record/stacks.h"

#include <inttypes.h>
#include <string.h>

#include "graphs/base/arena.h"
#include "graphs/io/record/installed.h"
#include "graphs/io/record/loop_waste.h"
#include "graphs/model/pair.h"
#include "plugin/record/format_python.h"

struct stack {
    struct stack *caller;
    struct stack *call; /* the MPI call that is made from here, in the record `call_seen_in` */
    size_t call_seen_in;
    struct stack *wrapped_call;  /* of oddrank's own code, the call that it carries out */
    enum record_frame_kind kind; /* RECORD_FRAME_INSTRUCTION for any native code */
    const char *file;            /* of Python's code: a kept text or NULL */
    void *object;                /* a struct namer_module or NULL, or else a kept text */
    uint64_t detail;             /* the address to look up, the call's class, or Python's line */
    profile_path_id path;        /* PROFILE_ROOT until it is named */
    bool is_entry;               /* stands for a whole function, whatever is inlined at its start */
    bool is_installed;           /* as profile_frame has it */
};

struct stacks {
    path_tree *tree;
    namer *names;
    GStringChunk *texts;
    GHashTable *known; /* a set of struct stack */
    struct arena memory;

    /* The current record, and by its numbers what was found so far. */
    const record *stored;
    size_t record_number;
    struct python_program program;
    GPtrArray *by_frame;
    GPtrArray *by_module;
    GPtrArray *by_text;
};

static guint hash_stack(const void *data)
{
    const struct stack *stack = data;
    uint64_t mixed =
        (uintptr_t)stack->caller * 8191 + (uintptr_t)stack->object * 31 + stack->detail;
    return pair_hash(GSIZE_TO_POINTER(mixed));
}

static gboolean equal_stacks(const void *a, const void *b)
{
    const struct stack *left = a, *right = b;
    return left->caller == right->caller && left->detail == right->detail &&
           left->object == right->object && left->kind == right->kind &&
           left->file == right->file && left->is_entry == right->is_entry &&
           left->wrapped_call == right->wrapped_call && left->is_installed == right->is_installed;
}

stacks *stacks_new(path_tree *tree, namer *names)
{
    stacks *all = g_new(stacks, 1);
    *all = (stacks){.tree = tree,
                    .names = names,
                    .texts = g_string_chunk_new(4096),
                    .known = g_hash_table_new(hash_stack, equal_stacks),
                    .by_frame = g_ptr_array_new(),
                    .by_module = g_ptr_array_new(),
                    .by_text = g_ptr_array_new()};
    return all;
}

void stacks_free(stacks *all)
{
    if (!all)
        return;
    g_string_chunk_free(all->texts);
    g_hash_table_unref(all->known);
    arena_clear(&all->memory);
    g_ptr_array_unref(all->by_frame);
    g_ptr_array_unref(all->by_module);
    g_ptr_array_unref(all->by_text);
    g_free(all);
}

/* ---- Merging by address ---- */

static void reset(GPtrArray *by_number, size_t count)
{
    g_ptr_array_set_size(by_number, 0);
    g_ptr_array_set_size(by_number, (int)count + 1);
}

static void *find_module(stacks *all, uint32_t number)
{
    void **found = &all->by_module->pdata[number];
    if (number && !*found) {
        const struct record_module *module = &all->stored->modules[number - 1];
        *found = namer_add_module(all->names, module, all->stored->texts[module->path]);
    }
    return *found;
}

static void *find_text(stacks *all, uint32_t number)
{
    void **found = &all->by_text->pdata[number];
    if (!*found) {
        g_autofree char *valid = g_utf8_make_valid(all->stored->texts[number], -1);
        *found = g_string_chunk_insert_const(all->texts, valid);
    }
    return *found;
}

static struct stack describe_frame(stacks *all, const struct record_frame *frame)
{
    switch (frame->kind) {
    case RECORD_FRAME_CALL:
        return (struct stack){.kind = RECORD_FRAME_CALL,
                              .object = find_text(all, frame->object),
                              .detail = frame->call_class};
    case RECORD_FRAME_MARK:
        return (struct stack){.kind = RECORD_FRAME_MARK, .object = find_text(all, frame->object)};
    case RECORD_FRAME_CUT:
        return (struct stack){.kind = RECORD_FRAME_CUT};
    case RECORD_FRAME_PYTHON: {
        uint32_t file = record_python_file(frame->address);
        return (struct stack){.kind = RECORD_FRAME_PYTHON,
                              .object = find_text(all, frame->object),
                              .file = file ? find_text(all, file) : NULL,
                              .detail = record_python_line(frame->address)};
    }
    default:
        return (struct stack){.kind = RECORD_FRAME_INSTRUCTION,
                              .object = find_module(all, frame->object),
                              .detail = frame->address - (frame->kind == RECORD_FRAME_RETURN),
                              .is_entry = frame->kind == RECORD_FRAME_ENTRY};
    }
}

/* Whether it is oddrank's own code. */
static bool is_ours(const struct stack *stack)
{
    return stack->kind == RECORD_FRAME_INSTRUCTION && stack->object &&
           ((const struct namer_module *)stack->object)->kind == LIBRARY_ODDRANK;
}

static const char *binary_of(const struct stack *stack)
{
    const struct namer_module *module = stack->object;
    return stack->kind == RECORD_FRAME_INSTRUCTION && module ? module->path : NULL;
}

static bool is_installed(const stacks *all, const struct stack *stack)
{
    if (stack->file)
        return installed_is_source(&all->program, stack->file);
    const struct stack *caller = stack->caller;
    const char *user = caller && caller->is_installed ? binary_of(caller) : NULL;
    return binary_of(stack) && installed_is_binary(&all->program, binary_of(stack), user);
}

static struct stack *find_stack(stacks *all, uint32_t number)
{
    if (!number || all->by_frame->pdata[number])
        return all->by_frame->pdata[number];
    const struct record_frame *frame = &all->stored->frames[number - 1];
    struct stack wanted = describe_frame(all, frame);
    wanted.caller = find_stack(all, frame->parent);
    wanted.is_installed = is_installed(all, &wanted);
    if (wanted.caller && wanted.caller->call_seen_in == all->record_number && is_ours(&wanted))
        wanted.wrapped_call = wanted.caller->call;
    struct stack *stack = g_hash_table_lookup(all->known, &wanted);
    if (!stack) {
        stack = arena_copy(&all->memory, &wanted, sizeof wanted);
        g_hash_table_add(all->known, stack);
    }
    return all->by_frame->pdata[number] = stack;
}

/* Lets a stack that was interrupted inside a wrapper find its call, without the wrapper's name.
 * Only its own record counts, so that a rank's paths are the same whichever others are read. */
static void link_call(const stacks *all, struct stack *call)
{
    struct stack *maker = call->caller;
    while (maker && is_ours(maker))
        maker = maker->caller;
    if (maker && maker->call_seen_in != all->record_number) {
        maker->call = call;
        maker->call_seen_in = all->record_number;
    }
}

static void begin_record(stacks *all, const record *stored)
{
    all->stored = stored;
    all->record_number++;
    all->program = installed_find_program(stored);
    reset(all->by_frame, stored->frame_count);
    reset(all->by_module, stored->module_count);
    reset(all->by_text, stored->text_count);
    for (uint32_t i = 0; i < stored->frame_count; i++)
        if (stored->frames[i].kind == RECORD_FRAME_CALL)
            link_call(all, find_stack(all, i + 1));
}

/* ---- Naming ---- */

static profile_path_id name_stack(stacks *all, struct stack *stack);

static profile_path_id extend(stacks *all, profile_path_id parent, struct profile_frame frame)
{
    frame.startup = frame_is_startup(&frame, path_tree_at(all->tree, parent)->frame);
    return path_tree_extend(all->tree, parent, frame);
}

/* The stack's callers, and then the first `count` places of its own address. */
static profile_path_id name_places(stacks *all, struct stack *stack, const GArray *places,
                                   size_t count)
{
    const struct namer_module *module = stack->object;
    profile_path_id path = name_stack(all, stack->caller);
    for (size_t i = 0; i < count; i++) {
        const struct source_place *place = &g_array_index(places, struct source_place, i);
        path = extend(all, path,
                      (struct profile_frame){.kind = PROFILE_FRAME_FUNCTION,
                                             .function = place->function,
                                             .file_path = place->file_path,
                                             .line = place->line,
                                             .module = module->name,
                                             .installed = stack->is_installed});
    }
    return path;
}

static char *format_offset(const struct namer_module *module, uint64_t address)
{
    return module ? g_strdup_printf("%s+0x%" PRIx64, module->name, address)
                  : g_strdup("[generated code]");
}

/* Below an MPI call, only a callback of the module that made the call is the program's. */
static bool is_inside_mpi(const stacks *all, profile_path_id callers,
                          const struct namer_module *module)
{
    const struct profile_path *path = path_tree_at(all->tree, callers);
    if (!path->frame || path->frame->kind != PROFILE_FRAME_CALL)
        return false;
    const struct profile_frame *maker = path_tree_at(all->tree, path->parent)->frame;
    return !module || !maker || g_strcmp0(maker->module, module->name) != 0;
}

static profile_path_id name_code(stacks *all, struct stack *stack)
{
    struct namer_module *module = stack->object;
    if (is_ours(stack))
        return name_stack(all, stack->wrapped_call ? stack->wrapped_call : stack->caller);
    profile_path_id callers = name_stack(all, stack->caller);
    if (is_inside_mpi(all, callers, module))
        return callers;
    const GArray *places = module ? namer_describe(all->names, module, stack->detail) : NULL;
    if (places && places->len)
        return name_places(all, stack, places, stack->is_entry ? 1 : places->len);
    g_autofree char *name = format_offset(module, stack->detail);
    g_autofree char *routine =
        format_offset(module, module ? namer_function_start(all->names, module, stack->detail) : 0);
    return extend(all, callers,
                  (struct profile_frame){.kind = PROFILE_FRAME_UNNAMED,
                                         .function = name,
                                         .routine = routine,
                                         .module = module ? module->name : NULL,
                                         .installed = stack->is_installed});
}

/* Whether all of a module only passes `target` on: a language binding, or oddrank's own code. */
static bool module_forwards(const struct namer_module *module, const struct profile_frame *target)
{
    bool is_binding = module->kind == LIBRARY_MPI_BINDING || strstr(module->path, "/mpi4py/MPI.");
    return module->kind == LIBRARY_ODDRANK || (is_binding && target->kind == PROFILE_FRAME_CALL);
}

/* For MPI_Send: mpi_send_, PMPI_SEND, ompi_send_f, mpi_send_f08ts_ and so on. */
static bool is_spelling_of(const char *function, const char *call)
{
    static const char *const suffixes[] = {"",      "_",      "__",      "_f",     "_f08",
                                           "_f08_", "_f08ts", "_f08ts_", "_cdesc", NULL};
    if (*function && strchr("pPo", *function))
        function++;
    size_t length = strlen(call);
    return g_ascii_strncasecmp(function, call, length) == 0 &&
           g_strv_contains(suffixes, function + length);
}

static bool function_forwards(const char *function, const struct profile_frame *target)
{
    if (target->kind == PROFILE_FRAME_MARK)
        return strstr(function, "oddrank_mark") || strstr(function, "oddrank_value");
    return g_str_has_prefix(function, "MPI::") || g_str_has_prefix(function, "PMPI::") ||
           is_spelling_of(function, target->function);
}

/* The path of a call's or a mark's callers, without the innermost ones that only pass it on. */
static profile_path_id name_callers(stacks *all, struct stack *stack,
                                    const struct profile_frame *target)
{
    for (; stack && stack->kind == RECORD_FRAME_INSTRUCTION && stack->object;
         stack = stack->caller) {
        if (module_forwards(stack->object, target))
            continue;
        const GArray *places = namer_describe(all->names, stack->object, stack->detail);
        if (places->len == 0)
            break;
        size_t count = places->len;
        while (count && function_forwards(
                            g_array_index(places, struct source_place, count - 1).function, target))
            count--;
        if (count)
            return name_places(all, stack, places, count);
    }
    return name_stack(all, stack);
}

static profile_path_id name_new_stack(stacks *all, struct stack *stack)
{
    if (stack->kind == RECORD_FRAME_INSTRUCTION)
        return name_code(all, stack);
    if (stack->kind == RECORD_FRAME_PYTHON)
        return extend(all, name_stack(all, stack->caller),
                      (struct profile_frame){.kind = PROFILE_FRAME_FUNCTION,
                                             .function = stack->object,
                                             .file_path = stack->file,
                                             .line = stack->detail,
                                             .module = FRAME_PYTHON_MODULE,
                                             .installed = stack->is_installed});
    if (stack->kind == RECORD_FRAME_CUT)
        return extend(
            all, name_stack(all, stack->caller),
            (struct profile_frame){.kind = PROFILE_FRAME_CUT, .function = "[unknown callers]"});
    struct profile_frame frame = {.kind = stack->kind == RECORD_FRAME_CALL ? PROFILE_FRAME_CALL
                                                                           : PROFILE_FRAME_MARK,
                                  .function = stack->object,
                                  .call_class = stack->detail};
    return extend(all, name_callers(all, stack->caller, &frame), frame);
}

static profile_path_id name_stack(stacks *all, struct stack *stack)
{
    if (!stack)
        return PROFILE_ROOT;
    if (stack->path == PROFILE_ROOT)
        stack->path = name_new_stack(all, stack);
    return stack->path;
}

static uint32_t translate(void *all, uint32_t frame_number)
{
    return name_stack(all, find_stack(all, frame_number));
}

/* Makes the offset of a global count from the start of its variable. */
static void place_global(stacks *all, struct record_datum *datum)
{
    const struct record_frame *frame = datum->path ? &all->stored->frames[datum->path - 1] : NULL;
    if (frame && frame->kind == RECORD_FRAME_DATA && frame->object)
        datum->offset +=
            frame->address -
            namer_function_start(all->names, find_module(all, frame->object), frame->address);
}

void stacks_name_record(stacks *all, record *stored)
{
    loop_waste_add(stored, all->names);
    begin_record(all, stored);
    struct profile_entries entries = evidence_entries(&stored->rank, RECORD_CONFLICTS);
    struct record_conflict *conflicts = entries.start;
    for (size_t i = 0; i < entries.count; i++) {
        place_global(all, &conflicts[i].stored);
        place_global(all, &conflicts[i].accessed);
    }
    record_translate_paths(stored, translate, all);
}
