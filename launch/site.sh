# Your cluster. This is the only file here that needs editing.

# Options for sbatch. Those given to `submit` win over these, and these over the #SBATCH lines of the scripts.
ALL_JOBS=()  # such as (--account=aero)
GPU_JOBS=()  # training, sweeps and evaluation, such as (--partition=gpu --time=08:00:00)
CPU_JOBS=()  # conversion, such as (--partition=cpu)

# The GPU's name in `sinfo --format=%G`, without the count: gpu:h100, or gpu for any. Empty trains on CPUs.
GPU=gpu

# Puts `abupt` on the PATH. It runs at the start of every job, and before the settings are checked.
# Jobs inherit the environment that they were submitted from, so this may stay as it is.
activate() {
    # module load python
    # source ~/abupt/.venv/bin/activate
    # export TMPDIR=/scratch/local  # where trainer.copy_store=true copies to
    true
}
