#!/bin/sh
# Fetches the suites into a new folder: two from PyPI, and two from Debian's source packages.
set -eu
rm -rf "$1" && mkdir -p "$1/apt/lists/partial" && cd "$1"

/usr/bin/python3 -m venv --system-site-packages venv
venv/bin/pip install --quiet dogtail==2.1.2 pyautogui==0.9.54 pytest-timeout
venv/bin/pip download --quiet --no-deps dogtail==2.1.2 pyautogui==0.9.54
venv/bin/python -m zipfile -e dogtail-*.whl dogtail
mkdir pyautogui && tar -xf PyAutoGUI-*.tar.gz -C pyautogui --strip-components 1

# With lists of its own, so that the machine's apt stays as it is.
. /etc/os-release
key=/usr/share/keyrings/debian-archive-keyring.gpg
echo "deb-src [signed-by=$key] http://deb.debian.org/debian $VERSION_CODENAME main" >apt/sources.list
apt() {
    apt-get -qq -o Dir::Etc::sourcelist="$PWD/apt/sources.list" -o Dir::Etc::sourceparts=/dev/null \
        -o Dir::State::lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt" "$@"
}
apt update
apt source --download-only xdotool python-pyqtgraph
dpkg-source -q -x xdotool_*.dsc xdotool
dpkg-source -q -x python-pyqtgraph_*.dsc pyqtgraph
ln -s /usr/bin/xdotool xdotool/xdotool
touch .done
