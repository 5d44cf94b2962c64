#!/usr/bin/env bash
# Injects faults into mpi4py, petsc4py, h5py and PyTorch programs, and counts how often the verdict
# names the rank and the line.
#
# Subjects. catalogue.py lists them: demos that Debian installs, and the programs in subjects/.
# Each first runs without the recorder, counting how often each rank reaches each statement once MPI
# or the process group has started. It also runs unchanged under oddrank, which must find nothing.
#
# Faults. A kind is drawn, then a library, a subject, a rank, a statement that this rank reached, and
# one of its visits. inject.py writes the fault into a copy of the source, which `oddrank run` runs.
#   exception   A new line raises one, itself or in a library that it calls.
#   loop        A new line loops for ever.
#   sleep       A new line sleeps for an hour.
#   collective  A new line makes a collective call of the subject's library.
#   uneven      A `for` loop with a collective in each turn takes one turn more or fewer.
# A fault counts if it struck and the job then failed.
#
# The right line is the new one. For an uneven loop it is the subject's innermost line at which that
# rank got stuck or died, as Python's faulthandler gives it in a second run, without the recorder.
# If the rank gets to the end of its script there is no such line, and the rank alone is judged.
# If that run tells neither, the line is "unknown", and the fault is a miss.
#
# A verdict is right if, in `oddrank report --json`,
#   - the first suspect is that rank,
#   - the subject's innermost frame, in the suspect's stack or its exception's, is that line, and
#   - the suspect's reason says FILE:LINE too.
# A miss is confidently wrong if the first finding is called proven, and the first suspect is another
# rank or is placed at another line.
#
# Settings: SEED, COUNT (it goes on until so many jobs have failed), KINDS, SUBJECTS (their names or
# libraries), PATIENCE (the timeout in seconds, doubled for PyTorch), KEEP (a folder for the records:
# score.sh can score them again, and a campaign that was cut short goes on there).
here=$(dirname "$(realpath "$0")")
[[ -z ${KEEP:-} ]] || KEEP=$(realpath -m "$KEEP")
# shellcheck source-path=SCRIPTDIR source=../../common.bash
source "$here/../../common.bash"

if [[ $MPI_FAMILY != openmpi ]]; then
    echo "skipped: Debian's Python packages are built for Open MPI"
    exit 0
fi
for package in python3-{mpi4py,petsc4py-real,h5py-mpi,torch} python-{petsc4py,h5py}-doc; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) != installed ]] || continue
    echo "skipped: install $package"
    exit 0
done

export SEED=${SEED:-1} KEEP=${KEEP:-$scratch}
export OMPI_MCA_mpi_yield_when_idle=1 GLOO_SOCKET_IFNAME=lo
PETSC_DIR=${PETSC_DIR:-$(compgen -G '/usr/lib/petscdir/petsc[0-9]*/*-real' | tail -1)}
export PETSC_DIR PYTHONDONTWRITEBYTECODE=1

/usr/bin/python3 "$here/campaign.py"
"$here/score.sh" "$KEEP/seed-$SEED"/* "$KEEP"/healthy-*
