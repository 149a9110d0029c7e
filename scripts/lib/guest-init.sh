#!/bin/busybox sh
# shellcheck shell=dash
# The Soft-RoCE guest's init: makes this machine's files the guest's root, and hands over to guest-main.sh.
set -eu
/bin/busybox --install -s /bin

for module in /modules/*; do
  insmod "$module"
done

# The machine's files are taken not to change during a run, so the guest caches them and never asks again.
ninep=trans=virtio,version=9p2000.L,msize=512000
mkdir /machine /changes /guest
mount -t 9p -o "$ninep,ro,cache=loose" machine /machine
mount -t tmpfs -o mode=755 changes /changes
mkdir /changes/files /changes/work
mount -t overlay -o lowerdir=/machine,upperdir=/changes/files,workdir=/changes/work guest /guest

mount -t proc proc /guest/proc
mount -t sysfs sys /guest/sys
mount -t devtmpfs dev /guest/dev
mount -t tmpfs -o mode=755 run /guest/run
mkdir /guest/dev/shm /guest/dev/pts /guest/run/soft-roce
mount -t tmpfs shm /guest/dev/shm
mount -t devpts pts /guest/dev/pts
# Uncached, so that output reaches scripts/soft-roce as it is written.
mount -t 9p -o "$ninep" share /guest/run/soft-roce
# A guest with a root of its own gets the current folder apart.
if grep -qs '^folder' /guest/sys/bus/virtio/drivers/9pnet_virtio/*/mount_tag; then
  mkdir -p /guest/mnt
  mount -t 9p -o "$ninep,ro,cache=loose" folder /guest/mnt
fi

exec switch_root /guest /bin/bash /run/soft-roce/main
