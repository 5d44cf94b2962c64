#include "plugin/record/compressor.h"

#include <dlfcn.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "config.h"
#include "plugin/support/basics.h"
#include "plugin/support/loader.h"
#include "plugin/support/private_library.h"

enum { LEVEL = 4 };

static __typeof__(&ZSTD_initStaticCCtx) make_context;
static __typeof__(&ZSTD_compress_usingDict) compress;
static size_t context_size; /* 0 until it is loaded */

extern void sanitizer(void) __asm__("__sanitizer_set_report_path") __attribute__((weak));

bool compressor_load(void)
{
    if (context_size)
        return true;
    struct loader_error error = loader_take_error();
    /* The library calls its own functions by name, and the program may bring another version of
     * them. A sanitizer ends the process over RTLD_DEEPBIND. */
    void *library = private_library_open(ZSTD_LIBRARY, sanitizer ? 0 : RTLD_DEEPBIND);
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
