/* The fast targets. A new one is a function and a row here, and its seeds in seeds.bash. */
#include <fcntl.h>
#include <string.h>

#include "graphs/analysis/footprint/mica_conf.h"
#include "graphs/base/rankset.h"
#include "graphs/cstg/names.h"
#include "graphs/cstg/read.h"
#include "graphs/io/load.h"
#include "graphs/render/short_name.h"
#include "graphs/symbols/demangle.h"
#include "graphs/symbols/loops.h"
#include "graphs/symbols/name_table.h"
#include "tests/fuzz/targets.h"

enum { ADDRESSES_TRIED = 8, ADDRESS_STRIDE = 7 };

static bool is_loaded(const char *source)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(profile) job = profile_load_whole(source, NULL, &error);
    return !fuzz_is_refused(job, error);
}

/* A record or a profile; its start tells which. */
static bool run_source(const char *bytes, size_t size)
{
    fuzz_put("input", bytes, size);
    return is_loaded("input");
}

static bool run_host(const char *bytes, size_t size)
{
    fuzz_put("host-0-00000001.rec", bytes, size);
    return is_loaded(".");
}

static bool run_names(const char *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    fuzz_put(NAME_TABLE_FILE, bytes, size);
    g_autoptr(name_table) table = name_table_load(".", &error);
    return !fuzz_is_refused(table, error);
}

static bool run_graph(cstg *(*read)(const char *, GError **), const char *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    fuzz_put("input", bytes, size);
    g_autoptr(cstg) graph = read("input", &error);
    return !fuzz_is_refused(graph, error);
}

static bool run_dot(const char *bytes, size_t size)
{
    return run_graph(cstg_read_dot, bytes, size);
}

static bool run_text(const char *bytes, size_t size)
{
    return run_graph(cstg_read_text, bytes, size);
}

static bool run_mica(const char *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    struct footprint_settings settings = {0};
    fuzz_put("input", bytes, size);
    gboolean is_read = mica_conf_read("input", &settings, &error);
    if (fuzz_is_refused(is_read ? &settings : NULL, error))
        return false;
    g_assert_true(settings.interval >= 0 && settings.block_bits >= 0 && settings.page_bits >= 0);
    return true;
}

static bool run_ranks(const char *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_strndup(bytes, size);
    g_autoptr(rankset) set = rankset_parse(text, &error);
    if (fuzz_is_refused(set, error))
        return false;
    g_autofree char *written = rankset_format(set);
    g_autoptr(rankset) again = rankset_parse(written, NULL);
    g_assert_true(again && rankset_equal(set, again));
    return true;
}

static void check_taken_text(char *text)
{
    fuzz_check_text(text, strlen(text));
    g_free(text);
}

static bool run_symbol(const char *bytes, size_t size)
{
    g_autofree char *symbol = g_strndup(bytes, size);
    g_autofree char *function = demangle(symbol);
    g_autofree char *node = node_name_from_text(function);
    check_taken_text(short_name(function));
    check_taken_text(node_name_to_text(node));
    g_free(node_name_function(node));
    return true;
}

static bool run_binary(const char *bytes, size_t size)
{
    fuzz_put("input", bytes, size);
    binary *names = binary_open("input");
    machine_code *code = machine_code_new(open("input", O_RDONLY | O_CLOEXEC), names);
    loop_finder *loops = loop_finder_new(code);
    uint64_t address = machine_code_seek(code, 0);
    for (int i = 0; names && i < ADDRESSES_TRIED; i++, address += ADDRESS_STRIDE) {
        g_array_unref(binary_describe(names, address));
        binary_function_start(names, address);
        loop_finder_branch(loops, address);
    }
    bool is_read = names != NULL;
    loop_finder_free(loops);
    return is_read;
}

const struct fuzz_target fuzz_targets[] = {
    {"record", true, run_source},      {"host", true, run_host},     {"profile", true, run_source},
    {"differences", true, run_source}, {"names", false, run_names},  {"dot", false, run_dot},
    {"text", false, run_text},         {"mica", false, run_mica},    {"ranks", false, run_ranks},
    {"symbol", false, run_symbol},     {"binary", true, run_binary}, {0},
};
