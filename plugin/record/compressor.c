#include "plugin/record/compressor.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "config.h"
#include "plugin/support/basics.h"
#include "plugin/support/loader.h"
#include "plugin/support/slots.h"

enum { LEVEL = 4 };

static __typeof__(&ZSTD_initStaticCCtx) make_context;
static __typeof__(&ZSTD_compress_usingDict) compress;
static size_t context_size; /* 0 until it is loaded */

extern void sanitizer(void) __asm__("__sanitizer_set_report_path") __attribute__((weak));

static struct link_map *object_of(void *library)
{
    struct link_map *object;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &object) == 0 ? object : NULL;
}

/* The loader gives a library to all who later ask for its soname, or for the name that it was
 * opened by, without a look at their own search paths. So ours is opened by its path, and its
 * soname loses the first letter. */
static void *open_unnamed(const char *path, int how)
{
    void *library = dlopen(path, how);
    const struct link_map *object = object_of(library);
    for (ElfW(Dyn) *entry = object ? object->l_ld : NULL; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_SONAME)
            slot_set((void **)&entry->d_un, (void *)(entry->d_un.d_val + 1));
    return library;
}

static void *open_by(const char *name, int how)
{
    void *library = dlopen(name, how | RTLD_NOLOAD);
    if (library)
        return library;
    library = dlopen(name, how);
    const struct link_map *object = object_of(library);
    if (!object)
        return NULL;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", object->l_name);
    dlclose(library);
    return open_unnamed(path, how);
}

/* The library calls its own functions by name, and the program may bring another version of them.
 * A sanitizer ends the process over RTLD_DEEPBIND. */
static void *open_library(void)
{
    int how = RTLD_NOW | RTLD_LOCAL | (sanitizer ? 0 : RTLD_DEEPBIND);
    void *library = open_by(ZSTD_LIBRARY, how);
    return library ? library : open_by(basename(ZSTD_LIBRARY), how);
}

bool compressor_load(void)
{
    if (context_size)
        return true;
    struct loader_error error = loader_take_error();
    void *library = open_library();
    if (library) {
        __typeof__(&ZSTD_estimateCCtxSize) estimate = dlsym(library, "ZSTD_estimateCCtxSize");
        make_context = dlsym(library, "ZSTD_initStaticCCtx");
        compress = dlsym(library, "ZSTD_compress_usingDict");
        /* The estimate leaves dictionaries out. What is not touched costs nothing. */
        context_size = estimate && make_context && compress ? 2 * estimate(LEVEL) : 0;
    }
    loader_return_error(error);
    return context_size != 0;
}

bool compressor_open(struct compressor *compressor)
{
    *compressor = (struct compressor){.pages = pages_new(context_size)};
    compressor->context = compressor->pages ? make_context(compressor->pages, context_size) : NULL;
    return compressor->context != NULL;
}

void compressor_close(struct compressor *compressor)
{
    pages_free(compressor->pages, context_size);
}

size_t compressor_bound(size_t size)
{
    return ZSTD_COMPRESSBOUND(size);
}

size_t compressor_pack(const struct compressor *compressor, void *frame, const void *bytes,
                       size_t size)
{
    size_t room = compressor_bound(size);
    size_t packed = compress(compressor->context, frame, room, bytes, size, compressor->dictionary,
                             compressor->dictionary_size, LEVEL);
    return packed <= room ? packed : 0; /* an error is a huge number */
}
