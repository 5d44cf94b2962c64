/* inflate <PROFILE: writes the same profile with plain chunks, which a fuzzer can change. */
#include "graphs/io/merged/chunks.h"
#include "graphs/io/merged/format.h"

int main(void)
{
    struct merged_header header;
    chunk_reader *reader =
        fread(&header, sizeof header, 1, stdin) ? chunk_reader_new(stdin, "input", NULL) : NULL;
    if (!reader)
        return 2;
    g_autoptr(GString) plain = g_string_new(NULL);
    void *digest;
    for (struct section section; chunk_reader_next(reader, &section, &digest, NULL);)
        section_put(plain, section.type, section.entries, section.count, section.entry_size);
    chunk_reader_free(reader);
    fwrite(&header, sizeof header, 1, stdout);
    fwrite(&(struct merged_chunk){.stored_size = plain->len}, sizeof(struct merged_chunk), 1,
           stdout);
    fwrite(plain->str, 1, plain->len, stdout);
    return 0;
}
