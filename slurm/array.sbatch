#!/usr/bin/env bash
# Runs several jobs, one for each task of an array, as study.sbatch runs one.
# Task N takes the Nth job file, from 0, and writes NAME.h5 for NAME.toml into $ORDQ_OUT or here.
#
#   sbatch --array=0-2 [SBATCH OPTION]... slurm/array.sbatch A.toml B.toml C.toml
#
#SBATCH --job-name=ordq
#SBATCH --time=1:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

files=("$@")
job=${files[${SLURM_ARRAY_TASK_ID:-$#}]}
if [[ -z $job ]]; then
  echo "error: this task of the array has no job file" >&2
  echo "help: submit $# job files with --array=0-$(($# - 1))" >&2
  exit 2
fi
exec bash "${ORDQ_HOME:-$SLURM_SUBMIT_DIR}/slurm/study.sbatch" \
  "$job" "${ORDQ_OUT:-.}/$(basename "$job" .toml).h5"
