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

# What differs between systems. nodelete and stay_loaded.c do one job, which that file describes.
SYSTEM := $(shell uname -s)
ifeq ($(SYSTEM),Darwin)
# Apple's SQLite cannot load extensions, and its headers say so. Homebrew's come first.
HOMEBREW_PREFIX ?= $(shell brew --prefix)
LIBRARY_NAME := copyext.dylib
SYSTEM_CFLAGS := $(foreach name,sqlite utf8proc,-I$(HOMEBREW_PREFIX)/opt/$(name)/include)
STAY_LOADED := packaging/c/stay_loaded.c
UTF8PROC := -L$(HOMEBREW_PREFIX)/opt/utf8proc/lib -lutf8proc
UTF8PROC_INSIDE := -Wl,-exported_symbol,_sqlite3_copyext_init \
  $(HOMEBREW_PREFIX)/opt/utf8proc/lib/libutf8proc.a
else
LIBRARY_NAME := copyext.so
STAY_LOADED := -Wl,-z,nodelete
SONAME := -Wl,-soname,copyext.so
UTF8PROC := -lutf8proc
UTF8PROC_INSIDE := -s -Wl,-z,defs,--exclude-libs,ALL -l:libutf8proc.a
endif
EXTENSION := $(BUILD)/$(LIBRARY_NAME)

# SQLite fixes the signatures of its callbacks, and a struct's later members start at zero.
WARNINGS := -Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers
COPYEXT_CFLAGS := -std=c11 -fPIC -fvisibility=hidden -Iext -I$(BUILD)/gen $(SYSTEM_CFLAGS) $(WARNINGS)

.PHONY: all deps clean help
.DELETE_ON_ERROR:

ifneq ($(V),1)
.SILENT:
MAKEFLAGS += --no-print-directory
endif

all: $(EXTENSION)

$(EXTENSION): $(OBJECTS)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -o $@ $^ $(SONAME) $(STAY_LOADED) $(UTF8PROC)

$(BUILD)/obj/%.o: ext/%.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(COPYEXT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/gen/%_sql.inc: sql/%.sql packaging/c/sql_to_c.sed
	@mkdir -p $(@D)
	sed -f packaging/c/sql_to_c.sed $< >$@

deps:
	@.ci/install-missing gcc libc6-dev sqlite3 libsqlite3-dev libutf8proc-dev tcl tcl-dev \
	  libsqlite3-tcl python3

# So that `make -j deps test` installs first.
ifneq ($(filter deps deps-%,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

clean:
	rm -rf $(BUILD)

help:
	@sed -n 's/^# \(make \)/\1/p' $(filter-out %.d,$(MAKEFILE_LIST))

-include $(OBJECTS:.o=.d)

include packaging/install.mk packaging/ports.mk packaging/packages.mk packaging/wasm/wasm.mk
include docs/pictures/picture.mk

# Python's source package has neither examples nor tests.
ifneq ($(wildcard tests),)
include examples/demo.mk examples/replication/replication.mk examples/playground/playground.mk
include tests/tests.mk tests/compat/compat.mk tests/lint.mk tests/fuzz/fuzz.mk
include tests/packages/packages.mk tests/ports/ports.mk tests/bench/bench.mk
endif
