#include "graphs/base/source_text.h"

#include <string.h>
#include <sys/stat.h>

#include "graphs/base/inputs.h"

char *source_text_read(const char *path, int64_t most_bytes, uint64_t run_unix_ns,
                       const char **doubt)
{
    inputs_note(path);
    struct stat status;
    char *text;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > most_bytes ||
        !g_file_get_contents(path, &text, NULL, NULL)) {
        *doubt = "cannot be read";
        return g_strdup("");
    }
    *doubt =
        (uint64_t)status.st_mtime > run_unix_ns / 1000000000 ? "has changed since the run" : NULL;
    return g_str_has_prefix(text, "\xef\xbb\xbf") ? memmove(text, text + 3, strlen(text) - 2)
                                                  : text;
}

const char *source_text_next(const char *line)
{
    line += strcspn(line, "\r\n");
    line += *line == '\r';
    return line + (*line == '\n');
}

char *source_text_copy(const char *line)
{
    return g_strchomp(g_utf8_make_valid(line, (gssize)strcspn(line, "\r\n")));
}
