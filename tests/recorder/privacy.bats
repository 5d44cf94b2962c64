#!/usr/bin/env bats
# Whose a job's folder is, and what must not get into it.
# shellcheck disable=SC2016 # Ranks expand their own variables.
load ../common
load helpers

setup_file() {
    compile ring.c
    export ring=$BATS_FILE_TMPDIR/ring
}

has_exact_engine() {
    [[ -x $BUILD_DIR/plugin/exact/oddrank-exact ]]
}

# modes FOLDER: the distinct permissions of all that it holds.
modes() {
    find "$1" -mindepth 1 -printf '%y%m\n' | sort -u | xargs
}

# as_rank RANK COMMAND...: one of two ranks without MPI, of a launch whose name is always the same.
as_rank() {
    SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=$1 ODDRANK_DIR=out \
        sh -c 'ODDRANK_COMMAND_PID=$$ LD_PRELOAD=$RECORDER exec "$@"' - "${@:2}"
}

@test "a job's folder and its files are the owner's alone, unless they are shared" {
    umask 022
    launch 2 oddrank run -o private "$ring"
    ODDRANK_STORAGE=snapshots record private 1 "$ring"
    launch 2 oddrank run -o shared --share "$ring"
    ODDRANK_SHARE=on ODDRANK_STORAGE=snapshots record shared 1 "$ring"
    if has_exact_engine; then
        oddrank exact -o private true
        oddrank exact -o shared --share true
    fi
    ls private/*/.verdict private/*/names.json
    equal "$(modes private), $(modes shared)" 'd700 f600, d755 f644'
    ODDRANK_SHARE=group run -2 oddrank run true
}

@test "secrets reach no record, and other arguments do" {
    local command=(sh -c 'TOKEN=hush1 true --api-key hush2' - --password 'hush3 hush4' in.dat)
    OMPI_MCA_mca_base_env_list='A=hush5' UCX_PROXY=http://me:hush6@host OMP_PASS=hush7 \
        oddrank run -o out "${command[@]}"
    if has_exact_engine; then oddrank exact -o out "${command[@]}"; fi
    run -1 grep -ra hush out
    grep -qaF 'UCX_PROXY=http://me:***@host' out/*/rank-0.rec
    for file in out/*/rank-0.rec; do
        grep -qaF 'TOKEN=*** true --api-key *** - --password *** in.dat' "$file"
    done
}

@test "secrets in an older record reach no profile, diff, export or page" {
    oddrank run -o good "$ring" 1
    OMPI_MCA_mca_base_env_lisp='A=hush1' oddrank run -o old "$ring" 1 --passport hush2 in.dat
    LC_ALL=C sed -i 's/env_lisp/env_list/; s/--passport/--password/' old/*/rank-0.rec
    mkdir shown
    oddrank merge -o profile old
    for source in old profile; do
        oddrank diff --full --html "shown/$source-diff" good $source >"shown/$source-text" || (($? == 1))
        oddrank report --html "shown/$source-page" $source
        oddrank export --format callgrind -o "shown/$source-export" $source
        grep -F -- '--password *** in.dat' "shown/$source-export"
    done
    run -1 grep -ra hush shown
}

@test "a link in place of a job's folder, or of its record, is passed over" {
    as_rank 0 true
    local job
    job=$(echo out/job-*)
    rm -r "$job"
    mkdir elsewhere "$job.2"
    ln -s ../elsewhere "$job"
    ln -s ../../elsewhere/file "$job.2/rank-0.rec"
    ODDRANK_STORAGE=mapped as_rank 0 true
    ODDRANK_STORAGE=snapshots as_rank 0 true
    equal "$(find elsewhere out -type f | sort)" "$job.3/rank-0.rec"$'\n'"$job.4/rank-0.rec"
}

@test "a folder that another user made is passed over" {
    ((EUID == 0)) || skip 'only root can give one away'
    as_rank 0 true
    chown -R 65534 out/job-* || skip 'there is no other user'
    as_rank 1 true
    ls out/job-*.2/rank-1.rec
    equal "$(find out -name '*.rec' | wc -l)" 2
}

@test "links that appear under a running job are not followed" {
    mkdir elsewhere
    ODDRANK_STORAGE=snapshots run -0 as_rank 0 bash -c \
        'job=$(echo out/job-*); mv "$job" moved; ln -s ../elsewhere "$job"; exit'
    oddrank run -o names bash -c 'ln -s ../../elsewhere/names "$(echo names/job-*)/names.json"; exit'
    [[ -f $(echo names/*/names.json) ]]
    equal "$(ls -A elsewhere)" ''
}

@test "launches on the same port get a folder each" {
    [[ $MPI_FAMILY == mpich ]] || skip "Open MPI names each launch"
    # With this range every launch has one name. Each leaves one rank unrecorded.
    for rank in 0 1; do
        MPIEXEC_PORT_RANGE=23110:23150 launch 2 sh -c \
            '[ "$PMI_RANK" != "$1" ] || export LD_PRELOAD=$RECORDER ODDRANK_DIR=out; exec "$0"' "$ring" $rank
    done
    equal "$(find out -name 'job-*' | wc -l)" 2
}

@test "Intel MPI's launches and spawned jobs get a folder each" {
    I_MPI_HYDRA_UUID=a HYDRA_BSTRAP_PGID=0 as_rank 0 true
    I_MPI_HYDRA_UUID=b HYDRA_BSTRAP_PGID=0 as_rank 1 true
    I_MPI_HYDRA_UUID=a HYDRA_BSTRAP_PGID=1 as_rank 1 true
    I_MPI_HYDRA_UUID=a HYDRA_BSTRAP_PGID=0 as_rank 1 true
    equal "$(for job in out/*; do find "$job" -type f | wc -l; done | sort | xargs)" '1 1 2'
}

@test "an unknown launcher's launches are told apart by their PMI server" {
    for start in '0 1' '1 2' '1 1' '0 2'; do
        PMI_RANK=${start% *} PMI_SIZE=2 PMI_PORT=host:${start#* } ODDRANK_DIR=out \
            sh -c 'ODDRANK_COMMAND_PID=$$ LD_PRELOAD=$RECORDER exec true "$PMI_PORT"'
    done
    equal "$(for job in out/*; do grep -aho 'host:.' "$job"/*.rec | xargs; done)" \
        $'host:1 host:1\nhost:2 host:2'
}
