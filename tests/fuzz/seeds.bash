# shellcheck shell=bash
# Makes sound inputs for the targets, in seeds/TARGET/, with the programs that `make check` builds.

# program_of fuzzer|replay TARGET
program_of() {
    if [[ $2 == whole-* ]]; then echo "$1-whole"; else echo "$1"; fi
}

# pack NAME JOB_FOLDER...: the jobs as one input of whole-job, and the first as records and a profile.
pack() {
    local folder record
    find "$2" -name names.json -exec cat {} + >"seeds/whole-job/$1"
    for folder in "${@:2}"; do
        for record in "$folder"/rank-?.rec; do
            "$BUILD_DIR/tests/fuzz/trim" "$record"
        done
    done >>"seeds/whole-job/$1"
    for record in "$2"/rank-[01].rec; do
        "$BUILD_DIR/tests/fuzz/trim" "$record" >"seeds/record/$1-${record##*/}"
    done
    oddrank merge -o merged "$2" 2>/dev/null
    "$BUILD_DIR/tests/fuzz/inflate" <merged >"seeds/whole-profile/$1"
    oddrank merge -o merged "$2"/rank-[01].rec 2>/dev/null
    "$BUILD_DIR/tests/fuzz/inflate" <merged >"seeds/profile/$1"
    "$BUILD_DIR/tests/fuzz/unpack" <merged >"seeds/differences/$1"
}

# lines TARGET TEXT...: a seed of each text.
lines() {
    local i
    for ((i = 2; i <= $#; i++)); do
        printf %s "${!i}" >"seeds/$1/$i"
    done
}

make_binary_seeds() {
    local version
    echo 'static inline int twice(volatile int *x) { return *x + *x; }
        int sum(volatile int *x, int n) { int s = 0; while (n--) s += twice(x + n); return s; }' >small.c
    for version in 4 5; do
        cc -O1 -gdwarf-$version -shared -fPIC -nostdlib -Wl,-N -o seeds/binary/dwarf-$version small.c 2>/dev/null
    done
}

make_seeds() {
    local kind
    mkdir -p seeds/{record,host,profile,differences,names,dot,text,mica,ranks,symbol,binary,whole-job,whole-profile}
    for kind in hang crash cycle patchy running uneven healthy; do
        "$BUILD_DIR/tests/report/fabricate" $kind 4 $kind
    done
    "$BUILD_DIR/tests/report/fabricate_speed" 2 speed watched slow OMP_NUM_THREADS=2
    for kind in hang crash cycle patchy running speed; do
        pack $kind $kind
    done
    for kind in hang running speed; do
        "$BUILD_DIR/tests/fuzz/gather" seeds/record/$kind-rank-[01].rec >seeds/host/$kind
    done
    pack uneven uneven healthy
    pack format-1 "$SOURCE_DIR/tests/io/format-1"
    tar -xf "$SOURCE_DIR/tests/fuzz/samples.tar.xz"
    pack misuses misuses
    pack stuck stuck misuses
    "$BUILD_DIR/tests/fuzz/inflate" <stuck.profile >seeds/profile/version-1
    cp hang/names.json seeds/names/hang
    cp "$SOURCE_DIR/tests/io/format-1/names.json" seeds/names/format-1
    tracerSum -T dot uneven seeds/dot/uneven
    tracerSum -T dot --nodes sites healthy seeds/dot/healthy
    graphDiff -T dot seeds/dot/uneven.dot seeds/dot/uneven.dot seeds/dot/diff >/dev/null
    printf '%s\n' 'analysis_type: memfootprint # or all' 'interval_size: 1000000' 'block_size: 6' \
        'page_size: 12' >seeds/mica/conf
    (
        # shellcheck source-path=SCRIPTDIR source=../cstg/helpers.bash
        source "$SOURCE_DIR/tests/cstg/helpers.bash"
        stack 1.5 'Mesh::send(int)+out' 'step()+0x10' 'main()+0x40' '_start()+0x21'
        stack 3 'split(int)+leaf' 'split(int)+0x8' 'split(int)+0x8' 'main()+0x50'
    ) >seeds/text/collection
    lines ranks 0 '8, 0-3,2147483647'
    lines symbol _ZNK2ns4GridIdE4fillEi.cold _ZZ4mainENKUliE_clEi __mesh_MOD_refine._omp_fn.0 \
        'bool operator< <std::pair<int, int> >(A (*)(int), B&) [clone .isra.0]' 'relax at heat.c:90'
    make_binary_seeds
    for kind in names dot text; do
        cp -r seeds/$kind seeds/whole-$kind
    done
}
