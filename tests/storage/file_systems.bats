#!/usr/bin/env bats
# Snapshots on a file system that is slow, repeats requests, fills up or goes away.
# shellcheck disable=SC2016 # Inner shells expand them.
load helpers

setup_file() {
    compile strain.c -pthread
    compile unreliable.c -shared -fPIC -I"$SOURCE_DIR/plugin"
    export ODDRANK_STORAGE=snapshots UNRELIABLE=$BATS_FILE_TMPDIR/unreliable
}

# strain_with FAULT ARGUMENT...
strain_with() {
    FAULT=$1 RECORDER="$RECORDER $UNRELIABLE" strain "${@:2}"
}

# on_own_disk KB ARGUMENT...: records onto a private file system in disk/, and copies that to out/.
on_own_disk() {
    need_mounts
    mkdir disk
    run -0 --separate-stderr launch 1 unshare -rm sh -c 'mount -t tmpfs -o "size=$0k" none disk &&
        LD_PRELOAD=$RECORDER ODDRANK_DIR=disk "$@" && cp -r disk out' \
        "$1" "$BATS_FILE_TMPDIR/strain" "${@:2}"
}

@test "a record is whole from the moment that it has its name" {
    FAULT=killed-at-naming RECORDER="$RECORDER $UNRELIABLE" \
        run ! record out 1 "$BATS_FILE_TMPDIR/strain" paths
    reported KILLED
}

@test "a link that is refused, or fails although it worked, costs nothing" {
    for fault in no-links repeated-link; do
        strain_with $fault paths 3
        printed 8
        [[ $(find out -type f) =~ ^out/job-[0-9a-f]{8}/rank-0.rec$ && $(sends_on main) == 8 ]]
    done
}

@test "a slow routine snapshot does not land on top of the last one" {
    ODDRANK_SNAPSHOT_INTERVAL=0.1 MEDDLER='until [ -e held ]; do sleep 0.05; done' \
        strain_with slow-rename meddled
    printed 8192
    [[ $(sends_on branch) == 8192 ]]
}

@test "a record that grows while it is copied is not called damaged" {
    strain_with slow-copy paths 3
    reported FINISHED
    [[ $output != *damaged* && $(sends_on main) == 8 ]]
}

@test "a reader whose snapshot is replaced under it reads the new one" {
    strain paths 3
    FAULT=stale LD_PRELOAD=$UNRELIABLE run -0 oddrank report out/job-*/
    says FINISHED
}

@test "on a disk too full for a snapshot, the ending is still recorded" {
    on_own_disk 200 paths 13
    printed 8192 'No space left on device; its last snapshot stays'
    reported FINISHED 'rank 0: the latest snapshot could not be written'
}

@test "a folder that turns read-only keeps the last snapshot" {
    MEDDLER='until mount -o remount,bind,ro disk; do sleep 0.1; done' on_own_disk 4000 meddled
    printed 8192 'Read-only file system; its last snapshot stays'
    reported 'Snapshots of rank 0' 'what came later is not here'
}

@test "a folder that is read-only from the start gets one warning" {
    need_mounts
    mkdir out
    run -0 --separate-stderr launch 1 unshare -rm sh -c 'mount -t tmpfs -r none out &&
        LD_PRELOAD=$RECORDER ODDRANK_DIR=out "$0" paths 3' "$BATS_FILE_TMPDIR/strain"
    printed 8 'Read-only file system; this process is not recorded'
}

@test "a folder that vanishes gets one warning, and is not made again" {
    for storage in mapped snapshots; do
        ODDRANK_STORAGE=$storage MEDDLER='mv out gone && rm -r gone' strain meddled
        printed 8192 'rank-0.rec was removed or moved while the job ran'
        [[ ! -e out ]]
    done
}

@test "a timeout does not end a job for the silence of a read-only folder" {
    need_mounts
    mkdir out
    # Silence counts after the timeout, the interval and 3 s, and is confirmed for 2 s.
    ODDRANK_SNAPSHOT_INTERVAL=0.1 MEDDLER='until mount -o remount,bind,ro out; do sleep 0.1; done' \
        run -0 unshare -rm sh -c 'mount -t tmpfs none out && exec "$@"' sh timeout -s KILL 60 \
        oddrank run -o out --timeout 5 -- "$MPIEXEC" -n 1 "$BATS_FILE_TMPDIR/strain" dawdle 13
    says 'result 13'
}
