# shellcheck shell=bash
# Real programs for agreement.sh. Each prepare_NAME REPEATS writes its input into the current folder,
# and sets `program` to a command that does the same work so many times.
# shellcheck disable=SC2034,SC2154

# The method was developed on the first list. Look at the second only to report it. One constant
# of the margin, in weighting.c, was fitted to both.
TUNED='bzip2 pigz melt gromacs sqlite3'
UNTUNED='lua lz4 xz zstd crack'

# fetch PACKAGE: unpacks Debian's source in $CACHE/PACKAGE, and leaves the system's lists alone.
fetch() (
    [[ -d $CACHE/$1 ]] && return
    mkdir -p "$CACHE"/apt/{lists/partial,sources}
    cd "$CACHE/apt" || return
    apt=(apt-get -qq -o Dir::Etc::SourceParts="$PWD/sources" -o Dir::Etc::SourceList=/dev/null
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)")
    if [[ ! -f sources/debian.list ]]; then
        echo "deb-src ${MIRROR:-http://deb.debian.org/debian} bookworm main" >sources/debian.list
        "${apt[@]}" update
    fi
    "${apt[@]}" source --download-only "$1"
    dpkg-source --no-check -x "$1"_*.dsc "../$1"
) >&2

# build NAME ARGUMENT...: in $CACHE, where the patterns among the arguments are expanded.
build() (
    cd "$CACHE" || return
    mkdir -p bin
    # shellcheck disable=SC2068 # Patterns are expanded on purpose.
    [[ -x bin/$1 ]] || cc -w -g -O3 -march=x86-64-v3 -o "bin/$1" ${@:2}
)

# compress REPEATS COMMAND...: on 1.3 MB of C and HTML.
compress() {
    fetch lua5.4
    cat "$CACHE"/lua5.4/{src/*.[ch],doc/manual.html} >input
    program=("${@:2}")
    for ((copy = 0; copy < $1; copy++)); do program+=(input); done
}

prepare_bzip2() {
    fetch bzip2
    build bzip2 -D_FILE_OFFSET_BITS=64 \
        bzip2/{blocksort,huffman,crctable,randtable,compress,decompress,bzlib,bzip2}.c
    compress "$1" "$CACHE/bin/bzip2" -c
}

prepare_pigz() {
    fetch pigz && fetch zlib
    build pigz -DNOZOPFLI -Izlib pigz/{pigz,yarn,try}.c \
        zlib/{adler32,crc32,deflate,infback,inffast,inflate,inftrees,trees,zutil}.c -pthread -lm
    compress "$1" "$CACHE/bin/pigz" -c -p 2 -9
}

prepare_lz4() {
    fetch lz4
    build lz4 -Ilz4/lib 'lz4/lib/*.c' 'lz4/programs/*.c'
    compress "$1" "$CACHE/bin/lz4" -c -m -12
}

prepare_xz() {
    compress "$1" xz -c -T2 -2 --block-size=400KiB
}

prepare_zstd() {
    compress "$1" zstd -c -T2 -13 -B512KiB
}

prepare_lua() {
    fetch lua5.4
    rm -f "$CACHE"/lua5.4/src/luac.c
    echo '#define DEB_HOST_MULTIARCH ""' >"$CACHE"/lua5.4/lua5.4-deb-multiarch.h
    build lua -Ilua5.4 -DLUA_USE_POSIX 'lua5.4/src/*.c' -lm
    compress 0
    cat >words.lua <<'END'
for _ = 1, tonumber(arg[1]) do
    local counts, words = {}, {}
    for line in io.lines("input") do
        for word in line:gmatch("%a+") do counts[word] = (counts[word] or 0) + 1 end
    end
    for word, count in pairs(counts) do words[#words + 1] = ("%06d %s"):format(count, word) end
    table.sort(words)
    local heat = {}
    for i = 1, 1000 do heat[i] = i % 100 == 0 and 1.0 or 0.0 end
    for _ = 1, 1000 do
        for i = 2, 999 do heat[i] = (heat[i - 1] + heat[i] + heat[i + 1]) / 3 end
    end
end
END
    program=("$CACHE/bin/lua" words.lua "$1")
}

prepare_sqlite3() {
    program=(sqlite3 :memory:)
    for ((copy = 0; copy < $1; copy++)); do
        program+=('CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL
            SELECT i + 1 FROM n LIMIT 60000) SELECT i, i * 7919 % 10007 AS k FROM n;
            CREATE INDEX by_k ON t(k); SELECT max(s) FROM (SELECT sum(i) AS s FROM t GROUP BY k);
            DROP TABLE t')
    done
}

# lammps_example NAME STEPS REPEATS
lammps_example() {
    for ((copy = 0; copy < $3; copy++)); do
        sed -E "s/^run.*/run $2\nclear/" "$(dirname "$MELT")/../$1/in.$1"
    done >input
    program=(lmp -in input -log none)
}

prepare_melt() {
    lammps_example melt 60 "$1"
}

prepare_crack() {
    lammps_example crack 250 "$1"
}

# 216 molecules of water on two threads. It cannot repeat, so it takes more steps, which are alike.
prepare_gromacs() {
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spc.itp"' \
        '[system]' water '[molecules]' 'SOL 216' >topol.top
    printf '%s\n' "nsteps = $((200 * $1))" 'dt = 0.001' 'coulombtype = PME' 'rcoulomb = 0.8' \
        'rvdw = 0.8' >grompp.mdp
    gmx -quiet -nobackup grompp -c /usr/share/gromacs/top/spc216.gro &>prepared
    program=(gmx -quiet -nobackup mdrun -ntmpi 1 -ntomp 2 -pin off -noconfout -notunepme)
}
