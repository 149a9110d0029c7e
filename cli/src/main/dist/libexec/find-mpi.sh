# shellcheck shell=bash disable=SC2034 # bin/bluejay reads the results
# Finds the Open MPI to use. Any other than that of the mpirun that started a rank would fail or run alone.

# Prints the program of the mpirun, or of its daemon, above this process.
mpi_starter() {
  local pid=$PPID stat
  while [[ -n ${OMPI_COMM_WORLD_RANK:-} ]] && ((pid > 0)) && read -r stat 2>/dev/null <"/proc/$pid/stat"; do
    if [[ $stat =~ \((mpirun|mpiexec|orterun|orted|prterun|prted?)[.\)] ]]; then
      # A script of that name is passed over, since its program is a shell.
      readlink "/proc/$pid/exe" | grep -v 'sh$' && return
    fi
    read -r _ pid _ <<<"${stat##*) }"
  done
  return 1
}

# find_mpirun HOME: sets mpirun to the command for Open MPI's. A server has been started already, and spares the search.
find_mpirun() {
  mpirun=mpirun
  [[ -n ${OMPI_COMM_WORLD_RANK:-} ]] || mpirun=$(/bin/sh "$1/libexec/which-open-mpi" mpirun)
}

# Sets mpi_folder to where libmpi is, or to nothing.
find_mpi_folder() {
  # Open MPI 5 says where, and needs to: its daemons may come from a PRRTE that is installed elsewhere.
  local program searched folders=("${OMPI_LIBDIR_LOC:-}")
  for program in "$(mpi_starter)" "$(readlink -f "$(command -v "${mpirun:-mpirun}")")"; do
    [[ $program != */bin/* ]] || folders+=("${program%/bin/*}"/{"lib/$HOSTTYPE-linux-gnu",lib64,lib})
  done
  IFS=: read -ra searched <<<"${LD_LIBRARY_PATH:-}"
  for mpi_folder in "${folders[@]}" "${searched[@]}" /usr/{"lib/$HOSTTYPE-linux-gnu",lib64,lib}; do
    [[ ! -e $mpi_folder/libmpi.so.40 ]] || return 0
  done
  mpi_folder=
}

# Takes the MPICH family's folders off the search path, where Open MPI's Java bindings would find their libmpi.so.
hide_other_mpis() {
  local folder folders kept=()
  IFS=: read -ra folders <<<"${LD_LIBRARY_PATH:-}"
  for folder in "${folders[@]}"; do
    [[ -e $folder/libmpi.so && ! -e $folder/libmpi.so.40 ]] || kept+=("$folder")
  done
  local IFS=:
  ((${#kept[@]} == ${#folders[@]})) || LD_LIBRARY_PATH=${kept[*]}
}

# find_mpi_jar HOME: sets mpi_jar to that Open MPI's own, to ours if it was built for that very libmpi, or to nothing.
find_mpi_jar() {
  mpi_jar=
  if [[ -f $mpi_folder/mpi.jar ]]; then
    mpi_jar=$mpi_folder/mpi.jar
  elif [[ $1/lib/mpi/built-for -ef $mpi_folder/libmpi.so.40 ]]; then
    mpi_jar=$1/lib/mpi/mpi.jar
  fi
}
