#!/usr/bin/env bash
# The seconds that each command and each view of the page takes, on small and large inputs:
#
#     lammps, gromacs, openfoam, cp2k    small jobs of two ranks
#     exact                              LAMMPS's functions and footprint, from the exact engine
#     deep                               1,000 stacks of 200 C++ templates
#     debug                              1 GB of debug information, with a call in each of its units
#     paths                              150,000 call paths
#
# Settings: INPUTS; ONLY (a pattern for the rows); CLOCK=cpu; KEEP (a folder that keeps the records
# for the next time).
here=$(realpath "$(dirname "$0")")
[[ -z ${KEEP:-} ]] || KEEP=$(realpath "$KEEP")
# shellcheck source-path=SCRIPTDIR source=../common.bash
source "$here/../common.bash"
# shellcheck source-path=SCRIPTDIR source=inputs.bash
source "$here/inputs.bash"
need_lammps
need_program gmx_mpi gromacs
need_program icoFoam openfoam
need_program cp2k.popt cp2k
read -ra inputs <<<"${INPUTS:-lammps gromacs openfoam cp2k exact deep debug paths}"
export WM_PROJECT_DIR=/usr/share/openfoam

# record NAME COMMAND...: leaves the job in NAME, and in NAME.closing the seconds from the end of its
# last rank to the end of `oddrank run`.
record() {
    # shellcheck disable=SC2016 # The ranks' shells expand them.
    timeout 600 oddrank run -o out -- "$MPIEXEC" -n 2 bash -c '"$@" && echo "$EPOCHREALTIME" >>ends' rank "${@:2}" \
        </dev/null &>log || ! cat log >&2
    calculate "$EPOCHREALTIME - $(sort -n ends | tail -n 1)" >"$1.closing"
    mv "$(dirname out/job-*/names.json)" "$1"
    rm -r ends out
}

prepare() {
    local command changed=()
    "prepare_$1" 2
    [[ ! -d bad ]] || return 0
    record good "${command[@]}"
    record bad "${changed[@]:-${command[@]}}"
}

# cell ROW SECONDS
cell() {
    printf '%s\t%s\t%s\n' "$1" "$input" "$2" >>"$scratch/cells"
}

is_wanted() {
    [[ $1 =~ ${ONLY:-.} ]]
}

# row NAME COMMAND...: the cell stays empty if the command does not apply to this input.
row() {
    local TIMEFORMAT='%R %U %S' status=0 real user system
    is_wanted "$1" || return 0
    { time "${@:2}" &>log || status=$?; } 2>took
    ((status <= 2)) || ! cat log >&2
    read -r real user system <took
    [[ ${CLOCK:-} != cpu ]] || real="$user + $system"
    ((status == 2)) || cell "$1" "$(calculate "$real")"
}

time_commands() {
    local format
    ! is_wanted 'run, after the last rank' || [[ ! -e good.closing ]] ||
        cell 'run, after the last rank' "$(<good.closing)"
    rm -rf unnamed && cp -r good unnamed && rm -f unnamed/names.json
    row 'report, with no saved names' oddrank report unnamed
    row report oddrank report good
    row 'report --full' oddrank report --full good
    row 'report --json' oddrank report --json good
    row 'report --html' oddrank report --html report.html good
    row 'report --draw' oddrank report --draw drawn good
    row diff oddrank diff good bad
    row 'diff --json' oddrank diff --json good bad
    row 'diff --html' oddrank diff --html diff.html good bad
    for format in folded callgrind gexf graphml csv perfetto mica callgraph matrix; do
        row "export $format" oddrank export --format $format -o exported good
        rm -rf exported
    done
    row 'export cfg' oddrank export --format cfg --function main -o cfg.dot good
    row merge oddrank merge -o profile good
    row 'report on the profile' oddrank report profile
    row partition oddrank partition good
    row tracerSum tracerSum good a
    row 'tracerSum --nodes sites' tracerSum --nodes sites good a
    row 'tracerSum -T dot' tracerSum -T dot --nodes sites bad b
    row graphDiff graphDiff a.dot b.dot c
    row graphMerge graphMerge a.dot b.dot c
    row graphMergeMultiple graphMergeMultiple c a.dot b.dot a.dot b.dot
    [[ $input != "${inputs[0]}" ]] || row doctor oddrank doctor
}

time_pages() {
    local view seconds
    is_wanted page && command -v chromium >/dev/null && command -v node >/dev/null || return 0
    node "$here/views.js" report.html diff.html >views
    while read -r seconds view; do
        cell "page of $view" "$seconds"
    done <views
}

for input in "${inputs[@]}"; do
    mkdir -p "${KEEP:-$scratch}/$input"
    cd "${KEEP:-$scratch}/$input"
    [[ -d bad ]] || prepare "$input"
    time_commands
    time_pages
done

awk -F '\t' -v inputs="${inputs[*]}" '
    !($1 in is_known) { is_known[$1]; rows[++count] = $1 }
    { cells[$1, $2] = $3 }
    END {
        width = split(inputs, columns, " ")
        for (row = 0; row <= count; row++) {
            printf "%-34s", rows[row]
            for (i = 1; i <= width; i++)
                printf "%9s", row ? cells[rows[row], columns[i]] : columns[i]
            print ""
        }
    }' "$scratch/cells"
slowest=$(awk -F '\t' '$1 ~ /^(run, after the last rank|report)$/ && $2 ~ /lammps|gromacs|openfoam|cp2k/ { print $3 }' \
    "$scratch/cells" | sort -g | tail -n 1)
[[ -z $slowest ]] || target "the verdict on a small job takes up to $slowest s (under 0.3)" "$slowest < 0.3"
