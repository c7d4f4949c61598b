# shellcheck shell=bash
# What the tests on new Debian roots share. The roots lie in $roots, and end with the script.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

install_packages clean-root
roots=$(mktemp -d /var/tmp/ordq-roots.XXXXXX)
trap 'rm -rf --one-file-system "$roots"' EXIT

# new_root ROOT SUITE: a minimal Debian.
new_root() {
  debootstrap --variant=minbase "$2" "$roots/$1" >&2
  cp /etc/hosts "$roots/$1/etc/"
}

# within ROOT COMMANDS: its mounts end with it.
within() {
  # shellcheck disable=SC2016
  unshare --mount bash -ec 'mount --bind "$1" "$1"
    for folder in dev proc sys; do mount --rbind "/$folder" "$1/$folder"; done
    chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin bash -ec "$2"' bash "$roots/$1" "$2"
}
