# make wasm                writes the npm package copyext-wasm to build/dist: SQLite with copyext linked in

WASM := $(BUILD)/wasm
WASM_PACKAGE := $(WASM)/package
WASM_TARBALL := $(DIST)/copyext-wasm-$(VERSION).tgz
WASM_DEBIAN := emscripten wabt
WASM_OBJECTS := $(addprefix $(WASM)/,copyext.o utf8proc.o extra_init.o)
SQLITE_WASM := $(SQLITE_SOURCE)/ext/wasm
SQLITE_WASM_TYPES := $(BUILD)/sources/npm/@sqlite.org/sqlite-wasm@3.46.1-build5

.PHONY: wasm
wasm: $(WASM_TARBALL)

# The files of the npm package NAME@VERSION.
$(BUILD)/sources/npm/%/package.json:
	mkdir -p $(@D)
	cd $(@D) && tar -x -m --strip-components 1 -f "$$(npm pack --silent $*)"

$(WASM)/copyext.o: $(BUILD)/amalgamation/copyext.c
$(WASM)/utf8proc.o: $(UTF8PROC_SOURCE)/utf8proc.c
$(WASM)/extra_init.o: packaging/wasm/extra_init.c
$(WASM_OBJECTS): $(WASM)/%.o: ext/copyext.h $(PORT_SOURCES)
	.ci/install-missing $(WASM_DEBIAN)
	@mkdir -p $(@D)
	emcc $(PORT_COMPILE) -Iext -DSQLITE_CORE -c -o $@ $(filter %/$*.c,$^)

# SQLite's own makefile builds the module, in the form that serves bundlers and plain pages alike.
# Three things are changed. UTF-16 stays in, so that every database opens. The C code for SQLite's own
# tests is left out. The stack is larger, for hooks inside hooks, under Emscripten 3.1.6's name for it.
SQLITE_WASM_MAKE = make ./jswasm/sqlite3.mjs ./jswasm/sqlite3-opfs-async-proxy.js \
  -o ./jswasm/sqlite3.js emcc_opt=-Os sqlite3_wasm_extra_init.c='$(abspath $(WASM_OBJECTS))' \
  emcc.flags=--post-js=$(abspath packaging/wasm/export_memory.js) \
  c-pp.D.sqlite3-esm='-Dtarget=es6-module -Dtarget=es6-bundler-friendly'

$(SQLITE_WASM)/jswasm/sqlite3.mjs: $(WASM_OBJECTS) packaging/wasm/export_memory.js
	sed -i -e '/^  -DSQLITE_OMIT_UTF16/d' -e '/^# define SQLITE_OMIT_UTF16/d' \
	  -e '/^  -DSQLITE_WASM_ENABLE_C_TESTS/d' -e 's/-sSTACK_SIZE=512KB/-sTOTAL_STACK=2MB/' \
	  $(SQLITE_WASM)/GNUmakefile $(SQLITE_WASM)/api/sqlite3-wasm.c
	cd $(SQLITE_WASM) && $(call quietly,$(SQLITE_WASM_MAKE))

$(WASM_TARBALL): $(SQLITE_WASM)/jswasm/sqlite3.mjs $(SQLITE_WASM_TYPES)/package.json docs/guides/wasm.md \
  $(addprefix packaging/wasm/,package.json node.mjs notice.txt) packaging/utf8proc-notice.txt
	rm -rf $(WASM_PACKAGE) && mkdir -p $(WASM_PACKAGE) $(DIST)
	cp $(filter packaging/%,$^) /usr/share/common-licenses/Apache-2.0 \
	  $(addprefix $(<D)/sqlite3,.mjs .wasm -opfs-async-proxy.js) $(WASM_PACKAGE)
	cp /usr/share/doc/emscripten/copyright $(WASM_PACKAGE)/emscripten-notice.txt
	cp $(SQLITE_WASM_TYPES)/index.d.ts $(WASM_PACKAGE)/sqlite3.d.mts
	cp docs/guides/wasm.md $(WASM_PACKAGE)/README.md
	cd $(WASM_PACKAGE) && npm pkg set version=$(VERSION) && \
	  npm pack --silent --pack-destination "$(abspath $(DIST))"
