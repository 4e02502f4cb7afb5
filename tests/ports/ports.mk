# make deps-ports          installs the cross compilers, emulators, browser and hosts of the next one
# make test-ports          builds for the other platforms and tests there; T='hosts wasm' picks some
# make lint-ports          checks the types in the playground and in the WebAssembly package

PORT_TESTS := $(BUILD)/ports
# The targets that can be run here, and those that the tests build.
RUN_TARGETS := windows aarch64 i686
TESTED_TARGETS := $(RUN_TARGETS) macos

.PHONY: deps-ports test-ports programs-for-ports debian-for-ports lint-ports

# apt works on one core, so the other downloads go beside it.
deps-ports: deps
	@.ci/install-missing git dpkg-dev xz-utils
	@$(MAKE) -j$(JOBS) debian-for-ports $(PORT_SOURCES) $(filter $(BUILD)/%,$(ZIG)) \
	  $(NODE_TOOLS)/.package-lock.json $(addprefix $(PORT_TESTS)/,newer windows-hosts crates)

debian-for-ports:
	@.ci/install-missing $(foreach target,$(TARGETS),$($(target).debian)) $(WASM_DEBIAN) \
	  wine wine64 qemu-user chromium cmake file lintian pkgconf python3-pip python3-venv \
	  ruby ruby-sqlite3 php-cli php-sqlite3 golang-go golang-github-mattn-go-sqlite3-dev \
	  libxerial-sqlite-jdbc-java $(if $(shell command -v javac),,default-jdk-headless) \
	  $(if $(shell command -v cargo),,cargo)

# Debian 12 has no node:sqlite, and its Python library `packaging` cannot validate metadata.
$(PORT_TESTS)/newer:
	$(CONDA_CREATE) $(abspath $@) nodejs=24 'packaging>=24'

$(PORT_TESTS)/windows-hosts:
	$(CONDA_CREATE) $(abspath $@) --platform win-64 python=3.11 nodejs=22

# Debian's rusqlite depends on 250 packages, for features that are off. These are the ones it uses.
CRATES := rusqlite libsqlite3-sys bitflags fallible-iterator fallible-streaming-iterator hashlink \
  hashbrown ahash getrandom once-cell version-check cfg-if libc smallvec pkg-config vcpkg
$(PORT_TESTS)/crates: | debian-for-ports
	rm -rf $@.new && mkdir -p $@.new
	cd $@.new && apt-get -qq -o APT::Sandbox::User="$$(id -un)" download $(CRATES:%=librust-%-dev) && \
	  for package in *.deb; do dpkg-deb --extract $$package .; done
	mv $@.new/usr/share/cargo/registry $@ && rm -r $@.new

# The Windows programs share one wine prefix, which is made before the tests start.
WINE_ENV = WINEPREFIX=$(abspath $(PORT_TESTS))/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
$(PORT_TESTS)/wine/system.reg:
	mkdir -p $(@D)
	cd $(@D) && $(call quietly,$(WINE_ENV) wine winecfg -v win10 && $(WINE_ENV) wineserver --wait)

$(PORT_TESTS)/native/run_jobs: tests/ports/run_jobs.c
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) -o $@ $< -lsqlite3

# Unoptimized, since that compiles in seconds.
$(PORT_TESTS)/%/sqlite3.o: $(SQLITE_SOURCE)/sqlite3.c
	@mkdir -p $(@D)
	$($*.cc) -w -DSQLITE_ENABLE_FTS5 -c -o $@ $<

LINK_RUN_JOBS = $($*.cc) -std=c11 $(WARNINGS) -isystem $(SQLITE_SOURCE) -o $@ $^ -lm
$(PORT_TESTS)/%/run_jobs: tests/ports/run_jobs.c $(PORT_TESTS)/%/sqlite3.o
	$(LINK_RUN_JOBS)
$(PORT_TESTS)/%/run_jobs.exe: tests/ports/run_jobs.c $(PORT_TESTS)/%/sqlite3.o
	$(LINK_RUN_JOBS)
.SECONDARY: $(RUN_TARGETS:%=$(PORT_TESTS)/%/sqlite3.o)

programs-for-ports: playground-files $(TESTED_TARGETS) $(EXTENSION) deb npm $(PORT_TESTS)/wine/system.reg \
  $(addprefix $(PORT_TESTS)/,native/run_jobs windows/run_jobs.exe aarch64/run_jobs i686/run_jobs)

test-ports:
	@$(MAKE) -j$(JOBS) programs-for-ports
	@$(WINE_ENV) ZIG=$(realpath $(shell command -v $(ZIG))) $(RUN_PACKAGE_TESTS) \
	  $(if $(T),$(foreach name,$(T),'ports/$(name)'),ports)

# The modules are checked beside the types of the two libraries that they import.
lint-ports: $(SQLITE_WASM_TYPES)/package.json $(VIZ)/package.json $(NODE_TOOLS)/.package-lock.json
	rm -rf $(PORT_TESTS)/types && mkdir -p $(PORT_TESTS)/types
	cp examples/playground/*.mjs packaging/wasm/node.mjs $(PORT_TESTS)/types
	cp $(SQLITE_WASM_TYPES)/index.d.ts $(PORT_TESTS)/types/sqlite3.d.mts
	cp $(VIZ)/types/index.d.ts $(PORT_TESTS)/types/viz.d.ts
	$(NODE_TOOLS)/.bin/tsc --strict --allowJs --checkJs --noEmit --skipLibCheck --module node16 \
	  --target es2022 --typeRoots $(NODE_TOOLS)/@types --types node $(PORT_TESTS)/types/*.mjs
