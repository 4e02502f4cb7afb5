# make windows             cross-builds build/windows/copyext.dll, for x86-64
# make macos               cross-builds build/macos/copyext.dylib, for Apple silicon; macos-intel likewise
# make aarch64             cross-builds build/aarch64/copyext.so, for Linux; i686 likewise
#
# Each is the amalgamation with utf8proc compiled in. It first installs its compiler, if that is missing.

TARGETS := windows macos macos-intel aarch64 i686

# A target's library, its compiler and linker flags, the Debian packages of those, its platform tag
# for a wheel, and Node's names for its system and processor.
windows.library := $(BUILD)/windows/copyext.dll
windows.cc := x86_64-w64-mingw32-gcc
windows.link := packaging/c/stay_loaded.c -static-libgcc
windows.debian := gcc-mingw-w64-x86-64-win32
windows.wheel := win_amd64
windows.node := win32 x64

ZIG ?= $(BUILD)/zig/bin/zig
macos.library := $(BUILD)/macos/copyext.dylib
macos.cc := $(ZIG) cc -target aarch64-macos.11.0
macos.link := packaging/c/stay_loaded.c -Wl,-install_name,@rpath/copyext.dylib
macos.wheel := macosx_11_0_arm64
macos.node := darwin arm64

macos-intel.library := $(BUILD)/macos-intel/copyext.dylib
macos-intel.cc := $(ZIG) cc -target x86_64-macos.11.0
macos-intel.link := $(macos.link)
macos-intel.wheel := macosx_11_0_x86_64
macos-intel.node := darwin x64

aarch64.library := $(BUILD)/aarch64/copyext.so
aarch64.cc := aarch64-linux-gnu-gcc
aarch64.link := -Wl,-z,nodelete,-z,defs
aarch64.debian := gcc-aarch64-linux-gnu libc6-dev-arm64-cross
aarch64.wheel := linux_aarch64
aarch64.node := linux arm64

# With SSE2, a REAL is rounded as on the other targets. The x87 unit keeps extra digits.
i686.library := $(BUILD)/i686/copyext.so
i686.cc := i686-linux-gnu-gcc -msse2 -mfpmath=sse
i686.link := $(aarch64.link)
i686.debian := gcc-i686-linux-gnu libc6-dev-i386-cross
i686.wheel := linux_i686
i686.node := linux ia32

# Debian 12's SQLite has only a preview of the JavaScript API, so the source is Debian 13's.
SQLITE_SOURCE := $(BUILD)/sources/sqlite
SQLITE_SOURCE_RELEASE := trixie
UTF8PROC_SOURCE := $(BUILD)/sources/utf8proc
PORT_SOURCES := $(SQLITE_SOURCE)/sqlite3.c $(UTF8PROC_SOURCE)/utf8proc.c

PORT_CFLAGS ?= -O2
PORT_COMPILE = -std=c11 -fPIC -fvisibility=hidden -DUTF8PROC_STATIC -isystem $(SQLITE_SOURCE) \
  -isystem $(UTF8PROC_SOURCE) $(PORT_CFLAGS)

$(UTF8PROC_SOURCE)/utf8proc.c:
	.ci/install-missing dpkg-dev xz-utils
	packaging/debian-source utf8proc $(@D)

$(SQLITE_SOURCE)/sqlite3.c:
	.ci/install-missing dpkg-dev xz-utils
	packaging/debian-source sqlite3 $(@D) $(SQLITE_SOURCE_RELEASE)
	cd $(@D) && $(call quietly,./configure --disable-tcl CFLAGS=-O0 && make sqlite3.c)

# Runs another project's build without this make's options, and shows its output only if it fails.
quietly = (unset MAKEFLAGS MAKELEVEL; $1) >build.log 2>&1 || { cat build.log; exit 1; }

# Installs packages from conda-forge, into the folder that is named first.
CONDA_CREATE = micromamba create -y -q --override-channels -c conda-forge -p

$(BUILD)/zig/bin/zig:
	$(CONDA_CREATE) $(abspath $(BUILD))/zig zig=0.15

define target_rules
.PHONY: $1
$1: $($1.library)
$($1.library): $(AMALGAMATION) $(filter %.c,$($1.link)) $(PORT_SOURCES) | $(filter $(BUILD)/%,$($1.cc))
	.ci/install-missing $($1.debian)
	@mkdir -p $$(@D)
	$($1.cc) -shared -s $$(PORT_COMPILE) -o $$@ $$< $(UTF8PROC_SOURCE)/utf8proc.c $($1.link)
endef
$(foreach target,$(TARGETS),$(eval $(call target_rules,$(target))))
