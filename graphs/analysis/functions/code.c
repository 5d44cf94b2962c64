#include "graphs/analysis/functions/code.h"

#include <fcntl.h>
#include <unistd.h>

#include "graphs/base/error.h"
#include "graphs/symbols/binaries.h"
#include "graphs/symbols/locate.h"

/* These two return a descriptor of the row's code, or -1. */
static int open_kept(const profile *job, const struct function_row *row, binary **names)
{
    const binaries *kept = profile_binaries(job);
    int code = binaries_open(kept, BINARY_CODE, row->module, row->module_path);
    if (code < 0)
        return -1;
    int apart = binaries_open(kept, BINARY_NAMES, row->module, row->module_path);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", apart < 0 ? code : apart);
    *names = binary_open(path);
    if (apart >= 0)
        close(apart);
    return code;
}

static int open_on_disk(const profile *job, const struct function_row *row, binary **names,
                        GError **error)
{
    g_autofree char *folder = profile_binary_folder(job);
    g_autofree char *path = locate_code(row->module, row->module_path, folder);
    g_autofree char *names_path = locate_names(row->module, row->module_path, folder);
    int code = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (!path)
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_SYSTEM,
                    "%s: not found, or changed since the run; copy the build that ran into %s",
                    row->module_path, folder);
    else if (code < 0)
        graphs_set_errno(error, path, "read it");
    else if (names_path)
        *names = binary_open(names_path);
    return code;
}

const machine_code *function_code(const function_table *table, const struct function_row *row,
                                  GError **error)
{
    if (!machine_code_has_decoder() || !row->module) {
        g_set_error_literal(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                            machine_code_has_decoder()
                                ? "generated code is not kept"
                                : "this build cannot read machine code; build it on "
                                  "x86_64 with libzydis-dev");
        return NULL;
    }
    machine_code *code = g_hash_table_lookup(table->codes, row->module);
    if (code)
        return code;
    binary *names = NULL;
    int descriptor = open_kept(table->job, row, &names);
    if (descriptor < 0 && (descriptor = open_on_disk(table->job, row, &names, error)) < 0)
        return NULL;
    code = machine_code_new(descriptor, names);
    g_hash_table_insert(table->codes, (void *)row->module, code);
    return code;
}
