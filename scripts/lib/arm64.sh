# shellcheck shell=bash
# Debian's arm64 packages, unpacked under .cache/arm64 and never installed. Source it after common.sh.

: "${cache:?source common.sh first}"
arm64=$cache/arm64
# Debian 12: what the native libraries are built against, and a system to run them in. Its Open MPI is of version 4.
arm64_root=$arm64/root
# Debian 13, the first with a JDK 25.
arm64_java=$arm64/java

# arm64_apt SUITE PROGRAM ARGUMENT...: runs apt-get or apt-cache on private lists, as if nothing were installed.
arm64_apt() {
  local state=$arm64/apt/$1 mirror
  if [[ ! -f $state/apt.conf ]]; then
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$') ||
      die "Arm's packages come from Debian, and this machine's apt has no Debian mirror"
    mkdir -p "$state"/{lists,archives}/partial
    echo "deb [arch=arm64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" >"$state/list"
    cat >"$state/apt.conf" <<EOT
Dir::Etc::SourceList "$state/list"; Dir::Etc::SourceParts "/dev/null";
Dir::State::Lists "$state/lists"; Dir::State::status "/dev/null"; Dir::Cache "$state";
APT::Architecture "arm64"; APT::Install-Recommends "false"; APT::Sandbox::User "$(id -un)";
EOT
  fi
  "$2" -qq -c "$state/apt.conf" -o APT::Architectures=arm64 "${@:3}"
}

# unpack_arm64 FOLDER SUITE download|install PACKAGE...: takes just these packages, or all that they depend on too.
# The stamp is written last and names the request, so a folder that is stale or half made is made again.
unpack_arm64() (
  folder=$1 suite=$2 verb=$3
  shift
  mkdir -p "$arm64"
  exec 9<"$arm64" && flock 9
  [[ $(cat "$folder.stamp" 2>/dev/null) != "$*" ]] || exit 0
  say "fetching Debian's arm64 packages for ${folder#"$cache"/}"
  rm -rf "$folder"{,.stamp}
  arm64_apt "$suite" apt-get update
  cd "$arm64/apt/$suite/archives" || exit
  arm64_apt "$suite" apt-get --yes --download-only "$verb" "${@:3}" >/dev/null
  mkdir -p "$folder"/usr/{bin,sbin,lib}
  ln -s usr/{bin,sbin,lib} "$folder"
  for package in *.deb; do
    # shellcheck disable=SC2016 # dpkg-deb expands it
    dpkg-deb --show --showformat '${Package}: Debian source package ${source:Package} ${source:Version}\n' "$package" \
      >>"$folder/SOURCES"
    dpkg-deb --fsys-tarfile "$package" |
      tar --extract --keep-directory-symlink --directory "$folder" --exclude '*/src.zip' --exclude './usr/share/man'
  done
  rm -- *.deb
  # An absolute link would lead to this machine's own files.
  find "$folder" -type l -lname '/*' -printf '%p\0%l\0' | while read -rd '' link && read -rd '' target; do
    ln --symbolic --relative --force --no-dereference "$folder$target" "$link"
  done
  echo "$*" >"$folder.stamp"
)

need_arm64_root() {
  unpack_arm64 "$arm64_root" bookworm install libibverbs-dev librdmacm-dev libfabric-dev libprotobuf-c-dev openmpi-bin \
    bash dash coreutils grep sed util-linux libc-bin base-files iproute2 busybox-static
  # What the packages' own scripts would have made.
  ln -sf orterun "$arm64_root/usr/bin/mpirun"
  echo root:x:0:0::/root:/bin/sh >"$arm64_root/etc/passwd"
  # Only for its headers: it depends on a Fortran compiler.
  unpack_arm64 "$arm64/mpi" bookworm download libopenmpi-dev
}

need_arm64_java() {
  unpack_arm64 "$arm64_java" trixie download openjdk-25-{jre,jdk}-headless libc6 libstdc++6 libgcc-s1 gcc-14-base zlib1g
}

# Runs a command, such as make or mpicc, with the variables that make it build for Arm. MPICH's mpi.h needs none: its
# handles and types are the same on both architectures.
for_arm64() {
  local libraries=$arm64_root/usr/lib/aarch64-linux-gnu headers=$arm64/mpi/usr/lib/aarch64-linux-gnu/openmpi/include
  CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar OMPI_CC=aarch64-linux-gnu-gcc \
    CPPFLAGS="--sysroot=$arm64_root" LDFLAGS="--sysroot=$arm64_root -L$libraries -Wl,-rpath-link,$libraries" \
    OMPI_CPPFLAGS="-I$headers" OMPI_LDFLAGS="-L$libraries -Wl,-rpath-link,$libraries" OMPI_LIBS=-l:libmpi.so.40 "$@"
}
