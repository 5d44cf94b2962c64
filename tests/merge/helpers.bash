# shellcheck shell=bash
load ../common
load ../cstg/helpers

# outcome COMMAND...: all that it prints and writes, and its status.
outcome() {
    local status=0
    mkdir written
    "$@" 2>&1 || status=$?
    echo "status $status"
    ((status < 2)) || return
    find written -type f | sort | xargs -r cat
    rm -r written
}

# agrees COMMAND...: it does the same on the folder `job` as on a profile of that name, while the
# folder `bin` is gone. It may write into written/.
agrees() {
    outcome "$@" >expected || ! cat expected || return
    oddrank merge -o profile job
    mkdir away
    mv job away
    mv profile job
    [[ ! -e bin ]] || mv bin away
    outcome "$@" >found || true
    rm job
    mv away/* .
    rmdir away
    diff -u expected found
}
