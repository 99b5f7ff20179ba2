#!/usr/bin/env bash
# Counts, or rechecks a ledger, in K shards, which need no network. This job merges the shards that
# are there, and submits the missing ones as arrays, and itself to follow them.
#
#   sbatch shards.sbatch DIR K N [FLAGS OF queens count]
#   sbatch shards.sbatch DIR K verify LEDGER... [FLAGS OF queens verify]
#
# DIR is on a file system that every node sees, and gets DIR/count and DIR/result.ledger.
# With A-B/K for K, it runs only the shards A to B, and DIR/result.ledger holds that part.
# The same command resumes. The settings below also come from the environment.
#
#SBATCH --job-name=queens-merge
#SBATCH --output=queens-%j.log
#SBATCH --nodes=1
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=2000M
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
set -euo pipefail
shopt -s nullglob

queens=${QUEENS:-queens}
# A thread of the stars method needs more memory than one of the others.
if [[ $* == *stars* || $* == *--rim* ]]; then memory=500M; else memory=100M; fi
read -ra shard_options <<<"${QUEENS_WORKER_OPTIONS:---cpus-per-task=4 --mem-per-cpu=$memory}"
most_idle_rounds=${QUEENS_IDLE_ROUNDS:-3}

# A user's defaults for these commands would hide jobs from this script.
unset "${!SQUEUE_@}" "${!SCANCEL_@}"

# Without --all, an ordinary user sees no job in a hidden partition.
queued() { squeue --all --noheader --user="$UID" "$@"; }

fail() {
  echo "error: $*" >&2
  exit 2
}

run_shard() {
  local index=$((${QUEENS_FIRST_SHARD:-0} + SLURM_ARRAY_TASK_ID))
  task=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  trap on_signal TERM USR1
  # They may be another job's. Without them, queens takes the CPUs that this job has on the node.
  unset SLURM_CPUS_PER_TASK SLURM_STEP_TASKS_PER_NODE
  # The number of shards is not the size of the array, which may hold only the missing ones.
  "$queens" "${command[@]}" --shard "$index/$shards" --out "$dir/$kind-$index.ledger" &
  wait $!
}

# The time limit requeues nothing by itself. A task that is no longer running is in Slurm's hands.
on_signal() {
  trap '' TERM USR1
  kill $! 2>/dev/null || true
  wait
  [[ $(queued --jobs="$task" --format=%T) == RUNNING ]] || exit 3
  echo "Out of time: requeueing job $task."
  scontrol requeue "$task"
  exit
}

# Finished shards of another problem would merge into that problem's count.
check_arguments() {
  local given="$division $*" said
  if [[ ! -s $dir/arguments ]]; then
    if [[ $kind == shard ]]; then
      said=$("$queens" "${command[@]}" --timeout 0 2>&1) || (($? == 3)) || fail "${said#error: }"
    else
      # So fine a shard has next to nothing to recompute.
      said=$("$queens" "${command[@]}" --shard 0/4294967295 --out /dev/null 2>&1) || fail "${said#error: }"
      [[ $said != *"unfinished recheck shards"* ]] || fail "finish the ledger's earlier recheck first. $said"
    fi
    echo "$given" >"$dir/arguments"
  fi
  [[ $(<"$dir/arguments") == "$given" ]] ||
    fail "$dir holds the shards of '$(<"$dir/arguments")': give those arguments, or another directory"
}

# Exits if every shard is done. Otherwise sets `missing` and `work_done`.
merge() {
  local ledgers=("$dir/$kind"-*.ledger) report='' code=3 field=missing_shards
  [[ $kind == shard ]] || field=missing_recheck_shards
  if ((${#ledgers[@]})); then
    report=$("$queens" merge --json --force --out "$dir/result.ledger" ${part:+--shard "$part"} \
      ${rechecked[@]+"${rechecked[@]}"} "${ledgers[@]}") && code=0 || code=$?
  fi
  ((code == 0 || code == 3)) || exit "$code"
  missing=$(sed -nE 's/.*"'$field'":\[([0-9,]+)\].*/\1/p' <<<"$report")
  # A ledger has a total before its rechecks are done.
  if ((code == 0)) && [[ $report == *"\"$field\":[]"* ]]; then finish; fi
  work_done=$(grep -oE '"(units_done|core_hours)":[^,}]+' <<<"$report" | cksum || true)
  : "${missing:=$first_shard-$last_shard}"
}

finish() {
  if [[ $part ]]; then
    echo "Shards $part are done. queens merge adds $dir/result.ledger to the others."
  else
    "$queens" merge "$dir/result.ledger" 2>/dev/null | tee "$dir/count"
  fi
  exit
}

# Shards that always fail must not be submitted for ever. Each round tells the next by these variables.
check_progress() {
  local idled=0
  [[ $work_done != "${QUEENS_WORK_BEFORE-none}" ]] || idled=$((${QUEENS_ROUNDS_IDLED:-0} + 1))
  export QUEENS_ROUNDS_IDLED=$idled QUEENS_WORK_BEFORE=$work_done
  ((idled < most_idle_rounds)) || fail "$most_idle_rounds rounds of shards finished no unit: see $dir/logs"
}

# sbatch refuses --mem beside this script's --mem-per-cpu, so the options alone set the memory.
without_memory_line() { grep -v '^#SBATCH --mem' "$0"; }

submit() {
  sbatch --parsable --job-name="$name" --export=ALL --partition="$SLURM_JOB_PARTITION" \
    ${SLURM_JOB_ACCOUNT:+--account="$SLURM_JOB_ACCOUNT"} "$@" | cut -d';' -f1
}

# The most tasks in one array here. A list of more than 10,000 could be too long for an argument.
array_limit() {
  scontrol show config | grep -oE '(^MaxArraySize *= |max_array_tasks=)[0-9]+' |
    awk -F= -v most=10000 '$2 + 0 < most { most = $2 + 0 } END { print (most < 2 ? 2 : most) }'
}

# Prints the first shard of each array that `missing` needs, and its tasks, which count from there.
cut_into_arrays() {
  if [[ $missing == *-* ]]; then seq "${missing%-*}" "${missing#*-}"; else tr , '\n' <<<"$missing"; fi |
    awk -v limit="$1" '{ task = $1 % limit; tasks[$1 - task] = tasks[$1 - task] "," task }
      END { for (first in tasks) print first, substr(tasks[first], 2) }' | sort -n
}

# Sets `arrays`. If a limit on jobs refuses some, the next round submits those.
submit_missing() {
  local limit first tasks id
  limit=$(array_limit)
  while read -r first tasks; do
    id=$(QUEENS_FIRST_SHARD=$first submit --array="$tasks" \
      --output="$dir/logs/shard-$( ((first == 0)) || echo "$first+")%a.log" "${shard_options[@]}" \
      <(without_memory_line) "$dir" "$division" "$@") || break
    arrays+=:$id
  done < <(cut_into_arrays "$limit")
  [[ $arrays ]]
}

tell_of_lost_settings() {
  [[ ${SLURM_EXPORT_ENV:-} != NONE ]] ||
    echo "This job has none of your environment, so the default settings hold. sbatch --export=ALL passes yours."
}

round() {
  local name queue arrays
  tell_of_lost_settings
  name=queens-$(cksum <<<"$dir" | cut -d' ' -f1)
  check_arguments "$@"
  # This job may have been requeued, or submitted twice, after some of its work was done.
  queue=$(queued --name="$name" --states=PENDING,RUNNING,SUSPENDED --format='%F %K')
  if grep -v "^$SLURM_JOB_ID " <<<"$queue" | grep -q N/A; then
    echo "Another merge job for $dir is in the queue, and takes over."
    exit
  fi
  arrays=$(awk 'NF && $2 != "N/A" && !seen[$1]++ { printf ":%s", $1 }' <<<"$queue")
  if [[ -z $arrays ]]; then
    merge
    check_progress
    echo "Submitting shards $missing of $shards. To stop them: scancel --name=$name"
    submit_missing "$@"
  fi
  # Not afterok, which a cancelled task never satisfies.
  submit --dependency="afterany$arrays" --output="$dir/logs/merge.log" "$0" "$dir" "$division" "$@" >/dev/null
  echo "The next merge writes to $dir/logs/merge.log."
}

# Reads K or A-B/K.
read_division() {
  local number='(0|[1-9][0-9]*)'
  [[ $division =~ ^($number(-$number)?/)?([1-9][0-9]*)$ ]] || return
  shards=${BASH_REMATCH[5]} first_shard=${BASH_REMATCH[2]:-0} part=''
  last_shard=${BASH_REMATCH[4]:-${BASH_REMATCH[2]:-$((shards - 1))}}
  ((first_shard <= last_shard && last_shard < shards)) ||
    fail "$division is no range of shards: they count from 0, so all of them are 0-$((shards - 1))/$shards"
  ((last_shard - first_shard + 1 == shards)) || part=$division
}

read_command() {
  kind=shard command=(count "$@") rechecked=()
  [[ $1 == verify ]] || return 0
  kind=recheck command=("$@")
  while shift && [[ ${1:--} != -* ]]; do rechecked+=("$1"); done
  ((${#rechecked[@]})) || fail "the ledgers come right after verify, and its flags after them"
}

usage="usage: sbatch shards.sbatch DIR [A-B/]K N [FLAGS OF queens count]
   or: sbatch shards.sbatch DIR [A-B/]K verify LEDGER... [FLAGS OF queens verify]"
[[ -n ${SLURM_JOB_ID:-} && $# -ge 3 ]] || fail "$usage"
division=$2
read_division || fail "$usage"
mkdir -p "$1/logs"
dir=$(cd "$1" && pwd)
shift 2
read_command "$@"
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then run_shard; else round "$@"; fi
