#include "graphs/model/validate.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "graphs/model/descriptor.h"
#include "plugin/record/secrets.h"

/* ---- Texts ---- */

static void validate_string(char *string, size_t size)
{
    string[size - 1] = '\0';
    for (const char *rest = string; !g_utf8_validate(rest, -1, &rest);)
        string[rest - string] = '?';
}

/* These two take `text`, which may be NULL. */
static char *made_valid(const char *text)
{
    if (text && g_utf8_validate(text, -1, NULL))
        return (char *)text;
    g_autofree char *stored = (char *)text;
    return g_utf8_make_valid(stored ? stored : "", -1);
}

/* An earlier release stored secrets as they were. */
static char *without_secrets(const char *text)
{
    g_autofree char *valid = made_valid(text);
    size_t size = strlen(valid), room = SECRETS_GROWTH * size + 1;
    g_autofree char *copy = g_malloc(room);
    secrets_hide(copy, room, valid, size);
    return g_strdup(copy);
}

static size_t validate_texts(struct profile_rank *rank)
{
    rank->command = without_secrets(rank->command);
    rank->mpi_library = made_valid(rank->mpi_library);

    rank->settings = rank->settings ? rank->settings : g_new0(char *, 1);
    size_t count = 0;
    for (char **setting = rank->settings; *setting; setting++)
        if (count == VALIDATE_SETTING_LIMIT || secrets_is_name(*setting, strcspn(*setting, "=")))
            g_free(*setting);
        else
            rank->settings[count++] = without_secrets(*setting);
    rank->settings[count] = NULL;

    rank->builds = rank->builds ? rank->builds : g_new0(char *, 1);
    for (count = 0; rank->builds[count]; count++)
        rank->builds[count] = made_valid(rank->builds[count]);
    if (count % 2)
        g_clear_pointer(&rank->builds[count - 1], g_free);
    return count % 2;
}

/* ---- Sections ---- */

struct validator {
    struct validation check;
    size_t last_number[RECORD_SECTION_TYPES]; /* that a reference to each type may have */
};

static void validate_field(void *context, const struct section_field *field, void *entry)
{
    struct validator *validator = context;
    void *value = (char *)entry + field->offset;
    if (field->kind == FIELD_STRING) {
        validate_string(value, field->size);
    } else if (field->kind == FIELD_MOMENT) {
        validator->check.flaws += *(record_ticks *)value > INT64_MAX;
        *(record_ticks *)value = MIN(*(record_ticks *)value, INT64_MAX);
    } else {
        enum record_section_type target = field_target(field, entry);
        if (target && *(uint32_t *)value > validator->last_number[target]) {
            *(uint32_t *)value = 0;
            validator->check.flaws++;
        }
    }
}

static void validate_entries(const struct section_descriptor *section, void *owner,
                             struct validation *check)
{
    for (; section->entry_size; section++) {
        if (!section->validate && !section->parts && !section->needs && !section->order)
            continue;
        struct profile_entries entries = descriptor_entries(section, owner);
        size_t count = descriptor_applies(section, check->rank) ? entries.count : 0, kept = 0;
        for (size_t i = 0; i < count; i++) {
            void *entry = descriptor_entry(section, entries, i);
            if (section->parts)
                validate_entries(section->parts, entry, check);
            check->index = i;
            check->kept = kept ? descriptor_entry(section, entries, kept - 1) : NULL;
            if (!section->validate || section->validate(entry, check))
                memmove(descriptor_entry(section, entries, kept++), entry, section->entry_size);
        }
        if (section->order && kept)
            qsort(entries.start, kept, section->entry_size, section->order);
        check->left_out += entries.count - kept;
        if (kept < entries.count)
            descriptor_set_entries(
                section, owner,
                (struct profile_entries){g_realloc_n(entries.start, kept, section->entry_size),
                                         kept});
    }
}

size_t validate_rank(struct profile_rank *rank, uint32_t last_path, bool is_merged)
{
    struct validator validator = {.check = {.rank = rank, .flaws = validate_texts(rank)}};
    for (const struct section_descriptor *section = section_descriptors; section->entry_size;
         section++)
        if (descriptor_applies(section, rank))
            validator.last_number[section->type] = descriptor_entries(section, rank).count;
    validator.last_number[RECORD_FRAMES] = last_path;
    if (rank->texts && *rank->texts)
        validator.last_number[RECORD_TEXT] = g_strv_length(rank->texts) - 1;
    rank_visit_fields(rank, FIELD_ANY, validate_field, &validator);
    validate_entries(section_descriptors, rank, &validator.check);
    /* A record has unused and unfinished entries, but those never reach a merged profile. */
    return validator.check.flaws + (is_merged ? validator.check.left_out : 0);
}

void validate_metric(struct record_metric *metric)
{
    validate_string(metric->name, sizeof metric->name);
    metric->unit = metric->unit <= RECORD_UNIT_MOMENT ? metric->unit : RECORD_UNIT_COUNT;
    metric->across_paths = MIN(metric->across_paths, RECORD_COMBINE_NEVER);
    metric->across_ranks = MIN(metric->across_ranks, RECORD_COMBINE_NEVER);
}
