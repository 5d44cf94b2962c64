#!/usr/bin/env bash
# Injects faults into unmodified programs, and counts how often the verdict names the right rank.
# Settings: SEED, FAILURES (it goes on until so many jobs have failed), HEALTHY (runs without a
# fault), FAULTS, PROGRAMS, PATIENCE (seconds), KEEP (a folder for the records: score.sh can score them again,
# and a campaign that was cut short goes on there).
here=$(dirname "$(realpath "$0")")
[[ -z ${KEEP:-} ]] || KEEP=$(realpath -m "$KEEP")
# shellcheck source-path=SCRIPTDIR source=../common.bash
source "$here/../common.bash"
# shellcheck source-path=SCRIPTDIR source=programs.bash
source "$here/programs.bash"
# shellcheck source-path=SCRIPTDIR source=setups.bash
source "$here/setups.bash"

SEED=${SEED:-1}
KEEP=${KEEP:-$scratch}
programs=$KEEP
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0

# Skips and drops are the hard cases, and some do no harm, so they are drawn twice as often.
read -ra faults <<<"${FAULTS:-spin block crash exit skip skip drop drop}"

# injector SETUP
injector() {
    if [[ $1 == espresso-* ]]; then echo "$KEEP/inject-fortran.so"; else echo "$KEEP/inject.so"; fi
}

# launch FOLDER SETUP VARIABLE=VALUE...: does nothing if that run is already there.
launch() (
    [[ ! -f $1/status ]] || return 0
    rm -rf "$1/out" "$1/injector.log"
    mkdir -p "$1"
    cd "$1" || exit
    "prepare_${2%-*}" "${2#*-}"
    status=0
    timeout --kill-after=5 120 "$MPIEXEC" -n "${2#*-}" env ODDRANK_DIR=out \
        INJECT_LOG=injector.log "${@:3}" "${command[@]}" </dev/null &>output || status=$?
    echo $status >status
)

run_healthy() {
    launch "$KEEP/healthy-$1-$2" "$1" LD_PRELOAD="$(injector "$1"):$RECORDER" ODDRANK_TIMEOUT=30
}

# count_calls SETUP RANK FAULT: how many calls of a healthy run the fault could strike.
count_calls() {
    local column=3
    [[ $3 != skip ]] || column=4
    [[ $3 != drop ]] || column=5
    run_healthy "$1" 0
    awk -v rank="$2" -v column=$column '$2 == rank { print $column; found = 1 }
        END { exit !found }' "$KEEP/healthy-$1-0/injector.log"
}

run_faulty() {
    local folder=$1 setup fault rank calls call side=program preload
    until ((${calls:-0} > 0)); do
        draw ${#setups[@]} && setup=${setups[drawn]}
        draw ${#faults[@]} && fault=${faults[drawn]}
        draw "${setup#*-}" && rank=$drawn
        calls=$(count_calls "$setup" "$rank" "$fault")
    done
    draw "$calls" && call=$((drawn + 1))
    preload=$(injector "$setup"):$RECORDER
    draw 4
    if [[ $drawn == 0 && $fault =~ skip|drop ]]; then
        side=library preload=$RECORDER:$(injector "$setup")
    fi
    mkdir -p "$folder"
    echo "${setup%-*} ${setup#*-} $fault $side $rank $call" >"$folder/plan"
    launch "$folder" "$setup" LD_PRELOAD="$preload" INJECT="$fault $rank $call" \
        ODDRANK_TIMEOUT="${PATIENCE:-1.5}"
}

mkdir -p "$KEEP"
build=("$MPICC" -O2 -D_GNU_SOURCE -shared -fPIC "$here/inject.c" "$here/doze.c" -ldl)
"${build[@]}" -o "$KEEP/inject.so"
"${build[@]}" -o "$KEEP/inject-fortran.so" -DFOR_FORTRAN

seed_draws "$SEED"
for ((run = 1, failed = 0; failed < ${FAILURES:-200}; run++)); do
    folder=$KEEP/seed-$SEED/$run
    run_faulty "$folder"
    if [[ $(<"$folder/status") != 0 ]] && grep -qs '^struck' "$folder/injector.log"; then
        failed=$((failed + 1))
    elif ((run > 20 + 4 * failed)); then
        echo "campaign: only $failed of $run faults made a job fail; see $folder/output" >&2
        exit 1
    fi
done

declare -A repeats
setups+=("${healthy_only[@]}")
for ((run = 0; run < ${HEALTHY:-50}; run++)); do
    setup=${setups[run % ${#setups[@]}]}
    run_healthy "$setup" "${repeats[$setup]:-0}"
    repeats[$setup]=$((${repeats[$setup]:-0} + 1))
done

"$here/score.sh" "$KEEP/seed-$SEED"/* "$KEEP"/healthy-*
