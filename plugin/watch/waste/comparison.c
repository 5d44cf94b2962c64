#include "plugin/watch/waste/comparison.h"

#include <string.h>

#include "plugin/support/peek.h"
#include "plugin/watch/handover.h"
#include "plugin/watch/waste/arrays.h"

/* What memory will hold just before the store. */
static bool find_old_value(const struct lookahead *look, const struct access *store,
                           struct element *element)
{
    if (!peek(element->value, element->address, element->size))
        return false;
    for (const struct access *earlier = look->accesses; earlier < store; earlier++) {
        for (size_t i = 0; earlier->flags & ACCESS_STORES && i < element->size; i++) {
            if (!access_covers(earlier, element->address + i))
                continue;
            if (!(earlier->flags & ACCESS_HAS_VALUE) || access_repeats(earlier, store))
                return false;
            element->value[i] = earlier->value[element->address + i - earlier->address];
        }
    }
    return true;
}

/* A first store is never silent, though it may find what an earlier frame or block has left, or the
 * zeros of a fresh page. */
void compare_with_memory(struct lookahead *look, const struct access *store, uintptr_t address,
                         struct weight weight)
{
    static const uint8_t zeros[ACCESS_WORD];
    struct element element = element_of(store, address);
    if (!(store->flags & ACCESS_HAS_VALUE) || lookahead_may_repeat_past(store) ||
        handover_is_reused(address) ||
        (address >= look->stack_start && address < look->stack_end) ||
        !find_old_value(look, store, &element) || memcmp(element.value, zeros, element.size) == 0)
        return;
    const uint8_t *value = store->value + (element.address - store->address);
    const enum verdict verdict = verdict_on_values(&element, store, value);
    const record_ref path = lookahead_path(look, store);
    verdict_add_compared(verdict, path, weight);
    arrays_add_compared(verdict, path, weight, address);
}
