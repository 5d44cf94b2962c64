#!/usr/bin/env bats
# Where each thread's time went, in milliseconds. The measure is what the kernel told that thread in
# the same run, so a busy machine moves both alike.
load helpers

setup_file() {
    build show.c
    build accounts.c -fopenmp
}

# told THREAD WHAT: the program's own figure.
told() {
    sed -n "s/^$1 $2 //p" told | grep .
}

# agrees THREAD WHAT: to a tenth of the thread's CPU time.
agrees() {
    local truth slack
    truth=$(told "$@")
    slack=$(($(told "$1" cpu) / 10))
    within "$(shown "$@")" $((truth - slack)) $((truth + slack))
}

# at_least THREAD WHAT: nine tenths of what the thread saw, whose account may cover more.
at_least() {
    local truth
    truth=$(told "$@")
    within "$(shown "$@")" $((truth * 9 / 10)) 60000
}

@test "user, kernel, blocked and runnable time are told apart, on the one core they share" {
    sampled 1000 accounts core >told
    for thread in computer reader; do
        agrees $thread user
        agrees $thread kernel
    done
    (($(told computer user) > 2 * $(told computer kernel)))
    (($(told reader kernel) > 2 * $(told reader user)))
    within "$(($(shown sleeper user) + $(shown sleeper kernel)))" 0 \
        $(($(told sleeper cpu) + $(told sleeper blocked) / 50))
    at_least sleeper blocked
    within "$(shown sleeper program-looks)" 1 240
    within "$(shown leaver user)" $(($(told leaver user) * 3 / 4)) $(($(told leaver cpu) * 21 / 20))
    within "$(shown computer switches)" 5 100000
    equal "$(shown computer processors)" 1
    if [[ -e /proc/self/schedstat ]]; then
        (($(told computer runnable) > $(told computer cpu) / 2))
        at_least computer runnable
    fi
}

@test "an OpenMP thread that spins is waiting, not computing" {
    (($(nproc) > 1)) || skip 'on one core it does not spin'
    OMP_WAIT_POLICY=active GOMP_SPINCOUNT=infinite sampled 1000 accounts openmp >told
    (($(shown idle openmp-samples) > 10 * $(shown idle program-samples) + 10))
    within "$(shown busy program-samples)" $(($(told busy computed) / 2)) $(($(told busy cpu) * 13 / 10))
    equal "$(shown busy processors)" "$(OMP_NUM_THREADS='' nproc)"
}

@test "so is one that sleeps" {
    OMP_WAIT_POLICY=passive sampled 1000 accounts openmp >told
    within "$(shown idle openmp-looks)" 1 240
    within "$(shown idle user)" 0 $(($(told idle cpu) + $(told busy blocked) / 50))
    within "$(shown busy program-looks)" 1 240
}

@test "time in MPI is counted, and its samples go to the call" {
    local wall computed
    record out 2 ODDRANK_SAMPLE=1000 OMPI_MCA_mpi_yield_when_idle=0 \
        "$BATS_FILE_TMPDIR/accounts" mpi >told
    wall=$(($(shown caller user) + $(shown caller kernel) + $(shown caller runnable) +
        $(shown caller blocked)))
    within "$(shown caller mpi)" $(($(told caller waited) * 9 / 10)) \
        $((wall - $(told caller outside) * 9 / 10))
    computed=$(told caller computed)
    within "$(shown caller program-samples)" $((computed * 4 / 10)) $((computed * 2))
    arrows out samples --ranks 0 >samples.txt
    within "$(samples_in MPI_Barrier)" 10 "$(shown caller mpi-samples)"
}
