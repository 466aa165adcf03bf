#!/bin/sh
# Runs a command in a root of any Debian suite, which is made on first use. Needs root, mmdebstrap, rsync and python3.
# The command runs as an ordinary user who has sudo, in a copy of this checkout. The results that it writes
# come back. Nothing stays mounted in the root, and nothing that the command started outlives it.
#
# Usage: [PACKAGES='a b'] [BACKPORTS='c d'] in-debian.sh SUITE ROOT COMMAND...
#   PACKAGES are installed from SUITE, and BACKPORTS from SUITE-backports.
set -eu
suite=$1
root=$(realpath --canonicalize-missing "$2")
shift 2
cd "$(dirname "$0")/../.."
mirror=http://deb.debian.org/debian
copy=/home/tester/seatproxy

# pivot_root and not chroot, under which browsers cannot make their sandboxes.
inside() {
    unshare --mount --pid --kill-child sh -euc '
        mount --bind "$1" "$1" && cd "$1" && shift
        for tree in sys dev; do mount --rbind /$tree $tree; done
        mount -t proc proc proc
        pivot_root . mnt && umount --lazy /mnt
        env -i PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 "$@" # not by exec: this shell reaps the orphans
        exit' - "$root" "$@"
}

install() {
    inside DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

if [ ! -d "$root/home/tester" ]; then
    mkdir -p "$root"
    # Whether an index may be past its date is for this machine's apt to say: its mirror may be a snapshot.
    eval "$(apt-config shell dated Acquire::Check-Valid-Until/b)"
    unshare --mount mmdebstrap --variant=apt --include=ca-certificates,make,sudo,git,passwd,mount \
        --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/help/*' \
        --dpkgopt='path-exclude=/usr/share/locale/*/*' --aptopt='Acquire::Languages "none"' \
        --aptopt="Acquire::Check-Valid-Until \"${dated-true}\"" "$suite" "$root" "deb $mirror $suite main"
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d" # no package starts its daemon
    chmod +x "$root/usr/sbin/policy-rc.d"
    echo 'tester ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/tester"
    inside useradd --create-home tester
fi
# The root reaches package indexes as this machine does.
cp --remove-destination /etc/resolv.conf /etc/hosts "$root/etc/"
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/host.crt"

[ -z "${BACKPORTS-}" ] || echo "deb $mirror $suite-backports main" >"$root/etc/apt/sources.list.d/backports.list"
[ -z "${PACKAGES-}${BACKPORTS-}" ] || inside apt-get update -qq
[ -z "${PACKAGES-}" ] || install $PACKAGES
[ -z "${BACKPORTS-}" ] || install --target-release "$suite-backports" $BACKPORTS

rsync --archive --delete --exclude=.git --exclude-from=.gitignore \
    --chown="$(stat --format=%u:%g "$root/home/tester")" . "$root$copy"

# Only newer files, since another result may be written meanwhile. Failed tests belong in the table too.
results=tests/compatibility/results
trap 'cp --update "$root$copy/$results"/*.md "$results"; python3 tests/compatibility/tables.py' EXIT

inside setpriv --reuid=tester --regid=tester --init-groups --reset-env \
    env --chdir="$copy" LANG=C.UTF-8 PIP_CERT=/etc/ssl/host.crt "$@"
