/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The program's binaries. A module stays valid after it is unloaded. */
#ifndef ODDRANK_EXACT_MODULES_H
#define ODDRANK_EXACT_MODULES_H

#include "plugin/exact/core.h"
#include "plugin/record/format.h"
#include "plugin/record/libraries.h"

struct module {
    struct module *next;
    const char *path;
    enum library_kind kind;
    bool is_unloaded;
    struct record_module identity;
    record_ref written;
};

/* A place in the code. */
struct code {
    struct module *module; /* NULL for generated code */
    Addr address;          /* at run time */
};

struct code code_at(Addr address);

static inline enum library_kind code_library(struct code code)
{
    return code.module ? code.module->kind : LIBRARY_OTHER;
}

/* Tells whether the range held the start of any module. */
bool modules_unload(Addr start, size_t size);

#endif
