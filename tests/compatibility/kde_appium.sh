#!/bin/sh
# Runs the Appium tests in KDE's source packages, unchanged, against `seatproxy webdriver`. It needs Debian 13.
set -eu
bin=$PWD/.venv/bin
work=$PWD/build/kde
if [ ! -d "$work/sources" ]; then
    mkdir -p "$work/sources"
    sed 's/^deb /deb-src /' /etc/apt/sources.list | sudo tee /etc/apt/sources.list.d/sources.list >/dev/null
    sudo apt-get update -qq
    (cd "$work/sources" && apt-get source -qq --download-only kcalc dolphin kinfocenter &&
        for archive in *.orig.tar.xz; do tar -xf "$archive"; done)
fi
rm -rf "$work/home" && mkdir "$work/home"
HOME=$work/home exec tests/support/offline sh -c '
    cd "$HOME" && mkfifo listening
    "$0/seatproxy" webdriver --trace traces org.kde.kcalc.desktop org.kde.dolphin.desktop \
        org.kde.kinfocenter.desktop >listening &
    trap "kill $!" EXIT
    read -r _ <listening
    timeout 300 "$0/python" -m unittest --verbose $(cp ../sources/*/appiumtests/*.py . && ls *.py)' "$bin"
