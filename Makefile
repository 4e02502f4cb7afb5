# `make help` prints the lines that begin with "# make", here and in the fragments named at the end.
#
# make                     builds build/copyext.so; V=1 shows the commands
# make deps                installs what the build, the demo and the tests need
# make clean               removes build/

BUILD ?= build
DEFAULT_CFLAGS := -O2 -g -flto=auto
CFLAGS ?= $(DEFAULT_CFLAGS)
SQLITE3 ?= sqlite3
TCLSH ?= tclsh

VERSION := $(shell sed -n 's/^.define COPYEXT_VERSION "\(.*\)"/\1/p' ext/copyext.h)
SOURCES := $(sort $(wildcard ext/*/*.c ext/*/*/*.c ext/*/*/*/*.c))
HEADERS := $(sort $(wildcard ext/*.h ext/*/*.h ext/*/*/*.h ext/*/*/*/*.h))
OBJECTS := $(SOURCES:ext/%.c=$(BUILD)/obj/%.o)
GENERATED := $(BUILD)/gen/catalog_sql.inc $(BUILD)/gen/history_sql.inc
EXTENSION := $(BUILD)/copyext.so

# SQLite fixes the signatures of its callbacks, and a struct's later members start at zero.
WARNINGS := -Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers
COPYEXT_CFLAGS := -std=c11 -fPIC -fvisibility=hidden -Iext -I$(BUILD)/gen $(WARNINGS)

.PHONY: all deps clean help
.DELETE_ON_ERROR:

ifneq ($(V),1)
.SILENT:
MAKEFLAGS += --no-print-directory
endif

all: $(EXTENSION)

# nodelete: if loading fails half-way, SQLite unloads the library yet keeps what it registered.
$(EXTENSION): $(OBJECTS)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-z,nodelete -o $@ $^ -lutf8proc

$(BUILD)/obj/%.o: ext/%.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(COPYEXT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Each statement becomes a C string, with a place for the schema's name.
$(BUILD)/gen/%_sql.inc: sql/%.sql
	@mkdir -p $(@D)
	sed -e '/^--/d' -e '/^$$/d' -e 's/ main\./ \\"%w\\"./' -e 's/.*/"&\\n"/' -e 's/;\\n"$$/",/' $< >$@

deps:
	@.ci/install-missing gcc libc6-dev sqlite3 libsqlite3-dev libutf8proc-dev tcl tcl-dev libsqlite3-tcl

# So that `make -j deps test` installs first.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

clean:
	rm -rf $(BUILD)

help:
	@sed -n 's/^# \(make\b\)/\1/p' $(filter-out %.d,$(MAKEFILE_LIST))

-include $(OBJECTS:.o=.d)

include packaging/install.mk packaging/packages.mk docs/picture.mk

# Python's source package has neither examples nor tests.
ifneq ($(wildcard tests),)
include examples/demo.mk examples/replication/replication.mk
include tests/tests.mk tests/compat/compat.mk tests/lint.mk tests/fuzz/fuzz.mk
include tests/packages/packages.mk tests/bench/bench.mk
endif
