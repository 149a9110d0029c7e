# shellcheck shell=bash
# A login node with two hosts and two DPUs, each in namespaces of its own. Source it from a script that is called,
# inside `unshare --map-root-user --net --mount --uts`, with SSHD INSTALLATION JAVA_HOME FOLDER.
#
# All are on one bridge, and each host also has a link to its DPU. No route leads out. The only user is `tester`, whose
# home and keys are in FOLDER. No two share /dev/shm or TMPDIR, and a DPU has Bluejay only in "/run/arm build".
# If the tests' Open MPI 5 is installed, a DPU has that only in /run/vendor, as one that has been relocated.
PATH=$PATH:/usr/sbin:/sbin
sshd=$1 installation=$2 java_home=$3 folder=$4
arguments=("${@:1:4}")
open_mpi_5=$(dirname "$0")/../../../../.cache/openmpi5
machines=(host1 host2 dpu1 dpu2)

# Daemons need a second user id in order to run as root, so they run as the user.
as_user=(unshare --map-user=1000 --map-group=1000)

make_login_node() {
  hostname login
  mount -t tmpfs tmpfs /run
  mount -t tmpfs tmpfs /dev/shm
  mkdir "/run/arm build" /run/vendor
  make_user
  make_network
}

# Calls the script again for each machine, with its name as the fifth argument. All its processes end with this one.
start_machines() {
  local name
  for name in "${machines[@]}"; do
    nsenter --net=/run/netns/"$name" setpriv --pdeathsig KILL \
      unshare --mount --uts --pid --kill-child --mount-proc "$0" "${arguments[@]}" "$name" 2>&1 &
  done
}

boot() {
  local name=$1
  hostname "$name"
  echo 22 >/proc/sys/net/ipv4/ip_unprivileged_port_start
  mount -t tmpfs tmpfs /dev/shm
  mkdir /run/"$name"
  if [[ $name == dpu* ]]; then
    mount --bind "$installation" "/run/arm build"
    mount -t tmpfs tmpfs "$installation"
    if [[ -d $open_mpi_5 ]]; then
      mount --bind "$open_mpi_5" /run/vendor
      mount -t tmpfs tmpfs "$open_mpi_5"
    fi
  fi
}

exec_sshd() {
  exec "${as_user[@]}" "$sshd" -D -e -f "$folder/sshd_config" \
    -o "SetEnv TMPDIR=/run/$1 \"PATH=$java_home/bin:/usr/bin:/bin\""
}

make_user() {
  local keys=$folder/home/.ssh
  mkdir -p "$keys"
  printf '%s\n' "root:*:0:0::$folder:/bin/sh" "tester:*:1000:1000::$folder/home:/bin/bash" >"$folder/passwd"
  mount --bind "$folder/passwd" /etc/passwd
  mount -t tmpfs tmpfs /etc/ssh
  ssh-keygen -q -t ed25519 -N '' -f "$keys/id_ed25519"
  ssh-keygen -q -t ed25519 -N '' -f "$folder/host_key"
  cp "$keys/id_ed25519.pub" "$keys/authorized_keys"
  echo "* $(<"$folder/host_key.pub")" >"$keys/known_hosts"
  # The default key exchange takes ten times as long.
  echo "KexAlgorithms curve25519-sha256" >"$keys/config"
  chmod 600 "$keys/config"
  echo "echo 'Welcome, says a careless login script'" >"$folder/home/.bashrc"
  echo "PATH=\"$java_home/bin:\$PATH\"" >"$folder/home/.profile"
  printf '%s\n' "HostKey \"$folder/host_key\"" "PidFile none" "StrictModes no" "PasswordAuthentication no" \
    "AddressFamily inet" "PrintMotd no" >"$folder/sshd_config"
}

# A DPU also has a name such as host1-bf. The name `absent` has an address at which nothing listens.
make_network() {
  local name alias address=0 node
  ip link set lo up
  ip link add eth0 type bridge
  ip address add 198.18.0.254/24 dev eth0
  ip link set eth0 up
  printf '%s\n' "127.0.0.1 localhost" "198.18.0.254 login absent" >"$folder/hosts"
  for name in "${machines[@]}"; do
    address=$((address + 1))
    alias=
    [[ $name != dpu* ]] || alias=${name/dpu/host}-bf
    echo "198.18.0.$address $name.cluster.test $name $alias" >>"$folder/hosts"
    ip netns add "$name"
    ip link add "$name" up master eth0 type veth peer name eth0 netns "$name"
    bring_up "$name" eth0 "198.18.0.$address/24"
  done
  for node in 1 2; do
    ip link add data0 netns "host$node" type veth peer name data0 netns "dpu$node"
    bring_up "host$node" data0 "198.19.$node.1/30"
    bring_up "dpu$node" data0 "198.19.$node.2/30"
  done
  mount --bind "$folder/hosts" /etc/hosts
}

bring_up() {
  printf '%s\n' "link set lo up" "address add $3 dev $2" "link set $2 up" | nsenter --net=/run/netns/"$1" ip -batch -
}
