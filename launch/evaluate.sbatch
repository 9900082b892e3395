#!/bin/bash
# Score a model, with the cases shared out over the tasks. The arguments go to `abupt evaluate`.
#SBATCH --job-name=abupt-evaluate
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=9
#SBATCH --mem-per-cpu=4G
#SBATCH --time=02:00:00

source "${ABUPT_LAUNCH:-launch}/job.sh"
run evaluate "$@"
