# shellcheck shell=bash
# Shared by kills.bats and bench/kills.sh.

# kill_and_audit VICTIM STORAGE THREADS SEED: prints how far the victim had come, or fails.
kill_and_audit() {
    local records status=0
    rm -rf out truth
    OMPI_MCA_odls_base_sigkill_timeout=0 timeout --kill-after=5 60 "$MPIEXEC" -n 1 \
        env LD_PRELOAD="$RECORDER" ODDRANK_DIR=out ODDRANK_STORAGE="$2" \
        ODDRANK_SNAPSHOT_INTERVAL=0.1 "$1" "$4" "$3" </dev/null >job.log 2>&1 3>&- || status=$?
    # Open MPI's status for SIGKILL, and MPICH's.
    ((status == 137 || status == 9)) || ! cat job.log >&2 || return
    mapfile -t records < <(compgen -G 'out/*/rank-*.rec')
    "$BUILD_DIR/tests/storage/audit" truth "${records[@]}" || return
    ((${#records[@]})) || return 0
    oddrank report out >report.txt 2>&1 || true
    grep -q '^KILLED' report.txt || ! cat report.txt >&2
}
