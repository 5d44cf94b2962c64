#include "graphs/io/record/record.h"

#include "graphs/base/error.h"
#include "graphs/io/record/builds.h"
#include "graphs/io/record/evidence.h"
#include "graphs/model/validate.h"
#include "plugin/record/format_python.h"

#define NEW(stored, type, count) arena_take(&(stored)->rank.memory, (count) * sizeof(type))

static void read_texts(record *stored, const struct entries *entries)
{
    stored->text_count = entries_count(entries, RECORD_TEXT);
    stored->texts = NEW(stored, char *, stored->text_count + 2);
    stored->texts[0] = PROFILE_LOST_TEXT;
    stored->texts[stored->text_count + 1] = NULL;
    for (size_t i = 0; i < stored->text_count; i++) {
        struct entry entry = entries_at(entries, RECORD_TEXT, i);
        const struct record_text *text = (const void *)(entries->file->bytes + entry.offset);
        size_t size = MIN(text->size - 1, entry.size - sizeof *text);
        stored->texts[i + 1] = arena_text(&stored->rank.memory, text->bytes, size);
    }
}

static void read_modules(record *stored, struct entries *entries)
{
    stored->module_count = entries_count(entries, RECORD_MODULES);
    stored->modules = NEW(stored, struct record_module, stored->module_count);
    for (size_t i = 0; i < stored->module_count; i++) {
        struct record_module *module = &stored->modules[i];
        entries_copy(entries, RECORD_MODULES, i, module, sizeof *module);
        module->path = entries_follow(entries, RECORD_TEXT, module->path);
        module->build_id_size = MIN(module->build_id_size, RECORD_BUILD_ID_MAX);
    }
}

/* The last frame is a cut, which stands in for any path that is lost. */
static uint32_t follow_path(const record *stored, struct entries *entries, record_ref reference)
{
    uint32_t number = entries_follow(entries, RECORD_FRAMES, reference);
    return number || !reference ? number : stored->frame_count;
}

static void read_frames(record *stored, struct entries *entries)
{
    size_t count = entries_count(entries, RECORD_FRAMES);
    stored->frame_count = count + 1;
    stored->frames = NEW(stored, struct record_frame, count + 1);
    stored->frames[count] = (struct record_frame){.kind = RECORD_FRAME_CUT};
    for (size_t i = 0; i < count; i++) {
        struct record_frame *frame = &stored->frames[i];
        entries_copy(entries, RECORD_FRAMES, i, frame, sizeof *frame);
        frame->parent = follow_path(stored, entries, frame->parent);
        if (frame->kind == RECORD_FRAME_PYTHON)
            frame->address = record_python_address(
                entries_follow(entries, RECORD_TEXT, record_python_file(frame->address)),
                record_python_line(frame->address));
        if (frame->kind == RECORD_FRAME_CALL || frame->kind == RECORD_FRAME_MARK ||
            frame->kind == RECORD_FRAME_PYTHON)
            frame->object = entries_follow(entries, RECORD_TEXT, frame->object);
        else if (frame->kind == RECORD_FRAME_RETURN || frame->kind == RECORD_FRAME_INSTRUCTION ||
                 frame->kind == RECORD_FRAME_ENTRY || frame->kind == RECORD_FRAME_DATA)
            frame->object = entries_follow(entries, RECORD_MODULES, frame->object);
        else
            *frame = (struct record_frame){.kind = RECORD_FRAME_CUT, .parent = frame->parent};
    }
}

/* A caller may be stored after its callee, so only following the callers shows a loop. */
static bool has_sound_depths(const record *stored)
{
    g_autofree uint32_t *depths = g_new0(uint32_t, stored->frame_count + 1);
    for (uint32_t number = 1; number <= stored->frame_count; number++) {
        uint32_t depth = 0, at = number;
        for (; at && !depths[at] && depth <= RECORD_DEPTH_LIMIT; depth++)
            at = stored->frames[at - 1].parent;
        depth += depths[at];
        if (depth > RECORD_DEPTH_LIMIT)
            return false;
        for (at = number; at && !depths[at]; at = stored->frames[at - 1].parent)
            depths[at] = depth--;
    }
    return true;
}

/* `numbers` leads from the writer's numbers to ours. */
static void read_metrics(record *stored, struct entries *entries, uint16_t *numbers)
{
    size_t count = entries_count(entries, RECORD_METRICS);
    stored->metrics = NEW(stored, struct record_metric, count);
    for (size_t i = 0; i < count; i++) {
        struct record_metric *metric = &stored->metrics[stored->metric_count];
        entries_copy(entries, RECORD_METRICS, i, metric, sizeof *metric);
        if (metric->number > RECORD_METRIC_LIMIT || numbers[metric->number]) {
            entries->broken_references++;
            continue;
        }
        validate_metric(metric);
        numbers[metric->number] = ++stored->metric_count;
    }
}

static size_t count_values(struct entry entry)
{
    size_t head = sizeof(struct record_values);
    return entry.size > head ? (entry.size - head) / sizeof(int64_t) : 0;
}

static void add_value(record *stored, const struct entries *entries, struct record_value value)
{
    const struct record_metric *metric = &stored->metrics[value.metric - 1];
    if (!value.value &&
        (metric->unit == RECORD_UNIT_MOMENT || metric->across_paths == RECORD_COMBINE_SUM))
        return;
    if (metric->unit == RECORD_UNIT_DURATION)
        value.value = entries_duration(entries, value.value);
    else if (metric->unit == RECORD_UNIT_MOMENT)
        value.value = (int64_t)entries_moment(entries, value.value);
    stored->values[stored->value_count++] = value;
}

static void read_values(record *stored, struct entries *entries, const uint16_t *metric_numbers)
{
    size_t most = 0;
    for (size_t i = 0; i < entries_count(entries, RECORD_VALUES); i++)
        most += count_values(entries_at(entries, RECORD_VALUES, i));
    stored->values = NEW(stored, struct record_value, most);

    for (size_t i = 0; i < entries_count(entries, RECORD_VALUES); i++) {
        struct entry entry = entries_at(entries, RECORD_VALUES, i);
        size_t count = count_values(entry);
        if (!count)
            continue;
        const struct record_values *row = (const void *)(entries->file->bytes + entry.offset);
        uint32_t path = row->path ? follow_path(stored, entries, row->path) : stored->frame_count;
        uint32_t second_path = follow_path(stored, entries, row->second_path);
        for (size_t column = 0; column < count; column++) {
            size_t number = row->first_metric + column;
            uint32_t metric = number <= RECORD_METRIC_LIMIT ? metric_numbers[number] : 0;
            if (metric)
                add_value(stored, entries,
                          (struct record_value){metric, path, second_path, row->values[column]});
            else
                entries->broken_references += row->values[column] != 0;
        }
    }
}

static record *unpack(struct entries *entries, GError **error)
{
    g_autoptr(record) stored = record_new(entries->file->header.used);
    read_texts(stored, entries);
    read_modules(stored, entries);
    read_frames(stored, entries);
    if (!has_sound_depths(stored)) {
        (void)record_file_damaged(entries->file, error,
                                  "a call path loops, or is more than %d frames deep",
                                  RECORD_DEPTH_LIMIT);
        return NULL;
    }
    uint16_t metric_numbers[RECORD_METRIC_LIMIT + 1] = {0};
    read_metrics(stored, entries, metric_numbers);
    read_values(stored, entries, metric_numbers);
    evidence_read(&stored->rank, entries, stored->texts);
    g_auto(GStrv) builds = builds_read(stored);
    stored->rank.common.builds = arena_texts(&stored->rank.memory, builds);
    size_t flaws = validate_rank(&stored->rank, stored->frame_count, false, &stored->highest_path);
    /* A live writer may refer to an entry that it added behind the copy. */
    bool was_growing = entries->file->locked || stored->rank.header.flags & RECORD_UNSETTLED;
    stored->flaws = was_growing ? 0 : flaws + entries->broken_references;
    return g_steal_pointer(&stored);
}

record *record_read(const char *path, GError **error)
{
    record *stored = NULL;
    struct record_file file;
    struct entries entries;
    if (record_file_open(&file, path, error) && record_file_copy(&file, error) &&
        entries_index(&entries, &file, error)) {
        stored = unpack(&entries, error);
        entries_clear(&entries);
    }
    record_file_close(&file);
    return stored;
}

void record_translate_paths(record *stored, path_translator *translate, void *context)
{
    for (size_t i = 0; i < stored->value_count; i++) {
        struct record_value *value = &stored->values[i];
        value->path = value->path ? translate(context, value->path) : 0;
        value->second_path = value->second_path ? translate(context, value->second_path) : 0;
    }
    rank_translate_paths(&stored->rank, translate, context);
    stored->highest_path = UINT32_MAX;
}

record *record_new(size_t size)
{
    struct arena memory = {0};
    arena_expect(&memory, sizeof(record) + size);
    record *stored = arena_zeros(&memory, sizeof *stored);
    stored->rank.memory = memory;
    return stored;
}

void record_free(record *stored)
{
    if (!stored)
        return;
    arena_clear(&stored->rank.unpacked);
    struct arena memory = stored->rank.memory;
    arena_clear(&memory);
}
