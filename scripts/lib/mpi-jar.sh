# shellcheck shell=bash
# Finds or builds Open MPI's Java bindings. Debian ships their native half, libmpi_java, but not mpi.jar.

# Prints the mpi.jar that came with the Open MPI on the PATH, or fails.
installed_mpi_jar() {
  local folder
  for folder in $(open_mpi mpicc --showme:libdirs); do
    [[ -f $folder/mpi.jar ]] && echo "$folder/mpi.jar" && return
  done
  return 1
}

# Downloads the source of Debian's Open MPI into the current folder, leaving apt's own configuration alone.
download_openmpi_source() {
  local list options=(-qq -o "Dir::Etc::SourceParts=$PWD/sources" -o Dir::Etc::SourceList=/dev/null
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/lists" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p sources lists/partial
  for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    [[ -f $list ]] || continue
    sed -E 's/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$list" >"sources/${list##*/}"
  done
  # Third-party repositories often have no source index; only Debian's own matters here.
  apt-get "${options[@]}" update 2>/dev/null || true
  apt-get "${options[@]}" source --download-only \
    "openmpi=$(dpkg-query --show --showformat '${source:Version}' openmpi-bin)"
}

# build_mpi_jar JDK JAR
build_mpi_jar() (
  command -v apt-get >/dev/null || die "Open MPI has no mpi.jar here: configure it with --enable-mpi-java"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
  download_openmpi_source
  tar -xf openmpi_*.orig.tar.*z* --wildcards '*/ompi/mpi/java/java/*.java'
  "$1/bin/javac" -nowarn --release 17 -d classes ./*/ompi/mpi/java/java/*.java 2>javac.log || die "$(cat javac.log)"
  "$1/bin/jar" --create --file "$2" -C classes mpi
)
