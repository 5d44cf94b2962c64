#!/usr/bin/env bash
# Runs CPython's own tests of signals, threads, processes and frames, bare and recorded, and compares the
# result of each test.
#
#     BUILD_DIR=build tests/ports/cpython.sh FOLDER [MODULE...]
#
# Needs Debian's libpython3.11-testsuite.
set -euo pipefail
# shellcheck source=/dev/null
source "${BUILD_DIR:?set it to the build folder}/tests/environment.bash"
mkdir -p "${1:?name a folder to work in}"
cd "$1"
shift
(($#)) || set -- test_{signal,threadsignals,thread,threading,threading_local,os,posix,faulthandler} \
    test_{fork1,wait4,eintr,select,poll,mmap,resource,ctypes,code,gc,generators,coroutines,weakref,frame,atexit}

# results NAME MODULE [WRAPPER...]: a line for each test.
results() {
    timeout 600 "${@:3}" /usr/bin/python3 -m test --junit-xml "$PWD/$1.xml" "$2" >"$1.log" 2>&1 </dev/null || true
    /usr/bin/python3 -c 'import sys, xml.etree.ElementTree as tree
for case in tree.parse(sys.argv[1]).iter("testcase"):
    print(case.get("name"), *(part.tag for part in case if not part.tag.startswith("system-")))' "$1.xml"
}

status=0
for module; do
    rm -rf "out-$module"
    results "$module-bare" "$module" >"$module.bare" &
    results "$module-recorded" "$module" oddrank run -o "out-$module" --sample 1000 -- >"$module.recorded"
    wait $!
    if [[ -s $module.bare && $(echo "out-$module"/*/rank-0.rec) != *'*'* ]] && diff "$module".{bare,recorded}; then
        echo "$module: the same in all $(wc -l <"$module.bare") tests"
    else
        echo "$module: differs, or did not run; see $PWD/$module-*.log"
        status=1
    fi
done
exit $status
