#!/usr/bin/env bash
# Flips one bit of a random message or collective of a real program, and asks the diff for the rank:
# once with one good run, and once with two. Every flip counts, whatever the program made of it.
# Settings: FLIPS, SEED, PROGRAMS, and KEEP, a folder whose runs are scored again and not repeated.
here=$(dirname "$(realpath "$0")")
KEEP=${KEEP:+$(realpath -m "$KEEP")}
# shellcheck source-path=SCRIPTDIR source=../common.bash
source "$here/../common.bash"
# shellcheck source-path=SCRIPTDIR source=../campaign/programs.bash
source "$here/../campaign/programs.bash"
FLIPS=${FLIPS:-100} SEED=${SEED:-1}
KEEP=${KEEP:-$scratch}/seed-$SEED
read -ra chosen <<<"${PROGRAMS:-lammps openfoam espresso gromacs cp2k}"
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0

declare -A binaries=([lammps]=lmp [openfoam]=icoFoam [espresso]=pw.x [gromacs]=gmx_mpi [cp2k]=cp2k.popt)

# launch NAME SECONDS SETTING: a flip may crash the job, hang it or keep it from converging.
launch() {
    [[ ! -f $1.txt ]] || return 0
    rm -rf "$1"
    timeout --kill-after=5 "$2" "$MPIEXEC" -n "$ranks" env "$3" ODDRANK_VALUES=on \
        LD_PRELOAD="$KEEP/flip.so:$RECORDER" ODDRANK_DIR="$1" "${command[@]}" \
        </dev/null >/dev/null 2>"$1.part" || true
    mv "$1.part" "$1.txt"
}

# judge RUN...: what the diff says of the flip, which is in $rank's $call.
judge() {
    { oddrank diff --json "$@" || true; } | jq -r --argjson rank "$rank" --arg call "$call" '
        if .suspects[0].rank == $rank and .values.origins[0].rank == $rank then
            if .values.origins[0].call == $call then "call" else "rank" end
        elif .suspects != [] then "wrong"
        elif any(.values.passing[]?; .rank == $rank and .call == $call and .one_bit) then "listed"
        else "missed" end'
}

# flip_program NAME COUNT: adds a line "NAME ONE_GOOD_RUN TWO_GOOD_RUNS DATA" to the scores for each flip.
# DATA is "varying" unless the buffer held the same in all three runs before the flip.
flip_program() {
    local flip sends number hash data plan started=$SECONDS limit one two
    draw 3 && ranks=$((drawn + 2))
    mkdir -p "$KEEP/$1"
    cd "$KEEP/$1"
    "prepare_$1" "$ranks"
    launch good 120 FLIP_SUMS=sums
    launch good2 120 FLIP_SUMS=sums2
    limit=$((2 * (SECONDS - started) + 3))
    for ((flip = 0; flip < $2; flip++)); do
        draw "$ranks" && rank=$drawn
        sends=$(wc -l <"sums.$rank") || ! cat good.txt >&2
        draw "$sends" && number=$((drawn + 1))
        draw $((1 << 23)) && plan="$rank $number $drawn"
        launch "bad$flip" "$limit" FLIP="$plan"
        read -r call hash <<<"$(awk '$1 == "flip:" { print $3, $6 }' "bad$flip.txt")"
        data=steady
        [[ $(sed -sn "${number}p" "sums.$rank" "sums2.$rank" | uniq) == "$hash" ]] || data=varying
        one=$(judge good "bad$flip") two=$(judge good good2 "bad$flip")
        echo "$1 $one $two $data" >>"$scratch/scores"
        [[ $one == call && $two == call ]] ||
            echo "$1 on $ranks ranks, bad$flip, FLIP='$plan' in ${call:-no call}, $data data: $one, $two"
    done
}

need_lammps
for program in "${chosen[@]}"; do need_program "${binaries[$program]}" "$program"; done
mkdir -p "$KEEP"
"$MPICC" -O2 -D_GNU_SOURCE -shared -fPIC -o "$KEEP/flip.so" "$here/flip.c" -ldl
seed_draws "$SEED"
for index in "${!chosen[@]}"; do
    flip_program "${chosen[index]}" $(((FLIPS + index) / ${#chosen[@]}))
done

# "call": the first suspect, at that kind of call. "rank": at another. "listed": among the
# differences that did not last. "wrong": another rank is the first suspect.
for column in 2 3; do
    awk -v column=$column '!($1 in seen) { seen[$1]; names[++programs] = $1 } { count[$1, $column]++ }
        END { kinds = split("call rank listed missed wrong", kind)
            printf "%-14s", column == 2 ? "One good run" : "Two good runs"
            for (k = 1; k <= kinds; k++) printf " %6s", kind[k]
            for (p = 1; p <= programs; p++) {
                printf "\n  %-12s", names[p]
                for (k = 1; k <= kinds; k++) printf " %6d", count[names[p], kind[k]]
            }
            print "" }' "$scratch/scores"
done
alone=$(grep -cE '^\S+ (call|rank) ' "$scratch/scores") || true
named=$(grep -cE ' (call|rank) \S+$' "$scratch/scores") || true
awk '{ all[$4]++; named[$4] += $3 ~ /call|rank/ }
    END { printf "With two good runs: %d of %d in data that is the same in healthy runs, %d of %d in data that is not\n",
        named["steady"], all["steady"], named["varying"], all["varying"] }' "$scratch/scores"
target "the flipped rank is the first suspect after $named of $FLIPS flips with two good runs (at least 98%), and after $alone with one" \
    "$named >= 0.98 * $FLIPS"
