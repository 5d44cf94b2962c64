#include "plugin/exceptions/forwarded.h"

#include "plugin/record/paths.h"

/* Ends the text at `end`, and returns what follows that; NULL if the line has no such end. */
static char *cut_at(char *text, const char *end)
{
    char *found = strstr(text, end);
    if (!found || found > strchrnul(text, '\n'))
        return NULL;
    *found = '\0';
    return found + strlen(end);
}

record_ref forwarded_extend(struct python_stack *stack, record_ref path, uintptr_t string)
{
    static const char heading[] = "Traceback (most recent call last):", entry[] = "\n  File \"";
    enum { LONGEST_CHARACTER = 4 };
    char *rest = NULL;
    /* Of one that is cut, the innermost frames would be missing. */
    if (python_read_string(&stack->reader, string, stack->text, sizeof stack->text) +
            LONGEST_CHARACTER >=
        sizeof stack->text)
        return path;
    for (char *found = stack->text; (found = strstr(found, heading));)
        rest = found += sizeof heading - 1;
    while (path && rest && (rest = strstr(rest, entry))) {
        char *file = rest + sizeof entry - 1, *number = cut_at(file, "\", line ");
        char *function = number ? cut_at(number, ", in ") : NULL;
        if (!function || !(rest = strchr(function, '\n')))
            break;
        *rest = '\0';
        struct python_place place = python_place_named(function);
        *rest = '\n';
        place.file = python_place_named(file).function;
        for (; *number >= '0' && *number <= '9'; number++)
            place.line = place.line * 10 + (uint32_t)(*number - '0');
        if (place.function && place.file)
            path = paths_extend(python_place_frame(place, path), REGION_BULK);
    }
    return path;
}
