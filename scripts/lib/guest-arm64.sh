# shellcheck shell=bash disable=SC2034 # scripts/soft-roce reads these
# Makes the Soft-RoCE guest an Arm one. Source it after guest-image.sh.

# shellcheck source=scripts/lib/arm64.sh
source "${root:?}/scripts/lib/arm64.sh"

guest_image=$arm64/guest
# Unlike the Cortex-A72, the N1 has 16 KiB pages; unlike "max", it has no pointer authentication, which is slow to emulate.
qemu=(qemu-system-aarch64 -machine 'virt,gic-version=3' -cpu neoverse-n1
  -virtfs "local,mount_tag=folder,path=${PWD//,/,,},security_model=none,readonly=on")
console=ttyAMA0 system=$arm64_root folder=/mnt

# Debian has no kernel with a BlueField's 64 KiB pages, and none with more than 4 KiB before version 13.
download_kernel() {
  arm64_apt trixie apt-get update
  unpack_arm64 "$arm64/kernel" trixie download \
    "$(arm64_apt trixie apt-cache depends linux-image-arm64-16k | grep -Eom1 'linux-image-[0-9].*')"
  ln -s "$arm64/kernel" package
}

need_packages qemu-system-arm debian-archive-keyring
need_arm64_root
