#!/usr/bin/env bats
load helpers

# Both tools give the program the same environment, so its stack lies at the same address.
# Debian's `valgrind` is a script that adds variables.
setup_file() {
    compile_plain accesses.c -static
    compile ranks.c
    cd "$BATS_FILE_TMPDIR" || return
    env -i "$(command -v valgrind.bin || command -v valgrind)" --tool=lackey --trace-mem=yes \
        --basic-counts=no --vex-guest-chase=no --log-file=trace "$PWD/accesses"
    launch 2 oddrank exact -o job --own-code -a footprint,dead-stores,silent-stores ./ranks
}

# agrees BLOCK_BITS PAGE_BITS INTERVAL OPTION...
agrees() {
    rm -rf out mica
    env -i "$(command -v oddrank)" exact -o out "${@:4}" "$BATS_FILE_TMPDIR/accesses"
    oddrank export --format mica -o mica out
    diff <(count_trace "$1" "$2" 0 <"$BATS_FILE_TMPDIR/trace") mica/memfootprint_full_int_pin.out
    if (($3)); then
        diff <(count_trace "$1" "$2" "$3" <"$BATS_FILE_TMPDIR/trace") mica/*_phases_int_pin.out
    else
        [ ! -e mica/memfootprint_phases_int_pin.out ]
    fi
}

@test "the whole run agrees with lackey's trace, and the report has the same counts" {
    agrees 6 12 0
    read -r blocks pages code_blocks code_pages <mica/memfootprint_full_int_pin.out
    ((blocks > 2000))
    report_holds out ".footprint | length == 1 and (.[0] | .rank == 0 and .data_blocks == $blocks and
        .data_pages == $pages and .instruction_blocks == $code_blocks and
        .instruction_pages == $code_pages and
        .instructions == $(grep -c '^I' "$BATS_FILE_TMPDIR/trace"))"
}

@test "intervals and other sizes agree with lackey's trace" {
    agrees 6 12 1000 --interval 1000
    report_holds out ".footprint[0].intervals | length == $(wc -l <mica/memfootprint_phases_int_pin.out)"
    agrees 0 21 7 --interval 7 --block-size 0 --page-size 21
    agrees 9 4 0 --block-size 9 --page-size 4
}

@test "a mica.conf is read as Windows saves it, and options override it" {
    printf '\xef\xbb\xbfanalysis_type: memfootprint\r\n\r\ninterval_size:5000 \r\n' >mica.conf
    printf 'block_size :\t"5"\r\npage_size:\xc2\xa010 # small\r\nappend_pid: no' >>mica.conf
    agrees 5 10 5000
    agrees 5 13 0 --page-size 13 --interval full
}

@test "an MPI job has one folder, finishes, and its larger rank is named" {
    job=$BATS_FILE_TMPDIR/job
    # The message has 4,096 blocks, and rank 1's other array 32,768.
    report_holds "$job" '.outcome == "finished" and .ranks == 2 and (.footprint |
        (.[0] | .data_blocks > 4096 and .data_blocks < 4600 and (has("differs_in") | not)) and
        (.[1] | .data_blocks > 36864 and .data_blocks < 37400 and .differs_in[0] == "data_blocks"))'
    run -0 oddrank report "$job"
    [[ $output == *'The footprint is larger on rank 1: 3'*'data blocks, usually 4,'* ]]
    oddrank export --format mica -o mica "$job"
    [[ -s mica/rank-0/memfootprint_full_int_pin.out && -s mica/rank-1/memfootprint_full_int_pin.out ]]
}

@test "a buffer that is sent is used, and one that is received into was filled in vain" {
    export VALUES=values
    show_values "$BATS_FILE_TMPDIR/job" >values
    is 262144 dead_stores /main/fill /main/MPI_Recv
    is 262144 dead_stores /main/fill
    is 262144 silent_stores_judged /main/fill
    is 0 silent_stores /main/fill
    is 0 dead_stores_judged '.*MPI_.*'
}
