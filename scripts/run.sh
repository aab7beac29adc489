#!/bin/sh
# Run a stage's script on the tasks that standard input lists: sh run.sh PYTHON SCRIPT
#
# A task that kills Python, as by running out of memory, must cost only its own result. So its
# failure is recorded, and a new Python goes on with the tasks that follow it.

python=$1 script=$2 tasks=$(cat)

# A Python that is still starting answers Ctrl-C with a traceback. The job takes the signal up.
trap '' INT
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1
# glibc would hand freed arrays back to the system, and each fit would pay for their pages anew.
export MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TOP_PAD_=67108864

job() {
    printf %s "$tasks" | "$python" -P -c "from linlab.workflow import job; job.$1()" "$2" 2>&3
}

exec 3>&2 2>/dev/null  # Python's messages are shown, but not this shell's "Killed"
while :; do
    job main "$script"
    status=$?
    case $status in
        99) exit 0 ;;              # job.FINISHED
        130) sleep 1; exit 130 ;;  # the run had the same Ctrl-C, and is to end first
    esac
    tasks=$(job recover "$status") || exit "$?"
done
