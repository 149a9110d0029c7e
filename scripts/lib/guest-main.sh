# shellcheck shell=bash
# Process 1 of the Soft-RoCE guest, after guest-init.sh: sets up the devices, runs the job and powers off.
set -euo pipefail
export PATH=/usr/sbin:/usr/bin:/sbin:/bin
share=/run/soft-roce

declare checkout folder home
declare -a environment command
# shellcheck source=/dev/null
source "$share/job"

add_device() {
  local interface=roce$1
  # The large MTU lets RoCE use its largest packets, and each packet is costly to emulate.
  ip -batch - <<EOT
link add $interface mtu 9000 type dummy
address add $2/24 dev $interface
address add $3/64 dev $interface nodad
link set $interface up
EOT
  rdma link add "rxe$1" type rxe netdev "$interface"
}

set_up_rdma() {
  echo soft-roce >/proc/sys/kernel/hostname
  rm -f /etc/hosts
  printf '%s\n' '127.0.0.1 localhost' '::1 localhost' '192.0.2.1 soft-roce' >/etc/hosts
  ip link set lo up
  add_device 0 192.0.2.1 2001:db8::1
  add_device 1 198.51.100.1 2001:db8:1::1
  chmod 666 /dev/infiniband/*
  ulimit -l unlimited
}

# Lets a command that drops to another user reach a folder, even one inside a private home.
open_path() {
  local path=$1
  while [[ $path == /?* ]]; do
    [[ ! -d $path ]] || chmod o+rx "$path"
    path=${path%/*}
  done
}

set_up_files() {
  ln -s /proc/self/fd /dev/fd
  ln -s fd/0 /dev/stdin
  ln -s fd/1 /dev/stdout
  ln -s fd/2 /dev/stderr
  chmod 1777 /tmp
  open_path "$checkout"
  open_path "$home"
  ulimit -n 65536
}

# The command gets a process namespace, so that whatever it leaves running ends with it and lets go of the pipes.
# A shell is process 1 there, because process 1 is deaf to most signals; its own remarks go to the console.
run_job() {
  local status=0
  mkfifo -m 666 /run/{stdout,stderr}
  cat /run/stdout >"$share/stdout" &
  cat /run/stderr >"$share/stderr" &
  unshare --pid --fork --mount-proc bash -c '("$@" 2>&3 3>&-); exit' job \
    env --ignore-environment --chdir "$folder" "${environment[@]}" /bin/sh -c 'exec "$@"' soft-roce "${command[@]}" \
    </dev/null >/run/stdout 3>/run/stderr || status=$?
  wait
  echo "$status" >"$share/status"
}

set_up_rdma
set_up_files
run_job
busybox poweroff -f
