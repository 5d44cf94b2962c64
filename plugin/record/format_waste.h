/* The part of the record format that tells where waste lies. Include format.h instead. */
#ifndef ODDRANK_RECORD_FORMAT_WASTE_H
#define ODDRANK_RECORD_FORMAT_WASTE_H

enum record_waste_kind {
    RECORD_DEAD_STORES = 1,
    RECORD_SILENT_STORES,
    RECORD_SILENT_LOADS,
    RECORD_SAME_STORES, /* silent stores that were compared with memory */
};

/* In place of a kind of memory. Only readers make such parts, from the binaries. */
#define RECORD_IN_LOOP 256U

/* Some of the waste of a pair of accesses, exact or approximate, and the array or the loop that it
 * lies in. Parts add up. Only the ratios of their amounts have a meaning, among the parts of one
 * kind in arrays, and among those in loops. */
struct record_waste_part {
    uint32_t kind;
    uint32_t memory; /* enum record_memory, 0 if unknown; or RECORD_IN_LOOP */
    record_ref first;
    record_ref second;
    record_ref place;     /* as a record_datum's path, or a loop's branch; 0 for none */
    uint32_t loop_branch; /* the address of that branch */
    uint64_t amount;
};

#endif
