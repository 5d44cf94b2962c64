#include "graphs/model/validate.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/record/secrets.h"

/* ---- Texts ---- */

enum { LONGEST_REMEMBERED = 4096 };

static void validate_string(char *string, size_t size)
{
    string[size - 1] = '\0';
    for (const char *rest = string; !g_utf8_validate(rest, -1, &rest);)
        string[rest - string] = '?';
}

/* These two give `text`, which may be NULL, or a repaired copy. */
static char *made_valid(struct arena *memory, const char *text)
{
    if (text && g_utf8_validate(text, -1, NULL))
        return (char *)text;
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return arena_text(memory, valid, strlen(valid));
}

/* Ranks mostly have the same texts, so each thread remembers some that hold no secret. */
static GHashTable *harmless_texts(void)
{
    static GPrivate texts = G_PRIVATE_INIT((GDestroyNotify)g_hash_table_unref);
    if (!g_private_get(&texts))
        g_private_set(&texts, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
    return g_private_get(&texts);
}

/* An earlier release stored secrets as they were. NULL for a setting whose name is that of one. */
static char *without_secrets(struct arena *memory, const char *text, bool is_setting)
{
    GHashTable *harmless = harmless_texts();
    if (text && g_hash_table_contains(harmless, text))
        return (char *)text;
    const char *valid = made_valid(memory, text);
    bool has_secret_name = secrets_is_name(valid, strcspn(valid, "="));
    if (is_setting && has_secret_name)
        return NULL;
    size_t size = strlen(valid), room = SECRETS_GROWTH * size + 1;
    g_autofree char *copy = g_malloc(room);
    secrets_hide(copy, room, valid, size);
    if (!has_secret_name && size < LONGEST_REMEMBERED && g_str_equal(copy, valid) &&
        g_hash_table_size(harmless) < VALIDATE_SETTING_LIMIT)
        g_hash_table_add(harmless, g_strdup(valid));
    return arena_text(memory, copy, strlen(copy));
}

static size_t validate_texts(struct profile_common *common, struct arena *memory)
{
    common->command = without_secrets(memory, common->command, false);
    common->mpi_library = made_valid(memory, common->mpi_library);

    common->settings = common->settings ? common->settings : arena_zeros(memory, sizeof(char *));
    size_t count = 0;
    for (char **setting = common->settings; *setting && count < VALIDATE_SETTING_LIMIT; setting++)
        if ((common->settings[count] = without_secrets(memory, *setting, true)))
            count++;
    common->settings[count] = NULL;

    common->builds = common->builds ? common->builds : arena_zeros(memory, sizeof(char *));
    for (count = 0; common->builds[count]; count++)
        common->builds[count] = made_valid(memory, common->builds[count]);
    common->builds[count - count % 2] = NULL;
    return count % 2;
}

/* ---- Sections ---- */

struct validator {
    struct validation check;
    size_t last_number[RECORD_SECTION_TYPES]; /* that a reference to each type may have */
    uint32_t highest_path;
};

/* These take one field through all entries. */

static size_t validate_moments(char *at, const char *end, size_t stride)
{
    size_t flaws = 0;
    for (; at < end; at += stride)
        if (*(record_ticks *)at > INT64_MAX) {
            *(record_ticks *)at = INT64_MAX;
            flaws++;
        }
    return flaws;
}

static void validate_references(struct validator *validator, const struct section_field *field,
                                char *at, const char *end, size_t stride)
{
    uint32_t highest = 0;
    for (; at < end; at += stride) {
        enum record_section_type target = field_target(field, at - field->offset);
        if (target && *(uint32_t *)at > validator->last_number[target]) {
            *(uint32_t *)at = 0;
            validator->check.flaws++;
        }
        highest = MAX(highest, *(uint32_t *)at);
    }
    if (field->kind == FIELD_PATH)
        validator->highest_path = MAX(validator->highest_path, highest);
}

static void validate_fields(struct validator *validator, const struct section_descriptor *section,
                            void *owner)
{
    for (; section->entry_size; section++) {
        struct profile_entries entries = descriptor_entries(section, owner);
        if (!entries.count)
            continue;
        const char *end = descriptor_entry(section, entries, entries.count);
        for (const struct section_field *field = section->fields; field && field->kind; field++) {
            char *at = (char *)entries.start + field->offset;
            if (field->kind == FIELD_MOMENT)
                validator->check.flaws += validate_moments(at, end, section->entry_size);
            else if (field->kind != FIELD_STRING)
                validate_references(validator, field, at, end, section->entry_size);
            for (; field->kind == FIELD_STRING && at < end; at += section->entry_size)
                validate_string(at, field->size);
        }
        for (size_t i = 0; section->parts && i < entries.count; i++)
            validate_fields(validator, section->parts, descriptor_entry(section, entries, i));
    }
}

static bool is_in_order(const struct section_descriptor *section, struct profile_entries entries)
{
    for (size_t i = 1; i < entries.count; i++)
        if (section->order(descriptor_entry(section, entries, i - 1),
                           descriptor_entry(section, entries, i)) > 0)
            return false;
    return true;
}

static void validate_entries(const struct section_descriptor *section, void *owner,
                             struct validation *check)
{
    for (; section->entry_size; section++) {
        if (!section->validate && !section->parts && !section->needs && !section->order)
            continue;
        struct profile_entries entries = descriptor_entries(section, owner);
        size_t count = evidence_allows(check->rank, section) ? entries.count : 0, kept = 0;
        for (size_t i = 0; i < count; i++) {
            void *entry = descriptor_entry(section, entries, i);
            if (section->parts)
                validate_entries(section->parts, entry, check);
            check->index = i;
            check->kept = kept ? descriptor_entry(section, entries, kept - 1) : NULL;
            if ((!section->validate || section->validate(entry, check)) && kept++ < i)
                memcpy(descriptor_entry(section, entries, kept - 1), entry, section->entry_size);
        }
        if (section->order && !is_in_order(section, (struct profile_entries){entries.start, kept}))
            qsort(entries.start, kept, section->entry_size, section->order);
        check->left_out += entries.count - kept;
        if (kept < entries.count)
            descriptor_set_entries(section, owner,
                                   (struct profile_entries){kept ? entries.start : NULL, kept});
    }
}

size_t validate_rank(struct rank_evidence *rank, uint32_t last_path, bool is_merged,
                     uint32_t *highest_path)
{
    struct validator validator = {
        .check = {.rank = rank, .flaws = validate_texts(&rank->common, &rank->memory)}};
    for (const struct section_descriptor *section = section_descriptors; section->entry_size;
         section++)
        if (evidence_allows(rank, section))
            validator.last_number[section->type] = descriptor_entries(section, rank).count;
    validator.last_number[RECORD_FRAMES] = last_path;
    if (rank->common.texts && *rank->common.texts)
        validator.last_number[RECORD_TEXT] = g_strv_length(rank->common.texts) - 1;
    validate_fields(&validator, section_descriptors, rank);
    *highest_path = MAX(*highest_path, validator.highest_path);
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
