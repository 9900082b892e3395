#!/bin/bash
# Train on one GPU, several, or several nodes: a task for each GPU. The arguments go to `abupt train`.
#SBATCH --job-name=abupt-train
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
run_until_done train "$@"
