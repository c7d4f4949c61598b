#!/usr/bin/env bash
# Runs one job, and requeues itself until the study is done. slurm/README.md has the settings.
#
#   sbatch [SBATCH OPTION]... slurm/study.sbatch JOB [OUT.h5 [ORDQ OPTION]...]
#
#SBATCH --job-name=ordq
#SBATCH --time=1:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

set -o pipefail
job=${1:?give a job file}
output=${2:-$(basename "$job" .toml).h5}
home=${ORDQ_HOME:-$SLURM_SUBMIT_DIR}
site=${ORDQ_SITE:-$home/slurm/site.sh}

# The warning reaches this shell alone, which passes it to the launcher, and that to the ranks.
warned=false
launcher=
trap 'warned=true; [[ -z $launcher ]] || kill -USR1 "$launcher"' USR1

# shellcheck source=/dev/null
if [[ -n ${ORDQ_SITE:-} || -f $site ]]; then source "$site"; fi

if [[ -z ${ORDQ_LAUNCHER:-} ]]; then
  ORDQ_LAUNCHER=mpirun
  if [[ -n ${ORDQ_SRUN_MPI:-} || $(srun --mpi=list 2>&1) == *pmix_v* ]]; then ORDQ_LAUNCHER=srun; fi
fi
cpus=${SLURM_CPUS_PER_TASK:-1}
if [[ $ORDQ_LAUNCHER == srun ]]; then
  # srun does not inherit --cpus-per-task. --wait ends the others when a rank dies; killing them
  # at once would turn an orderly 75 into 137.
  launch=(srun --mpi="${ORDQ_SRUN_MPI:-pmix}" --cpus-per-task="$cpus" --kill-on-bad-exit=0 --wait=30)
else
  launch=(mpirun --bind-to none -n "${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}")
fi
threads=(--threads "$cpus")
[[ " ${*:3}" != *" --threads"* ]] || threads=()

"${launch[@]}" "${ORDQ:-$home/build/ordq}" run "$job" -o "$output" "${threads[@]}" "${@:3}" &
launcher=$!
if $warned; then kill -USR1 "$launcher"; fi
while kill -0 "$launcher" 2>/dev/null; do wait "$launcher"; done # A trap ends `wait` early.
wait "$launcher"
status=$?

# A rank that the warning catches while it is starting dies of it, with nothing lost.
if $warned && ((status > 128)); then status=75; fi
((status == 75)) || exit "$status"

restarts=${SLURM_RESTART_COUNT:-0}
if ((restarts >= ${ORDQ_MOST_RESTARTS:-50})); then
  echo "error: the study is unfinished after $restarts restarts" >&2
  echo "help: submit it again to carry on, with a longer --time if one fit takes longer than that" >&2
  exit 75
fi
# The last task of an array shares its job ID with the whole array.
self=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
echo "requeueing, restart $((restarts + 1))" >&2
scontrol requeue "${self:-$SLURM_JOB_ID}" || exit 75
