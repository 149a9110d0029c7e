# shellcheck shell=bash
# What the multi-process tests need. Source it after common.sh.

# need_conda_mpi FOLDER PACKAGE...: installs an MPI from conda-forge under .cache, unless it has all these packages.
need_conda_mpi() {
  local prefix=${cache:?}/$1 package verb=create missing=
  for package in "${@:2}"; do
    compgen -G "$prefix/conda-meta/${package%=*}-[0-9]*.json" >/dev/null || missing=$package
  done
  [[ -n $missing ]] || return 0
  if ! command -v micromamba >/dev/null; then
    say "found no micromamba to install $2 with, so the tests on it will skip"
    return
  fi
  say "installing ${*:2} from conda-forge"
  [[ ! -d $prefix/conda-meta ]] || verb=install
  micromamba "$verb" --quiet --yes --prefix "$prefix" --channel conda-forge "${@:2}"
}

# Installs the compilers, linters and third-party programs, MPICH, and a second Open MPI under .cache/openmpi5.
# Debian ranks Open MPI above MPICH, so that it stays the default.
need_library_test_tools() {
  need_packages g++ gfortran pkgconf binutils clang-format clang-tidy flake8 mypy mpich libmpich-dev \
    hpcc libfftw3-dev libfftw3-mpi-dev libspfft-dev python3-numpy python3-mpi4py python3-mpi4py-fft
  need_conda_mpi openmpi5 openmpi=5.0
}

# Installs what only the long tests use.
need_long_test_tools() {
  need_packages valgrind environment-modules
  need_slurm
  # Its Fortran modules are in a format that Debian's gfortran may not read.
  need_conda_mpi mpich5 mpich=5 mpi4py numpy gfortran
}

# Installs Slurm for the tests to start in their namespaces. Its packages would start services, which masking prevents.
need_slurm() {
  local service
  if [[ -d /run/systemd/system ]] && command -v apt-get >/dev/null; then
    for service in munge slurmctld slurmd; do
      systemctl cat "$service" &>/dev/null || as_root systemctl --quiet mask "$service"
    done
  fi
  need_packages munge slurmctld slurmd slurm-client
}

# Unpacks Debian's promtool into .cache. Installing its package would start a Prometheus, up to Debian 12.
need_promtool() {
  local folder=${cache:?}/promtool package=prometheus
  [[ ! -x $folder/usr/bin/promtool ]] || return 0
  if ! command -v apt-get >/dev/null; then
    say "this is not Debian: put promtool on the PATH"
    return
  fi
  say "unpacking promtool"
  as_root apt-get -qq update
  [[ -z $(apt-cache search --names-only '^promtool$') ]] || package=promtool
  mkdir -p "$folder"
  (cd "$folder" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package")
  dpkg-deb --fsys-tarfile "$folder"/*.deb | tar --extract --directory "$folder" ./usr/bin/promtool
  rm "$folder"/*.deb
}

# Provides an sshd for the tests of launching. Debian's package would also start one, open to the network.
need_sshd() {
  need_packages openssh-client
  local prefix=${cache:?}/openssh
  [[ ! -x /usr/sbin/sshd && ! -x $prefix/bin/sshd ]] || return 0
  if ! command -v micromamba >/dev/null; then
    [[ -z ${CI:-} ]] || die "CI must test behind a real sshd, but there is none, and no micromamba to install one with"
    say "found no sshd, and no micromamba to install one with, so the tests that need it will skip"
    return
  fi
  say "installing OpenSSH from conda-forge"
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge openssh
}
