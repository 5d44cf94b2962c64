#!/usr/bin/env bash
# Three hosts on a private network, made of namespaces. All that runs there is killed at the end.
#
#     hosts.sh with COMMAND...      runs the command on the login host, where this works:
#     hosts.sh launch COMMAND...    starts an MPI job with two ranks on each host,
#                                   or with $RANKS_PER_HOST on the first $HOST_COUNT
#
# The hosts share the current folder, but for local/, which on nodeN is disks/nodeN.
set -euo pipefail
self=$(realpath "$0")
subnet=10.77.0

build_network() {
    mount -t tmpfs none /run
    ip link set lo up
    ip link add switch up type bridge
    ip address add $subnet.254/24 dev switch
    mkdir -p local
    for number in 1 2 3; do
        mkdir -p "disks/node$number"
        ip netns add "node$number"
        ip link add "port$number" up master switch type veth peer name eth0 netns "node$number"
        ip -n "node$number" address add "$subnet.$number/24" dev eth0
        ip -n "node$number" link set eth0 up
        ip -n "node$number" link set lo up
    done
}

# Like ssh, it passes on no environment.
log_in() {
    while [[ $1 == -* ]]; do shift; done
    local host=node${1##*.}
    # shellcheck disable=SC2016 # The inner shell expands them.
    exec ip netns exec "$host" unshare --uts env -i PATH=/usr/bin:/bin HOME="$PWD" sh -c \
        'hostname "$0" && mount --bind "disks/$0" local && exec sh -c "$*"' "$host" "${@:2}"
}

launch() {
    local each=${RANKS_PER_HOST:-2} count=${HOST_COUNT:-3} hosts
    hosts=$(seq -s, -f "$subnet.%g:$each" "$count")
    ln -sf "$self" ssh
    # MPICH 4.0's MPI_Finalize often hangs over TCP, so its ranks share memory.
    [[ $MPI_FAMILY != mpich ]] ||
        UCX_TLS=self,sysv exec "$MPIEXEC" -launcher ssh -launcher-exec "$PWD/ssh" -iface switch -hosts "$hosts" -n $((each * count)) "$@"
    OMPI_MCA_btl=self,tcp exec "$MPIEXEC" --mca plm_rsh_agent "$PWD/ssh" --mca plm_rsh_no_tree_spawn 1 \
        --bind-to none --host "$hosts" -n $((each * count)) "$@"
}

[[ $0 != */ssh ]] || log_in "$@"
case $1 in
with) exec unshare -rmnp --kill-child --mount-proc "$self" inside "${@:2}" ;;
inside) build_network && "${@:2}" ;;
launch) launch "${@:2}" ;;
esac
