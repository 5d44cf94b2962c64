#!/usr/bin/env bash
# Writes the pages of several jobs to the current folder, which should be empty.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=/dev/null
source "${BUILD_DIR:?set it to the build folder}/tests/environment.bash"

# page NAME COMMAND ARGUMENT...: writes NAME.html, and NAME.json to check it against.
page() {
    oddrank "$2" --json --html "$1.html" "${@:3}" >"$1.json" || (($? == 1))
}

# record FOLDER RANKS COMMAND...
record() {
    timeout --kill-after=5 300 "$MPIEXEC" -n "$2" env LD_PRELOAD="$RECORDER" ODDRANK_DIR="$1" "${@:3}" \
        </dev/null >&2
}

fabricated_pages() {
    local job
    seq -f 'line %g of heat.c' 140 >heat.c
    touch -d 2020-01-01 heat.c
    for job in 'hang 8' 'markup 8' 'crowded 1000' 'bushy 1' 'threaded 2' 'even 4' 'shifted 4' 'slow 4' \
        'wrapped 4' 'rewrapped 4'; do
        "$BUILD_DIR/tests/html/fabricate" "${job% *}" "${job#* }" "${job% *}"
        page "${job% *}" report "${job% *}"
    done
    page moved diff even shifted
    page wrapper diff wrapped rewrapped
    page slower diff even slow
    page sharing-diff diff threaded threaded
    for job in 'crash 8' 'cycle 6' 'stripped 8' 'healthy 8' 'uneven 8'; do
        "$BUILD_DIR/tests/report/fabricate" "${job% *}" "${job#* }" "${job% *}"
        page "${job% *}" report "${job% *}"
    done
    page sampled diff healthy uneven
    cp -r hang missing
    rm missing/rank-5.rec
    echo damaged >missing/rank-1.rec
    page missing report missing
    for job in 'course 8' 'wide-course 600'; do
        "$BUILD_DIR/tests/report/fabricate_course" "${job% *}" "${job#* }" 80
        page "${job% *}" report "${job% *}"
    done
    tar -xf "$SOURCE_DIR/tests/fuzz/samples.tar.xz"
    page misuses report misuses
    page bare report --no-source hang
    "$BUILD_DIR/tests/html/fabricate" hang 8 patchy
    rm patchy/rank-2.rec
    page patchy diff threaded patchy
}

diff_page() {
    "$MPICC" -g -o heat "$SOURCE_DIR/examples/heat.c"
    record good 3 ./heat
    record bad 3 ./heat 2
    page diff diff good bad
}

values_page() {
    "$MPICC" -g -o wrong_number "$SOURCE_DIR/examples/wrong_number.c"
    ODDRANK_VALUES=on record right 4 ./wrong_number
    ODDRANK_VALUES=on record wrong 4 ./wrong_number shortcut
    page values diff right wrong
}

lammps_page() {
    local melt=/usr/share/lammps/examples/melt/in.melt
    [[ -f $melt && -x /usr/bin/lmp ]] && links_this_mpi /usr/bin/lmp || return 0
    sed 's/^run.*/run 20/' "$melt" >in.melt
    OMP_NUM_THREADS=1 record lammps 2 /usr/bin/lmp -in in.melt -log none -screen none
    page lammps report lammps
}

exact_pages() {
    [[ -x $BUILD_DIR/plugin/exact/oddrank-exact ]] || return 0
    mkdir -p '<b>a</script>'
    cp "$here/programs/wasteful.c" '<b>a</script>/<i>.c'
    cc -g -O0 -o wasteful '<b>a</script>/<i>.c'
    local exact=(timeout --kill-after=5 300 oddrank exact --own-code --interval 20000
        -a 'footprint,functions,dead-stores')
    "${exact[@]}" -o exact ./wasteful >&2
    "${exact[@]}" -o refilled ./wasteful again >&2
    page exact-diff diff exact refilled
    page exact report exact
    page exact-bare report --no-source exact
}

# The MPI jobs mostly wait for their launcher.
{
    fabricated_pages
    exact_pages
} &
diff_page
values_page
lammps_page
wait $!
