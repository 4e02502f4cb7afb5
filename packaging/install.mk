# make amalgamation        writes build/amalgamation/copyext.c and copyext.h
# make static              builds build/libcopyext.a
# make install             installs the libraries, scripts and manual; honours PREFIX, LIBDIR and DESTDIR
# make uninstall           removes them, given the same variables

# Not /usr/local: the loader finds libraries there through its cache, which holds only names that
# begin with "lib", so `.load copyext` would fail.
PREFIX ?= /usr
LIBDIR ?= $(PREFIX)/lib

AMALGAMATION := $(BUILD)/amalgamation/copyext.c $(BUILD)/amalgamation/copyext.h
STATIC_LIBRARY := $(BUILD)/libcopyext.a
USER_SCRIPTS := $(filter-out $(GENERATED:$(BUILD)/gen/%_sql.inc=sql/%.sql),$(wildcard sql/*.sql))
MANUAL := $(patsubst docs/%,%,$(wildcard docs/*/*.md docs/*/*.png docs/*/*.svg))

INSTALLED_LIB = $(DESTDIR)$(LIBDIR)
INSTALLED_INCLUDE = $(DESTDIR)$(PREFIX)/include
INSTALLED_SCRIPTS = $(DESTDIR)$(PREFIX)/share/copyext
INSTALLED_MANUAL = $(DESTDIR)$(PREFIX)/share/doc/copyext

.PHONY: amalgamation static install uninstall
amalgamation: $(AMALGAMATION)
static: $(STATIC_LIBRARY)

$(BUILD)/amalgamation/copyext.c: $(SOURCES) $(HEADERS) $(GENERATED) packaging/c/amalgamate.tcl
	@mkdir -p $(@D)
	$(TCLSH) packaging/c/amalgamate.tcl 'ext $(BUILD)/gen' $(SOURCES) >$@

$(BUILD)/amalgamation/copyext.h: ext/copyext.h
	@mkdir -p $(@D)
	cp $< $@

# Made from the amalgamation, in which internal functions are static. It holds machine code rather
# than one compiler's link-time bytecode.
$(STATIC_LIBRARY): $(AMALGAMATION)
	$(CC) -std=c11 -fPIC -fvisibility=hidden -DSQLITE_CORE $(SYSTEM_CFLAGS) $(CPPFLAGS) $(CFLAGS) \
	  -fno-lto -c -o $(BUILD)/copyext.o $<
	$(AR) rcs $@ $(BUILD)/copyext.o

install: $(EXTENSION) $(STATIC_LIBRARY)
	install -D -m 644 -t "$(INSTALLED_LIB)" $^
	install -D -m 644 -t "$(INSTALLED_INCLUDE)" ext/copyext.h
	install -D -m 644 -t "$(INSTALLED_SCRIPTS)" $(USER_SCRIPTS)
	for name in $(MANUAL); do install -D -m 644 docs/$$name "$(INSTALLED_MANUAL)/$$name" || exit; done
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(VERSION)|' \
	  -e '/^\(prefix\|libdir\)=/s/ /\\ /g' packaging/c/copyext.pc.in | \
	  install -D -m 644 /dev/stdin "$(INSTALLED_LIB)/pkgconfig/copyext.pc"

uninstall:
	rm -f $(foreach name,copyext.so libcopyext.a pkgconfig/copyext.pc,"$(INSTALLED_LIB)/$(name)") \
	  "$(INSTALLED_INCLUDE)/copyext.h" \
	  $(foreach name,$(notdir $(USER_SCRIPTS)),"$(INSTALLED_SCRIPTS)/$(name)") \
	  $(foreach name,$(MANUAL),"$(INSTALLED_MANUAL)/$(name)")
	for folder in $(foreach name,$(sort $(dir $(MANUAL))),"$(INSTALLED_MANUAL)/$(name)") \
	  "$(INSTALLED_MANUAL)" "$(INSTALLED_SCRIPTS)"; do \
	  [ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; \
	done
