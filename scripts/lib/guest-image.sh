# shellcheck shell=bash
# Builds the Soft-RoCE guest's kernel and initramfs from Debian's kernel package, without installing it.

: "${root:?source common.sh first}" "${cache:?}"
guest_image=$cache/guest
# rdma_rxe asks for crc32 by name at run time, so it is not among that module's dependencies.
guest_modules=(virtio_pci 9pnet_virtio 9p overlay dummy veth crc32_generic rdma_rxe rdma_ucm)

# Unpacks the kernel into ./package. Package lists of its own need no root, and are never stale.
download_kernel() {
  local package options=(-qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/lists"
    -o "APT::Sandbox::User=$(id -un)")
  mkdir -p lists/partial
  # Third-party repositories may fail; only Debian's own matters here.
  apt-get "${options[@]}" update 2>apt.log || true
  package=$(apt-cache "${options[@]}" depends linux-image-amd64 2>>apt.log | grep -Eom1 'linux-image-[0-9].*') ||
    die "the guest needs Debian's package linux-image-amd64, which apt cannot find. $(<apt.log)"
  apt-get "${options[@]}" download "$package"
  dpkg-deb --extract ./*.deb package
  [[ -d package/lib ]] || ln -s usr/lib package/lib
}

# Copies the modules into ./initramfs/modules, named so that they sort in the order of loading.
copy_modules() {
  local version=$1 module count=100 PATH=$PATH:/usr/sbin:/sbin
  depmod --basedir package "$version"
  modprobe --dirname package --set-version "$version" --config /dev/null --show-depends --all "${guest_modules[@]}" |
    sed -n 's|^insmod .*/package/\(.*[^ ]\) *$|package/\1|p' | awk '!seen[$0]++' >modules
  while read -r module; do
    count=$((count + 1))
    xz --decompress --force --stdout "$module" >"initramfs/modules/$count-$(basename "$module" .xz)"
  done <modules
}

build_guest_image() (
  command -v apt-get >/dev/null || die "the guest's kernel comes from Debian's packages, and this machine has no apt"
  work=$(mktemp -d -t soft-roce.XXXXXX)
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
  download_kernel
  mkdir -p initramfs/{bin,modules}
  copy_modules "$(ls package/lib/modules)"
  cp "${system:-}/bin/busybox" initramfs/bin/
  install "$root/scripts/lib/guest-init.sh" initramfs/init
  (cd initramfs && find . | cpio --quiet --create --format newc --owner 0:0) >"$guest_image/initramfs"
  cp package/boot/vmlinuz-* "$guest_image/kernel"
)

# The stamp is written last and names the recipe, so an image that is stale or half built is built again.
need_guest_image() {
  local recipe
  recipe=$(cat "$root"/scripts/lib/guest-{image,init}.sh | sha256sum)
  mkdir -p "$guest_image"
  {
    flock 9
    if [[ $(cat "$guest_image/stamp" 2>/dev/null) != "$recipe" ]]; then
      say "preparing the guest's kernel"
      rm -f "$guest_image"/{stamp,kernel,initramfs}
      build_guest_image
      echo "$recipe" >"$guest_image/stamp"
    fi
  } 9<"$guest_image"
}
