/* zstd, opened with dlopen and working in pages of ours. Once it is loaded, the rest is safe in
 * signal handlers. */
#ifndef ODDRANK_RECORD_COMPRESSOR_H
#define ODDRANK_RECORD_COMPRESSOR_H

#include <stdbool.h>
#include <stddef.h>

/* The dictionary may be empty. */
struct compressor {
    void *pages;
    void *context;
    const void *dictionary;
    size_t dictionary_size;
};

bool compressor_load(void);

/* Close it even if this fails. */
bool compressor_open(struct compressor *compressor);
void compressor_close(struct compressor *compressor);

/* The most that a frame of `size` bytes can take. */
size_t compressor_bound(size_t size);

/* Writes one frame, and returns its size; 0 on failure. */
size_t compressor_pack(const struct compressor *compressor, void *frame, const void *bytes,
                       size_t size);

#endif
