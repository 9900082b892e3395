# What the job scripts share.

source "${ABUPT_LAUNCH:-launch}/site.sh"
activate

# Run `abupt ARGUMENTS`, with each task of the job as a rank.
run() {
    MASTER_ADDR=$(hostname)  # not $HOSTNAME, which SLURM sets to its own name for the node
    export MASTER_ADDR MASTER_PORT=$((15000 + SLURM_JOB_ID % 15000))
    trap true TERM  # outlive it, or the job would end while the tasks are saving
    # --wait ends the other tasks if one dies. --kill-on-bad-exit would hide the status that asks for a requeue.
    srun --wait=120 --cpus-per-task="$SLURM_CPUS_PER_TASK" bash -c \
        'RANK=$SLURM_PROCID LOCAL_RANK=$SLURM_LOCALID WORLD_SIZE=$SLURM_NTASKS exec abupt "$@"' abupt "$@"
}

# Like `run`, for work that resumes: if SIGUSR1 or SIGTERM stopped it, requeue the job.
run_until_done() {
    local job=$SLURM_JOB_ID status=0
    # A task of an array needs its full name: the last one's own id is that of the whole array.
    [[ -z ${SLURM_ARRAY_TASK_ID-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
    run "$@" || status=$?
    if ((status == 128 + $(kill -l USR1) || status == 128 + $(kill -l TERM))); then
        # A job that was cancelled stays so, and one that is pre-empted is SLURM's to requeue.
        case $(squeue --noheader --jobs="$job" --format='%T %r') in
            RUNNING* | *TimeLimit) scontrol requeue "$job" ;;
        esac
    fi
    return "$status"
}

# Set WORDS to the words of a line. Quotes group them as in a shell, but nothing is expanded or run.
split_line() {
    mapfile -d '' WORDS < <(xargs printf '%s\0' <<<"$1")
    wait $!
}
