#include "graphs/io/record/functions.h"

enum { MOST_BLOCK_BITS = 40 };

static void read_modules(struct profile_functions *functions, struct entries *entries)
{
    size_t count = entries_count(entries, RECORD_TEXT);
    functions->texts = g_new0(char *, count + 2);
    functions->texts[0] = g_strdup("[unknown]");
    for (size_t i = 1; i <= count; i++)
        functions->texts[i] = entries_text(entries, i);

    functions->module_count = entries_count(entries, RECORD_MODULES);
    functions->modules = g_new(struct record_module, functions->module_count);
    for (size_t i = 0; i < functions->module_count; i++) {
        struct record_module *module = &functions->modules[i];
        entries_copy(entries, RECORD_MODULES, i, module, sizeof *module);
        module->path = entries_follow(entries, RECORD_TEXT, module->path);
        module->build_id_size = MIN(module->build_id_size, RECORD_BUILD_ID_MAX);
    }
}

static enum record_section_type type_of_object(uint32_t kind)
{
    return kind == RECORD_FACT_CALL          ? RECORD_FUNCTIONS
           : kind == RECORD_FACT_SYSTEM_CALL ? RECORD_TEXT
                                             : RECORD_MODULES;
}

static void read_facts(struct profile_functions *functions, struct entries *entries)
{
    functions->facts = g_new(struct record_fact, entries_count(entries, RECORD_FACTS));
    for (size_t i = 0; i < entries_count(entries, RECORD_FACTS); i++) {
        struct record_fact *fact = &functions->facts[functions->fact_count];
        entries_copy(entries, RECORD_FACTS, i, fact, sizeof *fact);
        if (fact->kind > RECORD_FACT_ARC)
            continue;
        fact->function = entries_follow(entries, RECORD_FUNCTIONS, fact->function);
        fact->object = entries_follow(entries, type_of_object(fact->kind), fact->object);
        functions->fact_count += fact->function && fact->start <= fact->end;
    }
}

struct profile_functions *functions_read(struct entries *entries)
{
    size_t count = entries_count(entries, RECORD_FUNCTIONS);
    if (!count)
        return NULL;
    struct profile_functions *functions = g_new0(struct profile_functions, 1);
    functions->count = count;
    functions->entries = g_new(struct record_function, count);
    for (size_t i = 0; i < count; i++) {
        struct record_function *entry = &functions->entries[i];
        entries_copy(entries, RECORD_FUNCTIONS, i, entry, sizeof *entry);
        entry->module = entries_follow(entries, RECORD_MODULES, entry->module);
        entry->parent = entries_follow(entries, RECORD_FUNCTIONS, entry->parent);
        entry->parent = entry->parent <= i ? entry->parent : 0;
        entry->block_bits = MIN(entry->block_bits, MOST_BLOCK_BITS);
    }
    read_modules(functions, entries);
    read_facts(functions, entries);
    return functions;
}

bool functions_are_sound(const struct profile_functions *functions)
{
    size_t text_count = functions->texts ? g_strv_length(functions->texts) : 0;
    bool is_sound = text_count > 0;
    for (size_t i = 0; i < functions->count; i++) {
        const struct record_function *entry = &functions->entries[i];
        is_sound &= entry->scope && entry->module <= functions->module_count &&
                    entry->parent <= i && entry->block_bits <= MOST_BLOCK_BITS;
    }
    for (size_t i = 0; i < functions->module_count; i++)
        is_sound &= functions->modules[i].path < text_count &&
                    functions->modules[i].build_id_size <= RECORD_BUILD_ID_MAX;
    for (size_t i = 0; is_sound && i < functions->fact_count; i++) {
        const struct record_fact *fact = &functions->facts[i];
        enum record_section_type type = type_of_object(fact->kind);
        size_t last_object = type == RECORD_FUNCTIONS ? functions->count
                             : type == RECORD_TEXT    ? text_count - 1
                                                      : functions->module_count;
        is_sound = fact->kind && fact->kind <= RECORD_FACT_ARC && fact->function &&
                   fact->function <= functions->count && fact->object <= last_object &&
                   fact->start <= fact->end;
    }
    return is_sound;
}

void functions_free(struct profile_functions *functions)
{
    if (!functions)
        return;
    g_free(functions->entries);
    g_free(functions->facts);
    g_free(functions->modules);
    g_strfreev(functions->texts);
    g_free(functions);
}
