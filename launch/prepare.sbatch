#!/bin/bash
# Convert a data set. Every task of the array runs `abupt prepare` with the same arguments, and they share the cases.
#SBATCH --job-name=abupt-prepare
#SBATCH --array=1-16
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --mem-per-cpu=16G
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

source "${ABUPT_LAUNCH:-launch}/job.sh"
run_until_done prepare "$@"
