#!/usr/bin/env bats
# --watch sharing on programs whose sharing is known.
# shellcheck disable=SC2016,SC2154 # The filters are for jq, and run sets stderr.
load ../report/helpers

setup_file() {
    compile scenes.c -pthread
    SAID=$(cd "$BATS_FILE_TMPDIR" && oddrank run --watch sharing -- ./scenes 2>&1 3>&-)
    export SAID
}

# bats 1.8 takes a skip in setup_file for a failure.
setup() {
    [[ $SAID != *'ODDRANK_WATCH is ignored'* ]] || skip "${SAID%%$'\n'*}"
    cd "$BATS_TEST_TMPDIR" || return
}

# watch THREADS COMMAND...: leaves the records in job/, and the last rank's sharing in `out`.
# On a busy machine sampling starts late, so it runs longer until each rank has had enough.
watch() {
    for stretch in 1 3 9 27; do
        rm -rf job
        STRETCH=$stretch timeout --kill-after=5 600 \
            oddrank run --watch sharing --sample 1000 -o job -- "${@:2}" </dev/null 3>&-
        oddrank report --json job >whole
        holds ".sharing | length > 0 and
            all((.threads | length) >= $1 and .judged_ns >= 5e7 * ([$1, 4] | min))" whole && break
    done
    jq '.sharing[-1]' whole >out
    jq -c '{judged_ns, volume_ns, false_fraction, write_fraction, objects: [.objects[:3][] | del(.pairs)]}' out
}

# scene THREADS NAME
scene() {
    watch "$1" "$BATS_FILE_TMPDIR/scenes" "$2"
}

line_of() {
    grep -n "$1" "$BATS_TEST_DIRNAME/programs/scenes.c" | cut -d: -f1
}

@test "elements of one array are false sharing, named even when the program is gone" {
    cp "$BATS_FILE_TMPDIR/scenes" gone
    watch 4 ./gone adjacent
    rm gone
    line=$(line_of 'counts\[thread % 8\]')
    report 0 --json job
    holds '.sharing[0] | .false_fraction > 0.9 and .volume_ns > .judged_ns / 5 and .matrix == (.matrix | transpose)'
    holds '.sharing[0].objects[0] | [.kind, .name, .first_offset, .last_offset, .threads] == ["global", "counts", 0, 24, "0-3"]'
    holds ".sharing[0].objects[0].pairs[0] | [.first[-1].line, .second[-1].line] == [$line, $line]"
    report 0 job
    says_in out "Threads 0-3 write different elements of \`counts\` in one cache line at scenes.c:$line. Pad and align"
    tracerSum -T dot --metric false-sharing job graph
    grep -w adjacent graph.dot
}

@test "padded elements, and data that is only read, are not shared" {
    scene 4 apart
    holds '(.threads | length) > 1 and ([.objects[].pairs[].second[-1].function] | index("apart")) == null'
}

@test "a stack that passes to a new thread is not shared" {
    scene 8 waves
    holds '(.threads | length) > 3 and ([.objects[].pairs[].second[-1].function] | index("on_own_stack")) == null'
}

@test "one thread gets an empty result" {
    scene 1 alone
    holds '.judged_ns > 0 and .matrix == [[0]] and .false_fraction == 0 and .objects == []'
    report 0 job
    grep 'no second thread' out
}

@test "only the pairs that share have a volume" {
    scene 4 pairs
    holds '.matrix[0][1] > 0 and .matrix[2][3] > 0 and .matrix[0][1] + .matrix[2][3] > 0.9 * .volume_ns'
    holds '.false_fraction < 0.1 and .write_fraction > 0.9'
}

@test "the false share of atomic updates follows their probability" {
    scene 2 mixed
    holds '.false_fraction > 0.15 and .false_fraction < 0.45 and [.objects[:2][].name] == ["total", "counts"]'
}

@test "readers share with the writer, and not with each other" {
    scene 3 broadcast
    holds '.read_after_write_matrix[0] as $row | $row[1] > 0 and $row[2] > 0 and ($row | add) > 0.9 * .volume_ns'
}

@test "two globals in one line are both named" {
    scene 2 neighbours
    holds '.objects[0] | .false_fraction == 1 and ([.name, .neighbour.name] | sort) == ["hits", "misses"]'
}

@test "a heap block is named by its allocation, however the program is linked" {
    for flags in -Wl,-z,now '-no-pie -fno-pie'; do
        # shellcheck disable=SC2086 # Flags are split on purpose.
        "$MPICC" -g -O1 -D_GNU_SOURCE -pthread $flags -o linked "$BATS_TEST_DIRNAME/programs/scenes.c"
        watch 2 ./linked block
        holds '.objects[0] | [.kind, .size, .first_offset, .false_fraction] == ["heap", 100, 40, 0]'
        holds ".objects[0].allocated[-1] | [.function, .line] == [\"grow_block\", $(line_of 'the allocation')]"
    done
}

@test "misaligned parts are told from short ones, named past a wrapper, and cost their whole loop" {
    scene 2 misaligned
    holds '.objects[0] | .layout == "misaligned" and (.advice | test("already 64 bytes, but starts 48"))'
    holds ".objects[0].requested[-1].line == $(line_of 'the request')"
    holds '.loops_ns > 0.6 * .judged_ns and .volume_ns < 0.4 * .judged_ns and .false_margin < 0.1'
}

@test "the address of free stays the same" {
    cc -O0 -o compare -x c - <<'END'
#include <stdlib.h>
void (*release)(void *) = free;
int main(void) { return release != free; }
END
    oddrank run --watch sharing -- ./compare
}

@test "two heap blocks in one line are told from one" {
    scene 2 blocks
    holds '.objects[0] | .neighbour.allocated[-1].function == "prepare_blocks" and (.advice | test("aligned_alloc"))'
}

@test "a buffer that is handed over is true sharing, though no line is hot" {
    scene 2 hand-over
    holds '.objects[0].name == "stream" and .false_fraction < 0.2 and .read_after_write_matrix[0][1] > 0.9 * .volume_ns'
}

@test "a buffer that is dealt out word by word is false sharing" {
    scene 2 interleave
    holds '.objects[0].name == "stream" and .false_fraction > 0.9 and .write_fraction > 0.8'
}

@test "masked stores to different lanes of one vector are false sharing" {
    grep -qw avx2 /proc/cpuinfo || skip 'the processor has no avx2'
    scene 2 lanes
    holds '.objects[0].name == "counts" and .false_fraction > 0.9 and .volume_ns > .judged_ns / 5'
}

@test "two hundred threads, with too few descriptors for their watchpoints" {
    ulimit -n 512
    scene 64 crowd
    holds '(.threads | length) > 16 and .objects[0].name == "counts" and .false_fraction > 0.5'
    report 0 job
    (($(wc -l <out) <= 50))
}

@test "each rank of a hybrid job has its own result, and the messages theirs" {
    "$MPICC" -g -O1 -D_GNU_SOURCE -DWITH_MPI -pthread -o hybrid "$BATS_TEST_DIRNAME/programs/scenes.c"
    watch 4 "$MPIEXEC" -n 2 ./hybrid apart adjacent
    report 0 --json job
    holds '.sharing | [.[].rank] == [0, 1] and .[0].volume_ns < .[1].volume_ns / 10 and .[1].objects[0].name == "counts"'
    holds '.traffic == [{rank: 1, to: [0], messages: [3], bytes: [120]}]'
}

@test "a thread that a library of MPI's started gets no number, and another library's does" {
    for library in fabric other; do
        cc -g -D_GNU_SOURCE -shared -fPIC -pthread -o lib$library.so "$BATS_TEST_DIRNAME/programs/progress.c"
        cc -g -O1 -D_GNU_SOURCE -pthread -o $library "$BATS_TEST_DIRNAME/programs/scenes.c" \
            -Wl,--no-as-needed "$PWD/lib$library.so"
    done
    watch 2 ./other alone
    holds '[.threads[].name] == ["other", "progress"]'
    watch 1 ./fabric alone
    holds '[.threads[].name] == ["fabric"]'
    holds '.samples.self.make_progress > 0' whole
}

@test "an event gives way to the clock, with one message" {
    ODDRANK_SAMPLE=perf::PAGE-FAULTS@100 run -0 oddrank run --watch sharing -o job -- "$BATS_FILE_TMPDIR/scenes"
    [[ $output == *'CPU clock is sampled instead'* ]]
}
