#!/bin/bash
# An array of trainings. Task n takes line n of the first argument as settings, after the other arguments.
#SBATCH --job-name=abupt-sweep
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=9
#SBATCH --mem-per-cpu=4G
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

source "${ABUPT_LAUNCH:-launch}/job.sh"
split_line "$(sed -n "${SLURM_ARRAY_TASK_ID}p" <<<"$1")" && run_until_done train "${@:2}" "${WORDS[@]}"
