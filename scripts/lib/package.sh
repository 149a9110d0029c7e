# shellcheck shell=bash
# Lays out a Bluejay that needs no checkout, from what scripts/setup has built. Source it after common.sh.

: "${root:?source common.sh first}"
# shellcheck source=scripts/lib/arm64.sh
source "$root/scripts/lib/arm64.sh"
built=$root/cli/target/bluejay
extras=$root/cli/src/main/archive

project_version() {
  sed -n '/<version>/{s/.*<version>\(.*\)<.*/\1/p;q}' "$root/pom.xml"
}

# Maven makes the client's sources and Javadoc in a later phase than set-up runs.
need_client_javadoc() {
  local javadoc
  javadoc=$root/host-client/target/bluejay-client-$(project_version)-javadoc.jar
  [[ -f $javadoc && -z $(find "$root/host-client/src/main/java" -newer "$javadoc" -print -quit) ]] ||
    maven --quiet -Dquick -Dmaven.test.skip --projects host-client --also-make verify >&2
}

# The functions below fill the current folder.

add_scripts_and_jars() {
  local jar
  cp -r "$root"/cli/src/main/dist/. .
  install "$extras/bluejay-rebuild" bin/
  mkdir lib
  for jar in "$built"/lib/*.jar; do
    [[ $jar == */mpi.jar ]] || cp "$jar" lib/
  done
  mkdir -p share/{bash-completion/completions,bluejay}
  "$jdk/bin/java" -cp 'lib/*' picocli.AutoComplete --completionScript share/bash-completion/completions/bluejay \
    "dev.bluejay.cli.Main\$WithAllCommands"
  cp -r "$root/examples" share/bluejay/
  install -D -m 644 "$extras/modulefile" "share/modulefiles/bluejay/$(project_version)"
}

# publish FOLDER SUFFIX: gives the input the name that a Maven repository has for it in FOLDER, and its checksum.
publish() {
  local file
  file=share/bluejay/maven/$1/$(basename "${1%/*}")-${1##*/}$2
  install -D -m 644 /dev/stdin "$file"
  sha1sum <"$file" | cut -c -40 >"$file.sha1"
}

# The Java client, with all that it depends on and Maven Central lacks.
add_maven_repository() {
  local version name kind
  local -A modules=([client]=host-client [protocol]=protocol [transport]=native-rdmacm)
  version=$(project_version)
  publish "dev/bluejay/bluejay/$version" .pom <"$root/pom.xml"
  for name in "${!modules[@]}"; do
    publish "dev/bluejay/bluejay-$name/$version" .pom <"$root/${modules[$name]}/pom.xml"
    publish "dev/bluejay/bluejay-$name/$version" .jar <"lib/bluejay-$name.jar"
  done
  for kind in sources javadoc; do
    publish "dev/bluejay/bluejay-client/$version" "-$kind.jar" \
      <"$root/host-client/target/bluejay-client-$version-$kind.jar"
  done
  publish org/open-mpi/mpi/installed .jar <"$built/lib/mpi/mpi.jar"
  publish org/open-mpi/mpi/installed .pom <"$extras/mpi.pom"
}

add_notices() {
  local jar pattern patterns folder=share/bluejay/licences
  cp -r "$extras/licences" "$folder"
  mapfile -t patterns < <(grep -o '^lib/[^ ]*\.jar' "$folder/NOTICE")
  for jar in lib/*.jar; do
    [[ $jar != lib/bluejay-* ]] || continue
    # Status 11 says that the jar carries no such text.
    unzip -qq -j -d "$folder/$(basename "$jar" .jar)" "$jar" 'META-INF/*LICENSE*' 'META-INF/*NOTICE*' 2>/dev/null ||
      (($? == 11))
    for pattern in "${patterns[@]}"; do
      # shellcheck disable=SC2053 # it is a pattern
      [[ $jar != $pattern ]] || continue 2
    done
    die "$jar has no licence notice; add a line for it to $extras/licences/NOTICE"
  done
  find "$folder" -type d -empty -delete
}

# add_native_files BUILD: BUILD is a folder of each module, as its Makefile takes it.
add_native_files() {
  local build=$1 kit=$PWD/share/bluejay/rebuild
  make --silent --jobs 2 --directory "$root/host-client" BUILD="$build" TRANSPORT_BUILD="$build" KIT="$kit" all kit
  make --silent --jobs 2 --directory "$root/cli" BUILD="$build" PREFIX="$build" bench
  cp -r "$root/host-client/$build"/{include,lib} "$root/cli/$build/libexec" .
  cp -r "$root/cli/src/main/c" "$kit/bench"
  "$("${CC:-cc}" -print-prog-name=strip)" --strip-debug lib/libbluejay*.so libexec/{bluejay-bench,*.so}
}

# Puts the Arm transport library into its jar, in place of this machine's.
swap_transport_library() {
  local folder=dev/bluejay/transport
  make --silent --jobs 2 --directory "$root/native-rdmacm" BUILD=target/aarch64 all
  unzip -qq -d jar lib/bluejay-transport.jar -x "$folder/amd64/*"
  install -D --strip --strip-program aarch64-linux-gnu-strip --target-directory "jar/$folder/aarch64" \
    "$root/native-rdmacm/target/aarch64/libbluejay-transport.so"
  "$jdk/bin/jar" --create --no-manifest --file lib/bluejay-transport.jar -C jar .
  rm -r jar
}

# add_runtime [JLINK_OPTION...]: a Java runtime of just the modules that the jars use, and the compiler that runs a
# source file.
add_runtime() {
  local jars modules quick=(-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)
  # Jackson's data binding would bring java.desktop and java.sql, which it uses only where they are present.
  mapfile -t jars < <(find lib -name '*.jar' ! -name jackson-databind.jar)
  modules=$("$jdk/bin/jdeps" "${quick[@]}" --print-module-deps --ignore-missing-deps --multi-release 25 "${jars[@]}")
  "$jdk/bin/jlink" "${quick[@]}" --add-modules "$modules,jdk.compiler" --no-header-files --no-man-pages \
    --exclude-files '**.debuginfo,**/ct.sym,**/bin/javac,**/bin/serialver' --output runtime "$@"
  chmod -R u+w runtime
}

add_arm64_runtime() {
  local folder=runtime/lib/fallback package
  add_runtime --module-path "$arm64_java/usr/lib/jvm/java-25-openjdk-arm64/jmods"
  mv runtime/bin/java{,.real}
  install "$extras/java-with-fallback" runtime/bin/java
  mkdir "$folder"
  # The parts of glibc must be of one version, so those that only the machine's own libraries use come too.
  cp "$arm64_java"/usr/lib/aarch64-linux-gnu/{ld-linux-aarch64,lib{c,m,dl,pthread,rt,util,resolv,anl}}.so.? "$folder"
  cp "$arm64_java"/usr/lib/aarch64-linux-gnu/lib{nss_{files,dns,compat},stdc++,gcc_s,z}.so.? "$folder"
  for package in libc6 gcc-14-base zlib1g; do
    cp "$arm64_java/usr/share/doc/$package/copyright" "$folder/$package.copyright"
  done
  cp "$arm64_java/SOURCES" "$folder"
}

add_checksums() {
  local sums
  sums=$(find . ! -type d ! -path ./lib/mpi/built-for -printf '%P\0' | sort -z | xargs -0 sha256sum)
  echo "$sums" >SHA256SUMS
}

# package ARCHITECTURE FOLDER
package() (
  [[ -f $built/lib/bluejay-cli.jar ]] || die "nothing is built; run scripts/setup"
  jdk=$(find_jdk) || die "found no JDK 25; run scripts/setup"
  need_packages unzip binutils
  choose_mpis
  need_client_javadoc
  umask 022
  mkdir "$2"
  cd "$2" || exit
  add_scripts_and_jars
  add_notices
  if [[ $1 == "$(uname -m)" ]]; then
    add_native_files target/native
    # Debian's Open MPI lacks mpi.jar. bin/bluejay takes this one only where the link finds the same version of libmpi.
    cp --recursive --no-dereference "$built/lib/mpi" lib/
    # shellcheck disable=SC2119 # this JDK's own modules need no option
    add_runtime
    # Classes that are mapped and not parsed shorten every start. Only the runtime's own machine can prepare them.
    runtime/bin/java -Xshare:dump >/dev/null
  else
    need_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross debian-archive-keyring
    need_arm64_root
    need_arm64_java
    for_arm64 add_native_files target/aarch64
    for_arm64 swap_transport_library
    add_arm64_runtime
  fi
  add_maven_repository
  add_checksums
)
