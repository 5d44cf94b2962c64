/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/exact/options.h"

#include <pub_tool_options.h>

struct options options = {.analyses = "", .job = "", .host = "", .command = "", .ranks = 1};

static Bool take(const HChar *word)
{
    return VG_STR_CLO(word, "--analyses", options.analyses) ||
           VG_STR_CLO(word, "--record", options.record) || VG_STR_CLO(word, "--job", options.job) ||
           VG_STR_CLO(word, "--host", options.host) || VG_INT_CLO(word, "--rank", options.rank) ||
           VG_STR_CLO(word, "--command", options.command) ||
           VG_INT_CLO(word, "--permissions", options.permissions) ||
           VG_INT_CLO(word, "--ranks", options.ranks) ||
           VG_INT_CLO(word, "--interval", options.interval) ||
           VG_INT_CLO(word, "--block-bits", options.block_bits) ||
           VG_INT_CLO(word, "--page-bits", options.page_bits) ||
           VG_DBL_CLO(word, "--tolerance", options.tolerance) ||
           VG_BOOL_CLO(word, "--own-code", options.own_code);
}

static void print_usage(void)
{
    VG_(printf)("    see oddrank exact --help\n");
}

void options_register(void)
{
    VG_(needs_command_line_options)(take, print_usage, print_usage);
}

bool options_ask_for(const char *name)
{
    char item[64];
    VG_(snprintf)(item, sizeof item, ",%s,", name);
    return VG_(strstr)(options.analyses, item) != NULL;
}
