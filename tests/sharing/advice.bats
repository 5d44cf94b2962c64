#!/usr/bin/env bats
# Remedies, the names of heap blocks, margins and costs, on fabricated jobs.
load ../report/helpers

# Leaves the report in `out`. one_block.c has the arguments.
shared() {
    rm -rf job
    "$BUILD_DIR/tests/sharing/one_block" job "$@"
    report 0 job
}

# allocated PATH...: for counters side by side, in a block from the first path.
allocated() {
    shared add@a.c:3 add@a.c:3 0 8 0 8 8 "$@"
}

@test "parts of whole lines are to be aligned, and others padded as well" {
    shared add@a.c:3 add@a.c:3 64 56 16 64 64 main@a.c:7
    says_in out 'already 64 bytes, but starts 16 bytes into a cache line. Align the array: allocate it with aligned_alloc(64, ...).'
    shared add@a.c:3 add@a.c:3 112 104 48 64 64 main@a.c:7
    says_in out 'Align the array: start it at a multiple of 64 bytes within what holds it.'
    shared add@a.c:3 add@a.c:4 72 56 24 72 72 main@a.c:7
    says_in out "Pad and align each thread's part" '_Alignas(64) on its first member, and allocate with aligned_alloc'
}

@test "long parts are misaligned only if they are seen to meet at a multiple of a line" {
    shared add@a.c:3 add@a.c:3 1024 1016 16 0 400 main@a.c:7
    says_in out 'already a multiple of 64 bytes, but starts 16 bytes into'
    shared add@a.c:3 add@a.c:3 1032 1016 24 0 400 main@a.c:7
    says_in out 'Pad and align'
}

@test "places that different code uses are fields" {
    shared 'push@a.c:3;add@a.c:1' 'pop@a.c:4;add@a.c:1' 8 0 8 0 8 main@a.c:7
    says_in out 'write different fields of' 'need lines of their own, as at offsets 0 and 8'
    report 0 --json job
    holds '.sharing[0].objects[0].layout == "fields"'
}

@test "the remedy is in the program's language" {
    allocated main@a.cpp:7
    says_in out 'with alignas(64) on its first member, and allocate with new or std::vector'
    allocated main@a.F90:7
    says_in out 'leave 64 unused bytes after it'
    lacks align out
}

@test "a block is named past a function that is called an allocator, or that serves several callers" {
    allocated 'main@a.c:6;xcalloc@a.c:4'
    says_in out 'allocated in main (a.c:6) through xcalloc (a.c:4)'
    allocated 'main@a.c:6;vec@a.c:4;get@a.c:2' 'main@a.c:5;vec@a.c:4;get@a.c:2'
    says_in out 'allocated in main (a.c:6) through vec (a.c:4)'
    report 0 --json job
    holds '.sharing[0].objects[0] | [.requested[-1].line, .allocated[-1].line] == [6, 2]'
}

@test "the C++ library is passed over, also without debug information" {
    allocated 'main@a.cpp:6;std::vector<long>::_M_fill(long);void std::_Make<long>(long)'
    says_in out 'allocated in main (a.cpp:6) in one'
}

@test "a function that sets up its own arrays is no wrapper" {
    allocated 'main@a.c:6;setup@a.c:4'
    says_in out 'allocated in setup (a.c:4) in one'
    allocated 'main@a.c:6;allocate_all@a.c:'{2,3,4}';xmalloc@a.c:1'
    says_in out 'allocated in allocate_all (a.c:2) through xmalloc (a.c:1) in one'
}

@test "the cost is the loops' time, and the margins follow the batches and the watches" {
    allocated main@a.c:7
    says_in out 'take 90% of 1.6 s of CPU time' '5% ± 4 of all accesses' '100% ± 1 of that is false'
    report 0 --json job
    # Student's 2.131 times 5% / sqrt(15), with three watches of 1% that count for 1 - 2 * 5%.
    holds '.sharing[0] | .loops_ns == 1.44e9 and (.volume_margin * 1e4 | round) == 385'
}

@test "finding nothing says how much could have been missed" {
    shared -
    says_in out 'None was seen in 1.6 s of CPU time. Sharing in up to 3% of the accesses could have been missed.'
}
