#include "plugin/support/next.h"

#include "plugin/support/dynamic.h"

void *next_find(const char *name)
{
    const struct link_map *object = _r_debug.r_map;
    while (object && object->l_ld != _DYNAMIC)
        object = object->l_next;
    void *function = NULL;
    while (object && !function && (object = object->l_next))
        function = dynamic_function(object, name);
    /* A recorder that only another library needs comes after the C library. */
    for (object = _r_debug.r_map; object && !function && object->l_ld != _DYNAMIC;
         object = object->l_next)
        function = dynamic_function(object, name);
    return function;
}
