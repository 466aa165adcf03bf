# Each target installs what it needs: Debian packages (through sudo, unless run as root), then .venv.

PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 4 --dist loadgroup
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
# Each harness starts a new Python for its seats, which should not have to compile the package first.
unexport PYTHONDONTWRITEBYTECODE

BUILD_PACKAGES := gcc python3-dev python3-venv libxkbcommon0
DEMO_PACKAGES := $(BUILD_PACKAGES) sway xwayland dbus-daemon gnome-calculator adwaita-icon-theme fonts-dejavu-core
TEST_PACKAGES := $(DEMO_PACKAGES) \
	weston mutter xvfb dbus at-spi2-core libgl1-mesa-dri libegl1 libvulkan1 fonts-noto-cjk fonts-noto-color-emoji \
	grim xdotool wl-clipboard xclip x11-utils x11-xkb-utils wayvnc git bubblewrap tesseract-ocr-eng \
	tesseract-ocr-deu tesseract-ocr-fra tesseract-ocr-rus tesseract-ocr-ell tesseract-ocr-chi-sim tesseract-ocr-jpn \
	foot xterm mousepad chromium chromium-sandbox firefox-esr default-jdk libsdl2-dev python3-tk tkdnd \
	libatk-wrapper-java-jni libgail-common libatk-adaptor python3-pytest gnome-keyring \
	python3-gi python3-gi-cairo gir1.2-gtk-3.0 gir1.2-gtk-4.0 python3-pyqt5 python3-pyqt6 qtwayland5 qt6-wayland
APP_PACKAGES := iproute2 $(shell cat tests/apps/*.packages </dev/null)
BENCH_PACKAGES := $(TEST_PACKAGES) iproute2 wtype waypipe libwayland-dev wayland-protocols \
	thunar kate inkscape libreoffice-calc libreoffice-gtk3 gtk-3-examples featherpad sqlitebrowser geany gnumeric openbox \
	libreoffice-writer gir1.2-atspi-2.0
MATRIX_PACKAGES := $(TEST_PACKAGES) kwin-wayland cage libreoffice-writer libreoffice-gtk3 vulkan-tools \
	mesa-vulkan-drivers libgles2 iproute2 $(MORE_PACKAGES)
ROOT_PACKAGES := mmdebstrap rsync git
ROOTS ?= build
HYPRLAND_PACKAGES := $(BUILD_PACKAGES) linux-image-amd64 initramfs-tools zstd udev kmod seatd iproute2 \
	xwayland dbus at-spi2-core libgl1-mesa-dri libegl1 libgles2 mesa-utils grim wl-clipboard \
	adwaita-icon-theme fonts-dejavu-core gnome-calculator foot xterm python3-tk tkdnd \
	python3-gi python3-gi-cairo gir1.2-gtk-3.0 gir1.2-gtk-4.0 python3-pyqt6 qt6-wayland

.PHONY: wheel test-wheel demo quick test test-apps apps lint sanitize long soak census suites bench matrix matrix-debian-13 matrix-debian-unstable

demo: .venv/.demo
	$(BIN)/python examples/basic.py calculator.png

quick: lint
	$(call install,tesseract-ocr-eng fonts-dejavu-core)
	$(PYTEST) tests/unit

# The first two checks need no app, so they run while the apps are installed.
test:
	$(call install,$(BUILD_PACKAGES))
	$(MAKE) --jobs=2 apps lint sanitize
	$(PYTEST) -n 5

test-apps: .venv/.ray build/toolkits/.done examples/webdriverio/node_modules build/osworld/.light apps
	$(call install,$(APP_PACKAGES))
	tests/support/offline $(PYTEST) tests/apps

apps:
	$(call install,$(TEST_PACKAGES))

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check --quiet
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

SANITIZED_TESTS := $(addprefix tests/unit/,test_pixels.py test_snapshots.py test_wire.py test_passing.py)

# The C's tests again, on a copy of the package whose C is built with ASan and UBSan.
sanitize: .venv/.dev
	rm -rf build/sanitized && mkdir -p build/sanitized && cp -r seatproxy build/sanitized
	for name in $(notdir $(wildcard native/*)); do \
		gcc -shared -fPIC -g -O1 -Wall -Wextra -Werror -fsanitize=address,undefined -fno-sanitize-recover=all \
			-I$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("include"))') native/$$name/*.c \
			-o build/sanitized/seatproxy/_$$name.abi3.so || exit; done
	LD_PRELOAD=$$(gcc -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc \
		$(BIN)/pytest -q -o pythonpath='build/sanitized .' $(SANITIZED_TESTS) $(OPTIONS)

long: .venv/.dev apps
	$(MAKE) sanitize OPTIONS='--long --timeout 3600'
	$(PYTEST) --long --timeout 3600

ROUNDS ?= 20
soak: .venv/.dev apps
	$(BIN)/python -m tests.compatibility.soak $(ROUNDS)

CENSUS_PACKAGES = $(shell grep -v '^\#' tests/census/apps.txt | cut -d ' ' -f 3 | tr , ' ')
census: .venv/.dev apps
	$(call install,iproute2 $(CENSUS_PACKAGES))
	tests/support/offline $(BIN)/python -m tests.census $(OPTIONS)

suites: .venv/.dev apps
	$(call install,iproute2 $(shell cat tests/suites/packages))
	test -e build/suites/.done || tests/suites/fetch.sh build/suites
	tests/support/offline $(BIN)/python -m tests.suites build/suites $(PARTS)

bench: .venv/.dev
	$(call install,$(BENCH_PACKAGES) $(OSWORLD_PACKAGES))
	$(BIN)/pip install --quiet --no-deps pyautogui==0.9.54  # its python3-Xlib would overwrite our python-xlib
	$(BIN)/pip install --quiet --no-deps --upgrade --target build/dogtail dogtail==2.1.2  # for the system's Python
	tests/support/offline $(BIN)/python -m benchmarks

matrix: .venv/.dev
	$(call install,$(MATRIX_PACKAGES))
	tests/support/offline $(BIN)/python -m tests.compatibility.matrix $(HOSTS)

matrix-debian-13: SUITE := trixie
matrix-debian-unstable: SUITE := unstable
matrix-debian-13 matrix-debian-unstable:
	$(call install,$(ROOT_PACKAGES) python3)
	$(SUDO) tests/compatibility/in-debian.sh $(SUITE) $(ROOTS)/$(@:matrix-%=%) \
		make matrix MORE_PACKAGES=labwc HOSTS='$(HOSTS)'

KDE_PACKAGES := $(DEMO_PACKAGES) dbus at-spi2-core iproute2 xz-utils libgl1-mesa-dri libegl1 qt6-wayland \
	kcalc dolphin kinfocenter wayland-utils breeze-icon-theme locales-all \
	qml6-module-org-kde-kcmutils qml6-module-org-kde-kquickcontrolsaddons

.PHONY: kde-appium
kde-appium:
	$(call install,$(ROOT_PACKAGES))
	$(SUDO) env PACKAGES='$(KDE_PACKAGES)' tests/compatibility/in-debian.sh trixie $(ROOTS)/debian-13 \
		sh -c 'make .venv/.dev && tests/compatibility/kde_appium.sh'

.PHONY: matrix-hyprland
matrix-hyprland: SUITE := trixie
matrix-hyprland: SLOWNESS := 0
matrix-hyprland: VM = $(ROOTS)/hyprland-$(SUITE)
matrix-hyprland:
	$(if $(filter trixie unstable,$(SUITE)),,$(error SUITE is trixie or unstable))
	$(call install,$(ROOT_PACKAGES) python3 e2fsprogs qemu-system-x86)
	mkdir -p $(ROOTS)
	$(SUDO) env PACKAGES='$(HYPRLAND_PACKAGES) $(MORE_PACKAGES) $(if $(filter unstable,$(SUITE)),hyprland)' \
		BACKPORTS=$(if $(filter trixie,$(SUITE)),hyprland) \
		tests/compatibility/in-debian.sh $(SUITE) $(VM) tests/compatibility/hyprland/prepare.sh $(TESTS)
	rm -f $(VM).img && touch $(VM).img
	$(SUDO) mke2fs -q -t ext4 -O ^has_journal -d $(VM) $(VM).img 8G
	$(PYTHON) -m tests.compatibility.hyprland $(SUITE) $(VM) $(SLOWNESS) $(TESTS)

ARCH := $(shell uname -m)
TOOLS := $(CURDIR)/build/wheel-tools/bin
# gcc compiles, as for every test. Zig only links: it has each old glibc's symbols, and so the wheel does not
# ask for this machine's. libgcc has the check for AVX2.
OLD_LINKER = $(TOOLS)/python -m ziglang cc -target $(ARCH)-linux-gnu.2.17 -shared -s $(shell gcc -print-libgcc-file-name)

wheel: build/wheel-tools/.done
	rm -rf build/wheel dist/seatproxy-*
	CC=gcc CPPFLAGS=-Werror LDSHARED='$(OLD_LINKER)' $(TOOLS)/python -m build --outdir build/wheel
	$(TOOLS)/abi3audit --strict build/wheel/*.whl
	PATH="$(TOOLS):$$PATH" auditwheel repair --plat manylinux_2_17_$(ARCH) --only-plat --wheel-dir dist build/wheel/*.whl
	cp build/wheel/*.tar.gz dist

test-wheel: wheel build/minimal-debian .venv/.dev apps
	$(call install,iproute2)
	$(SUDO) tests/packaging/installs/minimal-debian.sh build/minimal-debian dist/*.whl $(TOOLS)/uv
	PATH="$$PATH:$(TOOLS)" $(BIN)/pytest tests/packaging/installs $(OPTIONS)

build/minimal-debian:
	$(call install,debootstrap)
	$(SUDO) rm -rf $@.partial
	$(SUDO) debootstrap --variant=minbase --include=ca-certificates,python3-venv bookworm $@.partial
	$(SUDO) mv $@.partial $@

define install
	@missing=$$(for name in $(1); do \
		dpkg-query -W -f '$${Status}' $$name 2>/dev/null | grep -q 'ok installed' || echo $$name; done); \
	test -z "$$missing" || { $(SUDO) apt-get update -qq && $(SUDO) env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y -qq --no-install-recommends $$missing; }
endef

SOURCES := Makefile pyproject.toml $(wildcard native/*/*)

.venv/.demo: $(SOURCES)
	$(call install,$(DEMO_PACKAGES))
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: $(SOURCES)
	$(call install,$(BUILD_PACKAGES))
	$(PYTHON) -m venv .venv
	CPPFLAGS=-Werror $(BIN)/pip install --quiet --no-compile --editable '.[dev]'
	touch $@

# Ray is large, and only one of the tests in tests/apps needs it.
.venv/.ray: .venv/.dev
	$(BIN)/pip install --quiet --no-compile --editable '.[ray]'
	touch $@

# Flutter and Tauri, for the apps that tests/apps runs. Flet's client asks for an older libmpv, and only loads it.
build/toolkits/.done: Makefile
	$(call install,$(BUILD_PACKAGES) libmpv2)
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile flet==0.28.3 flet-desktop==0.28.3 pytauri-wheel==0.8.0
	ln -sf /usr/lib/$$(gcc -print-multiarch)/libmpv.so.2 $(@D)/lib/libmpv.so.1
	touch $@

# OSWorld's own DesktopEnv, without the large packages that its scorers import.
build/osworld/.light: .venv/.dev
	$(BIN)/pip install --quiet --no-deps --upgrade --target $(@D)/light \
		desktop-env==1.0.2 pyautogui==0.9.54 python-dotenv requests-toolbelt
	touch $@

OSWORLD_PACKAGES = $(shell $(BIN)/python -c \
	'from seatproxy.osworld._needs import APPS, DESKTOP; print(*(DESKTOP | APPS).values())')
OSWORLD_SCORERS := PyPDF2 pyacoustid 'borb<3' beautifulsoup4 opencv-python-headless python-docx python-dotenv \
	fastdtw pymupdf formulas 'gymnasium~=0.28.1' imagehash librosa lxml cssselect mutagen 'numpy<2' odfpy openpyxl \
	pandas pdfplumber playwright python-pptx pydrive pypdf pytz rapidfuzz requests-toolbelt scikit-image \
	tldextract xmltodict pyyaml

.PHONY: osworld
osworld: build/osworld/.whole
	$(if $(FOLDER),,$(error FOLDER is that of OSWorld's tasks, with their files in its cache))
	$(call install,iproute2 sysstat $(OSWORLD_PACKAGES))
	tests/support/offline build/osworld/whole/bin/python -m tests.osworld $(FOLDER) $(OPTIONS)

# No scorer of a task that runs offline uses easyocr, which would bring PyTorch.
build/osworld/.whole: .venv/.dev
	$(PYTHON) -m venv $(@D)/whole
	$(@D)/whole/bin/pip install --quiet --no-compile --editable . $(OSWORLD_SCORERS)
	$(@D)/whole/bin/pip install --quiet --no-deps desktop-env==1.0.2 pyautogui==0.9.54
	cd $(@D)/whole/lib/python3*/site-packages && touch easyocr.py
	touch $@

examples/webdriverio/node_modules: examples/webdriverio/package.json
	$(call install,$(if $(shell command -v npm),,nodejs npm))
	npm install --prefix $(@D) --silent --ignore-scripts --no-package-lock --no-audit --no-fund
	touch $@

build/wheel-tools/.done: Makefile
	$(call install,$(BUILD_PACKAGES))
	$(PYTHON) -m venv $(@D)
	$(TOOLS)/pip install --quiet --no-compile abi3audit auditwheel build patchelf uv ziglang
	touch $@
