#include "graphs/analysis/diagnosis/signatures.h"

#include <inttypes.h>

#include "graphs/render/words.h"

enum kind { KIND_CHARACTER, KIND_SIGNED, KIND_UNSIGNED, KIND_REAL, KIND_COMPLEX, KIND_LOGICAL };

#define ELEMENT(name, kind) {"MPI_" #name, KIND_##kind},
static const struct element {
    const char *name;
    enum kind kind;
} elements[] = {RECORD_ELEMENTS(ELEMENT)};

/* NULL where the signature ends, or for a type that a later version has added. */
static const struct element *element_of(const struct record_signature *signature, size_t index)
{
    if (index >= RECORD_SIGNATURE_RUNS)
        return NULL;
    const struct record_run *run = &signature->runs[index];
    bool is_known = run->count && run->element && run->element <= G_N_ELEMENTS(elements);
    return is_known ? &elements[run->element - 1] : NULL;
}

struct type_clash signatures_compare(const struct record_signature *sent,
                                     const struct record_signature *received, uint64_t bytes)
{
    size_t s = 0, r = 0;
    uint32_t passed = 0, before_s = 0, before_r = 0;
    const struct element *a, *b;
    for (uint64_t offset = 0;
         offset < bytes && (a = element_of(sent, s)) && (b = element_of(received, r));) {
        if (a->kind != b->kind || sent->runs[s].size != received->runs[r].size)
            return (struct type_clash){passed + 1, a->name, b->name};
        uint32_t end_s = before_s + sent->runs[s].count, end_r = before_r + received->runs[r].count;
        offset += (uint64_t)(MIN(end_s, end_r) - passed) * sent->runs[s].size;
        passed = MIN(end_s, end_r);
        if (passed == end_s) {
            before_s = passed;
            s++;
        }
        if (passed == end_r) {
            before_r = passed;
            r++;
        }
    }
    return (struct type_clash){0};
}

const char *signature_name(const struct record_signature *signature)
{
    const struct element *first = element_of(signature, 0);
    return first && signature->runs[0].count == UINT16_MAX ? first->name : NULL;
}

char *type_clash_place(const struct type_clash *clash)
{
    return clash->element > 1 ? g_strdup_printf(" as element %" PRIu32, clash->element)
                              : g_strdup("");
}

/* Whether all members must give that size. The v- and w-forms have one of each member's own. */
static bool has_common_size(const profile *job, const struct record_side *side)
{
    return !(side->flags & RECORD_BY_PEER) &&
           !g_regex_match_simple("[vw](_|$)", words_callee(job, side->path), 0, 0);
}

struct size_clash signatures_find_size_clash(const profile *job, const struct member *one,
                                             const struct member *other)
{
    struct profile_entries ones = profile_rank_entries(one->state->record, RECORD_SIGNATURES);
    struct profile_entries others = profile_rank_entries(other->state->record, RECORD_SIGNATURES);
    struct size_clash clash = {0};
    for (size_t i = 0; i < MIN(ones.count, RECORD_SIDE_LIMIT); i++) {
        for (size_t o = 0; o < MIN(others.count, RECORD_SIDE_LIMIT); o++) {
            const struct record_side *a = (const struct record_side *)ones.start + i;
            const struct record_side *b = (const struct record_side *)others.start + o;
            if (a->communicator == one->view->common->id && b->communicator == a->communicator &&
                a->last && a->last == b->last && a->bytes != b->bytes &&
                words_callee(job, a->path) == words_callee(job, b->path) &&
                has_common_size(job, a) && (!clash.own || a->first < clash.own->first))
                clash = (struct size_clash){a, b};
        }
    }
    return clash;
}

const char *signature_name_at(const struct member *member, uint64_t position)
{
    struct profile_entries entries = profile_rank_entries(member->state->record, RECORD_SIGNATURES);
    const struct record_side *sides = entries.start;
    const char *name = NULL;
    for (size_t i = 0; i < entries.count; i++) {
        if (sides[i].communicator != member->view->common->id ||
            (sides[i].first != position && sides[i].last != position))
            continue;
        const char *own = signature_name(&sides[i].signature);
        if (!own || (name && name != own))
            return NULL;
        name = own;
    }
    return name;
}
